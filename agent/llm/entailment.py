"""Ask the local reading model whether evidence bears a claim out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rag.models.runtime import Reader

SURE = 0.5
DENIED = 0.7
POSSIBLE = 0.1  # a loose but true paraphrase often gets no more
LONGEST_CLAIM = 600  # characters; more would push the end of the prompt out of the model's sight

# The third option matters: with two, the model guesses where the evidence is silent.
OPTIONS = "\n\nOPTIONS:\n- Yes\n- It's impossible to say\n- No"
CONCLUDE = '{evidence}\n\nBased on the paragraph above can we conclude that "{text}"?' + OPTIONS
ANSWER = "{evidence}\n\nBased on the paragraph above, answer this question: {text}" + OPTIONS
REPLIES = ("Yes", "yes", "It", "No", "no")


@dataclass(frozen=True)
class Query:
    evidence: str
    text: str  # a claim, or the question that was answered with a bare yes or no
    reply: str = ""  # that yes or no


@dataclass(frozen=True)
class Bearing:
    """What is left of 1 is the chance that the evidence is silent."""

    borne_out: float
    denied: float

    @property
    def leans_to_yes(self) -> bool:
        return self.borne_out >= max(POSSIBLE, 2 * self.denied)


def bearings(reader: "Reader", queries: Sequence[Query]) -> list[Bearing]:
    """For each, the chances that the evidence says it and that it says otherwise. All go to the model together."""
    if not queries:
        return []
    prompts = [(ANSWER if q.reply else CONCLUDE).format(evidence=q.evidence, text=q.text) for q in queries]
    odds = reader.first_token(prompts, REPLIES)
    # Not rescaled to the options, so a prompt that was cut short gives a low chance.
    sides = [(float(row[:2].sum()), float(row[3:].sum())) for row in odds]
    return [
        Bearing(no, yes) if q.reply == "no" else Bearing(yes, no) for q, (yes, no) in zip(queries, sides, strict=True)
    ]
