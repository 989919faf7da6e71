"""What every chat model offers: messages in, JSON text out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from agent.errors import BrokenCall
from agent.prompts import Schema
from agent.records import Message, ModelCall


@dataclass(frozen=True)
class Written:
    """All that a model has sent so far in reply to one request."""

    text: str = ""
    thinking: str = ""  # only what the server sends apart from the text


# Called on the caller's thread as a reply grows, and twice a second in silence. What it raises ends the request.
Watcher = Callable[[Written], None]


@dataclass(frozen=True)
class Completion:
    calls: list[ModelCall]  # every request made; the last one was answered
    cut_short: bool = False  # the model ran out of room while writing

    @property
    def text(self) -> str:
        return self.calls[-1].reply


class PromptTooLong(BrokenCall):
    """The server refused the prompt for its length. A shorter one may pass."""


class ChatModel(Protocol):
    """May be called from several threads at once."""

    @property
    def name(self) -> str:
        """As POLICYDESK_MODEL spells it. Contacts no server."""
        ...

    def window(self) -> int | None:
        """The tokens that prompt and reply may take together, or None where no limit is known."""
        ...

    def complete(self, messages: Sequence[Message], schema: Schema, watch: Watcher | None = None) -> Completion:
        """Raises BrokenCall. Not every provider enforces the schema, so the messages must describe it too."""
        ...
