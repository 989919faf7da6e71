"""Carry out a step's action and write down what came of it."""

from agent.answering.reasoner import Situation
from agent.errors import PolicyDeskError
from agent.llm.prompt import source_header
from agent.prompts import step as prompts
from agent.records import (
    ASK_BACK,
    ENDINGS,
    FINAL_ANSWER,
    NOT_COVERED,
    SEARCH_HANDBOOK,
    SMALL_TALK,
    Source,
    Step,
    cited_numbers,
)
from agent.tools.base import Tool, ToolResult

_ENDED = {
    FINAL_ANSWER: "The answer is written{citing}.",
    NOT_COVERED: "No answer was found, and none is guessed.",
    ASK_BACK: "One question is asked back.",
    SMALL_TALK: "A short reply is given.",
}


def observe(step: Step, situation: Situation, mistake: str = "") -> None:
    """Fill in the step's observation. A reasoner's mistake is an observation too, so that it can do better."""
    step.status = "done"
    actions = [*situation.tools, *(action for action in ENDINGS if action != ASK_BACK or situation.may_ask_back)]
    tool = situation.tools.get(step.action)
    if mistake:
        _refuse(step, "The reply could not be read.", mistake)
    elif step.action not in actions:
        _refuse(step, "That action is not available.", f"Choose one of: {', '.join(actions)}.")
    elif not step.input.strip() and (tool.needs_input if tool else step.action != NOT_COVERED):
        _refuse(
            step, "The action had no input.", f'Write what {step.action} needs in "{"input" if tool else "answer"}".'
        )
    elif not tool:
        cited = ", ".join(f"[{each.n}]" for each in situation.sources if each.n in cited_numbers(step.input))
        step.observation = step.summary = _ENDED[step.action].format(citing=cited and f", citing {cited}")
    elif situation.must_answer and step.kind != "sum":
        _refuse(step, "No more tools may be used.", situation.must_answer)
    elif is_repeated(step, situation):
        advice = f"Use the earlier result, try other words, or finish with {FINAL_ANSWER} or {NOT_COVERED}."
        _refuse(step, "It repeated an earlier action, which was not run again.", advice)
    else:
        _record(step, _run(tool, step.input), situation)


def as_observed(source: Source) -> str:
    return "\n".join([source_header(source), source.text, *([prompts.EXCERPT] if source.is_excerpt else [])])


def is_repeated(step: Step, situation: Situation) -> bool:
    """Whether the same action has been run with the same input."""
    ran = (each for each in situation.steps if each.status != "mistake" and each.action == step.action)
    return any(each.input.casefold().split() == step.input.casefold().split() for each in ran)


def _refuse(step: Step, summary: str, advice: str) -> None:
    step.status, step.summary, step.observation = "mistake", summary, f"{summary} {advice}"


def _run(tool: Tool, text: str) -> ToolResult:
    try:
        return tool.run(text)
    except PolicyDeskError as error:
        return ToolResult(str(error), failed=True)
    except Exception as error:  # a user's own tool may raise anything
        return ToolResult(f"{tool.name} failed: {type(error).__name__}: {error}", failed=True)


def _record(step: Step, result: ToolResult, situation: Situation) -> None:
    seen = {match.n for earlier in situation.steps for match in earlier.matches}
    parts = [result.text] if result.text else []
    for finding in result.findings:
        source = situation.number(finding.source)
        step.matches.append(finding.match.model_copy(update={"n": source.n}))
        is_repeat = source.n in seen and step.action == SEARCH_HANDBOOK
        parts.append(f"{source_header(source)}\n{prompts.SHOWN_ABOVE}" if is_repeat else as_observed(source))
    step.observation = "\n\n".join(parts)
    step.summary = result.summary or result.text.partition("\n")[0]
    step.sent = result.sent
    step.status = "error" if result.failed else "done"
