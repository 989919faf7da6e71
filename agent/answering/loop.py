"""The ReAct loop: think, act, observe, and check the answer before giving it."""

from collections.abc import Generator, Sequence

from agent.answering.reasoner import EARLIER_RUNS, Decision, Reasoner, Situation, concluding, decide, quote
from agent.checking.statements import Statement, statements_in
from agent.checking.verifier import Evidence, Judge, nearest_sentences, verify
from agent.errors import ModelError, PolicyDeskError
from agent.events import Concluded, Event
from agent.language.translator import Translator
from agent.language.wording import count, one_line, uncited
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
    Source,
    Step,
    tally,
)
from agent.tools.base import Tool, ToolResult
from rag.tokens import terms

MAX_MISTAKES = 3
MAX_CORRECTIONS = 3
MOST_SUMS = 12
LEAST_SHARED = 2  # key words

_ENDED = {
    FINAL_ANSWER: "The answer is written{citing}.",
    NOT_COVERED: "No answer was found, and none is guessed.",
    ASK_BACK: "One question is asked back.",
    SMALL_TALK: "A short reply is given.",
}

CHECKING = "Before showing this answer, I check each of its claims against its source."
CHECKING_QUOTES = "Before showing this answer, I check that I have copied the source's words faithfully."
QUOTED = "The quoted words are the source's own."  # "supported" would read as "correct", but the clause may be wrong
_CLOSING = " .!;:|*"  # a citation goes before these


def react(situation: Situation, reasoner: Reasoner, judge: Judge, max_steps: int) -> Generator[Event, None, Concluded]:
    """Yield each step as it happens, and return the conclusion. Raises ModelError when there can be none."""
    while True:
        situation.must_answer = _reason_to_stop(situation.steps, max_steps)
        decision = yield from _take_step(situation, reasoner)
        if decision.action in ENDINGS and situation.steps[-1].status == "done":
            yield from _work_out_sums(decision, situation)
            # No conclusion means that a claim failed. The check is then the observation that the model acts on.
            if conclusion := (yield from _review(decision, situation, judge)):
                return conclusion
        elif situation.must_answer:
            problem = f"{situation.must_answer} The model was then asked for its answer and gave none."
            raise ModelError(f"{problem} Ask again, or choose another model.")


def carry_out(step: Step, situation: Situation, mistake: str = "") -> Generator[Event, None, None]:
    """Show a step, run its action and record the observation."""
    yield situation.begin(step)
    _observe(step, situation, mistake)
    situation.steps.append(step)
    yield situation.finish(step)


def _take_step(situation: Situation, reasoner: Reasoner) -> Generator[Event, None, Decision]:
    decision, step = decide(lambda: reasoner(situation))
    if decision.concern and situation.concern in ("", "none"):
        situation.concern = decision.concern
    if situation.concern not in ("", "none") or any(step.action == MY_RECORD for step in situation.steps):
        situation.tools = {name: tool for name, tool in situation.tools.items() if name != SEARCH_WEB}
    if situation.checks and decision.action in ENDINGS:
        step.kind, step.before = "correction", situation.checks[-1].input
    yield from carry_out(step, situation, decision.mistake)
    return decision


def _work_out_sums(decision: Decision, situation: Situation) -> Generator[Event, None, None]:
    """The sums that an answer carries go to the calculator, which costs no call to the model."""
    for expression in dict.fromkeys(each.partition("=")[0].strip() for each in decision.sums[:MOST_SUMS]):
        thought = "The answer rests on a sum, so the calculator works it out."
        step = Step(kind="sum", thought=thought, by="rules", action=CALCULATE, input=expression)
        if expression and not _is_repeated(step, situation):
            yield from carry_out(step, situation)


def _reason_to_stop(steps: list[Step], max_steps: int) -> str:
    mistakes = [step for step in steps if step.status == "mistake"]
    if len(mistakes) >= MAX_MISTAKES:
        return f"The model made {len(mistakes)} steps that could not be used. The last: {mistakes[-1].summary}"
    taken = [step for step in steps if step.kind == "react" and (step.action not in ENDINGS or step.status != "done")]
    if len(taken) >= max_steps:
        return f"The limit of {count(max_steps, 'step')} was reached."
    return ""


def _observe(step: Step, situation: Situation, mistake: str) -> None:
    """Fill in the step's observation. A reasoner's mistake is an observation too, so that it can do better."""
    actions = [*situation.tools, *(action for action in ENDINGS if action != ASK_BACK or situation.may_ask_back)]
    tool = situation.tools.get(step.action)
    if mistake:
        _refuse(step, "The reply could not be read.", mistake)
    elif step.action not in actions:
        _refuse(step, "That action is not available.", f"Choose one of: {', '.join(actions)}.")
    elif not step.input.strip() and (tool.needs_input if tool else step.action != NOT_COVERED):
        field = "input" if tool else "answer"
        _refuse(step, "The action had no input.", f'Write what {step.action} needs in "{field}".')
    elif not tool:
        cited = ", ".join(f"[{each.n}]" for each in situation.cited(step.input))
        step.observation = step.summary = _ENDED[step.action].format(citing=cited and f", citing {cited}")
    elif situation.must_answer and step.kind != "sum":
        _refuse(step, "No more tools may be used.", situation.must_answer)
    elif _is_repeated(step, situation):
        advice = f"Use the earlier result, try other words, or finish with {FINAL_ANSWER} or {NOT_COVERED}."
        _refuse(step, "It repeated an earlier action, which was not run again.", advice)
    else:
        _run(tool, step, situation)


def as_observed(source: Source) -> str:
    return "\n".join([source_header(source), source.text, *([prompts.EXCERPT] if source.is_excerpt else [])])


def _is_repeated(step: Step, situation: Situation) -> bool:
    """Whether the same action has been run with the same input."""
    ran = (each for each in situation.steps if each.status != "mistake" and each.action == step.action)
    return any(each.input.casefold().split() == step.input.casefold().split() for each in ran)


def _refuse(step: Step, summary: str, advice: str) -> None:
    step.status, step.summary, step.observation = "mistake", summary, f"{summary} {advice}"


def _run(tool: Tool, step: Step, situation: Situation) -> None:
    try:
        result = tool.run(step.input)
    except PolicyDeskError as error:
        result = ToolResult(str(error), failed=True)
    except Exception as error:  # a user's own tool may raise anything
        result = ToolResult(f"{tool.name} failed: {type(error).__name__}: {error}", failed=True)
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


def _review(decision: Decision, situation: Situation, judge: Judge) -> Generator[Event, None, Concluded | None]:
    """Check an ending, as a step. Return None when the model is to correct its draft."""
    outcome, draft, checks = ENDINGS[decision.action], decision.input, situation.checks
    step = Step(kind="check", thought=CHECKING, by="rules", action=CHECK_CLAIMS, input=draft)
    if decision.by == "rules":
        if decision.claims:
            step.thought, step.claims = CHECKING_QUOTES, list(decision.claims)
            yield situation.begin(step)
            yield situation.finish(step, tally(step.claims) if any(each.failed for each in step.claims) else QUOTED)
        return Concluded(outcome, decision.answer, situation.must_answer, list(decision.claims), "", decision.suggested)
    if checks and not draft:  # a failed check does not show that the handbook is silent
        return _unverified(checks[-1], situation)
    if not draft:
        not_found = Translator(situation.question, "quotes")("not_found")
        return Concluded(outcome, [concluding(not_found)], situation.must_answer)
    is_new_sum = situation.steps[-1].kind == "sum"
    if not is_new_sum and (same := [check for check in checks if check.input.split() == draft.split()]):
        return _unverified(same[-1], situation)  # the model insists, so another round would gain nothing

    yield situation.begin(step)
    statements = statements_in(draft)
    judgement = verify(statements, draft, _evidence(situation), judge, stop_early=True)
    step.claims, step.calls, step.notes = judgement.claims, judgement.calls, judgement.notes
    if faults := _faults(step.claims, situation):
        step.status, step.observation = "error", "\n\n".join([tally(step.claims), *faults])
    situation.steps.append(step)
    yield situation.finish(step, tally(step.claims))

    if faults:
        return _unverified(step, situation) if len(checks) >= MAX_CORRECTIONS else None
    if any(claim.verdict == "unchecked" for claim in step.claims):
        if decision.action == FINAL_ANSWER or checks or any(statement.cites for statement in statements):
            return _unverified(step, situation)
    elif not step.claims and decision.action == FINAL_ANSWER:  # it states no rule, so it has answered nothing
        outcome = "not_covered" if any(each.action in situation.tools for each in situation.steps) else "small_talk"
    text, claims = _with_citations(draft, statements, judgement.verdicts)
    for source in situation.sources:
        source.mark(*(claim.quote for claim in claims if claim.source == source.n))
    parts = [AnswerPart(kind="conclusion", text=text, role="draft")]
    return Concluded(outcome, parts, situation.must_answer, claims, suggested=decision.suggested)


def _faults(claims: Sequence[Claim], situation: Situation) -> list[str]:
    """Return what the model is told if any claim failed. It has not yet seen what its sums came to."""
    faults = [
        f"Claim: {claim.text}\nVerdict: {claim.verdict}. {claim.reason}"
        + (f"\nSource [{claim.source}] says: {claim.quote}" if claim.quote and claim.source else "")
        for claim in claims
        if claim.failed
    ]
    for step in situation.steps:
        if faults and step.kind == "sum":
            faults.append(step.observation if step.status == "done" else f"The sum {step.input}: {step.observation}")
    return faults


def _evidence(situation: Situation) -> Evidence:
    done = [step for step in situation.steps if step.action in situation.tools and step.status == "done"]
    earlier = situation.history[-EARLIER_RUNS:]
    background = [turn for run in earlier for turn in (f"Employee: {run.question}", f"HR: {one_line(run.answer)}")]
    facts = {"The employee's office or group": situation.label, "HR contact": situation.hr_contact}
    background += [f"{name}: {fact}" for name, fact in facts.items() if fact]
    sums = [step.observation for step in done if step.action == CALCULATE]
    others = [step for step in done if step.action not in BUILT_IN_TOOLS or step.action == LIST_SECTIONS]
    results = [f"{step.action}({step.input}) = {step.observation}" for step in others]
    return Evidence(situation.sources, f"Employee: {situation.question}", background, sums, results, situation.today)


def _with_citations(
    draft: str, statements: Sequence[Statement], verdicts: Sequence[Claim | None]
) -> tuple[str, list[Claim]]:
    """Add to each claim the source that supported it, unless a citation of that source covers it already."""
    cited = []
    for statement, claim in zip(statements[::-1], verdicts[::-1], strict=True):
        if claim and claim.verdict == "supported" and claim.source and claim.source not in statement.cites:
            words = statement.text.rstrip(_CLOSING)
            text = f"{words} [{claim.source}]{statement.text[len(words) :]}"
            draft = draft[: statement.start] + text + draft[statement.start + len(statement.text) :]
            claim = claim.model_copy(update={"text": text})
        cited.append(claim)
    return draft, [claim for claim in reversed(cited) if claim]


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
    say = Translator(situation.question, "check")
    lines = dict.fromkeys(f"{uncited(text)} [{each.n}]" for each, text in quotes)
    parts = [concluding(say("handbook_says" if lines else "nothing_settles"))]
    parts += [quote("\n".join(lines))] if lines else []
    return Concluded("unverified", parts, situation.must_answer, check.claims, check.input)
