"""Carry out a plan: each task through the one loop, a review of the plan after each, and the report last."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from agent.answering.reasoner import Reasoner, Situation
from agent.answering.topics import listed_subject
from agent.checking.quotes import quoted_claims
from agent.errors import ModelError
from agent.events import Acting, Concluded, Event, Observed, Progressed
from agent.handbook import Handbook
from agent.language.voice import Voice
from agent.llm import ChatModel
from agent.records import (
    CHANGE_PLAN,
    KEEP_PLAN,
    MAKE_PLAN,
    READ_SECTIONS,
    AnswerPart,
    Claim,
    ModelCall,
    Outcome,
    PlanTask,
    Step,
    now,
)
from agent.reports import prompts
from agent.reports.base import MAX_MODEL_CALLS, MAX_TASKS, Planner, Proposal, finished, pending
from agent.reports.briefing import BriefingReasoner
from agent.reports.chat_planner import ChatPlanner, data_room
from agent.reports.choice import length
from agent.reports.outline import topic_of
from agent.reports.quote_planner import QuotePlanner
from agent.reports.report import Report
from agent.reports.sections import RuleSections
from agent.reports.task import CALL_LIMIT, ChatTaskReasoner, TaskSituation, numbering_into

BRIEFING_WORDS = 860  # two pages, with some to spare for notes on dates
HEADING_WORDS, KEY_POINT_WORDS, LEAST_ROOM = 6, 35, 40
MAX_FAILURES = 2  # in a row: a spent quota would fail every task that is left
TASK_LIMIT = f"The limit of {MAX_TASKS} tasks was reached."
KEPT_FAILING = f"{MAX_FAILURES} tasks in a row failed, so the rest were not tried."
BEST_FIRST: tuple[Outcome, ...] = ("answered", "unverified", "failed")


class Execution:
    """Tasks run one after another, so that each sees every earlier result. `request.sources` is the run's list."""

    def __init__(
        self,
        request: Situation,
        answer: Callable[[Situation, Reasoner], Iterator[Event]],
        reasoner: Reasoner,
        model: ChatModel | None,
        handbook: Handbook,
        template: str,
        hide_keys: Callable[[str], str],
    ) -> None:
        """`answer` takes one task through the loop, the check and the notes."""
        self._request = request
        self._answer = answer
        self._reasoner = reasoner
        self._model = model
        self._models = handbook.models
        self._template = template
        self._hide_keys = hide_keys
        self._sections = RuleSections(handbook.passages)
        reading = {} if model else {READ_SECTIONS: self._sections.tool()}
        self._tools = numbering_into(request.sources, {**request.tools, **reading})
        self._plan: list[PlanTask] = []
        self._parts: dict[str, Sequence[AnswerPart]] = {}
        self._claims: dict[int, list[Claim]] = {}  # by task
        self._broken_calls: list[ModelCall] = []
        self._calls = 0
        self._cut_short = ""

    def events(self) -> Iterator[Event]:
        planner: Planner = QuotePlanner(self._sections.headings)
        if self._model:
            planner = ChatPlanner(self._model, self._sections.headings, planner, self._hide_keys)
        yield from self._consult(partial(planner.plan, self._request))
        while pending(self._plan):
            yield from self._carry_out([task.status for task in self._plan].index("pending"))
            if reason := self._reason_to_stop():
                self._drop_the_rest(reason)
            else:
                yield from self._consult(partial(planner.replan, self._request, self._plan))
        yield self._progress()
        yield self._conclusion()

    def _consult(self, planner: Callable[[], Proposal | None]) -> Iterator[Event]:
        started_at, clock, first = now(), time.perf_counter(), not self._plan
        if (proposal := planner()) is None:
            return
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
        situation = TaskSituation(task.task, self._tools, hr_contact=self._request.hr_contact)
        task.status = "running"
        yield self._progress()
        try:
            for event in self._answer(situation, self._task_reasoner()):
                if isinstance(event, Concluded):
                    task.status, task.answer, task.note = event.outcome, event.answer, event.forced
                    self._parts[task.task] = event.parts
                    # An unverified task's claims are its draft's. Its answer holds only quotes.
                    self._claims[index] = (
                        quoted_claims(event.answer, situation.sources) if event.draft else event.claims
                    )
                elif isinstance(event, Acting | Observed):
                    event.step.task = index
                    self._calls += len(event.step.calls) if isinstance(event, Observed) else 0
                    yield event
        except ModelError as error:
            task.status, task.note = "failed", self._hide_keys(str(error))
            self._broken_calls += getattr(error, "calls", [])
        yield self._progress()

    def _task_reasoner(self) -> Reasoner:
        if self._model is None:
            said = "\n".join(task.answer for task in self._plan if not listed_subject(task.task))
            say = Voice(self._request.question, "report")
            return BriefingReasoner(self._reasoner, self._sections, self._models, self._room(), said, say)
        earlier = prompts.results(self._plan, data_room(self._model) // 2)
        return ChatTaskReasoner(self._reasoner, self._request.question, earlier, self._out_of_calls)

    def _room(self) -> int:
        """The running task's share of what is left of two pages, in words."""
        report = self._report()
        written = length(report.text(self._template))
        own, *later = (self._weight(each.task) for each in self._plan if each.status in ("running", "pending"))
        share = (BRIEFING_WORDS - written) * own // (own + sum(later))
        return max(LEAST_ROOM, share - HEADING_WORDS - KEY_POINT_WORDS * report.has_key_points)

    def _weight(self, task: str) -> int:
        """A topic that was named gets more room where it has more sections."""
        topic = topic_of(task, self._sections.headings)
        return 3 if topic.is_usual else 2 + min(len(topic.sections(self._sections.headings)), 4)

    def _out_of_calls(self) -> bool:
        return self._calls + len(self._broken_calls) >= MAX_MODEL_CALLS

    def _reason_to_stop(self) -> str:
        if self._out_of_calls():
            return CALL_LIMIT
        latest = [task.status for task in finished(self._plan)[-MAX_FAILURES:]]
        return KEPT_FAILING if latest == ["failed"] * MAX_FAILURES and pending(self._plan) else ""

    def _drop_the_rest(self, reason: str) -> None:
        self._cut_short = reason
        for task in self._plan:
            if task.status == "pending":
                task.status, task.note = "dropped", reason

    def _report(self) -> Report:
        return Report(self._request, self._plan, self._claims, self._parts, self._cut_short, by_quoting=not self._model)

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
