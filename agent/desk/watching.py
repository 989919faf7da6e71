"""Follow a chat model while it writes, whichever part of a run is asking it."""

import time
from collections.abc import Callable, Sequence

from pydantic_core import from_json

from agent.language.wording import storable
from agent.llm.base import ChatModel, Completion, Watcher, Written
from agent.llm.json_reply import thinking_in, without_thinking
from agent.prompts import Schema
from agent.records import Message, ModelCall, Step

LOOK_SECONDS = 0.4  # each look costs a visit to the store
THOUGHT_FIELDS = ("thought", "reason")  # of a step; of a plan


class Stopped(Exception):
    """The run was stopped or deleted while the model wrote. Raising it ends the request."""


class WatchedModel:
    """For one run. `on_thought` is told of the step being written, and returns whether the run is still wanted."""

    def __init__(self, model: ChatModel) -> None:
        self._model = model
        self._looked = 0.0
        self.on_thought: Callable[[Step | None], bool] = lambda step: True

    @property
    def name(self) -> str:
        return self._model.name

    def window(self) -> int | None:
        return self._model.window()

    def complete(self, messages: Sequence[Message], schema: Schema, watch: Watcher | None = None) -> Completion:
        return self._model.complete(messages, schema, watch or self._look)

    def _look(self, written: Written) -> None:
        if time.monotonic() - self._looked < LOOK_SECONDS:
            return
        self._looked = time.monotonic()
        thought, thinking = thought_in(written.text), _thinking(written)
        step = Step(thought=thought, thinking=thinking, action="", input="", status="acting")
        if not self.on_thought(step if thought or thinking else None):
            raise Stopped


def thought_in(reply: str) -> str:
    """As far as it is written. Nothing else of the reply is shown before it is checked."""
    _, brace, rest = without_thinking(reply).partition("{")
    try:
        fields = from_json(" ".join((brace + rest).splitlines()), allow_partial="trailing-strings")
    except ValueError:
        return ""
    return next((storable(fields[name]) for name in THOUGHT_FIELDS if isinstance(fields.get(name), str)), "")


def thinking_of(calls: Sequence[ModelCall]) -> str:
    return _thinking(Written(calls[-1].reply, calls[-1].thinking)) if calls else ""


def _thinking(written: Written) -> str:
    return (written.thinking or thinking_in(written.text)).strip()
