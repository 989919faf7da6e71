"""Turn a labelled handbook into what the clause finder is fitted on: passages, with their features and labels."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.answering.finder.question import Question, query_for, questions_in
from agent.answering.finder.scorer import CANDIDATES, Features, JudgedFeatures, Scorer
from agent.handbook.corpus import Corpus
from agent.handbook.files import passages_in
from agent.language.wording import folded
from agent.settings import load_settings
from rag.documents import without_addresses
from rag.language import language_of
from rag.models import LocalModels

OWN_HANDBOOKS = sorted(path.parent for path in Path(__file__).parent.glob("handbooks/*/questions.jsonl"))


@dataclass(frozen=True)
class Example:
    answerable: bool
    features: list[Features]  # of each passage found
    holds: list[bool]


def examples_of(handbook: Path, models: LocalModels, weights: str) -> Iterator[Example]:
    """Single questions only. One in parts has no label for each part, and no passage states a sum's result."""
    corpus = Corpus(passages_in(handbook / "docs"), models, load_settings().home / "index")
    rows = list(map(json.loads, filter(str.strip, (handbook / "questions.jsonl").read_text("utf-8").split("\n"))))
    for number, row in enumerate(rows):
        asked, *more = questions_in(row["question"], row.get("history", []), corpus)
        if more or row.get("kind") in ("calculation", "two_part"):
            continue
        if not models.enabled and language_of(row["question"]) not in ("en", "th"):
            continue  # no word of it could match
        quotes = [folded(each["quote"]) for each in row["evidence"]]
        yield from _example(max(asked, key=lambda each: bool(each.topic)), quotes, corpus, weights)
        if handbook in OWN_HANDBOOKS and "history" not in row and weights != JudgedFeatures.name:
            others = [each for each in rows if each != row]
            for variant in _variants(row["question"], quotes, corpus, others, number):
                yield from _example(*variant, weights)


def _variants(
    typed: str, quotes: list[str], corpus: Corpus, others: Sequence[dict], number: int
) -> Iterator[tuple[Question, list[str], Corpus]]:
    """The same question of a handbook with a page or less, at times without the answer; and after another topic."""
    draw, alone = random.Random(typed), questions_in(typed, [], corpus)[0][0]
    nearest = [hit.passage for hit in corpus.find(query_for(alone, corpus.index()), CANDIDATES).hits]
    if number % 3 == 1:
        nearest = [each for each in nearest if not _holds(each.text, quotes)]
    if kept := nearest[: draw.randint(1, 3)]:
        tiny = Corpus(kept, corpus.models)
        still = [quote for quote in quotes if any(_holds(each.text, [quote]) for each in kept)]
        yield questions_in(typed, [], tiny)[0][0], still, tiny
    earlier = [each["question"] for each in others if "history" not in each and each["evidence"]]
    earlier = [each for each in earlier if language_of(each) == language_of(typed)]
    if earlier and number % 2:
        for question in questions_in(typed, [draw.choice(earlier)], corpus)[0]:
            if question.topic:
                yield question, [], corpus  # the wrong reading, whichever passage it finds


def _example(question: Question, quotes: list[str], corpus: Corpus, weights: str) -> Iterator[Example]:
    """Only the passages that the finder reads, as it is on those that the weights will be used."""
    hits = corpus.find(query_for(question, corpus.index())).hits
    if hits and (extractor := Scorer(corpus).features_for(question, hits)).name == weights:
        quick = extractor.quick(question, hits)
        read = extractor.read(question, [hit.passage for hit in hits[: len(quick)]], quick)
        yield Example(bool(quotes), list(read.values()), [_holds(hits[i].passage.text, quotes) for i in read])


def _holds(text: str, quotes: list[str]) -> bool:
    return any(quote in folded(without_addresses(text)) for quote in quotes)
