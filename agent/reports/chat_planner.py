"""A chat model as planner and replanner."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from agent.answering.reasoner import Situation
from agent.errors import BrokenCall
from agent.llm.base import ChatModel, Schema
from agent.llm.prompt import room_for_prompt
from agent.records import Message, ModelCall, PlanTask
from agent.reports import prompts
from agent.reports.base import Planner, Proposal, pending
from agent.reports.reply import Reply, read_plan

DATA_CHARS = 6000
ASKED_AGAIN = "The model's first reply could not be read, so it was asked again."


class ChatPlanner:
    def __init__(
        self, model: ChatModel, headings: Sequence[str], fallback: Planner, hide_keys: Callable[[str], str]
    ) -> None:
        self._model = model
        self._headings = headings
        self._fallback = fallback
        self._hide_keys = hide_keys

    def plan(self, request: Situation) -> Proposal:
        by_rules = self._fallback.plan(request)
        asked = prompts.plan_request(request, self._headings, by_rules.tasks, data_room(self._model))
        reply, calls, notes = self._ask(
            prompts.PLAN, asked, prompts.PLAN_SCHEMA, usable=lambda reply: bool(reply.tasks)
        )
        if reply is None:
            note = "The model's plan could not be read, twice, so quote mode made this plan."
            return replace(by_rules, notes=[note], calls=calls)
        return Proposal(reply.tasks, reply.reason, "model", notes, calls)

    def replan(self, request: Situation, plan: Sequence[PlanTask]) -> Proposal:
        asked = prompts.replan_request(request.question, plan, data_room(self._model))
        try:
            reply, calls, notes = self._ask(prompts.REPLAN, asked, prompts.REPLAN_SCHEMA, usable=lambda _: True)
            note = "The model's review of the plan could not be read, twice, so quote mode reviewed it."
        except BrokenCall as error:
            reply, calls = None, error.calls
            note = f"The model could not review the plan. {self._hide_keys(str(error))}"
        if reply is None:
            by_rules = self._fallback.replan(request, plan) or Proposal(pending(plan), "The plan stands as it is.")
            return replace(by_rules, notes=[note], calls=calls)
        tasks = {"keep": pending(plan), "finish": []}.get(reply.decision, reply.tasks)
        return Proposal(tasks, reply.reason, "model", notes, calls)

    def _ask(
        self, rules: str, asked: str, schema: Schema, usable: Callable[[Reply], bool]
    ) -> tuple[Reply | None, list[ModelCall], list[str]]:
        calls: list[ModelCall] = []
        for content, notes in ((asked, []), (f"{asked}\n\n{prompts.AGAIN}", [ASKED_AGAIN])):
            messages = [Message(role="system", content=rules), Message(role="user", content=content)]
            try:
                completion = self._model.complete(messages, schema)
            except BrokenCall as error:
                error.calls = [*calls, *error.calls]
                raise
            calls += completion.calls
            if (reply := read_plan(completion.text)) and usable(reply):
                return reply, calls, notes
        return None, calls, []


def data_room(model: ChatModel) -> int:
    """In characters, at one for each token of half the prompt, which holds for Thai too."""
    window = model.window()
    return min(DATA_CHARS, room_for_prompt(window) // 2) if window else DATA_CHARS
