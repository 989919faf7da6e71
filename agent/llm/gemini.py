"""Gemini over REST."""

import codecs
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from agent.llm.attempt import Attempt
from agent.llm.base import Completion, Watcher
from agent.llm.faults import Fault, broke_off, untrusted
from agent.llm.gemini_faults import refusal, refuses_key
from agent.llm.gemini_reply import take
from agent.llm.learned import learned
from agent.llm.retry import with_retries
from agent.prompts import Schema
from agent.records import Message
from agent.settings import Settings

SILENCE_S = 300.0  # nothing is sent while the model thinks
MOST_CHARS = 200_000  # ends a model that writes for ever
NO_SUCH_ROUTE = (400, 403, 404, 405, 501)  # as gateways say it


class Gemini:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = settings.model_name.removeprefix("models/")
        self._silence_s = settings.model_timeout or SILENCE_S

    @property
    def name(self) -> str:
        return f"gemini:{self._model}"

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
        return request

    def _send(self, request: dict[str, Any], left_out: set[str], attempt: Attempt) -> Fault | None:
        from agent.llm.gemini_sdk import client_for, whole_reply

        client = client_for(self._settings.gemini_key, self._settings.gemini_url)
        streaming = "stream" not in left_out
        # Left to itself the SDK retries a 503 for ten minutes. Its timeout only backs ours.
        how = {"timeout": self._silence_s + 5, "retry": None}
        try:
            if not streaming:
                return self._read([whole_reply(client, request, **how)], attempt) or _unless_written(attempt)
            # The SDK's own reader drops an error in the stream, and cannot read a gateway's single object.
            with client.stream_generate_content(request, **how)._response as response:
                chunks = iter(partial(response.raw.read1, decode_content=True), b"")
                return self._read(chunks, attempt) or _unless_written(attempt)
        except Exception as error:  # requests, google.api_core and protobuf each raise their own
            fault = self._fault(error)
            if streaming and self._settings.gemini_url and _may_lack_streaming(error):
                left_out.add("stream")
                return replace(fault, adapted=True)
            return fault

    def _read(self, chunks: Iterable[bytes], attempt: Attempt) -> Fault | None:
        for piece in _objects(chunks):
            if error := piece.get("error"):
                return refusal(int(error.get("code", 500)), json.dumps(piece), self._model, self._settings.hide_keys)
            if fault := take(piece, attempt, self._settings.hide_keys):
                return fault
            if len(attempt.written.text) + len(attempt.written.thinking) > MOST_CHARS:
                attempt.cut_short = True
                break
        return None

    def _fault(self, error: Exception) -> Fault:
        import requests
        import urllib3

        if isinstance(error, EOFError | urllib3.exceptions.HTTPError | requests.exceptions.ChunkedEncodingError):
            return broke_off("Gemini")
        if error.args and isinstance(error.args[0], urllib3.exceptions.ProtocolError):  # reset before any reply
            return broke_off("Gemini")
        if isinstance(error, requests.ConnectionError | requests.Timeout):
            return untrusted("Gemini", error) or Fault(
                "Gemini could not be reached. Check this computer's internet connection, or use quote mode."
            )
        response = getattr(error, "response", None)
        if response is None:
            return Fault(
                f"Gemini's reply could not be read ({type(error).__name__}). "
                "Check the model's name, and that no proxy or sign-in page is in the way."
            )
        return refusal(response.status_code, response.text, self._model, self._settings.hide_keys)


def _may_lack_streaming(error: Exception) -> bool:
    if (response := getattr(error, "response", None)) is not None:
        return response.status_code in NO_SUCH_ROUTE and not refuses_key(response.status_code, response.text)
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


def _unless_written(attempt: Attempt) -> Fault | None:
    if attempt.written.text.strip():
        return None
    why = "used up its output before writing a reply" if attempt.cut_short else "sent an empty reply"
    return Fault(f"Gemini {why}. Ask again, or choose another model.", retry_in_s=0)
