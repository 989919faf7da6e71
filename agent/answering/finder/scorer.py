"""Decide which passage answers a question, if any, by the best local models that are ready."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from agent.answering.finder.key_words import KeyWord, share, stems_of
from agent.answering.finder.question import Question
from agent.handbook.corpus import Corpus
from agent.language.follow_up import is_follow_up
from agent.language.groups import other_leave
from agent.language.sentences import split
from agent.language.wording import title
from agent.prompts.reader import DOES_IT_ANSWER
from rag.documents import Passage, without_addresses
from rag.language import EUROPEAN, is_english, language_of
from rag.models.catalogue import LARGE_JUDGE
from rag.tokens import terms

if TYPE_CHECKING:
    from rag.models.runtime import Embedder, Reader, Reranker
    from rag.search import Hit

Features = dict[str, float]

WEIGHTS = Path(__file__).parent / "weights"  # `fitting/finder.py` fits them
ANSWERS_FROM = 0.5  # a passage is the answer only if it more likely holds it than not
SURE = 0.75  # no further passage is read after one with this probability
CANDIDATES = 4  # of each search's results
NEAR = 0.25  # cosine; 98 in 100 of the passages that answer reach it
SECOND_OPINIONS = 2  # passages; each takes four times as long as a first reading
WORTH_A_SECOND_OPINION = 0.05  # the first reading's probability
VAGUE_COUNTS = 0.5  # of its probability, against the same words read with the conversation


class Regression(BaseModel, frozen=True):
    bias: float
    of: dict[str, float]  # by feature

    def odds(self, features: Features) -> float:
        return self.bias + sum(weight * features[name] for name, weight in self.of.items())

    def probability(self, features: Features) -> float:
        return 0.5 + math.tanh(self.odds(features) / 2) / 2


class Weights(BaseModel, frozen=True):
    """Turn what one set of local models tells of a passage into its probability of holding the answer."""

    passage: Regression
    following: Regression | None = None  # corrects those odds for a question that is read with the earlier topic
    second_opinion: Regression | None = None  # takes their place once the larger judge has read the passage

    def probability(self, features: Features) -> float:
        if self.following and "off_topic" in features:
            return self.following.probability(features | {"odds": self.passage.odds(features)})
        if self.second_opinion and "judged_again" in features:
            return self.second_opinion.probability(features)
        return self.passage.probability(features)


@cache
def weights_for(models: str) -> Weights:
    return Weights.model_validate_json((WEIGHTS / f"{models}.json").read_bytes())


@dataclass(frozen=True)
class WordFeatures:
    """For no models."""

    name = "words"  # of its weights
    passages: int  # in the handbook

    def quick(self, question: Question, hits: "Sequence[Hit]") -> list[Features]:
        """Return, for the first few results of one search, all that needs no model to read them."""
        found = [{"small_handbook": self.passages**-0.5, **each} for each in self._measured(question, hits)]
        for features, hit in zip(found, hits, strict=False):
            features |= self._following(question, hit.passage) if question.topic else {}
        return found

    def read(self, question: Question, passages: Sequence[Passage], quick: Sequence[Features]) -> dict[int, Features]:
        """Return all the features of the passages that may be the answer, by their place."""
        return dict(enumerate(quick))

    def defers_to_words(self, question: Question, passage: Passage) -> bool:
        """Whether words alone may still find the answer where these features did not."""
        return False

    def is_near(self, question: Question, hit: "Hit") -> bool:
        """Whether the passage is worth offering."""
        return question.is_about(f"{hit.passage.heading} {hit.passage.text}")

    def sentence_scores(self, question: Question, heading: str, text: str) -> list[float]:
        """Score each sentence. The title's words are true of all of them, so they cannot tell one from another."""
        named = stems_of(title(heading))
        keys = [key for key in question.all_keys if not key.found(named)]
        return [share(keys, stems_of(each.text)) for each in split(text)]

    def _measured(self, question: Question, hits: "Sequence[Hit]") -> Iterator[Features]:
        for place, hit in enumerate(hits[:CANDIDATES]):
            yield _of_standing(hit.passage, place) | _of_words(question, hit.passage)

    def _following(self, question: Question, passage: Passage) -> Features:
        """A follow-up's passage must be on the earlier topic, and hold what is newly asked."""
        stems = stems_of(f"{passage.heading}\n{passage.text}")
        off_question = 1 - share(question.keys, stems) if question.telling else 0.0
        return {
            "off_topic": 1 - share(question.topic, stems),
            "off_question": off_question,
            "off_fragment": off_question * question.is_fragment,
            "leans_back": float(question.leans_back),
            "own_length": math.log(1 + _size(question.telling)),
        }


@dataclass(frozen=True)
class MultilingualFeatures(WordFeatures):
    """Where the question or the passages are not in English. Meaning stands in where words cannot match."""

    name = "multilingual"
    embedder: "Embedder"

    def defers_to_words(self, question: Question, passage: Passage) -> bool:
        return language_of(question.text) == language_of(passage.text) and _words_can_match(question, passage.text)

    def is_near(self, question: Question, hit: "Hit") -> bool:
        if _words_can_match(question, hit.passage.text):
            return super().is_near(question, hit)
        return (hit.cosine or 0) >= NEAR

    def sentence_scores(self, question: Question, heading: str, text: str) -> list[float]:
        by_words = super().sentence_scores(question, heading, text) if _words_can_match(question, text) else []
        return by_words if any(by_words) else self._cosines(question.whole, heading, text)

    def _measured(self, question: Question, hits: "Sequence[Hit]") -> Iterator[Features]:
        """Only a search by meaning scores on a scale that holds from one handbook to the next."""
        closest = [self._closest(question.whole, hit.passage) for hit in hits[:CANDIDATES]]
        lead = hits[0].score - hits[: CANDIDATES + 1][-1].score
        for hit, best in zip(hits, closest, strict=False):
            by_words = float(_words_can_match(question, hit.passage.text))
            features = {"gap": hit.score - hits[0].score, "lead": lead, "cosine": hit.cosine or 0.0}
            features |= {name: by_words * value for name, value in _of_words(question, hit.passage).items()}
            yield features | {"by_words": by_words, "best_sentence": best, "best_sentence_gap": best - max(closest)}

    def _following(self, question: Question, passage: Passage) -> Features:
        features = super()._following(question, passage)
        if _words_can_match(question, passage.text):
            return features
        topic, asked = (self._closest(each, passage) for each in (question.topic_text, question.text))
        return features | {"off_topic": 1 - topic, "off_question": 1 - asked, "off_fragment": 0.0}

    def _closest(self, query: str, passage: Passage) -> float:
        return max(self._cosines(query, passage.heading, passage.text))

    def _cosines(self, query: str, heading: str, text: str) -> list[float]:
        vectors = self.embedder.queries(sentences_to_score(heading, text))
        return (vectors * self.embedder.queries([query])[0]).sum(axis=1).tolist()


@dataclass(frozen=True)
class JudgedFeatures:
    """For English. Models that were trained on HR's questions read the conversation and the passage together."""

    name = "english"
    judge: "Reranker"
    large_judge: "Reader | None"
    reranker: "Reranker"

    def quick(self, question: Question, hits: "Sequence[Hit]") -> list[Features]:
        return [
            {"gap": hit.score - hits[0].score, "relevance": hit.relevance or 0.0, **_of_standing(hit.passage, place)}
            for place, hit in enumerate(hits[:CANDIDATES])
        ]

    def read(self, question: Question, passages: Sequence[Passage], quick: Sequence[Features]) -> dict[int, Features]:
        """The judge reads until it is sure of one. If it never is, the larger one reads the likeliest again."""
        probability, asked = weights_for(self.name).probability, question.conversation
        read: dict[int, Features] = {}
        for i, passage in enumerate(passages):
            read[i] = quick[i] | {"judged": float(self.judge.scores(asked, [passage.with_heading])[0])}
            if probability(read[i]) >= SURE:
                return read
        if not self.large_judge:
            return read
        doubtful = sorted(read, key=lambda i: -probability(read[i]))[:SECOND_OPINIONS]
        for i in [i for i in doubtful if probability(read[i]) >= WORTH_A_SECOND_OPINION]:
            prompt = DOES_IT_ANSWER.format(question=asked, text=passages[i].with_heading)
            yes, no = self.large_judge.first_token([prompt], ["yes", "no"])[0]
            read[i] |= {"judged_again": math.log(max(yes, 1e-9) / max(no, 1e-9))}
            if probability(read[i]) >= SURE:
                break
        return read

    def defers_to_words(self, question: Question, passage: Passage) -> bool:
        """The judges look for a detail, and "Tell me about sick leave" asks for none."""
        named = stems_of(title(passage.heading))
        return bool(question.telling) and not question.topic and all(key.found(named) for key in question.telling)

    def is_near(self, question: Question, hit: "Hit") -> bool:
        return (hit.cosine or 0) >= NEAR

    def sentence_scores(self, question: Question, heading: str, text: str) -> list[float]:
        return self.reranker.scores(question.conversation, sentences_to_score(heading, text)).tolist()


FeatureSet = WordFeatures | JudgedFeatures


def _of_standing(passage: Passage, place: int) -> Features:
    return {"place": math.log(1 + place), "passage_length": math.log(1 + len(set(terms(passage.text))))}


def _of_words(question: Question, passage: Passage) -> Features:
    keys, stems = question.all_keys, stems_of(f"{passage.heading}\n{passage.text}")
    missing, named = [key for key in keys if not key.found(stems)], stems_of(title(passage.heading))
    qualified = {key.qualifies for key in keys if key.found(stems)}
    return {
        "words": share(keys, stems),
        "other_kind": float(any(key.qualifies in stems for key in missing)),  # "pet insurance", of health insurance
        "other_thing": float(not qualified.isdisjoint(each.stem for each in missing)),
        "one_word_lacking": max((key.weight for key in missing), default=0) / max(_size(keys), 1),
        "question_length": math.log(1 + _size(keys)),
        "in_one_sentence": max(share(keys, named | stems_of(each.text)) for each in split(passage.text)),
        "title_named": sum(any(key.found({stem}) for key in keys) for stem in named) / max(len(named), 1),
        "unknown_words": share(keys, {key.stem for key in keys if key.unknown}),
    }


def _size(keys: Sequence[KeyWord]) -> float:
    return sum(key.weight for key in keys)


def _words_can_match(question: Question, text: str) -> bool:
    """The glossary joins Thai to English. European key words cannot be told from their "the" and "how many"."""
    languages = {language_of(question.text), language_of(text)}
    return languages == {"en", "th"} or (len(languages) == 1 and languages.isdisjoint(EUROPEAN))


def sentences_to_score(heading: str, text: str) -> tuple[str, ...]:
    return tuple(f"{title(heading)}: {without_addresses(each.text)}" for each in split(text))


@dataclass(frozen=True)
class Assessment:
    """The passage that answers a question best or, if none answers, the nearest."""

    question: Question
    passage: Passage
    features: FeatureSet
    probability: float = 0.0  # that it holds the answer; nought if that is too little to give it
    near: tuple[Passage, ...] = ()  # the passages worth reading, the best first

    @property
    def names_its_section(self) -> bool:
        return self.question.is_about(title(self.passage.heading))

    @property
    def is_judged(self) -> bool:
        return isinstance(self.features, JudgedFeatures)

    @property
    def is_vague(self) -> bool:
        """Read alone, "Do I need approval?" has a sure answer somewhere, yet may well be about the earlier topic."""
        return not (self.question.topic or self.question.telling[1:] or self.names_its_section)


class Scorer:
    def __init__(self, corpus: Corpus) -> None:
        self._words = WordFeatures(len(corpus.passages))
        self._models = corpus.models

    def best(self, question: Question, searches: "Sequence[Sequence[Hit]]") -> Assessment | None:
        if not (searches := [hits for hits in searches if hits]):
            return None
        features = self.features_for(question, [hit for hits in searches for hit in hits])
        best = self.assess(question, searches, features)
        if self._models.enabled and features is self._words:  # the models are not ready, so it only offers
            return replace(best, probability=0.0)
        if best.probability or not features.defers_to_words(question, best.passage):
            return best
        by_words = self.assess(question, searches, self._words)
        return by_words if by_words.probability else best

    def assess(self, question: Question, searches: "Sequence[Sequence[Hit]]", features: FeatureSet) -> Assessment:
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
        if isinstance(features, JudgedFeatures):
            # An amendment has the score of the passage that it amends. If it is judged to answer, it comes first.
            top = next(i for i in sure if hits[i].score == hits[top].score)
        return Assessment(question, hits[top].passage, features, read_as[top], (hits[top].passage, *near))

    def features_for(self, question: Question, hits: "Sequence[Hit]") -> FeatureSet:
        if any(hit.cosine is None for hit in hits):
            return self._words
        if is_english(question.text) and is_english(hits[0].passage.text):
            judge, reranker = self._models.judge(), self._models.reranker()
            if judge and reranker:
                return JudgedFeatures(judge, self._models.loaded(LARGE_JUDGE), reranker)
        elif embedder := self._models.embedder(multilingual=True):
            return MultilingualFeatures(self._words.passages, embedder)
        return self._words


def _is_enough(probability: float, question: Question, passage: Passage) -> bool:
    """To the models, a rule for another kind of leave reads almost as well. Under that title, it is only offered."""
    if not other_leave(question.whole, passage.with_heading):
        return probability >= ANSWERS_FROM
    return probability >= SURE and not other_leave(question.whole, title(passage.heading))


def better_reading(assessments: Sequence[Assessment]) -> Assessment | None:
    """Choose between a message read alone and read with the conversation."""
    alone = next((each for each in assessments if not each.question.topic), None)
    named = stems_of(title(alone.passage.heading)) if alone and alone.probability else set()
    if alone and set() < named <= stems_of(alone.question.text) and not is_follow_up(alone.question.text):
        return alone  # it has every word of its section's title, so it has changed the subject
    for each in assessments:
        if each.question.topic and each.probability and each.is_judged:
            return each  # the judge has seen whether the subject changed
    if alone and not alone.question.telling and len(assessments) > 1:
        assessments = [each for each in assessments if each is not alone]
    if alone and alone.question.telling[1:] and not any(each.probability for each in assessments):
        return alone  # it has a subject of its own, so the earlier topic's passages would not help
    follows = any(each.question.topic and each.question.leans_back for each in assessments)
    fair = [each for each in assessments if not follows or each.question.topic or each.names_its_section]
    return max(fair, key=lambda each: each.probability * (VAGUE_COUNTS if each.is_vague else 1), default=None)
