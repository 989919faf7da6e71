"""The one interface that the loop knows: given the steps so far, decide the next."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from agent import clock
from agent.events import Acting, Observed
from agent.records import (
    AnswerPart,
    Claim,
    Concern,
    Interpretation,
    ModelCall,
    Run,
    Source,
    Step,
    cited_numbers,
    written,
)
from agent.tools.base import Tool

EARLIER_RUNS = 6  # that a chat model is shown


@dataclass
class Situation:
    """All that a reasoner may go by. The loop adds to `steps` and `sources`."""

    question: str  # the message, as it was typed
    tools: Mapping[str, Tool]
    history: Sequence[Run] = ()  # the conversation's earlier runs, oldest first
    interpretation: Interpretation = field(default_factory=Interpretation)
    hr_contact: str = ""
    label: str = ""  # the asker's office or group, if it is known
    today: date = field(default_factory=clock.today)
    steps: list[Step] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)  # the run's own list: source n is at index n - 1
    carried: Sequence[Source] = ()  # those of them that earlier turns cited
    route: Sequence[AnswerPart] = ()  # what is already shown to someone who tells of harm
    concern: Concern | Literal["none", ""] = ""  # the chat model's own view of that, once it has given one
    must_answer: str = ""  # why no more tools may be used; empty while they may
    task: int | None = None  # its place in a report's plan
    unanswered: dict[AnswerPart, str] = field(default_factory=dict)  # what a part says was not found
    step_began: float = 0.0

    @property
    def asked(self) -> str:
        """The message without an e-mail's greetings and signature."""
        return self.interpretation.asked or self.question

    @property
    def checks(self) -> list[Step]:
        """While the loop still runs, each is a draft that failed."""
        return [step for step in self.steps if step.kind == "check"]

    @property
    def may_ask_back(self) -> bool:
        """Once only, and only when the handbook has shown what the rule depends on."""
        just_asked = bool(self.history) and self.history[-1].outcome == "needs_detail"
        return bool(self.sources) and not (just_asked or self.must_answer or self.task is not None)

    def number(self, found: Source) -> Source:
        """Return the run's copy of a source. It keeps one number however often it is found."""
        if known := self.known(found):
            return known
        self.sources.append(found.model_copy(update={"n": len(self.sources) + 1, "marked": [], "cited": False}))
        return self.sources[-1]

    def known(self, found: Source) -> Source | None:
        key = (found.place, found.heading, found.text)
        return next((each for each in self.sources if (each.place, each.heading, each.text) == key), None)

    def cited(self, text: str) -> list[Source]:
        numbers = cited_numbers(text)
        return [source for source in self.sources if source.n in numbers]

    def begin(self, step: Step) -> Acting:
        step.status, step.task, self.step_began = "acting", self.task, time.perf_counter()
        return Acting(step)

    def finish(self, step: Step, summary: str = "") -> Observed:
        """Time the step. Unless its action has said otherwise, it is done, and its summary is its observation."""
        step.ms += (time.perf_counter() - self.step_began) * 1000
        step.status = "done" if step.status == "acting" else step.status
        step.summary = step.summary or summary
        step.observation = step.observation or summary
        return Observed(step)


@dataclass(frozen=True)
class Decision:
    thought: str
    action: str
    input: str = ""
    by: Literal["model", "rules"] = "rules"
    parts: Sequence[AnswerPart] = ()  # of an ending, whose input is these written out
    claims: Sequence[Claim] = ()  # of an ending that quotes
    suggested: Sequence[int] = ()  # further sources that are worth reading
    sums: Sequence[str] = ()  # that a model's answer carries, for the calculator
    concern: Concern | Literal["none", ""] = ""  # a model's view of whether the message tells of harm
    mistake: str = ""  # what was wrong with the model's reply; it is fed back as the observation
    notes: list[str] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)

    @property
    def answer(self) -> Sequence[AnswerPart]:
        return self.parts or [concluding(self.input)]

    def saying(self, *parts: AnswerPart) -> "Decision":
        return replace(self, input=written(parts), parts=parts)


Reasoner = Callable[[Situation], Decision]  # it raises ModelError when a model call breaks


def decide(reasoner: Callable[[], Decision]) -> tuple[Decision, Step]:
    """Return the decision, and the step that shows it, with the time that it took."""
    step, began = Step(thought="", action="", input=""), time.perf_counter()
    decision = reasoner()
    step.ms = (time.perf_counter() - began) * 1000
    step.thought, step.by, step.action, step.input = decision.thought, decision.by, decision.action, decision.input
    step.notes, step.calls = decision.notes, decision.calls
    return decision, step


def concluding(text: str) -> AnswerPart:
    return AnswerPart(kind="conclusion", text=text)


def quote(text: str) -> AnswerPart:
    return AnswerPart(kind="quote", text=text)


def note(text: str) -> AnswerPart:
    return AnswerPart(kind="note", text=text)
