"""The loop's check of an ending: pass it, send it back to be corrected, or give up on it."""

import time
from collections.abc import Generator, Sequence

from agent.answering.reasoner import EARLIER_RUNS, Decision, Situation, quote
from agent.checking.evidence import Evidence, Judge, nearest_sentences
from agent.checking.statements import Statement, statements_in
from agent.checking.verifier import verify
from agent.events import Acting, Concluded, Event, Observed
from agent.language.translator import Translator
from agent.language.wording import one_line, uncited
from agent.records import (
    BUILT_IN_TOOLS,
    CALCULATE,
    CHECK_CLAIMS,
    ENDINGS,
    FINAL_ANSWER,
    LIST_SECTIONS,
    NOT_COVERED,
    AnswerPart,
    Claim,
    Outcome,
    Step,
    tally,
)
from rag.tokens import terms

MAX_CORRECTIONS = 3
LEAST_SHARED = 2  # key words
CHECKING = "Before showing this answer, I check each of its claims against its source."
CHECKING_QUOTES = "Before showing this answer, I check that I have copied the source's words faithfully."
# "Supported" on a quotation would read as "correct", though it may be the wrong clause.
QUOTED = "The quoted words are the source's own."
_CLOSING = " .!;:|*"  # a citation goes before these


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
