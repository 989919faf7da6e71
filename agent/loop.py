"""The ReAct loop: think, act, observe, until there is an answer."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from agent.errors import ModelError
from agent.observe import observe
from agent.reasoners.base import Reasoner, Situation
from agent.records import ENDINGS, Outcome, Step, now

MAX_MISTAKES = 3


@dataclass(frozen=True)
class Acting:
    """The thought and the action are known; the observation is not yet."""

    step: Step


@dataclass(frozen=True)
class Observed:
    step: Step


@dataclass(frozen=True)
class Concluded:
    outcome: Outcome
    answer: str
    forced: str = ""


Event = Acting | Observed | Concluded


def react(situation: Situation, reasoner: Reasoner, max_steps: int) -> Iterator[Event]:
    """Yield each step as it happens, and a conclusion last. Raises ModelError when there can be none."""
    while True:
        situation.must_answer = _reason_to_stop(situation.steps, max_steps)
        started_at, clock = now(), time.perf_counter()
        decision = reasoner.decide(situation)
        step = Step(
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

        observe(step, situation, decision.mistake)
        step.ms = (time.perf_counter() - clock) * 1000
        situation.steps.append(step)
        yield Observed(step)

        if step.action in ENDINGS and step.status == "done":
            yield Concluded(ENDINGS[step.action], step.input, situation.must_answer)
            return
        if situation.must_answer:
            raise ModelError(
                f"{situation.must_answer} The model was then asked for its answer and gave none. "
                "Ask again, or choose another model."
            )


def _reason_to_stop(steps: list[Step], max_steps: int) -> str:
    mistakes = [step for step in steps if step.status == "mistake"]
    if len(mistakes) >= MAX_MISTAKES:
        return f"The model made {len(mistakes)} steps that could not be used. The last: {mistakes[-1].summary}"
    if len(steps) >= max_steps:
        return f"The limit of {max_steps} step{'s' if max_steps > 1 else ''} was reached."
    return ""
