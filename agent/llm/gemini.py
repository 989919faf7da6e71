"""Gemini over REST. The only file that imports google.generativeai, which is past its end of life."""

import re
import threading
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from agent.llm.base import Completion, Schema, Watcher
from agent.llm.retry import BUSY_WAIT_S, Attempt, Fault, quoted, with_retries
from agent.records import Message
from agent.settings import DEFAULT_GEMINI_MODEL, Settings

KEY_CHECK = 'Reply with this JSON: {"ok": true}'
TIMEOUT_S = 30.0
MINUTE_WAIT_S = 20.0  # when Google does not say how long
RECITATION = 4
# SAFETY, RECITATION, BLOCKLIST, PROHIBITED_CONTENT, SPII
BLOCKING_REASONS = (3, RECITATION, 7, 8, 9)
MAX_TOKENS = 2

_configuring = threading.Lock()


class Gemini:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = settings.model_name.removeprefix("models/")

    @property
    def name(self) -> str:
        return f"gemini:{self._model}"

    def window(self) -> int | None:
        return None

    def complete(self, messages: Sequence[Message], schema: Schema, watch: Watcher | None = None) -> Completion:
        # The schema is not sent: this SDK reorders its properties, and the thought must come before the action.
        return with_retries(lambda: self._send(messages), messages, self._settings.hide_keys)

    def check(self) -> None:
        """One request and no retry, as someone is waiting at a dialog."""
        messages = [Message(role="user", content=KEY_CHECK)]
        with_retries(lambda: self._send(messages), messages, self._settings.hide_keys, attempts=1)

    def _send(self, messages: Sequence[Message]) -> Attempt:
        request: dict[str, Any] = {
            "model": f"models/{self._model}",
            "contents": [
                {"role": "model" if message.role == "assistant" else "user", "parts": [{"text": message.content}]}
                for message in messages
                if message.role != "system"
            ],
            # No cap on the output: thinking counts against it and leaves empty replies.
            "generation_config": {"response_mime_type": "application/json"},
        }
        if rules := [{"text": message.content} for message in messages if message.role == "system"]:
            request["system_instruction"] = {"parts": rules}
        client = _client(self._settings.gemini_key, self._settings.gemini_url)
        try:
            # Left to itself the SDK retries a 503 for ten minutes.
            response = client.generate_content(request, timeout=TIMEOUT_S, retry=None)
        except Exception as error:  # requests, google.api_core and protobuf each raise their own
            return Attempt(fault=self._fault(error))
        return _read(response)

    def _fault(self, error: Exception) -> Fault:
        import requests

        if isinstance(error, requests.Timeout):
            return Fault(f"Gemini did not reply within {TIMEOUT_S:g} seconds. Ask again, or use quote mode for now.")
        if isinstance(error, requests.ConnectionError):
            return Fault("Gemini could not be reached. Check this computer's internet connection, or use quote mode.")
        response = getattr(error, "response", None)
        if response is None:
            return Fault(
                f"Gemini's reply could not be read ({type(error).__name__}). "
                "Check the model's name, and that no proxy or sign-in page is in the way."
            )
        return self._refusal(response.status_code, response.text, _said(response))

    def _refusal(self, status: int, body: str, said: str) -> Fault:
        if status == 401 or "API_KEY_INVALID" in body or (status == 400 and "API key" in said):
            return Fault("Gemini did not accept the key. Copy it again from Google AI Studio, and replace it here.")
        if status == 404:
            other = "a current model" if self._model == DEFAULT_GEMINI_MODEL else DEFAULT_GEMINI_MODEL
            return Fault(
                f"Gemini has no model “{self._model}”: it is retired or misspelt. "
                f"Choose {other} (POLICYDESK_MODEL=gemini:NAME)."
            )
        if status == 429:
            return self._quota(body)
        if status == 503:
            return Fault("Gemini is overloaded at the moment. Ask again in a few minutes.", BUSY_WAIT_S)
        words = quoted(said, self._settings.hide_keys)
        if status == 403:
            return Fault(f"This key may not use Gemini: {words} Check it in Google AI Studio, or make a new key.")
        return Fault(f"Gemini answered with error {status}: {words} Ask again, or choose another model.")

    def _quota(self, body: str) -> Fault:
        if re.search(r"limit: 0\b", body):
            return Fault(
                f"This key has no quota for {self._model}. Choose another model, or turn on billing for the key."
            )
        # A spent day also suggests a short delay, so the quota's name decides.
        if "PerDay" in body:
            return Fault(
                "Gemini's daily quota for this key is used up. It resets at midnight Pacific time; "
                "until then, use quote mode or another model."
            )
        delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
        return Fault(
            "Gemini's limit of requests per minute was reached. Wait a minute, then ask again.",
            float(delay[1]) if delay else MINUTE_WAIT_S,
        )


def _said(response: Any) -> str:
    try:
        return str(response.json()["error"]["message"])
    except (ValueError, LookupError, TypeError):
        return response.text


def _read(response: Any) -> Attempt:
    candidate = response.candidates[0] if response.candidates else None
    reason = candidate.finish_reason if candidate is not None else 0
    text = "".join(part.text for part in candidate.content.parts) if candidate is not None else ""
    fault = None
    if response.prompt_feedback.block_reason or reason in BLOCKING_REASONS:
        why = "for repeating published text" if reason == RECITATION else "with its safety filter"
        fault = Fault(f"Gemini blocked this {why}. Reword the question, or ask it in quote mode.", blocked=True)
    elif not text.strip():
        why = "used up its output before writing a reply" if reason == MAX_TOKENS else "sent an empty reply"
        fault = Fault(f"Gemini {why}. Ask again, or choose another model.", retry_in_s=0)
    usage = response.usage_metadata
    # The total includes thinking, which this SDK has no field for.
    output_tokens = max(usage.candidates_token_count, usage.total_token_count - usage.prompt_token_count)
    return Attempt(text, usage.prompt_token_count, output_tokens, reason == MAX_TOKENS, fault)


@lru_cache(maxsize=8)
def _client(key: str, url: str) -> Any:
    """The SDK's key is global to the process, but a client keeps the one that it was made with."""
    with _configuring:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)  # end-of-life notices, which users cannot act on
            import google.generativeai as genai
            from google.generativeai.client import get_default_generative_client

        genai.configure(api_key=key, transport="rest", client_options={"api_endpoint": url} if url else None)
        client = get_default_generative_client()
    # Otherwise a refused key is sent three times.
    client.transport._session._max_refresh_attempts = 0  # type: ignore[attr-defined]
    return client
