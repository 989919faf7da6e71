"""Ask the local reading model whether evidence bears a claim out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rag.models.runtime import Reader

SURE = 0.5
LONGEST_CLAIM = 600  # characters; more would push the evidence out of the model's sight

PROMPT = "Premise: {evidence}\n\nHypothesis: {claim}\n\nDoes the premise entail the hypothesis? Answer yes or no."


def chances(reader: "Reader", pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each (evidence, claim), the chance that the claim follows. All go to the model together."""
    prompts = [PROMPT.format(evidence=evidence, claim=claim) for evidence, claim in pairs]
    odds = reader.first_token(prompts, ["yes", "Yes", "no", "No"]) if prompts else []
    return [float(row[:2].sum() / max(row.sum(), 1e-9)) for row in odds]
