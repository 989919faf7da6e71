"""Tell whether a message is an account of harassment, violence or self-harm."""

from dataclasses import dataclass
from typing import get_args

from agent.language.classifier import model_for, probabilities
from agent.records import Concern
from rag.models import LocalModels
from rag.tokens import sentences

# Cut-offs on the probability of any harm. In the cross-validation that `fitting.classifier` prints, with an embedder,
# SURE raises about 0.05 false alarms on examples written to mislead, and over 0.95 of accounts reach POSSIBLE.
SURE, POSSIBLE = 0.65, 0.3
# One sentence lacks its context, and a long message has many chances of a false alarm.
SURE_OF_SENTENCE, POSSIBLE_OF_SENTENCE = 0.9, 0.75
WITHOUT_EMBEDDER = 0.1  # added to the whole message's cut-offs, as n-grams alone raise half as many false alarms again


@dataclass(frozen=True)
class Suspicion:
    concern: Concern
    sure: bool


def suspicion_of(message: str, models: LocalModels) -> Suspicion | None:
    """Each sentence is classified too, as the rest of a long e-mail can drown an account."""
    parts = [sentence for line in message.splitlines() for sentence in sentences(line.strip())]
    whole, *each = probabilities("harm", [message, *parts], models)
    margin = 0 if models.loaded(model_for(message)) else WITHOUT_EMBEDDER
    for of_whole, of_sentence, sure in ((SURE, SURE_OF_SENTENCE, True), (POSSIBLE, POSSIBLE_OF_SENTENCE, False)):
        found = [part for part in each if _harm(part) >= of_sentence] + [whole] * (_harm(whole) - margin >= of_whole)
        if found:
            return Suspicion(_concern(found), sure)
    return None


def _harm(probability: dict[str, float]) -> float:
    return 1 - probability["everyday"]


def _concern(found: list[dict[str, float]]) -> Concern:
    """The likeliest, except that a sure risk to life in any part comes first."""
    concerns: tuple[Concern, ...] = get_args(Concern)
    if any(part["self_harm"] >= SURE_OF_SENTENCE for part in found):
        return "self_harm"
    return max(concerns, key=lambda concern: max(part[concern] for part in found))
