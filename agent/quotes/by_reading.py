"""Judge English sources with the reading model, and pick their sentences with the ranking model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent.quotes import shape
from agent.quotes.by_words import other_kind
from agent.quotes.excerpt import split, title
from agent.quotes.question import Question
from agent.quotes.verdict import Verdict
from agent.records import Source

if TYPE_CHECKING:
    from rag.models.runtime import Reader, Reranker

PROMPT = (
    "{heading}:\n{text}\n\n"
    'Please answer a question about this article. If the question is unanswerable, say "unanswerable". {question}'
)
ENOUGH = 0.3  # the chance that search's first passage must have of holding an answer
PER_PLACE = 0.2  # each later one needs this much more, as reading more passages gives more false hopes
LIKELY = 0.5
SURE = 0.9
NEARLY_AS_GOOD = 2.0  # on the ranking model's scale of about -11 to 11
RIGHT_KIND = 3.0
LONGEST_QUESTION = 600  # characters; the reader drops the end of a long prompt, where the question is


class Reading:
    """Remembers what it has read, since each step of a run judges the same passages again."""

    def __init__(self, reader: "Reader") -> None:
        self._reader = reader
        self._chances: dict[str, float] = {}

    def best(self, question: Question, searches: Sequence[Sequence[Source]]) -> Verdict | None:
        """Reads each search's results in order, only as far as a later passage could still win."""
        best: Verdict | None = None
        for number, sources in enumerate(searches):
            for place, source in enumerate(sources, start=min(number, 1)):
                handicap = PER_PLACE * place
                if 1 - handicap <= max(best.score if best else 0, ENOUGH + PER_PLACE):
                    break
                verdict = self._judge(question, source, handicap)
                if best is None or (verdict.answers and (not best.answers or verdict.score > best.score)):
                    best = verdict
        return best

    def _judge(self, question: Question, source: Source, handicap: float) -> Verdict:
        prompt = PROMPT.format(heading=source.heading, text=source.text, question=question.whole[-LONGEST_QUESTION:])
        if prompt not in self._chances:
            self._chances[prompt] = 1 - float(self._reader.first_token([prompt], ["unanswerable"])[0, 0])
        chance = self._chances[prompt]
        if (
            chance < SURE
            and (missing := other_kind(question, source))
            and (chance < LIKELY or len(question.subject) <= 2)
        ):
            return Verdict(source, False, 0.0, "unmatched", missing, chance)
        answers = chance - handicap >= ENOUGH
        return Verdict(source, answers, chance - handicap, "read" if answers else "unread", chance=chance)


def picks(question: Question, verdict: Verdict, reranker: "Reranker") -> list[int]:
    """The sentences to quote, best first. The less sure the reader was, the more of the passage is shown."""
    found = split(verdict.source.text)
    heading, wanted = title(verdict.source.heading), shape.wanted(question.text)
    relevance = reranker.scores(question.whole, [f"{heading}: {sentence.text}" for sentence in found])
    scores = [
        float(score) + RIGHT_KIND * bool(wanted and wanted.search(sentence.text))
        for score, sentence in zip(relevance, found, strict=True)
    ]
    ranked = sorted(range(len(found)), key=lambda i: -scores[i])
    if verdict.chance < SURE or max(relevance) < 0:
        return ranked
    return [i for i in ranked if scores[i] >= scores[ranked[0]] - NEARLY_AS_GOOD]
