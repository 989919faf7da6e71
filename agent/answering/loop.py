"""The ReAct loop: think, act, observe, and check the answer before giving it."""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace

from agent.answering.observe import observe
from agent.answering.people.replies import framed
from agent.answering.reasoner import Decision, Reasoner, Situation
from agent.answering.review import Checker
from agent.errors import BrokenCall, ModelError
from agent.events import Acting, Concluded, Event, Observed
from agent.records import ASK_BACK, ENDINGS, FINAL_ANSWER, SEARCH_HANDBOOK, Step, now

MAX_MISTAKES = 3


def react(situation: Situation, reasoner: Reasoner, max_steps: int, checker: Checker) -> Iterator[Event]:
    """Yield each step as it happens, and a conclusion last. Raises ModelError when there can be none."""
    while True:
        situation.must_answer = _reason_to_stop(situation.steps, max_steps)
        decision = yield from _take_step(situation, reasoner)
        ends = decision.action in ENDINGS and situation.steps[-1].status == "done"
        if ends and (decision.action in (FINAL_ANSWER, ASK_BACK) or decision.draft):
            # No conclusion means that a claim failed. The check is then the observation that the model acts on.
            if conclusion := (yield from checker.review(decision, situation)):
                yield conclusion
                return
        elif ends:
            yield Concluded(
                ENDINGS[decision.action], decision.answer, situation.must_answer, suggested=decision.suggested
            )
            return
        elif situation.must_answer and not decision.overruled:
            raise ModelError(
                f"{situation.must_answer} The model was then asked for its answer and gave none. "
                "Ask again, or choose another model."
            )


def searching_if_blocked(events: Iterator[Event], situation: Situation) -> Iterator[Event]:
    """Content filters block the very questions that most need an answer, such as how to report harassment."""
    try:
        yield from events
    except BrokenCall as error:
        if error.blocked and not situation.sources:
            thought = "The provider blocked the request, so I will show what the handbook says without the model."
            step = Step(thought=thought, by="rules", action=SEARCH_HANDBOOK, input=situation.question)
            situation.must_answer = ""
            yield Acting(step)
            observe(step, situation)
            yield Observed(step)
        raise


def _take_step(situation: Situation, reasoner: Reasoner) -> Generator[Event, None, Decision]:
    started_at, clock = now(), time.perf_counter()
    asked = replace(situation, question=situation.intent.rewording or situation.question)
    decision = framed(reasoner.decide(asked), situation)
    failed_draft = situation.checks[-1].input if situation.checks and decision.action == FINAL_ANSWER else ""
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
        status="acting",
    )
    yield Acting(step)
    observe(step, situation, decision.mistake, decision.overruled)
    step.ms = (time.perf_counter() - clock) * 1000
    situation.steps.append(step)
    yield Observed(step)
    return decision


def _reason_to_stop(steps: list[Step], max_steps: int) -> str:
    mistakes = [step for step in steps if step.status == "mistake"]
    if len(mistakes) >= MAX_MISTAKES:
        return f"The model made {len(mistakes)} steps that could not be used. The last: {mistakes[-1].summary}"
    tries = [step for step in steps if step.kind == "react" and step.status != "overruled"]
    if sum(step.action != FINAL_ANSWER or step.status != "done" for step in tries) >= max_steps:
        return f"The limit of {max_steps} step{'s' if max_steps > 1 else ''} was reached."
    return ""
