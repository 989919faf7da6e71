"""Carry out a step's action and write down what came of it."""

from agent.answering.reasoner import Situation
from agent.errors import PolicyDeskError
from agent.records import ASK_BACK, FINAL_ANSWER, NOT_COVERED, SMALL_TALK, Source, Step, cited_numbers
from agent.tools.base import Tool, ToolResult


def observe(step: Step, situation: Situation, mistake: str = "", overruled: str = "") -> None:
    """Fill in the step's observation. A reasoner's mistake is an observation too, so that it can do better."""
    step.status = "done"
    if overruled:
        step.status, step.summary, step.observation = "overruled", overruled, overruled
    elif mistake:
        _refuse(step, "The reply could not be read.", mistake)
    elif step.action == NOT_COVERED:
        step.observation = step.summary = "No answer was found, and none is guessed."
    elif step.action == SMALL_TALK and step.by == "rules":
        step.observation = step.summary = "A short reply is given, with no search."
    elif step.action == ASK_BACK and situation.may_ask_back and step.input.strip():
        step.observation = step.summary = "One question is asked back."
    elif step.action not in (FINAL_ANSWER, *situation.tools):
        actions = ", ".join([*situation.tools, FINAL_ANSWER, NOT_COVERED])
        _refuse(step, "That action is not available.", f"Choose one of: {actions}.")
    elif not step.input.strip():
        _refuse(step, "The action had no input.", f'Write what {step.action} needs in "input", not in "thought".')
    elif step.action == FINAL_ANSWER:
        cited = sorted({source.n for source in situation.sources}.intersection(cited_numbers(step.input)))
        citing = f", citing {', '.join(f'[{n}]' for n in cited)}" if cited else ""
        step.observation = step.summary = f"The answer is written{citing}."
    elif situation.must_answer:
        _refuse(step, "No more tools may be used.", situation.must_answer)
    elif any(_same_action(step, earlier) for earlier in situation.steps):
        advice = f"Use the earlier result, try other words, or finish with {FINAL_ANSWER} or {NOT_COVERED}."
        _refuse(step, "It repeated an earlier action, which was not run again.", advice)
    else:
        _record(step, _run(situation.tools[step.action], step.input), situation.sources)


def _refuse(step: Step, summary: str, advice: str) -> None:
    step.status, step.summary, step.observation = "mistake", summary, f"{summary} {advice}"


def _same_action(step: Step, earlier: Step) -> bool:
    same_input = step.input.casefold().split() == earlier.input.casefold().split()
    return earlier.status != "mistake" and step.action == earlier.action and same_input


def _run(tool: Tool, text: str) -> ToolResult:
    try:
        return tool.run(text)
    except PolicyDeskError as error:
        return ToolResult(str(error), failed=True)
    except Exception as error:  # a user's own tool may raise anything
        return ToolResult(f"{tool.name} failed: {type(error).__name__}: {error}", failed=True)


def _record(step: Step, result: ToolResult, sources: list[Source]) -> None:
    parts = [result.text] if result.text else []
    for finding in result.findings:
        source = numbered(finding.source, sources)
        step.matches.append(finding.match.model_copy(update={"n": source.n}))
        parts.append(as_observed(source))
    step.observation = "\n\n".join(parts)
    step.summary = result.summary or result.text.partition("\n")[0]
    step.sent = result.sent
    step.status = "error" if result.failed else "done"


def as_observed(source: Source) -> str:
    return f"{header_of(source)}\n{source.text}"


def header_of(source: Source) -> str:
    origin = "Web, not company policy" if source.kind == "web" else "Handbook"
    return f"[{source.n}] {origin}: {source.place} | {source.heading}"


def numbered(found: Source, sources: list[Source]) -> Source:
    """A passage keeps one number however many searches return it. In a plan, it comes with the run's number."""
    for source in sources:
        if (source.place, source.heading, source.text) == (found.place, found.heading, found.text):
            return source
    sources.append(found.model_copy(update={"n": found.n or len(sources) + 1}))
    return sources[-1]
