"""A chat model as planner and replanner."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from agent.answering.reasoner import Situation
from agent.errors import BrokenCall
from agent.language.wording import one_line, unmarked
from agent.llm.base import ChatModel
from agent.llm.json_reply import objects_in, without_thinking
from agent.llm.prompt import as_data
from agent.prompts import Schema
from agent.prompts import report as prompts
from agent.records import Message, ModelCall, PlanTask
from agent.reports.plan import MAX_TASKS, Proposal, finished, pending
from agent.tools.handbook import HandbookTools

TASK_CHARS = 200
RESULT_CHARS = 600
ASKED_AGAIN = "The model's first reply could not be read, so it was asked again."


class ChatPlanner:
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
