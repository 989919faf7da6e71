"""The fitted model that turns a passage's features into its probability of holding the answer.

`fitting/finder.py` fits it.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

Features = dict[str, float]

FOLDER = Path(__file__).parent / "weights"
ANSWERS_FROM = 0.5  # a passage is the answer only if it more likely holds it than not
SURE = 0.75  # no further passage is read after one with this probability
NEUTRAL_READING = {"answerable": 0.0}
HOPEFUL_READING = {"answerable": 4.0}


class Regression(BaseModel, frozen=True):
    bias: float
    of: dict[str, float]  # by feature

    def odds(self, features: Features) -> float:
        return self.bias + sum(weight * features[name] for name, weight in self.of.items())


class Weights(BaseModel, frozen=True):
    """For one set of local models."""

    passage: Regression
    following: Regression  # corrects those odds for a question that is read with the conversation

    def probability(self, features: Features) -> float:
        odds = self.passage.odds(features)
        if "off_topic" in features:
            odds = self.following.odds(features | {"odds": odds})
        return 0.5 + math.tanh(odds / 2) / 2


@cache
def weights_for(models: str) -> Weights:
    return Weights.model_validate_json((FOLDER / f"{models}.json").read_bytes())


def probabilities_of(quick: Sequence[Features], read: Callable[[int], Features], weights: Weights) -> dict[int, float]:
    """Score the passages, the most hopeful first. One that could not be the answer is not read, and gets no score."""
    hopes = [weights.probability(each | HOPEFUL_READING) for each in quick]
    found: dict[int, float] = {}
    for i in sorted(range(len(quick)), key=lambda i: -hopes[i]):
        best = max(found.values(), default=0.0)
        if best >= SURE or hopes[i] < max(best, ANSWERS_FROM):
            break
        found[i] = weights.probability(quick[i] | read(i))
    return found
