"""A run as the moments that it went through, and as it stood at each."""

from dataclasses import dataclass
from typing import Literal

from agent.records import PlanTask, Run, Step

Node = Literal["question", "think", "act", "observe", "check", "answer", "stopped"]


@dataclass(frozen=True)
class Moment:
    node: Node
    step: int | None = None  # an index in Run.steps


def moments(run: Run) -> list[Moment]:
    """From the question to the end, or to where a live run is now."""
    found = [Moment("question")]
    for number, step in enumerate(run.steps):
        nodes: list[Node] = ["think"] if leads_to_sums(run, number) else _nodes(step)
        found += [Moment(node, number) for node in nodes]
    if run.outcome in ("failed", "interrupted"):
        found.append(Moment("stopped"))
    elif run.outcome != "running":
        found.append(Moment("answer"))
    elif not any(step.status == "acting" for step in run.steps):
        found.append(Moment("think"))
    return found


def leads_to_sums(run: Run, number: int) -> bool:
    """Whether the step is a draft that came with sums. Working those out is then its action."""
    return run.steps[number].kind != "sum" and any(step.kind == "sum" for step in run.steps[number + 1 : number + 2])


def _nodes(step: Step) -> list[Node]:
    if step.kind == "check":
        return ["check"]
    if step.kind == "plan":
        return ["think"]
    nodes: list[Node] = ["think", "act"] if step.status == "acting" else ["think", "act", "observe"]
    return nodes[1:] if step.kind == "sum" else nodes


def as_it_stood(run: Run, moment: Moment) -> Run:
    """A copy that holds nothing from after that moment."""
    if moment.node in ("answer", "stopped"):
        return run
    steps = [] if moment.step is None else [*run.steps[: moment.step], _so_far(run.steps[moment.step], moment.node)]
    seen = {match.n for step in steps for match in step.matches} | {c.source for step in steps for c in step.claims}
    return run.model_copy(
        update={
            "outcome": "running",
            "steps": steps,
            "plan": _plan_so_far(run, steps),
            "sources": [source for source in run.sources if source.n in seen],
            "claims": [],
            "parts": [],
            "offers": [],
            **dict.fromkeys(("answer", "error", "forced", "draft"), ""),
        }
    )


def _so_far(step: Step, node: Node) -> Step:
    if node == _nodes(step)[-1]:
        return step
    unseen = {"status": "acting", "observation": "", "summary": "", "matches": []}
    return step.model_copy(update=unseen | ({"action": "", "input": "", "sent": ""} if node == "think" else {}))


def _plan_so_far(run: Run, steps: list[Step]) -> list[PlanTask]:
    """A task that has begun never moves. Those still to come are the ones that the latest plan step listed."""
    begun = [step.task for step in steps if step.task is not None]
    unfinished = {step.task for step in [*steps[-1:], *run.steps[len(steps) :]]}
    plan = [
        PlanTask(task=task.task, status="running") if number in unfinished else task
        for number, task in enumerate(run.plan[: max(begun, default=-1) + 1])
    ]
    lists = [step.input.splitlines() for step in steps if step.kind == "plan"]
    placed = {task.task for task in plan}
    named = [name for name in dict.fromkeys(name for names in lists for name in names) if name not in placed]
    plan += [PlanTask(task=name, status="dropped") for name in named if name not in lists[-1]]
    return plan + [PlanTask(task=name) for names in lists[-1:] for name in names if name not in placed]
