"""The optional parts of a request, and which to go without when a server or its model cannot cope with them."""

import re
from typing import Any

from agent.prompts import Schema

WARM = 0.6  # what Qwen's and DeepSeek's makers advise, as at 0 their thinking goes round in circles

_NEEDS_WARMTH = re.compile(r"qwen-?3|qwq|deepseek-r1", re.I)
# How a refusal names each part. Where it names several, the one that is missed least goes first.
_NAMED = {
    "stream_options": r"stream_options|include_usage",
    "reasoning_effort": r"reasoning[_ .]effort|\bthink(?:ing)?\b",
    "temperature": r"temperature",
    "max_tokens": r"max_tokens",
    "stream": r"\bstream(?:ing)?\b",
    "strict": r"\bstrict\b|invalid schema",
    "response_format": r"response_format|json_schema",
}


class Options:
    """For one call. Each `without` method says whether the next request will differ."""

    def __init__(self, model: str, schema: Schema, max_tokens: int | None, left_out: set[str]) -> None:
        self._schema = schema
        self._max_tokens = max_tokens
        self._left_out = left_out | ({"greedy"} if _NEEDS_WARMTH.search(model) else set())
        self._this_once: set[str] = set()

    @property
    def worth_remembering(self) -> set[str]:
        return self._left_out - self._this_once

    def to_send(self) -> dict[str, Any]:
        left_out = self._left_out
        schema = {"name": "reply", "schema": self._schema, **({} if "strict" in left_out else {"strict": True})}
        parts = {
            "stream": True,
            "stream_options": None if "stream" in left_out else {"include_usage": True},
            "temperature": WARM if "greedy" in left_out else 0,
            "max_tokens": self._max_tokens,
            "reasoning_effort": "none" if "thinking" in left_out else None,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        return {name: value for name, value in parts.items() if value is not None and name not in left_out}

    def without(self, *parts: str) -> bool:
        before = self.to_send()
        self._left_out.update(parts)
        return self.to_send() != before

    def without_for_once(self, part: str) -> bool:
        self._this_once |= {part} - self._left_out
        return self.without(part)

    def without_what_is_named(self, refusal: str) -> bool:
        sent = self.to_send()
        parts = {*sent, *(["strict"] if "response_format" in sent else [])}
        return any(
            part in parts and re.search(name, refusal, re.I) and self.without(part) for part, name in _NAMED.items()
        )

    def without_endless_thinking(self) -> bool:
        """Not every server can turn thinking off, so the second remedy is a temperature."""
        return self.without("thinking") or self.without("greedy")
