"""What a run yields as it goes. The runner saves each, and the command line prints them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent.records import AnswerPart, Claim, ModelCall, Outcome, PlanTask, Step, written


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
    parts: Sequence[AnswerPart]
    forced: str = ""
    claims: list[Claim] = field(default_factory=list)
    draft: str = ""  # what the model wrote, when it could not be verified
    suggested: Sequence[int] = ()

    @property
    def answer(self) -> str:
        return written(self.parts)

    def adding(self, *parts: AnswerPart) -> "Concluded":
        return replace(self, parts=[*self.parts, *parts])


@dataclass(frozen=True)
class Routed:
    """Where to turn, for an account of harm. It is shown at once, and stays whatever becomes of the run."""

    parts: Sequence[AnswerPart]


@dataclass(frozen=True)
class Progressed:
    """A task of a plan has begun or ended."""

    plan: list[PlanTask]
    report: str  # of the tasks finished so far
    claims: list[Claim]
    broken_calls: list[ModelCall]


Event = Acting | Observed | Routed | Progressed | Concluded
