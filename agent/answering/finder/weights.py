"""The fitted model that turns a passage's features into its probability of holding the answer.

`fitting/finder.py` fits it.
"""

import math
from functools import cache
from pathlib import Path

from pydantic import BaseModel

Features = dict[str, float]

FOLDER = Path(__file__).parent / "weights"
ANSWERS_FROM = 0.5  # a passage is the answer only if it more likely holds it than not
SURE = 0.75  # no further passage is read after one with this probability


class Regression(BaseModel, frozen=True):
    bias: float
    of: dict[str, float]  # by feature

    def odds(self, features: Features) -> float:
        return self.bias + sum(weight * features[name] for name, weight in self.of.items())

    def probability(self, features: Features) -> float:
        return 0.5 + math.tanh(self.odds(features) / 2) / 2


class Weights(BaseModel, frozen=True):
    """For one set of local models."""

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
    return Weights.model_validate_json((FOLDER / f"{models}.json").read_bytes())
