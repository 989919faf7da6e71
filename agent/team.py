"""The parts that work on one question, and the loop that they run in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agent.dates.notes import Notes
from agent.events import Concluded, Event
from agent.handbook import Handbook
from agent.loop import react
from agent.providers.base import ChatModel
from agent.reasoners.base import Reasoner, Situation
from agent.tools.base import Tool
from agent.verify.checking import Checker


@dataclass(frozen=True)
class Team:
    handbook: Handbook
    model: ChatModel | None  # None in quote mode
    reasoner: Reasoner
    tools: Mapping[str, Tool]
    checker: Checker
    max_steps: int
    notes: Notes

    @property
    def name(self) -> str:
        """A server's first model has a name only once the server has been asked."""
        return self.model.name if self.model else "quotes"

    def answer(self, situation: Situation) -> Iterator[Event]:
        situation.today = self.notes.day
        for event in react(situation, self.reasoner, self.max_steps, self.checker):
            yield self.notes.add_to(event, situation) if isinstance(event, Concluded) else event
