"""What a run yields as it goes. The runner saves each, and the command line prints them."""

from dataclasses import dataclass, field

from agent.records import Claim, Outcome, Step


@dataclass(frozen=True)
class Acting:
    """The thought and the action are known; the observation is not yet."""

    step: Step


@dataclass(frozen=True)
class Observed:
    step: Step


@dataclass(frozen=True)
class Concluded:
    outcome: Outcome
    answer: str
    forced: str = ""
    claims: list[Claim] = field(default_factory=list)
    draft: str = ""  # what the model wrote, when it could not be verified


Event = Acting | Observed | Concluded
