"""Decide which passage answers a question, if any, by the best local models that are ready."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from agent.answering.finder.features import JudgedFeatures, MultilingualFeatures, WordFeatures
from agent.answering.finder.key_words import stems_of
from agent.answering.finder.question import Question
from agent.answering.finder.weights import ANSWERS_FROM, SURE, Features, weights_for
from agent.handbook.corpus import Corpus
from agent.language.follow_up import is_follow_up
from agent.language.groups import other_leave
from agent.language.wording import title
from rag.documents import Passage
from rag.language import is_english
from rag.models.catalogue import LARGE_JUDGE

if TYPE_CHECKING:
    from rag.search import Hit

VAGUE_COUNTS = 0.5  # of its probability, against the same words read with the conversation


@dataclass(frozen=True)
class Assessment:
    """The passage that answers a question best or, if none answers, the nearest."""

    question: Question
    passage: Passage
    features: WordFeatures
    probability: float = 0.0  # that it holds the answer; nought if that is too little to give it
    near: tuple[Passage, ...] = ()  # the passages worth reading, the best first

    @property
    def names_its_section(self) -> bool:
        return self.question.is_about(title(self.passage.heading))

    @property
    def names_its_title(self) -> bool:
        """Whether the question has every word of its section's title."""
        named = stems_of(title(self.passage.heading))
        return bool(named) and named <= stems_of(self.question.text)

    @property
    def is_vague(self) -> bool:
        """Read alone, "Do I need approval?" has a sure answer somewhere, yet may well be about the earlier topic."""
        return not (self.question.topic or self.question.telling[1:] or self.names_its_section)


class Scorer:
    def __init__(self, corpus: Corpus) -> None:
        self._size = len(corpus.passages)
        self._models = corpus.models

    def best(self, question: Question, searches: "Sequence[Sequence[Hit]]") -> Assessment | None:
        if not (searches := [hits for hits in searches if hits]):
            return None
        features = self.features_for(question, [hit for hits in searches for hit in hits])
        best = self.assess(question, searches, features)
        if self._models.enabled and features.name == "words":  # the models are not ready, so it only offers
            return replace(best, probability=0.0)
        if best.probability or not features.defers_to_words(question, best.passage):
            return best
        by_words = self.assess(question, searches, WordFeatures(self._size))
        return by_words if by_words.probability else best

    def assess(self, question: Question, searches: "Sequence[Sequence[Hit]]", features: WordFeatures) -> Assessment:
        """A passage is judged by the search that first found it."""
        seen: dict[Passage, tuple[Hit, Features]] = {}
        for found in searches:
            for hit, measured in zip(found, features.quick(question, found), strict=False):
                seen.setdefault(hit.passage, (hit, measured))
        hits, quick = zip(*seen.values(), strict=True)
        read = features.read(question, [hit.passage for hit in hits], quick)
        read_as = {i: weights_for(features.name).probability(each) for i, each in read.items()}
        sure = [i for i in read_as if _is_enough(read_as[i], question, hits[i].passage)]
        order = sorted(range(len(hits)), key=lambda i: -read_as.get(i, 0))
        near = tuple(hits[i].passage for i in order if features.is_near(question, hits[i]))
        if not sure:
            return Assessment(question, hits[order[0]].passage, features, near=near)
        top = max(sure, key=read_as.__getitem__)
        if features.reads_conversation:
            # An amendment has the score of the passage that it amends. If it is judged to answer, it comes first.
            top = next(i for i in sure if hits[i].score == hits[top].score)
        return Assessment(question, hits[top].passage, features, read_as[top], (hits[top].passage, *near))

    def features_for(self, question: Question, hits: "Sequence[Hit]") -> WordFeatures:
        if any(hit.cosine is None for hit in hits):
            return WordFeatures(self._size)
        in_english = is_english(question.text) and is_english(hits[0].passage.text)
        return (self._judged if in_english else self._multilingual) or WordFeatures(self._size)

    @cached_property
    def _judged(self) -> JudgedFeatures | None:
        judge, reranker = self._models.judge(), self._models.reranker()
        return JudgedFeatures(judge, self._models.loaded(LARGE_JUDGE), reranker) if judge and reranker else None

    @cached_property
    def _multilingual(self) -> MultilingualFeatures | None:
        embedder = self._models.embedder(multilingual=True)
        return MultilingualFeatures(self._size, embedder) if embedder else None


def _is_enough(probability: float, question: Question, passage: Passage) -> bool:
    """To the models, a rule for another kind of leave reads almost as well. Under that title, it is only offered."""
    if not other_leave(question.whole, passage.with_heading):
        return probability >= ANSWERS_FROM
    return probability >= SURE and not other_leave(question.whole, title(passage.heading))


def better_reading(assessments: Sequence[Assessment]) -> Assessment | None:
    """Choose between a message read alone and read with the conversation."""
    alone = next((each for each in assessments if not each.question.topic), None)
    if alone and alone.probability and alone.names_its_title and not is_follow_up(alone.question.text):
        return alone  # it has changed the subject
    for each in assessments:
        if each.question.topic and each.probability and each.features.reads_conversation:
            return each  # the judge has seen whether the subject changed
    if alone and not alone.question.telling and len(assessments) > 1:
        assessments = [each for each in assessments if each is not alone]
    if alone and alone.question.telling[1:] and not any(each.probability for each in assessments):
        return alone  # it has a subject of its own, so the earlier topic's passages would not help
    follows = any(each.question.topic and each.question.leans_back for each in assessments)
    fair = [each for each in assessments if not follows or each.question.topic or each.names_its_section]
    return max(fair, key=lambda each: each.probability * (VAGUE_COUNTS if each.is_vague else 1), default=None)
