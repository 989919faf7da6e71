"""The ReAct loop: think, act, observe, and check the answer before giving it."""

import time
from collections.abc import Generator, Sequence

from agent.answering.reasoner import EARLIER_RUNS, Decision, Reasoner, Situation, quote
from agent.checking.statements import Statement, statements_in
from agent.checking.verifier import Evidence, Judge, nearest_sentences, verify
from agent.errors import ModelError, PolicyDeskError
from agent.events import Acting, Concluded, Event, Observed
from agent.language.translator import Translator
from agent.language.wording import one_line, uncited
from agent.llm.prompt import source_header
from agent.prompts import step as prompts
from agent.records import (
    ASK_BACK,
    BUILT_IN_TOOLS,
    CALCULATE,
    CHECK_CLAIMS,
    ENDINGS,
    FINAL_ANSWER,
    LIST_SECTIONS,
    MY_RECORD,
    NOT_COVERED,
    SEARCH_HANDBOOK,
    SEARCH_WEB,
    SMALL_TALK,
    AnswerPart,
    Claim,
    Outcome,
    Source,
    Step,
    cited_numbers,
    now,
    tally,
)
from agent.tools.base import Tool, ToolResult
from rag.tokens import terms

MAX_MISTAKES = 3
MOST_SUMS = 12


_ENDED = {
    FINAL_ANSWER: "The answer is written{citing}.",
    NOT_COVERED: "No answer was found, and none is guessed.",
    ASK_BACK: "One question is asked back.",
    SMALL_TALK: "A short reply is given.",
}


MAX_CORRECTIONS = 3
LEAST_SHARED = 2  # key words
CHECKING = "Before showing this answer, I check each of its claims against its source."
CHECKING_QUOTES = "Before showing this answer, I check that I have copied the source's words faithfully."
# "Supported" on a quotation would read as "correct", though it may be the wrong clause.
QUOTED = "The quoted words are the source's own."
_CLOSING = " .!;:|*"  # a citation goes before these


def react(situation: Situation, reasoner: Reasoner, judge: Judge, max_steps: int) -> Generator[Event, None, Concluded]:
    """Yield each step as it happens, and return the conclusion. Raises ModelError when there can be none."""
    while True:
        situation.must_answer = _reason_to_stop(situation.steps, max_steps)
        decision = yield from _take_step(situation, reasoner)
        if decision.action in ENDINGS and situation.steps[-1].status == "done":
            yield from _work_out_sums(decision, situation)
            # No conclusion means that a claim failed. The check is then the observation that the model acts on.
            if conclusion := (yield from review(decision, situation, judge)):
                return conclusion
        elif situation.must_answer:
            raise ModelError(
                f"{situation.must_answer} The model was then asked for its answer and gave none. "
                "Ask again, or choose another model."
            )


def carry_out(step: Step, situation: Situation, mistake: str = "") -> Generator[Event, None, None]:
    """Show a step, run its action and record the observation."""
    clock = time.perf_counter()
    step.status, step.task = "acting", situation.task
    yield Acting(step)
    observe(step, situation, mistake)
    step.ms += (time.perf_counter() - clock) * 1000
    situation.steps.append(step)
    yield Observed(step)


def _take_step(situation: Situation, reasoner: Reasoner) -> Generator[Event, None, Decision]:
    started_at, clock = now(), time.perf_counter()
    decision = reasoner.decide(situation)
    if decision.concern and situation.concern in ("", "none"):
        situation.concern = decision.concern
    if situation.concern not in ("", "none") or any(step.action == MY_RECORD for step in situation.steps):
        situation.tools = {name: tool for name, tool in situation.tools.items() if name != SEARCH_WEB}
    failed_draft = situation.checks[-1].input if situation.checks and decision.action in ENDINGS else ""
    step = Step(
        kind="correction" if failed_draft else "react",
        before=failed_draft,
        thought=decision.thought,
        by=decision.by,
        action=decision.action,
        input=decision.input,
        notes=decision.notes,
        calls=decision.calls,
        started_at=started_at,
        ms=(time.perf_counter() - clock) * 1000,
    )
    yield from carry_out(step, situation, decision.mistake)
    return decision


def _work_out_sums(decision: Decision, situation: Situation) -> Generator[Event, None, None]:
    """The sums that an answer carries go to the calculator, which costs no call to the model."""
    for expression in dict.fromkeys(each.partition("=")[0].strip() for each in decision.sums[:MOST_SUMS]):
        thought = "The answer rests on a sum, so the calculator works it out."
        step = Step(kind="sum", thought=thought, by="rules", action=CALCULATE, input=expression)
        if expression and not is_repeated(step, situation):
            yield from carry_out(step, situation)


def _reason_to_stop(steps: list[Step], max_steps: int) -> str:
    mistakes = [step for step in steps if step.status == "mistake"]
    if len(mistakes) >= MAX_MISTAKES:
        return f"The model made {len(mistakes)} steps that could not be used. The last: {mistakes[-1].summary}"
    if (
        sum(step.kind == "react" and (step.action not in ENDINGS or step.status != "done") for step in steps)
        >= max_steps
    ):
        return f"The limit of {max_steps} step{'s' if max_steps > 1 else ''} was reached."
    return ""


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


def review(decision: Decision, situation: Situation, judge: Judge) -> Generator[Event, None, Concluded | None]:
    """Yield the check as a step. Return None when the model is to correct its draft."""
    outcome, draft = ENDINGS[decision.action], decision.input
    if decision.by == "rules":
        if decision.claims:
            step = _check_step(CHECKING_QUOTES, draft, situation)
            step.claims, step.status = list(decision.claims), "done"
            step.summary = step.observation = tally(step.claims) if any(each.failed for each in step.claims) else QUOTED
            yield from (Acting(step), Observed(step))
        return Concluded(outcome, decision.answer, situation.must_answer, list(decision.claims), "", decision.suggested)
    checks = situation.checks
    if checks and not draft:  # a failed check does not show that the handbook is silent
        return _unverified(checks[-1], situation)
    if not draft:
        not_found = AnswerPart(kind="conclusion", text=Translator(situation.question, "quotes")("not_found"))
        return Concluded(outcome, [not_found], situation.must_answer)
    is_new_sum = situation.steps[-1].kind == "sum"
    if not is_new_sum and (same := [check for check in checks if check.input.split() == draft.split()]):
        return _unverified(same[-1], situation)  # the model insists, so another round would gain nothing

    statements = statements_in(draft)
    step = yield from _check(draft, statements, situation, judge)
    if any(claim.failed for claim in step.claims):
        return _unverified(step, situation) if len(checks) >= MAX_CORRECTIONS else None
    if any(claim.verdict == "unchecked" for claim in step.claims):
        if decision.action == FINAL_ANSWER or checks or any(statement.cites for statement in statements):
            return _unverified(step, situation)
    elif not step.claims and decision.action == FINAL_ANSWER:
        outcome = _outcome_without_claims(situation)
    text, claims = _with_citations(draft, statements, step.claims)
    for source in situation.sources:
        source.mark(*(claim.quote for claim in claims if claim.source == source.n))
    parts = [AnswerPart(kind="conclusion", text=text, role="draft")]
    return Concluded(outcome, parts, situation.must_answer, claims, suggested=decision.suggested)


def _check(
    draft: str, statements: Sequence[Statement], situation: Situation, judge: Judge
) -> Generator[Event, None, Step]:
    step, clock = _check_step(CHECKING, draft, situation), time.perf_counter()
    yield Acting(step)
    checked = verify(statements, draft, _evidence(situation), judge, stop_early=True)
    step.claims, step.calls, step.notes = checked.claims, checked.calls, checked.notes
    faults = [_fault(claim) for claim in step.claims if claim.failed]
    step.status, step.summary = "error" if faults else "done", tally(step.claims)
    # The model has not seen what its sums came to.
    sums = [
        each.observation if each.status == "done" else f"The sum {each.input}: {each.observation}"
        for each in situation.steps
        if faults and each.kind == "sum"
    ]
    step.observation = "\n\n".join([step.summary, *faults, *sums])
    step.ms = (time.perf_counter() - clock) * 1000
    situation.steps.append(step)
    yield Observed(step)
    return step


def _check_step(thought: str, draft: str, situation: Situation) -> Step:
    return Step(
        kind="check",
        task=situation.task,
        thought=thought,
        by="rules",
        action=CHECK_CLAIMS,
        input=draft,
        status="acting",
    )


def _evidence(situation: Situation) -> Evidence:
    done = [step for step in situation.steps if step.action in situation.tools and step.status == "done"]
    background = []
    for run in situation.history[-EARLIER_RUNS:]:
        background += [f"Employee: {run.question}", f"HR: {one_line(run.answer)}"]
    facts = {"The employee's office or group": situation.label, "HR contact": situation.hr_contact}
    background += [f"{name}: {fact}" for name, fact in facts.items() if fact]
    return Evidence(
        situation.sources,
        f"Employee: {situation.question}",
        background,
        sums=[step.observation for step in done if step.action == CALCULATE],
        tool_results=[
            f"{step.action}({step.input}) = {step.observation}"
            for step in done
            if step.action not in BUILT_IN_TOOLS or step.action == LIST_SECTIONS
        ],
        today=situation.today,
    )


def _outcome_without_claims(situation: Situation) -> Outcome:
    """A "final answer" that states no rule has answered nothing."""
    searched = any(step.action in situation.tools for step in situation.steps)
    return ENDINGS[NOT_COVERED] if searched else "small_talk"


def _with_citations(draft: str, statements: Sequence[Statement], claims: Sequence[Claim]) -> tuple[str, list[Claim]]:
    """Add to each claim the source that supported it, unless a citation of that source covers it already."""
    cited, waiting = [], list(claims)
    for statement in reversed(statements):
        if not waiting or waiting[-1].text != statement.text:
            continue  # it made no claim
        claim = waiting.pop()
        if claim.verdict == "supported" and claim.source and claim.source not in statement.cites:
            words = statement.text.rstrip(_CLOSING)
            text = f"{words} [{claim.source}]{statement.text[len(words) :]}"
            draft = draft[: statement.start] + text + draft[statement.start + len(statement.text) :]
            claim = claim.model_copy(update={"text": text})
        cited.append(claim)
    return draft, cited[::-1]


def _unverified(check: Step, situation: Situation) -> Concluded:
    """Lead with the handbook's own words on each claim, from the sources that the draft or the judge pointed to."""
    handbook = {source.n: source for source in situation.sources if source.kind == "handbook"}
    cites = {statement.text: statement.cites for statement in statements_in(check.input)}
    quotes = []
    for claim in check.claims:
        cited = [handbook[n] for n in cites[claim.text] if n in handbook]
        if claim.source in handbook and claim.quote:
            quotes.append((handbook[claim.source], claim.quote))
        else:
            quotes += nearest_sentences(f"{situation.asked} {claim.text}", cited)[:1]
    if not quotes:  # nothing was pointed to, so only shared words can show that a sentence is on the matter
        nearest = nearest_sentences(f"{situation.asked} {check.input}", list(handbook.values()))[:1]
        quotes = [each for each in nearest if len(set(terms(each[1])) & set(terms(situation.asked))) >= LEAST_SHARED]
    for source, sentence in quotes:
        source.mark(sentence)
    say, lines = (
        Translator(situation.question, "check"),
        dict.fromkeys(f"{uncited(text)} [{each.n}]" for each, text in quotes),
    )
    parts = [AnswerPart(kind="conclusion", text=say("handbook_says" if lines else "nothing_settles"))]
    parts += [quote("\n".join(lines))] if lines else []
    return Concluded("unverified", parts, situation.must_answer, check.claims, check.input)


def _fault(claim: Claim) -> str:
    evidence = f"\nSource [{claim.source}] says: {claim.quote}" if claim.quote and claim.source else ""
    return f"Claim: {claim.text}\nVerdict: {claim.verdict}. {claim.reason}{evidence}"
