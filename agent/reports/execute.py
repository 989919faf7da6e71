"""Carry out a plan: each task through the one loop, a review of the plan after each, and the report last."""

import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial

from agent.answering.reasoner import Situation
from agent.errors import BrokenCall, ModelError
from agent.events import Acting, Concluded, Event, Observed, Progressed
from agent.records import (
    CHANGE_PLAN,
    KEEP_PLAN,
    MAKE_PLAN,
    AnswerPart,
    Interpretation,
    ModelCall,
    Outcome,
    PlanTask,
    Step,
    now,
)
from agent.reports.plan import MAX_MODEL_CALLS, MAX_TASKS, Planner, Proposal, finished, pending
from agent.reports.report import Report

CALL_LIMIT = f"The limit of {MAX_MODEL_CALLS} model calls was reached."
MAX_FAILURES = 2  # in a row: a spent quota would fail every task that is left
TASK_LIMIT = f"The limit of {MAX_TASKS} tasks was reached."
KEPT_FAILING = f"{MAX_FAILURES} tasks in a row failed, so the rest were not tried."
BEST_FIRST: tuple[Outcome, ...] = ("answered", "unverified", "failed")


class Execution:
    """Tasks run one after another, and share the run's sources."""

    def __init__(
        self,
        request: Situation,
        planner: Planner,
        answer: Callable[[Situation], Generator[Event, None, Concluded]],
        template: str,
        hide_keys: Callable[[str], str],
    ) -> None:
        """`answer` takes one task through the loop, the check and the notes."""
        self._request = request
        self._planner = planner
        self._answer = answer
        self._template = template
        self._hide_keys = hide_keys
        self._plan: list[PlanTask] = []
        self._conclusions: dict[str, Concluded] = {}
        self._broken_calls: list[ModelCall] = []
        self._calls = 0
        self._cut_short = ""

    def run(self) -> Generator[Event, None, Concluded]:
        reason = yield from self._consult(partial(self._planner.plan, self._request))
        if not self._plan:
            return Concluded("small_talk", [AnswerPart(kind="conclusion", text=reason)])
        while pending(self._plan):
            yield from self._carry_out([task.status for task in self._plan].index("pending"))
            if not self._reason_to_stop():
                yield from self._consult(partial(self._planner.replan, self._request, self._plan))
            if reason := self._reason_to_stop():
                self._drop_the_rest(reason)
        yield self._progress()
        return self._conclusion()

    def _consult(self, planner: Callable[[], Proposal | None]) -> Generator[Event, None, str]:
        """Take up what the planner proposes, as a step. Returns its reason."""
        started_at, clock, first = now(), time.perf_counter(), not self._plan
        if (proposal := planner()) is None:
            return ""
        self._calls += len(proposal.calls)
        change = self._adopt(proposal.tasks)
        to_do = pending(self._plan)
        summary = f"{len(to_do)} task{'' if len(to_do) == 1 else 's'} to do."
        step = Step(
            kind="plan",
            thought=proposal.reason or "No reason was given.",
            by=proposal.by,
            action=MAKE_PLAN if first else CHANGE_PLAN if change else KEEP_PLAN,
            input="\n".join(to_do),
            observation=f"{change} {summary}".strip(),
            summary=summary if first or not change else change,
            notes=proposal.notes,
            calls=proposal.calls,
            started_at=started_at,
            ms=(time.perf_counter() - clock) * 1000,
        )
        yield Acting(step)
        yield Observed(step)
        return proposal.reason

    def _adopt(self, proposed: list[str]) -> str:
        """Make these the tasks still to do, and say what changed. A task that has steps never moves."""
        before, done = pending(self._plan), finished(self._plan)
        fresh = {_key(task): task for task in proposed if _key(task) not in {_key(old.task) for old in done}}
        fresh |= {_key(task): task for task in before if _key(task) in fresh}
        tasks, room = list(fresh.values()), MAX_TASKS - len(done)
        to_do, over = tasks[:room], tasks[room : room + MAX_TASKS]
        dropped = [task for task in before if task not in tasks]
        last = max((i for i, task in enumerate(self._plan) if task in done), default=-1) + 1
        left_out = [task for task in self._plan[last:] if task.status == "dropped" and _key(task.task) not in fresh]
        self._plan[last:] = [
            *(task for task in left_out if task.note != TASK_LIMIT),
            *(PlanTask(task=task, status="dropped", note="The plan was changed.") for task in dropped),
            *(PlanTask(task=task) for task in to_do),
            *[task for task in left_out if task.note == TASK_LIMIT][: MAX_TASKS - len(over)],
            *(PlanTask(task=task, status="dropped", note=TASK_LIMIT) for task in over),
        ]
        changes = {"Added": [task for task in to_do if task not in before], "Dropped": dropped}
        said = [f"{name}: {'; '.join(which)}." for name, which in changes.items() if which]
        said += [TASK_LIMIT] if over else []
        self._cut_short = TASK_LIMIT if any(task.note == TASK_LIMIT for task in self._plan) else ""
        return " ".join(said) or ("The order was changed." if to_do != before else "")

    def _carry_out(self, index: int) -> Iterator[Event]:
        task = self._plan[index]
        message = self._planner.message(task.task, self._request, self._plan)
        situation = replace(
            self._request,
            question=message,
            interpretation=Interpretation(asked=task.task),
            history=(),
            steps=[],
            task=index,
        )
        task.status = "running"
        yield self._progress()
        try:
            conclusion = yield from self._answer(situation)
        except ModelError as error:
            task.status, task.note = "failed", self._hide_keys(str(error))
            self._broken_calls += error.calls if isinstance(error, BrokenCall) else []
        else:
            task.status, task.answer, task.note = conclusion.outcome, conclusion.answer, conclusion.forced
            self._conclusions[task.task] = conclusion
        self._request.concern = situation.concern
        self._calls += sum(len(step.calls) for step in situation.steps)
        yield self._progress()

    def _reason_to_stop(self) -> str:
        if self._calls + len(self._broken_calls) >= MAX_MODEL_CALLS and pending(self._plan):
            return CALL_LIMIT
        latest = [task.status for task in finished(self._plan)[-MAX_FAILURES:]]
        return KEPT_FAILING if latest == ["failed"] * MAX_FAILURES and pending(self._plan) else ""

    def _drop_the_rest(self, reason: str) -> None:
        self._cut_short = reason
        for task in self._plan:
            if task.status == "pending":
                task.status, task.note = "dropped", reason

    def _report(self) -> Report:
        return Report(self._request, self._plan, self._conclusions, self._cut_short)

    def _progress(self) -> Progressed:
        """Carries the report so far, as nothing can be saved once the run is stopped or its process killed."""
        report = self._report()
        text = report.text(self._template) if any(task.answer for task in self._plan) else ""
        return Progressed([task.model_copy() for task in self._plan], text, report.claims, list(self._broken_calls))

    def _conclusion(self) -> Concluded:
        statuses = [task.status for task in self._plan]
        outcome: Outcome = next((outcome for outcome in BEST_FIRST if outcome in statuses), "not_covered")
        if outcome == "failed":
            raise ModelError(next(task.note for task in self._plan if task.status == "failed"))
        report = self._report()
        whole = AnswerPart(kind="conclusion", text=report.text(self._template))
        return Concluded(outcome, [whole], self._cut_short, report.claims)


def _key(task: str) -> str:
    return " ".join(task.casefold().split()).rstrip(".?")
