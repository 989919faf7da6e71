"""What an OpenAI-compatible server's refusals mean, and which parts of a request to go without after one."""

import re
from collections.abc import Callable
from typing import Any

from agent.llm.faults import MINUTE_WAIT_S, Fault, is_web_page, message_in, passing, quoted
from agent.prompts import Schema

_TOO_LONG = re.compile(
    r"exceed_context_size|context[ _](?:length|size|window)|maximum model length|prompt is too long", re.I
)
# Named when a prompt overflows it. Groq's limit of tokens a minute also caps each request.
WINDOW = re.compile(
    r'(?:"n_ctx":|context (?:length|size|window)|model length|\(TPM\): Limit|tokens >)[ a-z(]{0,12}(\d{3,8})', re.I
)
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


def explained(refusal: Any, server: str, model: str, hide_keys: Callable[[str], str], is_nearby: bool) -> Fault | None:
    """`refusal` is the HTTP response. `model` is empty when the models were being listed."""
    status, body = refusal.status_code, "" if is_web_page(refusal.text) else refusal.text
    if _FILTERED.search(body):
        return BLOCKED
    if status == 401:
        return Fault(f"{server} did not accept the key, or wants one. {_ENTER_KEY}")
    if status == 404 and "DeploymentNotFound" in body:
        return Fault(f"{server} has no deployment “{model}”. Type the name that the deployment was given in Azure.")
    # Any wrong address gets a bare 404, which says nothing of the model.
    if status == 404 and model and ("model" in body.lower() or '"message"' in body) and (reason := message_in(body)):
        said = f"{server} cannot serve “{model}”: {quoted(reason, hide_keys)}"
        if "model" not in reason.lower():
            return Fault(f"{said} Check the model's name and the address.")
        pull = f", or install it (for Ollama: ollama pull {model})" if is_nearby and "found" in reason else ""
        return Fault(f"{said} Pick a chat model that it lists{pull}.")
    if status in (404, 405):
        return Fault(f"{server} has no chat service at that address. Check the address, which usually ends in /v1.")
    if status == 402 or _NO_CREDIT.search(body):
        return Fault(f"{server} says that the account has no credit left. Add credit, or choose another model.")
    if status == 429 and "Request too large" not in body:
        return _limit(server, body, refusal.headers.get("retry-after", ""))
    if status in (503, 529):
        return passing(f"{server} is overloaded or still loading its model. Ask again in a few minutes.")
    if status in (413, 429) or _TOO_LONG.search(body):
        said = f"{server} cannot fit this question into its model's context window."
        return Fault(f"{said} Shorten the question, or give the model a larger window.", too_long=True)
    return None


def in_its_words(refusal: Any, server: str, hide_keys: Callable[[str], str]) -> Fault:
    words = quoted(message_in(refusal.text), hide_keys)
    if refusal.status_code == 403:
        return Fault(f"{server} did not accept the key, or forbids this: {words} {_ENTER_KEY}")
    said = f"{server} answered with error {refusal.status_code}: {words}"
    if refusal.status_code in (408, 500, 502, 504):
        return passing(f"{said} Ask again in a few minutes, or choose another model.")
    return Fault(f"{said} Ask again, or choose another model.")


def _limit(server: str, body: str, retry_after: str) -> Fault:
    if re.search(r"per[ _-]?day|daily", body, re.I):
        return Fault(f"{server} says that the daily quota is used up. Until tomorrow, use quote mode or another model.")
    wait_s = float(retry_after) if re.fullmatch(r"\d+(\.\d+)?", retry_after) else MINUTE_WAIT_S
    return Fault(f"{server} has reached its limit of requests per minute. Wait a minute, then ask again.", wait_s)


class Options:
    """The optional parts of one call's request. Each `without` method says whether the next request will differ."""

    def __init__(self, model: str, schema: Schema, max_tokens: int | None, left_out: set[str]) -> None:
        self._schema = schema
        self._max_tokens = max_tokens
        self._left_out = left_out | ({"greedy"} if _NEEDS_TEMPERATURE.search(model) else set())
        self.worth_remembering: set[str] = set()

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

    def without(self, *parts: str, this_once: bool = False) -> bool:
        before = self.to_send()
        self.worth_remembering |= set() if this_once else set(parts) - self._left_out
        self._left_out.update(parts)
        return self.to_send() != before

    def without_what_is_named(self, refusal: str) -> bool:
        sent = self.to_send()
        parts = {*sent, *(["strict"] if "response_format" in sent else [])}
        return any(
            part in parts and re.search(name, refusal, re.I) and self.without(part) for part, name in _NAMED.items()
        )
