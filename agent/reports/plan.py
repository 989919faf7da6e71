"""What a planner is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from agent.answering.reasoner import Situation
from agent.records import ModelCall, PlanTask

MAX_TASKS = 10
MAX_MODEL_CALLS = 60


@dataclass(frozen=True)
class Proposal:
    tasks: list[str]  # all that is still to do, in order
    reason: str
    by: Literal["model", "rules"] = "rules"
    notes: list[str] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)


class Planner(Protocol):
    def plan(self, request: Situation) -> Proposal:
        """Return the tasks, or none if it cannot tell what is wanted. Raises ModelError when a model call breaks."""
        ...

    def replan(self, request: Situation, plan: Sequence[PlanTask]) -> Proposal | None:
        """Review the plan after a task. None when there was nothing to decide."""
        ...

    def message(self, topic: str, request: Situation, plan: Sequence[PlanTask]) -> str:
        """Return what the reasoner is asked for this task."""
        ...


def pending(plan: Sequence[PlanTask]) -> list[str]:
    return [task.task for task in plan if task.status == "pending"]


def finished(plan: Sequence[PlanTask]) -> list[PlanTask]:
    return [task for task in plan if task.status not in ("pending", "dropped", "running")]
