"""The ReAct loop: think, act, observe, and check the answer before giving it."""

import time
from collections.abc import Generator

from agent.answering.observe import is_repeated, observe
from agent.answering.reasoner import Decision, Reasoner, Situation
from agent.answering.review import review
from agent.checking.evidence import Judge
from agent.errors import ModelError
from agent.events import Acting, Concluded, Event, Observed
from agent.records import CALCULATE, ENDINGS, MY_RECORD, SEARCH_WEB, Step, now

MAX_MISTAKES = 3
MOST_SUMS = 12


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
