"""Plan a report's tasks, with a chat model or without, and review the plan as they finish."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, Protocol

from agent.answering.finder.key_words import in_handbook_words, stems_of
from agent.answering.reasoner import Situation
from agent.errors import BrokenCall
from agent.language.translator import Translator
from agent.language.wording import one_line, unmarked
from agent.llm.base import ChatModel
from agent.llm.json_reply import objects_in, without_thinking
from agent.llm.prompt import as_data
from agent.prompts import Schema
from agent.prompts import report as prompts
from agent.records import Message, ModelCall, PlanTask
from agent.tools.handbook import HandbookTools
from rag.documents import HEADING_SEPARATOR
from rag.tokens import term, words

MAX_TASKS = 10
MAX_MODEL_CALLS = 60

TASK_CHARS = 200
RESULT_CHARS = 600
ASKED_AGAIN = "The model's first reply could not be read, so it was asked again."

LONGEST_TOPIC = 4  # key words; a longer piece of the request is a sentence
LONGEST_IN_A_REQUEST = 2  # where the message reads as a request for a report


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

    def replan(self, request: Situation, plan: Sequence[PlanTask]) -> Proposal | None:
        """Review the plan after a task. None when there was nothing to decide."""

    def message(self, topic: str, request: Situation, plan: Sequence[PlanTask]) -> str:
        """Return what the reasoner is asked for this task."""


def pending(plan: Sequence[PlanTask]) -> list[str]:
    return [task.task for task in plan if task.status == "pending"]


def finished(plan: Sequence[PlanTask]) -> list[PlanTask]:
    return [task for task in plan if task.status not in ("pending", "dropped", "running")]


class ChatPlanner:
    """A chat model as planner and replanner."""

    def __init__(self, model: ChatModel, tools: HandbookTools, hide_keys: Callable[[str], str]) -> None:
        self._model = model
        self._tools = tools
        self._hide_keys = hide_keys

    def plan(self, request: Situation) -> Proposal:
        earlier = "".join(prompts.EARLIER_QUESTION.format(question=run.question[:300]) for run in request.history[-1:])
        contents = as_data(self._tools.list_sections("").text)
        asked = prompts.PLAN_REQUEST.format(contents=contents, earlier=earlier, request=request.question)
        return self._ask(prompts.PLAN, asked, prompts.PLAN_SCHEMA, None)

    def replan(self, request: Situation, plan: Sequence[PlanTask]) -> Proposal:
        room = min(RESULT_CHARS, self._tools.room // len(finished(plan)))
        results = [
            prompts.RESULT.format(
                topic=task.task, status=task.status.replace("_", " "), answer=_opening(task.answer, room)
            )
            for task in finished(plan)
        ]
        to_do = "\n".join(f"- {task}" for task in pending(plan)) or "(none)"
        asked = prompts.REPLAN_REQUEST.format(
            finished=as_data("\n\n".join(results)), pending=to_do, request=request.question
        )
        try:
            return self._ask(prompts.REPLAN, asked, prompts.REPLAN_SCHEMA, pending(plan))
        except BrokenCall as error:
            note = f"The model could not review the plan. {self._hide_keys(str(error))}"
            return Proposal(pending(plan), "The plan stands as it is.", notes=[note], calls=error.calls)

    def message(self, topic: str, request: Situation, plan: Sequence[PlanTask]) -> str:
        topics = "; ".join(task.task for task in plan if task.status != "dropped")
        return prompts.SECTION.format(topic=topic, topics=topics, request=request.question)

    def _ask(self, rules: str, asked: str, schema: Schema, to_do: list[str] | None) -> Proposal:
        """Ask once more if the reply cannot be read. Raises BrokenCall."""
        calls: list[ModelCall] = []
        for content, notes in ((asked, []), (f"{asked}\n\n{prompts.AGAIN}", [ASKED_AGAIN])):
            messages = [
                Message(role="system", content=rules.format(most=MAX_TASKS)),
                Message(role="user", content=content),
            ]
            try:
                completion = self._model.complete(messages, schema)
            except BrokenCall as error:
                error.calls = [*calls, *error.calls]
                raise
            calls += completion.calls
            if proposal := _proposal(completion.text, to_do):
                return replace(proposal, notes=notes, calls=calls)
        raise BrokenCall("The model's plan could not be read, twice. Ask again, or choose another model.", calls)


def _proposal(reply: str, to_do: list[str] | None) -> Proposal | None:
    """`to_do` is None for a first plan, which must have a topic."""
    fields = next((each for _, each in objects_in(without_thinking(reply), most=1)), None)
    if not isinstance(fields, dict):
        return None
    reason, listed = str(fields.get("reason") or ""), fields.get("topics")
    if to_do is not None and fields.get("decision") in ("keep", "finish"):
        return Proposal(to_do if fields["decision"] == "keep" else [], reason, "model")
    topics = [each for each in listed if isinstance(each, str) and each.strip()] if isinstance(listed, list) else []
    tasks = [unmarked(" ".join(topic.split()))[:TASK_CHARS] for topic in topics]
    is_emptied = to_do is not None and fields.get("decision") == "change" and listed == []
    return Proposal(tasks, reason, "model") if tasks or is_emptied else None


def _opening(answer: str, room: int) -> str:
    """It never ends inside a number."""
    text = one_line(answer)
    return text if len(text) <= room else text[:room].rstrip("0123456789,.") + "…"


class SectionPlanner:
    """Plans with no chat model: the handbook's headings for the topics that the request lists."""

    def __init__(self, tools: HandbookTools) -> None:
        self._handbook = tools.handbook

    def plan(self, request: Situation) -> Proposal:
        say = Translator(request.question, "report")
        names = dict.fromkeys(
            name for each in self._handbook.passages for name in each.heading.split(HEADING_SEPARATOR)
        )
        titles = {name: stems for name in names if (stems := stems_of(name))}
        items = [unmarked(line) for line in request.question.splitlines() if unmarked(line) != line]
        listed = "\n".join(items) or request.asked.partition(":")[2].strip() or request.asked
        pieces = [each.strip(" .?!-*•") for each in re.split(rf"[,;\n]|{re.escape(say('and'))}", listed)]
        pieces = [each for each in pieces if stems_of(each)]
        found = [self._title_for(each, titles, is_listed=len(pieces) > 1) for each in pieces]
        # Searched for as it stands, "a briefing for a new hire" would find whatever shares a word with it.
        longest = LONGEST_IN_A_REQUEST if request.interpretation.kind == "report" else LONGEST_TOPIC
        if not any(found) and any(len(stems_of(each)) > longest for each in pieces):
            return Proposal([], say("needs_model"))
        tasks = list(
            dict.fromkeys(name or each[0].upper() + each[1:] for name, each in zip(found, pieces, strict=True))
        )
        return Proposal(tasks, say("plan_named", topics="; ".join(tasks)) if tasks else say("needs_model"))

    def replan(self, request: Situation, plan: Sequence[PlanTask]) -> None:
        return None

    def message(self, topic: str, request: Situation, plan: Sequence[PlanTask]) -> str:
        return topic

    def _title_for(self, piece: str, titles: dict[str, set[str]], is_listed: bool) -> str:
        """Find the title that the piece ends with, as "Write a briefing on sick leave" does."""
        spelt = words(
            in_handbook_words(self._handbook.corpus.index().speller.correct(piece).text, self._handbook.corpus.index())
        )
        # "Pet insurance" is not the section "Insurance", so a topic starts after a small word such as "on".
        starts = [
            at for at, (before, _) in enumerate(pairwise(["", *spelt])) if not (term(before) and before.isascii())
        ]
        for start in starts:
            if not (stems := stems_of(" ".join(spelt[start:]))):
                continue
            # "Sick leave" is not all of "Holidays, emergencies, sick leave and compassionate leave".
            holding = [name for name in titles if stems <= titles[name] and 2 * len(stems) >= len(titles[name])]
            same = [name for name in holding if stems == titles[name]]
            if same or (len(holding) == 1 and (is_listed or not start)):
                return (same or holding)[0]
        return ""
