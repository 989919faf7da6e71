"""Plan a report's tasks, with a chat model or without, take each through the one loop, and review the plan after it."""

import re
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace

from agent.answering.finder.key_words import in_handbook_words, stems_of
from agent.answering.reasoner import Decision, Situation, concluding, decide
from agent.errors import BrokenCall, ModelError
from agent.events import Acting, Concluded, Event, Observed, Progressed
from agent.handbook import Handbook
from agent.language.translator import Translator
from agent.language.wording import count, one_line, unmarked
from agent.llm.base import ChatModel
from agent.llm.json_reply import objects_in, without_thinking
from agent.llm.prompt import as_data
from agent.prompts import Schema
from agent.prompts import report as prompts
from agent.records import CHANGE_PLAN, KEEP_PLAN, MAKE_PLAN, Interpretation, Message, ModelCall, Outcome, PlanTask
from agent.reports.report import Report
from agent.tools.handbook import HandbookTools
from rag.documents import HEADING_SEPARATOR
from rag.tokens import term, words

MAX_TASKS = 10
MAX_MODEL_CALLS = 60
CALL_LIMIT = f"The limit of {MAX_MODEL_CALLS} model calls was reached."
MAX_FAILURES = 2  # in a row: a spent quota would fail every task that is left
TASK_LIMIT = f"The limit of {MAX_TASKS} tasks was reached."
KEPT_FAILING = f"{MAX_FAILURES} tasks in a row failed, so the rest were not tried."
BEST_FIRST: tuple[Outcome, ...] = ("answered", "unverified", "failed")

TASK_CHARS = 200
RESULT_CHARS = 600
ASKED_AGAIN = "The model's first reply could not be read, so it was asked again."

LONGEST_TOPIC = 4  # key words; a longer piece of the request is a sentence
LONGEST_IN_A_REQUEST = 2  # where the message reads as a request for a report


@dataclass
class Execution:
    """Tasks run one after another, and share the run's sources."""

    report: Report
    planner: "ChatPlanner | SectionPlanner"
    answer: Callable[[Situation], Generator[Event, None, Concluded]]  # takes a task through the loop and the notes
    hide_keys: Callable[[str], str]
    broken_calls: list[ModelCall] = field(default_factory=list)
    calls: int = 0

    def run(self) -> Generator[Event, None, Concluded]:
        report = self.report
        reason = yield from self._consult(self.planner.plan)
        if not report.plan:
            return Concluded("small_talk", [concluding(reason)])
        while report.pending:
            yield from self._carry_out([task.status for task in report.plan].index("pending"))
            if isinstance(self.planner, ChatPlanner) and not self._reason_to_stop():
                yield from self._consult(self.planner.replan)
            if reason := self._reason_to_stop():
                report.cut_short = reason
                for task in report.having("pending"):
                    task.status, task.note = "dropped", reason
        yield (progress := self._progress())
        outcome: Outcome = next((outcome for outcome in BEST_FIRST if report.having(outcome)), "not_covered")
        if outcome == "failed":
            raise ModelError(report.having("failed")[0].note)
        return Concluded(outcome, [concluding(progress.report or report.text())], report.cut_short, progress.claims)

    def _consult(self, planner: Callable[[Report], Decision]) -> Generator[Event, None, str]:
        """Take up the tasks that the planner proposes, one a line of its input, as a step. Returns its reason."""
        first = not self.report.plan
        proposal, step = decide(lambda: planner(self.report))
        self.calls += len(proposal.calls)
        change = _adopt([task for task in proposal.input.split("\n") if task], self.report)
        summary = f"{count(len(self.report.pending), 'task')} to do."
        step.kind, step.thought = "plan", proposal.thought or "No reason was given."
        step.action = MAKE_PLAN if first else CHANGE_PLAN if change else KEEP_PLAN
        step.input, step.observation = "\n".join(self.report.pending), f"{change} {summary}".strip()
        step.summary = summary if first or not change else change
        yield Acting(step)
        yield Observed(step)
        return proposal.thought

    def _carry_out(self, index: int) -> Iterator[Event]:
        request, task = self.report.request, self.report.plan[index]
        message, meaning = self.planner.message(task.task, self.report), Interpretation(asked=task.task)
        situation = replace(request, question=message, interpretation=meaning, history=(), steps=[], task=index)
        task.status = "running"
        yield self._progress()
        try:
            conclusion = yield from self.answer(situation)
        except ModelError as error:
            task.status, task.note = "failed", self.hide_keys(str(error))
            self.broken_calls += error.calls if isinstance(error, BrokenCall) else []
        else:
            task.status, task.answer, task.note = conclusion.outcome, conclusion.answer, conclusion.forced
            self.report.conclusions[task.task] = conclusion
        request.concern = situation.concern
        self.calls += sum(len(step.calls) for step in situation.steps)
        yield self._progress()

    def _reason_to_stop(self) -> str:
        if not self.report.pending:
            return ""
        if self.calls + len(self.broken_calls) >= MAX_MODEL_CALLS:
            return CALL_LIMIT
        latest = [task.status for task in self.report.finished[-MAX_FAILURES:]]
        return KEPT_FAILING if latest == ["failed"] * MAX_FAILURES else ""

    def _progress(self) -> Progressed:
        """Carries the report so far, as nothing can be saved once the run is stopped or its process killed."""
        report = self.report
        text = report.text() if any(task.answer for task in report.plan) else ""
        return Progressed([task.model_copy() for task in report.plan], text, report.claims, list(self.broken_calls))


def _adopt(proposed: list[str], report: Report) -> str:
    """Make these the tasks still to do, and say what changed. A task that has steps never moves."""
    plan, before, done = report.plan, report.pending, report.finished
    fresh = {_key(task): task for task in proposed if _key(task) not in {_key(old.task) for old in done}}
    fresh |= {_key(task): task for task in before if _key(task) in fresh}
    tasks, room = list(fresh.values()), MAX_TASKS - len(done)
    to_do, over = tasks[:room], tasks[room : room + MAX_TASKS]
    dropped = [task for task in before if task not in tasks]
    last = max((i for i, task in enumerate(plan) if task in done), default=-1) + 1
    left_out = [task for task in plan[last:] if task.status == "dropped" and _key(task.task) not in fresh]
    plan[last:] = [
        *(task for task in left_out if task.note != TASK_LIMIT),
        *(PlanTask(task=task, status="dropped", note="The plan was changed.") for task in dropped),
        *(PlanTask(task=task) for task in to_do),
        *[task for task in left_out if task.note == TASK_LIMIT][: MAX_TASKS - len(over)],
        *(PlanTask(task=task, status="dropped", note=TASK_LIMIT) for task in over),
    ]
    changes = {"Added": [task for task in to_do if task not in before], "Dropped": dropped}
    said = [f"{name}: {'; '.join(which)}." for name, which in changes.items() if which]
    said += [TASK_LIMIT] if over else []
    report.cut_short = TASK_LIMIT if any(task.note == TASK_LIMIT for task in plan) else ""
    return " ".join(said) or ("The order was changed." if to_do != before else "")


def _proposing(tasks: list[str], reason: str) -> Decision:
    return Decision(reason, MAKE_PLAN, "\n".join(tasks))


def _key(task: str) -> str:
    return " ".join(task.casefold().split()).rstrip(".?")


@dataclass(frozen=True)
class ChatPlanner:
    """A chat model plans, and reviews the plan after each task."""

    model: ChatModel
    tools: HandbookTools
    hide_keys: Callable[[str], str]

    def plan(self, report: Report) -> Decision:
        request, contents = report.request, as_data(self.tools.list_sections("").text)
        earlier = "".join(prompts.EARLIER_QUESTION.format(question=run.question[:300]) for run in request.history[-1:])
        asked = prompts.PLAN_REQUEST.format(contents=contents, earlier=earlier, request=request.question)
        return self._ask(prompts.PLAN, asked, prompts.PLAN_SCHEMA, None)

    def replan(self, report: Report) -> Decision:
        room, results = min(RESULT_CHARS, self.tools.room // len(report.finished)), []
        for task in report.finished:
            if len(answer := one_line(task.answer)) > room:
                answer = answer[:room].rstrip("0123456789,.") + "…"  # never inside a number
            results.append(prompts.RESULT.format(topic=task.task, status=task.status.replace("_", " "), answer=answer))
        finished, to_do = as_data("\n\n".join(results)), "\n".join(f"- {task}" for task in report.pending) or "(none)"
        asked = prompts.REPLAN_REQUEST.format(finished=finished, pending=to_do, request=report.request.question)
        try:
            return self._ask(prompts.REPLAN, asked, prompts.REPLAN_SCHEMA, report.pending)
        except BrokenCall as error:
            note = f"The model could not review the plan. {self.hide_keys(str(error))}"
            return replace(_proposing(report.pending, "The plan stands as it is."), notes=[note], calls=error.calls)

    def message(self, topic: str, report: Report) -> str:
        """Return what the reasoner is asked for this task."""
        topics = "; ".join(task.task for task in report.plan if task.status != "dropped")
        return prompts.SECTION.format(topic=topic, topics=topics, request=report.request.question)

    def _ask(self, rules: str, asked: str, schema: Schema, to_do: list[str] | None) -> Decision:
        """Ask once more if the reply cannot be read. Raises BrokenCall."""
        system = Message(role="system", content=rules.format(most=MAX_TASKS))
        calls: list[ModelCall] = []
        for content, notes in ((asked, []), (f"{asked}\n\n{prompts.AGAIN}", [ASKED_AGAIN])):
            try:
                completion = self.model.complete([system, Message(role="user", content=content)], schema)
            except BrokenCall as error:
                error.calls = [*calls, *error.calls]
                raise
            calls += completion.calls
            if proposal := _proposal(completion.text, to_do):
                return replace(proposal, by="model", notes=notes, calls=calls)
        raise BrokenCall("The model's plan could not be read, twice. Ask again, or choose another model.", calls)


def _proposal(reply: str, to_do: list[str] | None) -> Decision | None:
    """`to_do` is None for a first plan, which must have a topic."""
    fields = next((each for _, each in objects_in(without_thinking(reply), most=1)), None)
    if not isinstance(fields, dict):
        return None
    reason, listed = str(fields.get("reason") or ""), fields.get("topics")
    if to_do is not None and fields.get("decision") in ("keep", "finish"):
        return _proposing(to_do if fields["decision"] == "keep" else [], reason)
    topics = [each for each in listed if isinstance(each, str) and each.strip()] if isinstance(listed, list) else []
    tasks = [unmarked(" ".join(topic.split()))[:TASK_CHARS] for topic in topics]
    is_emptied = to_do is not None and fields.get("decision") == "change" and listed == []
    return _proposing(tasks, reason) if tasks or is_emptied else None


@dataclass(frozen=True)
class SectionPlanner:
    """Plans with no chat model: the handbook's headings for the topics that the request lists."""

    handbook: Handbook

    def plan(self, report: Report) -> Decision:
        """It proposes no task if it cannot tell what is wanted."""
        request, say = report.request, Translator(report.request.question, "report")
        names = (name for each in self.handbook.passages for name in each.heading.split(HEADING_SEPARATOR))
        titles = {name: stems for name in dict.fromkeys(names) if (stems := stems_of(name))}
        items = [unmarked(line) for line in request.question.splitlines() if unmarked(line) != line]
        listed = "\n".join(items) or request.asked.partition(":")[2].strip() or request.asked
        pieces = [each.strip(" .?!-*•") for each in re.split(rf"[,;\n]|{re.escape(say('and'))}", listed)]
        pieces = [each for each in pieces if stems_of(each)]
        found = [self._title_for(each, titles, is_listed=len(pieces) > 1) for each in pieces]
        # Searched for as it stands, "a briefing for a new hire" would find whatever shares a word with it.
        longest = LONGEST_IN_A_REQUEST if request.interpretation.kind == "report" else LONGEST_TOPIC
        if not any(found) and any(len(stems_of(each)) > longest for each in pieces):
            return _proposing([], say("needs_model"))
        topics = (name or each[0].upper() + each[1:] for name, each in zip(found, pieces, strict=True))
        tasks = list(dict.fromkeys(topics))
        return _proposing(tasks, say("plan_named", topics="; ".join(tasks)) if tasks else say("needs_model"))

    def message(self, topic: str, report: Report) -> str:
        return topic

    def _title_for(self, piece: str, titles: dict[str, frozenset[str]], is_listed: bool) -> str:
        """Find the title that the piece ends with, as "Write a briefing on sick leave" does."""
        index = self.handbook.corpus.index()
        spelt = words(in_handbook_words(index.speller.correct(piece).text, index))
        # "Pet insurance" is not the section "Insurance", so a topic starts after a small word such as "on".
        starts = [at for at, before in enumerate(["", *spelt[:-1]]) if not (term(before) and before.isascii())]
        for start in starts:
            if not (stems := stems_of(" ".join(spelt[start:]))):
                continue
            # "Sick leave" is not all of "Holidays, emergencies, sick leave and compassionate leave".
            holding = [name for name in titles if stems <= titles[name] and 2 * len(stems) >= len(titles[name])]
            same = [name for name in holding if stems == titles[name]]
            if same or (len(holding) == 1 and (is_listed or not start)):
                return (same or holding)[0]
        return ""
