"""Judge English sources with the reading model, and pick their sentences with the ranking model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from agent.quotes import shape
from agent.quotes.by_words import best_by_words, judge, other_kind
from agent.quotes.excerpt import split, title
from agent.quotes.key_words import stems_of
from agent.quotes.question import FEW_WORDS, Question
from agent.quotes.verdict import Verdict
from agent.records import Source

if TYPE_CHECKING:
    from rag.models.runtime import Reader, Reranker

PROMPT = (
    "{heading}:\n{text}\n\n"
    'Please answer a question about this article. If the question is unanswerable, say "unanswerable". {question}'
)
YES_OR_NO = ["yes", "Yes", "no", "No"]
ENOUGH = 0.3  # the chance that search's first passage must have of holding an answer
PER_PLACE = 0.2  # each later section needs this much more, as reading more passages gives more false hopes
LIKELY = 0.5  # the least for any passage but the first
SURE = 0.9
NEARLY_AS_GOOD = 2.0  # on the ranking model's scale of about -11 to 11
RIGHT_KIND = 3.0
OTHER_WORDS = -3.0
LONGEST_QUESTION = 600  # characters; the reader drops the end of a long prompt, where the question is


class Reading:
    """Remembers what it has read, since each step of a run judges the same passages again."""

    def __init__(self, reader: "Reader", reranker: "Reranker | None") -> None:
        self._reranker = reranker
        self._reader = reader
        self._chances: dict[str, float] = {}

    def best(self, question: Question, searches: Sequence[Sequence[Source]]) -> Verdict | None:
        """Reads each search's results in order, only as far as a later passage could still win."""
        if renamed := _under_another_name(question, searches[0]):
            return renamed
        # A word that the handbook never uses hints at silence, so only a sure reading may overrule search's order.
        later = SURE if any(key.unknown for key in question.subject) else LIKELY
        best: Verdict | None = None
        for number, sources in enumerate(searches):
            sections = list(dict.fromkeys((source.file, source.heading) for source in sources))
            for source in sources:
                place = sections.index((source.file, source.heading)) + min(number, 1)
                handicap = PER_PLACE * place
                if SURE - handicap <= max(best.score if best and best.answers else 0, ENOUGH + PER_PLACE / 2):
                    continue
                verdict = self._judge(question, source, handicap, ENOUGH if best is None else later)
                if best is None or (verdict.answers and (not best.answers or verdict.score > best.score)):
                    best = verdict
        return best

    def _judge(self, question: Question, source: Source, handicap: float, least: float) -> Verdict:
        prompt = PROMPT.format(heading=source.heading, text=source.text, question=question.whole[-LONGEST_QUESTION:])
        if prompt not in self._chances:
            # Asked "Is there a gym?", the model says "no" of any passage. That is silence, not an answer.
            stems = stems_of(f"{source.heading}\n{source.text}")
            subject = question.subject or question.topic
            on_subject = len(subject) > FEW_WORDS or any(key.found(stems) for key in subject)
            silence = ["unanswerable", *([] if on_subject else YES_OR_NO)]
            self._chances[prompt] = 1 - float(self._reader.first_token([prompt], silence).sum())
        chance = self._chances[prompt]
        # The model takes "paternity leave" for maternity leave, so the words of a short question must be there.
        if (missing := other_kind(question, source)) and (question.is_short or chance < LIKELY):
            return Verdict(source, False, 0.0, "unmatched", missing, chance)
        if question.is_short and chance < SURE and not (by_words := judge(question, source)).answers:
            return replace(by_words, score=0.0)
        answers = chance >= max(least, ENOUGH + handicap) and (
            chance >= LIKELY or self._in_other_words(question, source)
        )
        return Verdict(source, answers, chance - handicap, "read" if answers else "unread", chance=chance)

    def _in_other_words(self, question: Question, source: Source) -> bool:
        """Different wording explains the reader's doubt. Doubt about a passage in the same words means silence."""
        text = f"{source.heading}\n{source.text}"
        return self._reranker is not None and self._reranker.scores(question.whole, [text])[0] < OTHER_WORDS


def _under_another_name(question: Question, sources: Sequence[Source]) -> Verdict | None:
    """The model does not know that "vacation" is the section called "Annual leave", but the word rules do."""
    verdict = best_by_words(question, sources) if question.is_short else None
    if verdict is None or not verdict.answers:
        return None
    named, wanted = stems_of(title(verdict.source.heading)), shape.wanted(question.text)
    renamed = any(key.found(named) and key.stem not in named for key in question.subject)
    all_there = len(verdict.words) == len(question.subject)
    return verdict if renamed and all_there and wanted and wanted.search(verdict.source.text) else None


def picks(question: Question, verdict: Verdict, reranker: "Reranker") -> list[int]:
    """The sentences to quote, best first. The less sure the reader was, the more of the passage is shown."""
    scores = _sentence_scores(question, verdict.source, reranker)
    ranked = sorted(range(len(scores)), key=lambda i: -scores[i])
    if verdict.chance < SURE or max(scores) < RIGHT_KIND * bool(shape.wanted(question.text)):
        return ranked
    return [i for i in ranked if scores[i] >= scores[ranked[0]] - NEARLY_AS_GOOD]


def elsewhere_in_section(
    question: Question, verdict: Verdict, sources: Sequence[Source], reranker: "Reranker"
) -> tuple[Source, int] | None:
    chosen = verdict.source
    rest = [each for each in sources if (each.file, each.heading) == (chosen.file, chosen.heading) and each != chosen]
    if verdict.chance >= SURE or not rest:
        return None
    scored = [(score, each, i) for each in rest for i, score in enumerate(_sentence_scores(question, each, reranker))]
    score, source, i = max(scored, key=lambda entry: entry[0])
    return (source, i) if score >= max(_sentence_scores(question, chosen, reranker)) - NEARLY_AS_GOOD else None


def _sentence_scores(question: Question, source: Source, reranker: "Reranker") -> list[float]:
    found, wanted = split(source.text), shape.wanted(question.text)
    relevance = reranker.scores(question.whole, [f"{title(source.heading)}: {sentence.text}" for sentence in found])
    return [
        float(score) + RIGHT_KIND * bool(wanted and wanted.search(sentence.text))
        for score, sentence in zip(relevance, found, strict=True)
    ]
