"""The one interface that the loop knows: given the steps so far, decide the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal, Protocol

from agent import clock
from agent.records import FINAL_ANSWER, NOT_COVERED, AnswerPart, Claim, Concern, ModelCall, Run, Source, Step, written
from agent.tools.base import Tool


@dataclass(frozen=True)
class Intent:
    """What reading the message showed. With nothing set, it is a question to answer as it stands."""

    concern: Concern | None = None  # it is an account of harm
    possible_concern: Concern | None = None  # it may be one: it is answered, with a line on where to turn
    further: str = ""  # a question on some other rule, asked along with such an account
    small_talk: str = ""  # its kind, such as "greeting"
    own_record: bool = False  # it asks for the person's own balance or pay
    too_broad: bool = False  # it asks for a document on several topics
    rewording: str = ""  # what the reasoner is to answer in its place
    letter: str = ""  # the whole message, where the rewording leaves some of it out


@dataclass
class Situation:
    """All that a reasoner may go by. The loop adds to `steps` and `sources`."""

    question: str
    tools: Mapping[str, Tool]
    history: Sequence[Run] = ()  # the conversation's earlier runs, oldest first
    intent: Intent = field(default_factory=Intent)
    hr_contact: str = ""
    today: date = field(default_factory=clock.today)
    steps: list[Step] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)  # source n is at index n - 1
    must_answer: str = ""  # why no more tools may be used; empty while they may

    @property
    def checks(self) -> list[Step]:
        """While the loop still runs, each is a draft that failed."""
        return [step for step in self.steps if step.kind == "check"]

    @property
    def wants_overview(self) -> bool:
        """The question is a topic, so every rule on it is part of the answer."""
        return False

    @property
    def may_ask_back(self) -> bool:
        """Once only, and only when the handbook has shown what the rule depends on."""
        just_asked = bool(self.history) and self.history[-1].outcome == "needs_detail"
        return bool(self.sources) and not just_asked and not self.must_answer


@dataclass(frozen=True)
class Decision:
    thought: str
    action: str
    input: str
    by: Literal["model", "rules"] = "rules"
    parts: Sequence[AnswerPart] = ()  # of an ending, whose input is these written out
    suggested: Sequence[int] = ()  # the sources worth reading, where no clear answer was found
    mistake: str = ""  # what was wrong with the model's reply; it is fed back as the observation
    overruled: str = ""  # why the run goes on, though the model would end it
    claims: Sequence[Claim] = ()  # of a draft that has been checked already
    notes: list[str] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)

    @property
    def answer(self) -> Sequence[AnswerPart]:
        """Plain words are one conclusion."""
        return self.parts or [AnswerPart(kind="conclusion", text=self.input)]

    @property
    def draft(self) -> str:
        return next((part.text for part in self.parts if part.role == "draft"), "")

    @property
    def gives_result(self) -> bool:
        return self.action in (FINAL_ANSWER, NOT_COVERED) and bool(self.input.strip())

    def saying(self, *parts: AnswerPart) -> "Decision":
        return replace(self, input=written(parts), parts=parts)

    def as_draft(self) -> "Decision":
        return self.saying(AnswerPart(kind="conclusion", text=self.input, role="draft"))


def ending(thought: str, action: str, *parts: AnswerPart) -> Decision:
    return Decision(thought, action, written(parts), parts=parts)


def quote(text: str) -> AnswerPart:
    return AnswerPart(kind="quote", text=text)


def note(text: str) -> AnswerPart:
    return AnswerPart(kind="note", text=text)


class Reasoner(Protocol):
    def decide(self, situation: Situation) -> Decision:
        """Keeps nothing between calls. Raises ModelError when a model call breaks."""
        ...
