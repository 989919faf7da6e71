"""What sets a task of a plan apart from a question: shared source numbers, earlier results, and no asking back."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from agent.answering.observe import numbered
from agent.answering.reasoner import Decision, Intent, Reasoner, Situation
from agent.errors import ModelError
from agent.language.voice import Voice
from agent.records import SEARCH_HANDBOOK, Source, Step
from agent.reports import prompts
from agent.reports.base import MAX_MODEL_CALLS
from agent.tools.base import Tool, ToolResult

CALL_LIMIT = f"The limit of {MAX_MODEL_CALLS} model calls was reached."


class TaskSituation(Situation):
    """Its sources are only those that the task found itself, under their numbers in the whole run."""

    @property
    def wants_overview(self) -> bool:
        return True

    @property
    def may_ask_back(self) -> bool:
        return False


def numbering_into(sources: list[Source], tools: Mapping[str, Tool]) -> dict[str, Tool]:
    def wrapped(tool: Tool) -> Tool:
        def run(text: str) -> ToolResult:
            result = tool.run(text)
            findings = [replace(finding, source=numbered(finding.source, sources)) for finding in result.findings]
            return replace(result, findings=findings)

        return replace(tool, run=run)

    return {name: wrapped(tool) for name, tool in tools.items()}


class ChatTaskReasoner:
    """Searches before the model is asked, which saves a call for each task, and shows it the earlier results."""

    def __init__(self, inner: Reasoner, request: str, earlier: str, out_of_calls: Callable[[], bool]) -> None:
        self._inner = inner
        self._request = request
        self._earlier = earlier
        self._out_of_calls = out_of_calls

    def decide(self, situation: Situation) -> Decision:
        if not situation.steps:
            thought = Voice(situation.question, "report")("think_start", topic=situation.question)
            return Decision(thought, SEARCH_HANDBOOK, situation.question)
        if self._out_of_calls():
            raise ModelError(CALL_LIMIT)
        if self._earlier:
            observation = f"{prompts.EARLIER}\n{self._earlier}"
            earlier = Step(kind="plan", thought="", by="rules", action="", input="", observation=observation)
            situation = replace(situation, steps=[earlier, *situation.steps])
        section = prompts.SECTION.format(topic=situation.question, request=self._request)  # it may say whom it is for
        return self._inner.decide(replace(situation, intent=Intent(letter=section)))
