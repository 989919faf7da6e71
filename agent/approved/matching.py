"""Which approved answer, if any, a question is given. `fitting/approved_answers.py` fits the weights."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel
from rapidfuzz import fuzz

from agent.answering.finder.question import parts
from agent.answering.finder.scorer import Regression
from agent.language.wording import folded
from agent.prompts import reader as prompts
from agent.store import ApprovedAnswer
from agent.store.insight_store import InsightStore
from agent.viewer import Viewer
from rag.language import EUROPEAN, is_english, language_of
from rag.models import LocalModels
from rag.models.catalogue import JUDGE, LARGE_ENGLISH, LARGE_READER, RELEVANCE
from rag.progress import OnProgress, Progress
from rag.tokens import terms, words

if TYPE_CHECKING:
    import numpy as np

    from rag.models.runtime import Embedder, Reader

NEGATION = r"\b(?:not|no|never|cannot|neither|nor|without)\b|n['’]t\b"
LONGEST = 500  # characters of a question or an answer; the reader drops the end of a long prompt
SUREST = 6.0  # the reader's log odds count up to this
NEAR_COPY = 0.85  # cosine
LONGEST_VERDICT = 5  # letters of a word that stands alone at the start of an answer
CLOSED_QUESTION = 0.9  # the reader's chance that a yes to a question is a yes to itself, if it can be answered so
AGREES = 0.5


@dataclass(frozen=True)
class Kept:
    """What has been worked out of HR's wordings, from one question to the next."""

    vectors: "dict[tuple[str, str], np.ndarray]" = field(default_factory=dict)
    key_words: Callable[[str], frozenset[str]] = field(default_factory=lambda: cache(_key_words))


class Likeness:
    """For one question. `name` is that of the weights which go with its signals."""

    def __init__(self, question: str, models: LocalModels, all_english: bool, kept: Kept) -> None:
        self.question = question[-LONGEST:]
        self._kept, self._own = kept.vectors, Kept().vectors
        self._key_words = kept.key_words
        in_english = all_english and is_english(question)
        large_reader, self._large = models.loaded(LARGE_READER), models.loaded(LARGE_ENGLISH)
        self._embedder = models.embedder(multilingual=not in_english)
        self._reader, self._reranker = (
            large_reader or models.reader(),
            models.loaded(RELEVANCE if large_reader else JUDGE),
        )
        self._size = "large" if large_reader else "small"
        self.name = "words"
        if self._embedder and self._reader and self._reranker:
            self.name = self._size if in_english else f"{self._size}-multilingual"

    def nearness(self, wordings: Sequence[str]) -> list[float]:
        """Quick, from 0 to 1: which are worth the other signals."""
        if self.name == "words" or not self._embedder:
            asked = _key_words(self.question)
            return [_overlap(asked, self._key_words(wording)) for wording in wordings]
        return self._cosines(self._embedder, wordings)

    def closeness(self, wording: str, answer: str) -> float:
        """Slower than nearness, and better at telling which of several answers is meant."""
        if self.name == "words" or not self._embedder:
            return self.nearness([wording])[0]
        embedder = self._large if self._large and self.name == "large" else self._embedder
        return sum(self._cosines(embedder, [wording[-LONGEST:], f"{wording[-LONGEST:]} {answer[:LONGEST]}"])) / 2

    def may_be_turned_round(self, wording: str) -> bool:
        """The small reader cannot tell who does what to whom, as in "my manager's review" and "my review"."""
        asked, answered = terms(self.question), terms(wording)
        return self.name == "small" and asked != answered and sorted(asked) == sorted(answered)

    def may_be_the_opposite(self, wording: str, answer: str) -> bool:
        """Whether a yes to HR's question may be a no to this one, as with "Is it free?" and "Must I pay?"."""
        if self.name == "words" or not self._reader:
            return False  # only the same words are sure
        opening = re.split(r"[^\w ]", answer, maxsplit=1)[0].strip()
        opens_with_verdict = opening.isalpha() and len(opening) <= LONGEST_VERDICT
        if not all(language_of(each) in ("en", *EUROPEAN) for each in (self.question, wording)):
            return opens_with_verdict or len(answer) <= 2 * LONGEST_VERDICT
        asked = [prompts.ALSO_YES.format(wording=wording[-LONGEST:], question=q) for q in (wording, self.question)]
        itself, this = (
            row[:2].sum() / row.sum() for row in self._reader.first_token(asked, ["yes", "Yes", "no", "No"])
        )
        is_closed = opens_with_verdict or itself >= CLOSED_QUESTION
        return bool(is_closed and this < (AGREES if opens_with_verdict else AGREES / 2))

    def signals(self, wording: str, answer: str) -> dict[str, float]:
        question, wording, answer = self.question, wording[-LONGEST:], answer[:LONGEST]
        if not (self._embedder and self._reader and self._reranker):
            return _shares(question, wording) | {"same_shape": float(_shape(question) == _shape(wording))}
        both = f"{wording} {answer}"
        signals = dict(zip(("cosine", "answer_cosine"), self._cosines(self._embedder, [wording, both]), strict=True))
        if self.name != self._size:
            readable = all(language_of(each) in ("en", *EUROPEAN) for each in (question, wording))
            reading = _reading(self._reader, question, wording, answer) if readable else {}
            return signals | {"readable": float(readable)} | {name: reading.get(name, 0.0) for name in READINGS}
        if self._size == "large":
            closer = self._cosines(self._large, [wording, both]) if self._large else signals.values()
            signals |= dict(zip(("large_cosine", "large_answer_cosine"), closer, strict=True))
            scores = [*self._reranker.scores(question, [wording, both]), *self._reranker.scores(wording, [question])]
            signals |= dict(zip(("relevance", "answer_relevance", "relevance_back"), map(float, scores), strict=True))
        else:
            signals["judged"] = float(self._reranker.scores(question, [f"{wording}\n{answer}"])[0])
        signals |= _shares(question, wording) | _reading(self._reader, question, wording, answer)
        return signals | _of_a_near_copy(signals)

    def _cosines(self, embedder: "Embedder", texts: Sequence[str]) -> list[float]:
        for kept, wanted in ((self._own, [self.question]), (self._kept, texts)):
            if new := [text for text in dict.fromkeys(wanted) if (embedder.name, text) not in kept]:
                kept.update(
                    {(embedder.name, text): vector for text, vector in zip(new, embedder.queries(new), strict=True)}
                )
        asked = self._own[embedder.name, self.question]
        return [float((asked * self._kept[embedder.name, text]).sum()) for text in texts]


READINGS = ("same", "same_back", "answers", "answerable")


def _reading(reader: "Reader", question: str, wording: str, answer: str) -> dict[str, float]:
    asked = [
        prompts.SAME_QUESTION.format(one=wording, other=question),
        prompts.SAME_QUESTION.format(one=question, other=wording),
        prompts.REPLY_ANSWERS.format(wording=wording, answer=answer, question=question),
        prompts.ANSWERABLE.format(article=f"{wording} {answer}", question=question),
    ]
    *said, silent = reader.first_token(asked, ["yes", "Yes", "unanswerable"])
    chances = [*(float(row[:2].sum()) for row in said), 1 - float(silent[2])]
    odds = (math.log(max(chance, 1e-9) / max(1 - chance, 1e-9)) for chance in chances)
    return {name: max(-SUREST, min(SUREST, each)) for name, each in zip(READINGS, odds, strict=True)}


def _of_a_near_copy(signals: dict[str, float]) -> dict[str, float]:
    """Like spelling is mostly a neighbour's sign, but not when the meaning is all but the same."""
    return {
        "near_copy": max(0.0, signals["cosine"] - NEAR_COPY),
        "spelt_and_read_alike": signals["spelling"] * (signals["same"] + signals["same_back"]),
    }


def _key_words(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared and shared / (len(one) + len(other) - shared)


def _shares(question: str, wording: str) -> dict[str, float]:
    asked, answered = _key_words(question), _key_words(wording)
    return {
        "shared_words": _overlap(asked, answered),
        "no_new_word": float(bool(asked) and asked <= answered),
        "no_word_lost": float(bool(answered) and answered <= asked),
        "spelling": fuzz.token_sort_ratio(question.casefold(), wording.casefold()) / 100,
    }


def _shape(question: str) -> object:
    """Its opening word, a "not" or who does what to whom make another question of the same key words."""
    opening = words(question.casefold().replace("'", " ").replace("’", " "))[:1]
    return opening, len(re.findall(NEGATION, question, re.I)), terms(question)


FOLDER = Path(__file__).parent / "weights"
SHORTLIST = 10  # by the quick model, for the better one to put in order
CANDIDATES = 2  # each costs a reading
CLEARLY_FURTHER = 0.15  # in closeness, than the first candidate


class MatchWeights(BaseModel, frozen=True):
    """For one set of local models."""

    same: Regression
    near: float  # a wording that is less near is not read
    offered: float  # the chance from which an answer is offered
    given: float  # and from which it is given

    def chance(self, signals: dict[str, float]) -> float:
        return self.same.probability(signals)


class SameWords:
    """Without models. A neighbour shares more words than most paraphrases do, so only the very same ones will do."""

    near, offered, given = 0.5, 0.45, 0.95

    def chance(self, signals: dict[str, float]) -> float:
        return signals["shared_words"] * (1.0 if signals["same_shape"] else 0.9)


@cache
def match_weights(name: str) -> MatchWeights | SameWords:
    return SameWords() if name == "words" else MatchWeights.model_validate_json((FOLDER / f"{name}.json").read_bytes())


@dataclass(frozen=True)
class Matched:
    answer: ApprovedAnswer
    chance: float  # that it is the same question
    is_sure: bool


class Matcher:
    """Safe to share between threads."""

    def __init__(self, models: LocalModels) -> None:
        self._models = models
        self._kept = Kept()

    def likeness(self, question: str, wordings: Sequence[str], keep: bool = True) -> Likeness:
        """Only HR's wordings are to be kept in memory, as a person's own may be erased."""
        in_english = all(map(_is_english if keep else is_english, wordings))
        return Likeness(question, self._models, in_english, self._kept if keep else Kept())

    def best(
        self,
        question: str,
        answers: Sequence[ApprovedAnswer],
        may_give: Callable[[ApprovedAnswer], bool] = bool,
        typed: str = "",
    ) -> Matched | None:
        """None if none is even worth offering. Of answers that are as near, the first is taken."""
        asked = {folded(question), folded(typed or question)}  # HR rules on a message as it was typed
        # A few wordings in another language must not cost the rest the better, English models.
        groups: dict[bool, list[tuple[ApprovedAnswer, str]]] = {}
        in_english = is_english(question)
        for answer in answers:
            if answer.wordings and not asked.isdisjoint(map(_folded, answer.rejected)):
                continue
            for wording in answer.accepted:
                if _folded(wording) in asked and may_give(answer):
                    return Matched(answer, 1.0, True)
                groups.setdefault(in_english and _is_english(wording), []).append((answer, wording))
        found = [match for group in groups.values() for match in self._among(question, group, may_give)]
        return max(found, key=lambda match: (match.is_sure, match.chance), default=None)

    def _among(
        self, question: str, wordings: Sequence[tuple[ApprovedAnswer, str]], may_give: Callable[[ApprovedAnswer], bool]
    ) -> list[Matched]:
        texts = [text for _, text in wordings]
        likeness = self.likeness(question, texts)
        weights, nearness = match_weights(likeness.name), likeness.nearness(texts)
        shortlist: dict[str, int] = {}
        for i in sorted((i for i, each in enumerate(nearness) if each >= weights.near), key=lambda i: -nearness[i]):
            if len(shortlist) == SHORTLIST:
                break
            if folded(texts[i]) not in shortlist and may_give(wordings[i][0]):
                shortlist[folded(texts[i])] = i
        closeness = {i: likeness.closeness(texts[i], wordings[i][0].text) for i in shortlist.values()}
        found = []
        for i in sorted(closeness, key=lambda i: -closeness[i])[:CANDIDATES]:
            answer, wording = wordings[i]
            is_rejected = max(likeness.nearness(answer.rejected), default=0) > nearness[i]
            if not is_rejected and closeness[i] >= max(closeness.values()) - CLEARLY_FURTHER:
                chance = weights.chance(likeness.signals(wording, answer.text))
                asks_more = len(parts(question)) > len(parts(wording))  # the rest would go unanswered
                in_doubt = asks_more or likeness.may_be_turned_round(wording)
                is_sure = chance >= weights.given and not in_doubt
                is_sure = is_sure and not likeness.may_be_the_opposite(answer.question, answer.text)
                found.append(Matched(answer, chance, is_sure))
        return [match for match in found if match.chance >= weights.offered]


_is_english, _folded = lru_cache(maxsize=20_000)(is_english), lru_cache(maxsize=20_000)(folded)


LATEST = 1000
MOST_READ = 12
BATCH = 100


@dataclass(frozen=True)
class PastQuestion:
    run_id: str
    question: str
    result: Literal["given", "offered", "neither"]


def past_questions(
    answer: ApprovedAnswer, matcher: Matcher, store: InsightStore, viewer: Viewer, report: OnProgress
) -> list[PastQuestion]:
    """The nearest first, without what is personal and the wordings that HR has ruled on."""
    ruled_on = {folded(each.text) for each in answer.wordings}
    latest = {folded(question): (run_id, question) for run_id, question in store.latest_questions(viewer, LATEST)}
    asked = [each for key, each in latest.items() if key not in ruled_on]
    likeness = matcher.likeness(answer.question, [question for _, question in asked], keep=False)
    nearness: list[float] = []
    for start in range(0, len(asked), BATCH):
        report(Progress("Comparing it with the latest questions.", start / len(asked) / 2))
        nearness += likeness.nearness([question for _, question in asked[start : start + BATCH]])
    least = match_weights(likeness.name).near
    nearest = [asked[i][0] for i in sorted(range(len(asked)), key=lambda i: -nearness[i]) if nearness[i] >= least]
    found = []
    for done, run in enumerate(store.whole_runs(viewer, nearest[:MOST_READ])):
        report(Progress("Reading the nearest questions.", (1 + done / MOST_READ) / 2))
        if not run.is_personal:
            match = matcher.best(run.question, [answer])
            found.append(
                PastQuestion(run.id, run.question, ("given" if match.is_sure else "offered") if match else "neither")
            )
    return found
