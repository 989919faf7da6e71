"""What an OpenAI-compatible server's refusals mean, and which parts of a request to go without after one."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agent.llm.faults import MINUTE_WAIT_S, Fault, is_web_page, message_in, passing, quoted
from agent.prompts import Schema

_TOO_LONG = re.compile(
    r"exceed_context_size|context[ _](?:length|size|window)|maximum model length|prompt is too long", re.I
)
_WINDOW = re.compile(
    r'(?:"n_ctx":|context (?:length|size|window)|model length|\(TPM\): Limit|tokens >)[ a-z(]{0,12}(\d{3,8})', re.I
)
_DAY_SPENT = re.compile(r"per[ _-]?day|daily", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|insufficient (?:credit|balance)|credit balance is too low", re.I)
_FILTERED = re.compile(r"content_filter|content_policy|flagged_input|requires moderation", re.I)

_ENTER_KEY = "Enter its key in the app or POLICYDESK_API_KEY."

BLOCKED = Fault(
    "The model's provider blocked this with its safety filter. Reword the question, or ask it in quote mode.",
    blocked=True,
)

TEMPERATURE = 0.6  # what Qwen's and DeepSeek's makers advise, as at 0 their thinking goes round in circles

_NEEDS_TEMPERATURE = re.compile(r"qwen-?3|qwq|deepseek-r1", re.I)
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


@dataclass(eq=False)
class Refusal(Exception):
    status: int
    body: str
    retry_after: str = ""

    @classmethod
    def in_a_reply(cls, error: object) -> "Refusal":
        """A gateway that has already answered 200 can only put its error in the body."""
        codes = [str(error.get(name)) for name in ("code", "status_code")] if isinstance(error, dict) else []
        status = next((int(code) for code in codes if len(code) == 3 and code.isdecimal()), 502)
        return cls(status, json.dumps({"error": error}))

    @property
    def window(self) -> int | None:
        """Named when a prompt overflows it. Groq's limit of tokens a minute also caps each request."""
        found = _WINDOW.search(self.body)
        return int(found[1]) if found else None

    @property
    def missed_the_schema(self) -> bool:
        """Groq holds the reply to the schema afterwards, and calls a miss a bad request."""
        return "json_validate_failed" in self.body

    @property
    def called_a_tool(self) -> bool:
        """Groq calls it a bad request when the model writes a native tool call, though none was offered."""
        return "tool_use_failed" in self.body

    def explained(self, server: str, model: str, hide_keys: Callable[[str], str], is_nearby: bool) -> Fault | None:
        """`model` is empty when the models were being listed."""
        status, body = self.status, "" if is_web_page(self.body) else self.body
        if _FILTERED.search(body):
            return BLOCKED
        if status == 401:
            return Fault(f"{server} did not accept the key, or wants one. {_ENTER_KEY}")
        if status == 404 and "DeploymentNotFound" in body:
            return Fault(f"{server} has no deployment “{model}”. Type the name that the deployment was given in Azure.")
        if status == 404 and model and (reason := self._reason()):
            words = quoted(reason, hide_keys)
            if "model" not in reason.lower():
                return Fault(f"{server} cannot serve “{model}”: {words} Check the model's name and the address.")
            pull = f", or install it (for Ollama: ollama pull {model})" if is_nearby and "found" in reason else ""
            return Fault(f"{server} cannot serve “{model}”: {words} Pick a chat model that it lists{pull}.")
        if status in (404, 405):
            return Fault(f"{server} has no chat service at that address. Check the address, which usually ends in /v1.")
        if status == 402 or _NO_CREDIT.search(body):
            return Fault(f"{server} says that the account has no credit left. Add credit, or choose another model.")
        if status == 429 and "Request too large" not in body:
            return self._limit(server, body)
        if status in (503, 529):
            return passing(f"{server} is overloaded or still loading its model. Ask again in a few minutes.")
        if status in (413, 429) or _TOO_LONG.search(body):
            return Fault(
                f"{server} cannot fit this question into its model's context window. "
                "Shorten the question, or give the model a larger window.",
                too_long=True,
            )
        return None

    def in_its_words(self, server: str, hide_keys: Callable[[str], str]) -> Fault:
        words = quoted(message_in(self.body), hide_keys)
        if self.status == 403:
            return Fault(f"{server} did not accept the key, or forbids this: {words} {_ENTER_KEY}")
        said = f"{server} answered with error {self.status}: {words}"
        if self.status in (408, 500, 502, 504):
            return passing(f"{said} Ask again in a few minutes, or choose another model.")
        return Fault(f"{said} Ask again, or choose another model.")

    def _limit(self, server: str, body: str) -> Fault:
        if _DAY_SPENT.search(body):
            return Fault(
                f"{server} says that the daily quota is used up. Until tomorrow, use quote mode or another model."
            )
        return Fault(
            f"{server} has reached its limit of requests per minute. Wait a minute, then ask again.",
            float(self.retry_after) if re.fullmatch(r"\d+(\.\d+)?", self.retry_after) else MINUTE_WAIT_S,
        )

    def _reason(self) -> str:
        """Return what a 404 says of the model. Empty for the bare one that any wrong address gets."""
        if is_web_page(self.body) or not ("model" in self.body.lower() or '"message"' in self.body):
            return ""
        return message_in(self.body)


class Options:
    """The optional parts of one call's request. Each `without` method says whether the next request will differ."""

    def __init__(self, model: str, schema: Schema, max_tokens: int | None, left_out: set[str]) -> None:
        self._schema = schema
        self._max_tokens = max_tokens
        self._left_out = left_out | ({"greedy"} if _NEEDS_TEMPERATURE.search(model) else set())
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
            "temperature": TEMPERATURE if "greedy" in left_out else 0,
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
