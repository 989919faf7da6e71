"""Which approved answer, if any, a question is given. `fitting/approved_answers.py` fits the weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from pydantic import BaseModel

from agent.answering.finder.shape import parts
from agent.answering.finder.weights import Regression
from agent.approved.signals import Kept, Likeness
from agent.language.wording import folded
from agent.store import ApprovedAnswer
from rag.language import is_english
from rag.models import LocalModels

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
