"""Decide whether a source answers, and with which sentences, by the best models that are ready."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.answering.quotes.chance import NEUTRAL_READING, SURE, chances, weights_for
from agent.answering.quotes.gauges import MultilingualGauges, ReadingGauges, WordGauges
from agent.answering.quotes.question import Question
from agent.answering.quotes.signals import Signals
from agent.answering.quotes.yes_or_no import yes_or_no
from agent.handbook.corpus import Corpus
from agent.language.groups import other_leave
from agent.records import Source
from agent.tools.base import Finding
from rag.language import is_english
from rag.models.catalogue import LARGE_READER

MOST_SUGGESTED = 3
NEARLY = 0.15  # from this chance, a passage that was not given has probably been missed
LIKELY = 0.5  # below this chance, a bare "yes" or "no" claims too much


@dataclass(frozen=True)
class Assessment:
    """The source that answers a question best or, if none answers, the nearest."""

    question: Question
    source: Source
    gauges: WordGauges
    chance: float = 0.0  # that it holds the answer; nought if that is too little to give it
    near: tuple[Source, ...] = ()  # if it does not answer: the passages worth reading
    nearly: Source | None = None  # and the one that came close

    def picks(self) -> list[int]:
        return self.gauges.picks(self.question, self.source, self.chance >= SURE)

    def elsewhere(self, sources: Sequence[Source]) -> tuple[Source, int] | None:
        """A better sentence from the rest of its section, unless the passage is sure of more than the topic."""
        section = (self.source.file, self.source.heading)
        rest = [each for each in sources if (each.file, each.heading) == section and each != self.source]
        if not rest or (self.chance >= SURE and not self.question.topic):
            return None
        scored = [
            (score, each, i)
            for each in (self.source, *rest)
            for i, score in enumerate(self.gauges.of_sentences(self.question, each))
        ]
        _, source, i = max(scored, key=lambda entry: entry[0])
        return (source, i) if source != self.source else None

    def yes_or_no(self) -> str:
        """Empty unless the large reader is sure."""
        if not isinstance(self.gauges, ReadingGauges) or self.gauges.name != "large" or self.chance < LIKELY:
            return ""
        return yes_or_no(self.gauges.reader, self.question.whole, self.source)


class AnswerJudge:
    def __init__(self, corpus: Corpus) -> None:
        self._size = len(corpus.passages)
        self._models = corpus.models

    def best(self, question: Question, searches: Sequence[Sequence[Finding]]) -> Assessment | None:
        if not (searches := [found for found in searches if found]):
            return None
        best = self._assess(
            question, searches, self.gauges_for(question, [each for found in searches for each in found])
        )
        if best.chance or not best.gauges.defers_to_words(question, best.source):
            return best
        by_words = self._assess(question, searches, WordGauges(self._size))
        return by_words if by_words.chance else best

    def _assess(self, question: Question, searches: Sequence[Sequence[Finding]], gauges: WordGauges) -> Assessment:
        """A passage is judged by the search that first found it."""
        seen: dict[tuple[str, str, str], tuple[Finding, Signals]] = {}
        for found in searches:
            for each, signals in zip(found, gauges.quick(question, found), strict=False):
                seen.setdefault((each.source.file, each.source.heading, each.source.text), (each, signals))
        findings, quick = zip(*seen.values(), strict=True)
        weights = weights_for(gauges.name)
        read = chances(quick, lambda i: gauges.read(question, findings[i].source), weights)
        # To the models, a rule for another kind of leave reads almost as well.
        sections = {i: f"{findings[i].source.heading} {findings[i].source.text}" for i in read}
        read = {i: each for i, each in read.items() if each >= SURE or not other_leave(question.whole, sections[i])}
        top = max(read, key=read.__getitem__, default=None)
        if top is not None and read[top] >= weights.enough:
            return Assessment(question, findings[top].source, gauges, read[top])
        # None was good enough when read, so it is search that tells which are worth a look.
        order = sorted(range(len(quick)), key=lambda i: -weights.chance(quick[i] | NEUTRAL_READING))
        near = tuple(findings[i].source for i in order if gauges.is_near(question, findings[i]))
        nearly = findings[top].source if top is not None and read[top] >= NEARLY else None
        return Assessment(question, findings[order[0]].source, gauges, near=near[:MOST_SUGGESTED], nearly=nearly)

    def gauges_for(self, question: Question, found: Sequence[Finding]) -> WordGauges:
        if any(each.match.cosine is None for each in found):
            return WordGauges(self._size)
        in_english = is_english(question.text) and is_english(found[0].source.text)
        return (self._reading if in_english else self._multilingual) or WordGauges(self._size)

    @cached_property
    def _reading(self) -> ReadingGauges | None:
        large = self._models.loaded(LARGE_READER)
        reader, reranker = large or self._models.reader(), self._models.reranker()
        return (
            ReadingGauges(self._size, "large" if large else "small", reader, reranker) if reader and reranker else None
        )

    @cached_property
    def _multilingual(self) -> MultilingualGauges | None:
        embedder = self._models.embedder(multilingual=True)
        return MultilingualGauges(self._size, embedder) if embedder else None
