"""Read a server's reply as it arrives: a stream of events, or one JSON body."""

import json
from collections.abc import Iterator
from typing import Any

from agent.llm.attempt import Attempt
from agent.llm.base import Written

DONE = {"choices": [{"finish_reason": "stop"}]}


class ErrorInReply(Exception):
    """A gateway that has already answered 200 can only put its error in the body."""

    def __init__(self, error: Any) -> None:
        codes = [str(error.get(name)) for name in ("code", "status_code")] if isinstance(error, dict) else []
        self.status = next((int(code) for code in codes if len(code) == 3 and code.isdecimal()), 502)
        self.body = json.dumps({"error": error})


def read_reply(response: Any, attempt: Attempt, most_chars: int) -> str:
    """Why the model stopped. Raises EOFError if the stream ended first."""
    text = thinking = reason = ""
    streamed = response.headers.get("content-type", "").lower().startswith("text/event-stream")
    for piece in _events(response) if streamed else [json.loads(response.read())]:
        choice = (piece.get("choices") or [{}])[0]
        if (error := piece.get("error") or choice.get("error")) or choice.get("finish_reason") == "error":
            raise ErrorInReply(error or "The model failed while writing.")
        part = choice.get("delta") or choice.get("message") or {}
        text += _text(part.get("content"))
        thinking += _text(part.get("reasoning") or part.get("reasoning_content"))
        reason = reason or ("content_filter" if part.get("refusal") and not text else choice.get("finish_reason") or "")
        if usage := piece.get("usage"):
            attempt.input_tokens = int(usage.get("prompt_tokens") or 0)
            attempt.output_tokens = int(usage.get("completion_tokens") or 0)
        # With a schema, LM Studio gives some models' reply as their thinking.
        misplaced = not text.strip() and thinking.lstrip().startswith("{")
        attempt.show(Written(thinking) if misplaced else Written(text, thinking))
        if streamed and not reason and len(text) + len(thinking) > most_chars:
            return "length"
    if streamed and not reason:
        raise EOFError
    return reason


def _events(response: Any) -> Iterator[dict[str, Any]]:
    from httpx2 import EventSource

    for event in EventSource(response):
        if event.data.startswith("[DONE]"):
            yield DONE
            return
        if event.data.strip():
            yield json.loads(event.data)


def _text(content: Any) -> str:
    return "".join(part.get("text", "") for part in content) if isinstance(content, list) else content or ""
