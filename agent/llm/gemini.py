"""Gemini over REST. Its reply is read from the JSON, as the SDK's types lack thoughts and the newer endings."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from agent.llm.base import Completion, Watcher, Written, learned
from agent.llm.faults import MINUTE_WAIT_S, Fault, broke_off, is_web_page, message_in, passing, quoted, unreachable
from agent.llm.sending import Attempt, with_retries
from agent.prompts import Schema
from agent.records import Message
from agent.settings import DEFAULT_GEMINI_MODEL, Settings

SILENCE_S = 300.0  # nothing is sent while the model thinks
MOST_CHARS = 200_000  # ends a model that writes for ever
NO_SUCH_ROUTE = (400, 403, 404, 405, 501)  # as gateways say it

# A gateway may send a reason as its number.
REASONS = {0: "", 1: "STOP", 2: "MAX_TOKENS", 3: "SAFETY", 4: "RECITATION", 5: "OTHER", 6: "LANGUAGE"}
REASONS |= {7: "BLOCKLIST", 8: "PROHIBITED_CONTENT", 9: "SPII"}
FILTERED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION")
TOOL_CALLS = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS")


class Gemini:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = settings.model_name.removeprefix("models/")
        self._silence_s = settings.model_timeout or SILENCE_S
        self.name = f"gemini:{self._model}"

    def window(self) -> int | None:
        return None

    def complete(self, messages: Sequence[Message], schema: Schema, watch: Watcher | None = None) -> Completion:
        # The schema is not sent: this SDK reorders its properties, and the thought must come before the action.
        known = learned(self._settings.gemini_url, self._model)
        request, left_out = self._request(messages), set(known.left_out)
        send = partial(self._send, request, left_out)
        completion = with_retries(send, messages, watch, self._settings, "Gemini", self._silence_s)
        known.left_out |= left_out
        return completion

    def _request(self, messages: Sequence[Message]) -> dict[str, Any]:
        roles = {"user": "user", "assistant": "model"}
        turns = [message for message in messages if message.role in roles]
        request: dict[str, Any] = {
            "model": f"models/{self._model}",
            "contents": [{"role": roles[turn.role], "parts": [{"text": turn.content}]} for turn in turns],
            # No cap on the output: thinking counts against it and leaves empty replies.
            "generation_config": {"response_mime_type": "application/json"},
        }
        if rules := [{"text": message.content} for message in messages if message.role == "system"]:
            request["system_instruction"] = {"parts": rules}
        return request

    def _send(self, request: dict[str, Any], left_out: set[str], attempt: Attempt) -> Fault | None:
        from agent.llm.gemini_sdk import client_for, whole_reply

        client = client_for(self._settings.gemini_key, self._settings.gemini_url)
        streaming = "stream" not in left_out
        # Left to itself the SDK retries a 503 for ten minutes. Its timeout only backs ours.
        how = {"timeout": self._silence_s + 5, "retry": None}
        try:
            if not streaming:
                return self._read([whole_reply(client, request, **how)], attempt)
            # The SDK's own reader drops an error in the stream, and cannot read a gateway's single object.
            with client.stream_generate_content(request, **how)._response as response:
                return self._read(iter(partial(response.raw.read1, decode_content=True), b""), attempt)
        except Exception as error:  # requests, google.api_core and protobuf each raise their own
            if streaming and self._settings.gemini_url and _may_lack_streaming(error):
                left_out.add("stream")
                return Fault("The gateway does not stream.", adapted=True)
            return self._fault(error)

    def _read(self, chunks: Iterable[bytes], attempt: Attempt) -> Fault | None:
        for piece in _objects(chunks):
            if error := piece.get("error"):
                return _refusal(int(error.get("code", 500)), json.dumps(piece), self._model, self._settings.hide_keys)
            if fault := _take(piece, attempt, self._settings.hide_keys):
                return fault
            if len(attempt.written.text) + len(attempt.written.thinking) > MOST_CHARS:
                attempt.cut_short = True
                break
        if attempt.written.text.strip():
            return None
        why = "used up its output before writing a reply" if attempt.cut_short else "sent an empty reply"
        return Fault(f"Gemini {why}. Ask again, or choose another model.", retry_in_s=0)

    def _fault(self, error: Exception) -> Fault:
        import requests
        import urllib3

        if isinstance(error, EOFError | urllib3.exceptions.HTTPError | requests.exceptions.ChunkedEncodingError):
            return broke_off("Gemini")
        if error.args and isinstance(error.args[0], urllib3.exceptions.ProtocolError):  # reset before any reply
            return broke_off("Gemini")
        if isinstance(error, requests.ConnectionError | requests.Timeout):
            return unreachable("Gemini", error, "Check this computer's internet connection, or use quote mode.")
        if (response := getattr(error, "response", None)) is None:
            return Fault(
                f"Gemini's reply could not be read ({type(error).__name__}). "
                "Check the model's name, and that no proxy or sign-in page is in the way."
            )
        return _refusal(response.status_code, response.text, self._model, self._settings.hide_keys)


def _may_lack_streaming(error: Exception) -> bool:
    if (response := getattr(error, "response", None)) is not None:
        return response.status_code in NO_SUCH_ROUTE and not _refuses_key(response.status_code, response.text)
    return isinstance(error, ValueError)  # it answered with something else


def _objects(chunks: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """Each object of a JSON list as it arrives, or a lone object. Raises EOFError if the end is missing."""
    decoder, rest, in_list = json.JSONDecoder(), "", False
    for chunk in codecs.iterdecode(chunks, "utf-8-sig", "replace"):
        rest += chunk
        while True:
            in_list = in_list or rest.lstrip().startswith("[")
            rest = rest.lstrip("[, \t\r\n")
            if rest.startswith("]"):
                return
            if rest and not rest.startswith("{"):
                raise ValueError("not JSON")
            try:
                piece, end = decoder.raw_decode(rest)
            except ValueError:
                break
            yield piece
            if not in_list:
                return
            rest = rest[end:]
    raise EOFError


def _take(piece: dict[str, Any], attempt: Attempt, hide_keys: Callable[[str], str]) -> Fault | None:
    """Add one piece of the reply to the attempt. Return a fault if it ends the reply badly."""
    candidate = (piece.get("candidates") or [{}])[0]
    parts = (candidate.get("content") or {}).get("parts") or []
    text = "".join(part.get("text") or "" for part in parts if not part.get("thought"))
    thinking = "".join(part.get("text") or "" for part in parts if part.get("thought"))
    attempt.show(Written(attempt.written.text + text, attempt.written.thinking + thinking))
    usage = piece.get("usageMetadata") or {}
    read, written, total = (int(usage.get(f"{name}TokenCount") or 0) for name in ("prompt", "candidates", "total"))
    attempt.call.input_tokens = read or attempt.call.input_tokens
    attempt.call.output_tokens = max(attempt.call.output_tokens, written, total - read)  # the total includes thinking
    given = candidate.get("finishReason") or 0
    reason = "SAFETY" if (piece.get("promptFeedback") or {}).get("blockReason") else str(REASONS.get(given, given))
    attempt.cut_short = attempt.cut_short or reason == "MAX_TOKENS"
    if reason in ("", "FINISH_REASON_UNSPECIFIED", "STOP", "MAX_TOKENS"):
        return None
    if reason in FILTERED:
        why = "for repeating published text" if reason == "RECITATION" else "with its safety filter"
        return Fault(f"Gemini blocked this {why}. Reword the question, or ask it in quote mode.", blocked=True)
    if reason == "PUP_LIMITED_DISABLED":
        return Fault(
            "Google has limited or disabled this key's account under its Prohibited Use Policy. "
            "See Google AI Studio, or use quote mode or another model."
        )
    if reason == "LANGUAGE":
        return Fault("Gemini does not support this language. Ask in another, or in quote mode.")
    words = quoted(f"{reason} {candidate.get('finishMessage') or ''}", hide_keys)
    what = "tried to call a tool instead of replying" if reason in TOOL_CALLS else "stopped before finishing its reply"
    return Fault(f"Gemini {what}: {words} Ask again, or choose another model.", retry_in_s=0, most_attempts=2)


def _refuses_key(status: int, body: str) -> bool:
    return status == 401 or "API_KEY_INVALID" in body or (status == 400 and "API key" in body)


def _refusal(status: int, body: str, model: str, hide_keys: Callable[[str], str]) -> Fault:
    if _refuses_key(status, body):
        return Fault("Gemini did not accept the key. Copy it again from Google AI Studio, and replace it here.")
    if status == 404:
        other = "a current model" if model == DEFAULT_GEMINI_MODEL else DEFAULT_GEMINI_MODEL
        return Fault(
            f"Gemini has no model “{model}”: it is retired or misspelt. Choose {other} (POLICYDESK_MODEL=gemini:NAME)."
        )
    if status == 402 or re.search(r"credits? (?:are|is) depleted", body, re.I):
        return Fault("This Gemini key has no credit left. Add credit in Google AI Studio, or use quote mode.")
    if status == 429:
        return _quota(body, model)
    if status == 503:
        return passing("Gemini is overloaded at the moment. Ask again in a few minutes.")
    words = quoted(message_in(body), hide_keys)
    if status in (500, 502, 504):
        return passing(f"Gemini answered with error {status}: {words} Ask again in a few minutes.")
    if status == 403 and not is_web_page(body):
        return Fault(f"This key may not use Gemini: {words} Check it in Google AI Studio, or make a new key.")
    return Fault(f"Gemini answered with error {status}: {words} Ask again, or choose another model.")


def _quota(body: str, model: str) -> Fault:
    if re.search(r"spend(?:ing)?[ _-]cap", body, re.I):
        return Fault(
            "This Gemini key has reached its spending cap for the month. "
            "Raise the cap in Google AI Studio, or use quote mode or another model."
        )
    if re.search(r"limit: 0\b", body):
        return Fault(f"This key has no quota for {model}. Choose another model, or turn on billing for the key.")
    # A spent day also suggests a short delay, so the quota's name decides.
    if "PerDay" in body:
        return Fault(
            "Gemini's daily quota for this key is used up. It resets at midnight Pacific time; "
            "until then, use quote mode or another model."
        )
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
    return Fault(
        "Gemini's limit of requests per minute was reached. Wait a minute, then ask again.",
        float(delay[1]) + 1 if delay else MINUTE_WAIT_S,  # Gemini rounds its delay down
    )
