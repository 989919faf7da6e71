"""What every chat model offers: messages in, JSON text out."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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


@dataclass
class Learned:
    """What this process has found out about a model, so that the next question does not find it out again."""

    left_out: set[str] = field(default_factory=set)  # of a request, which then worked
    window: int | None = None  # as the server reports it
    max_tokens: int | None = None  # for a server that would let the model write past that
    window_due_at: float = 0.0  # when to ask for it again, by the monotonic clock
    asking_window: threading.Lock = field(default_factory=threading.Lock)
    refused_window: int | None = None  # as a refusal named it
    forwarded_to: str | None = None  # a host, or empty for none. None: the server has not said
    forwarding_due_at: float = 0.0


_learned: dict[str, dict[str, Learned]] = {}


def learned(url: str, model: str) -> Learned:
    return _learned.setdefault(url, {}).setdefault(model, Learned())


def forget(url: str) -> None:
    _learned.pop(url, None)
