"""The fitted model that turns a passage's signals into its chance of holding the answer. `fitting/judge.py` fits it."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from agent.answering.quotes.signals import Signals

FOLDER = Path(__file__).parent / "weights"
SURE = 0.75  # no further passage is read after one with this chance
NEUTRAL_READING = {"answerable": 0.0}
HOPEFUL_READING = {"answerable": 4.0}


class Regression(BaseModel, frozen=True):
    bias: float
    of: dict[str, float]  # by signal

    def odds(self, signals: Signals) -> float:
        return self.bias + sum(weight * signals[name] for name, weight in self.of.items())


class Weights(BaseModel, frozen=True):
    """For one set of local models."""

    passage: Regression
    following: Regression  # corrects those odds for a question that is read with the conversation
    enough: float  # the chance from which a passage is given as the answer

    def chance(self, signals: Signals) -> float:
        odds = self.passage.odds(signals)
        if "off_topic" in signals:
            odds = self.following.odds(signals | {"odds": odds})
        return 0.5 + math.tanh(odds / 2) / 2


@cache
def weights_for(models: str) -> Weights:
    return Weights.model_validate_json((FOLDER / f"{models}.json").read_bytes())


def chances(quick: Sequence[Signals], read: Callable[[int], Signals], weights: Weights) -> dict[int, float]:
    """Of the passages that were read. The most hopeful is read first, and one that cannot win is not read at all."""
    hopes = [weights.chance(each | HOPEFUL_READING) for each in quick]
    found: dict[int, float] = {}
    for i in sorted(range(len(quick)), key=lambda i: -hopes[i]):
        best = max(found.values(), default=0.0)
        if best >= SURE or hopes[i] < max(best, weights.enough):
            break
        found[i] = weights.chance(quick[i] | read(i))
    return found
