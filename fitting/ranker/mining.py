"""Make training examples of the made-up questions, with the passages that our own search mistakes for their answers.

python -m fitting.ranker.mining EXAMPLES.json.gz
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from agent.answering.finder.question import BETWEEN_TURNS, query_for, readings
from agent.answering.finder.scorer import sentences_to_score
from agent.handbook.corpus import Corpus
from agent.language.sentences import source_sentences
from fitting.clause_questions import pairs
from fitting.ranker.companies import FILES, Asked, Company, company_in
from fitting.ranker.examples import Example, save
from rag.documents import Passage
from rag.models import LocalModels

HITS = 10
UNLABELLED_HITS = 6
OTHER_COMPANIES = 4  # that each question is also asked of, for the teacher to label
CUT_SHARE = 0.5  # of the answers, which are also shown without the sentence that answers
CHANGE_SHARE = 0.2  # of the questions, which are also asked after another


class Searched:
    """One handbook, searched as the clause finder searches it."""

    def __init__(self, name: str, passages: Sequence[Passage], models: LocalModels) -> None:
        self.name, self.corpus = name, Corpus(passages, models)

    def query(self, turns: Sequence[str]) -> str:
        index = self.corpus.index()
        asked = readings(turns[-1], turns[:-1], index)
        return query_for(max(asked, key=lambda each: bool(each.topic)), index)

    def found(self, query: str, top: int = HITS) -> list[Passage]:
        return [hit.passage for hit in self.corpus.find(query, top, rerank=False).hits]

    def example(self, query: str, turns: Sequence[str], right: Sequence[str], wrong: Sequence[str]) -> Example:
        wrong = [text for text in dict.fromkeys(wrong) if text not in right]
        labels = [1.0] * len(right) + [0.0] * len(wrong)
        return Example(self.name, query, BETWEEN_TURNS.join(turns), [*right, *wrong], labels)


def of_company(company: Company, searched: Searched) -> Iterator[Example]:
    chance = random.Random(company.name)
    holding = {asked: [p for p in company.passages if asked.is_answered_in(p.text)] for asked in company.questions}
    openers = [asked for asked in company.questions if len(asked.turns) == 1 and holding[asked]]
    follow_ups = [asked for asked in company.questions if len(asked.turns) > 1]
    for asked in company.questions:
        query, right = searched.query(asked.turns), _texts(holding[asked])
        wrong = _texts(searched.found(query))
        cut = _without_answer(holding[asked][0], asked) if right and chance.random() < CUT_SHARE else []
        yield searched.example(query, asked.turns, right, [*wrong[:1], *cut, *wrong[1:]])
        if right:
            yield from _of_sentences(asked, query, holding[asked][0], searched)
        if len(asked.turns) == 1 and chance.random() < CHANGE_SHARE:
            # The earlier question's answer is now the wrong one.
            near = [each for each in openers if each.page == asked.page and each != asked]
            earlier = chance.choice(near if near and chance.random() < 0.5 else openers)
            yield searched.example(query, earlier.turns + asked.turns, right, _texts(holding[earlier]) + wrong)
        elif len(asked.turns) > 1 and right and chance.random() < 0.5:
            # After another subject, the same words ask something else.
            other = chance.choice([each for each in follow_ups if each.page != asked.page])
            turns = other.turns[:-1] + asked.turns[-1:]
            yield searched.example(searched.query(turns), turns, [], right)


def _texts(passages: Sequence[Passage]) -> list[str]:
    return [passage.with_heading for passage in passages]


def _without_answer(passage: Passage, asked: Asked) -> list[str]:
    """The nearest miss there is. Too little may be left to read as a passage."""
    sentences = source_sentences(passage.text)
    answering = [each for each in sentences if asked.is_answered_in(each)]
    text = passage.with_heading
    for sentence in answering:
        text = text.replace(f"{sentence} ", "").replace(f"{sentence}\n", "").replace(sentence, "")
    return [text.strip()] if text != passage.with_heading and len(sentences) - len(answering) > 1 else []


def _of_sentences(asked: Asked, query: str, passage: Passage, searched: Searched) -> Iterator[Example]:
    section = searched.corpus.section(passage.file, passage.heading)
    sentences = [each for part in [passage, *section] for each in sentences_to_score(part.heading, part.text)]
    texts = {each: asked.is_answered_in(each) for each in sentences}
    if len(set(texts.values())) == 2:
        example = searched.example(query, asked.turns, [text for text in texts if texts[text]], list(texts)[:HITS])
        example.of_sentences = True
        yield example


def unlabelled(company: Company, own: Searched, others: Sequence[Searched]) -> Iterator[Example]:
    """One company's questions, asked of others."""
    chance = random.Random(company.name)
    for asked in company.questions:
        query = own.query(asked.turns)
        for other in chance.sample(others, OTHER_COMPANIES):
            texts = _texts(other.found(query, UNLABELLED_HITS))
            yield Example(other.name, query, BETWEEN_TURNS.join(asked.turns), texts, [])


def of_clauses(models: LocalModels) -> Iterator[Example]:
    """A label holds for one clause alone, so only another topic's clauses can be taken for wrong."""
    written = list(pairs())
    passages = {pair.clause: Passage(*pair.clause) for pair in written}
    searched = Searched("clauses", list(passages.values()), models)
    for pair in written:
        turns, own = (*pair.history, pair.question), _texts([passages[pair.clause]])
        query = searched.query(turns)
        wrong = _texts([each for each in searched.found(query) if each.file != pair.clause.topic])
        yield searched.example(query, turns, own, wrong) if pair.answers else searched.example(query, turns, [], own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("examples", type=Path)
    path, models = parser.parse_args().examples, LocalModels("small")
    companies = [company_in(file) for file in FILES]
    searched = {company.name: Searched(company.name, company.passages, models) for company in companies}
    examples = list(of_clauses(models))
    for company in companies:
        examples += of_company(company, searched[company.name])
        examples += unlabelled(
            company, searched[company.name], [searched[name] for name in searched if name != company.name]
        )
    save(examples, path)


if __name__ == "__main__":
    main()
