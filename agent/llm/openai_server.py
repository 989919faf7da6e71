"""Any OpenAI-compatible server: Ollama, llama.cpp, vLLM or a hosted one."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from agent.errors import BrokenCall
from agent.llm.base import Completion, Learned, Watcher, Written, learned
from agent.llm.faults import Fault, broke_off, is_web_page, unreachable
from agent.llm.json_reply import without_thinking
from agent.llm.ollama import FRESH_S, HOSTED_FRESH_S, Ollama
from agent.llm.openai_client import LISTING_TIMEOUT_S, client_for, is_nearby
from agent.llm.openai_faults import BLOCKED, WINDOW, Options, explained, in_its_words
from agent.llm.sending import Attempt, with_retries
from agent.prompts import Schema
from agent.records import Message
from agent.settings import Settings

DEFAULT_WINDOW = 4096  # Ollama's

_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|minilm|\b(?:bge|e5|gte|tts)\b|moderation|guard"
    r"|whisper|transcribe|orpheus|realtime|gpt-(?:\w+-)*audio|dall-e|gpt-image|\bsora\b"
    r"|^(?:babbage|davinci|gpt-3\.5-turbo-instruct|computer-use)|^gpt-.*-(?:codex|pro)\b|^o\d-(?:pro|deep-research)",
    re.I,
)


class OpenAIServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = settings.model_name if settings.provider == "openai" else ""
        # Never a password in the address.
        self._server = f"The server at {urlsplit(settings.server_url).netloc.rpartition('@')[2]}"
        self._nearby = is_nearby(settings.server_url)
        # A hosted model may think without a word. A laptop loads it, then reads the prompt at tens of tokens a second.
        self._silence_s = settings.model_timeout or (300 if self._nearby else 180)
        self._most_chars = 40_000 if self._nearby else 200_000  # ends a model that writes for ever
        self._client = partial(client_for, settings.server_url, settings.server_key)  # made at the first request

    @property
    def name(self) -> str:
        return f"openai:{self._model}" if self._model else "openai"

    def chat_models(self) -> dict[str, str]:
        """Each name, and the host that its questions are passed on to, if any. Those come last."""
        ollama, models = Ollama(self._settings), self._chat_models()
        hosts = {model["id"]: ollama.is_there() and ollama.forwards(model["id"]) for model in models}
        return {name: hosts[name] or "" for name in sorted(hosts, key=lambda name: bool(hosts[name]))}

    def window(self) -> int | None:
        known = self._learned()
        with known.asking_window:  # of fifty questions at once, one asks
            if time.monotonic() >= known.window_due_at:
                self._ask_its_window(known)
        named = _least(self._settings.context_window, known.refused_window, known.window)
        return named or (DEFAULT_WINDOW if self._nearby else None)

    def complete(self, messages: Sequence[Message], schema: Schema, watch: Watcher | None = None) -> Completion:
        known = self._learned()
        options = Options(self._model, schema, known.max_tokens, known.left_out)
        send = partial(self._send, messages, options)
        completion = with_retries(send, messages, watch, self._settings, self._server, self._silence_s)
        known.left_out |= options.worth_remembering  # only now is it clear that leaving them out helped
        return completion

    def _learned(self) -> Learned:
        """Of the model, which is chosen now if the settings name none."""
        self._model = self._model or self._first_that_stays()
        return learned(self._settings.server_url, self._model)

    def _first_that_stays(self) -> str:
        ollama = Ollama(self._settings)
        for model in self._chat_models():
            host = ollama.forwards(model["id"])
            # "library" is how Ollama lists a model, so its silence is no proof.
            if host == "" or (host is None and model.get("owned_by") != "library"):
                return model["id"]
        raise BrokenCall(
            f"{self._server} lists only models that may run in Ollama's cloud, so none was chosen. Install one that "
            "runs on the server (ollama pull NAME), or choose a cloud model by its name."
        )

    def _send(self, messages: Sequence[Message], options: Options, attempt: Attempt) -> Fault | None:
        from openai import APIStatusError

        chat = self._client().chat.completions.with_streaming_response
        turns = [message.model_dump() for message in messages]
        try:
            with chat.create(model=self._model, messages=turns, **options.to_send()) as response:
                reason = _read_reply(response.http_response, attempt, self._most_chars)
        except APIStatusError as error:
            return self._refused(error.response, options)
        except Exception as error:  # the SDK hands on whatever a server sends, so reading it can fail in any way
            self._learned().window_due_at = 0  # it may come back with another
            not_json = getattr(error, "doc", None)  # as from a server that streams in a way of its own
            odd_stream = not_json is not None and not is_web_page(not_json) and options.without("stream")
            return replace(self._lost(error), adapted=odd_stream)
        attempt.cut_short = reason == "length"
        if reason == "content_filter":
            return BLOCKED
        if attempt.cut_short and not without_thinking(attempt.written.text).strip():
            return Fault(
                f"The model {self._model} used up its output on thinking, before writing a reply. "
                "Give it a larger context window, or choose another model.",
                adapted=options.without("thinking") or options.without("greedy"),  # not every server can turn it off
            )
        if not attempt.written.text.strip():
            return Fault(f"The model {self._model} sent an empty reply. Ask again, or choose another model.", 0)
        return None

    def _refused(self, refusal: Any, options: Options) -> Fault:
        status, body, hide_keys = refusal.status_code, refusal.text, self._settings.hide_keys
        unexplained = in_its_words(refusal, self._server, hide_keys)
        if "json_validate_failed" in body:  # Groq holds the reply to the schema. Our own reader is more forgiving
            return replace(unexplained, adapted=options.without("response_format", this_once=True))
        if "tool_use_failed" in body:  # Groq's, when the model writes a native tool call though none was offered
            options.without("greedy", this_once=True)  # at temperature 0 it would write the same again
            called = f"The model {self._model} tried to call a tool instead of replying."
            return Fault(f"{called} Ask again, or choose another model.", retry_in_s=0)
        if fault := explained(refusal, self._server, self._model, hide_keys, self._nearby):
            if fault.too_long and (window := WINDOW.search(body)):
                self._learned().refused_window = int(window[1])
            return fault
        named = status in (400, 422, 500, 501) and options.without_what_is_named(body)
        # A simple server may not say what it dislikes.
        guessed = not named and status in (400, 406, 415, 422, 501) and options.without("stream", "strict")
        return replace(unexplained, adapted=named or guessed)

    def _lost(self, error: Exception) -> Fault:
        import httpx2
        import openai

        if isinstance(error, EOFError | httpx2.TransportError):
            return broke_off(self._server)
        if isinstance(error, openai.APITimeoutError):
            return Fault(f"{self._server} did not reply in time. Check the address, and that the server is running.")
        if isinstance(error, openai.APIConnectionError):
            return unreachable(self._server, error, "Start it (for Ollama: ollama serve), or check the address.")
        return Fault(
            f"{self._server} did not answer as a chat server does. Check the address, which usually ends in /v1."
        )

    def _chat_models(self) -> list[dict[str, Any]]:
        models = [model for model in self._listed() if _can_chat(model)]
        if not models:
            raise BrokenCall(
                f"{self._server} lists no chat model. Name the model yourself, "
                "or install one there (for Ollama: ollama pull NAME)."
            )
        return models

    def _listed(self) -> list[dict[str, Any]]:
        from openai import APIStatusError

        client, hide_keys = self._client(), self._settings.hide_keys
        try:
            page = client.models.list(timeout=LISTING_TIMEOUT_S)
            return [{**model.to_dict(warnings=False), "id": str(model.id)} for model in page.data or []]
        except APIStatusError as error:
            fault = explained(error.response, self._server, "", hide_keys, self._nearby)
            fault = fault or in_its_words(error.response, self._server, hide_keys)
        except Exception as error:
            fault = self._lost(error)
        raise BrokenCall(hide_keys(fault.message))

    def _ask_its_window(self, known: Learned) -> None:
        """The answer holds for a while only, as people restart a server with another window."""
        ollama, model, fresh_s, max_tokens = Ollama(self._settings), self._model, FRESH_S, None
        if not ollama.is_there():
            window, fresh_s = self._listed_window(known.window), FRESH_S if self._nearby else HOSTED_FRESH_S
        elif not (window := ollama.loaded_window(model)) and ollama.forwards(model):
            window = ollama.trained_window(model)
        else:
            if not window:  # Ollama drops the oldest messages in silence, and is only sure once the model is loaded
                chosen = ollama.chosen_window(model) or self._settings.context_window or DEFAULT_WINDOW
                window, fresh_s = _least(chosen, ollama.trained_window(model)), 0
            max_tokens = (window or DEFAULT_WINDOW) // 2  # it lets a model that repeats itself write far past that
        if window != known.window:
            known.refused_window = None
        known.window, known.max_tokens, known.window_due_at = window, max_tokens, time.monotonic() + fresh_s

    def _listed_window(self, last_known: int | None) -> int | None:
        try:
            entry = next((entry for entry in self._listed() if entry["id"] == self._model), {})
        except BrokenCall:  # the chat request that follows says what is wrong, if anything is
            return last_known
        meta = entry["meta"] if isinstance(entry.get("meta"), dict) else {}
        return _least(*map(entry.get, ("max_model_len", "context_length", "context_window")), meta.get("n_ctx"))


def _can_chat(model: dict[str, Any]) -> bool:
    """Judge by what the list says of the model (OpenRouter's and Groq's do), and then by its name."""
    architecture = model.get("architecture")
    writes = (architecture if isinstance(architecture, dict) else model).get("output_modalities")
    if model.get("active") is False or (isinstance(writes, list) and writes and "text" not in writes):
        return False
    return not _NOT_FOR_CHAT.search(model["id"])


def _least(*sizes: object) -> int | None:
    return min((size for size in sizes if isinstance(size, int) and size > 0), default=None)


def _read_reply(response: Any, attempt: Attempt, most_chars: int) -> str:
    """Read a stream of events, or one JSON body, and return why the model stopped. Raises EOFError if it is cut off."""
    text = thinking = reason = ""
    streamed = response.headers.get("content-type", "").lower().startswith("text/event-stream")
    for piece in _events(response) if streamed else [json.loads(response.read())]:
        choice = (piece.get("choices") or [{}])[0]
        if (error := piece.get("error") or choice.get("error")) or choice.get("finish_reason") == "error":
            raise _refusal_in_a_reply(error or "The model failed while writing.", response.request)
        part = choice.get("delta") or choice.get("message") or {}
        text += _text(part.get("content"))
        thinking += _text(part.get("reasoning") or part.get("reasoning_content"))
        reason = reason or ("content_filter" if part.get("refusal") and not text else choice.get("finish_reason") or "")
        if usage := piece.get("usage"):
            attempt.call.input_tokens = int(usage.get("prompt_tokens") or 0)
            attempt.call.output_tokens = int(usage.get("completion_tokens") or 0)
        # With a schema, LM Studio gives some models' reply as their thinking.
        misplaced = not text.strip() and thinking.lstrip().startswith("{")
        attempt.show(Written(thinking) if misplaced else Written(text, thinking))
        if streamed and not reason and len(text) + len(thinking) > most_chars:
            return "length"
    if streamed and not reason:
        raise EOFError
    return reason


def _refusal_in_a_reply(error: object, request: Any) -> Exception:
    """A gateway that has already answered 200 can only put its error in the body."""
    from httpx2 import Response
    from openai import APIStatusError

    codes = [str(error.get(name)) for name in ("code", "status_code")] if isinstance(error, dict) else []
    status = next((int(code) for code in codes if len(code) == 3 and code.isdecimal()), 502)
    return APIStatusError("", response=Response(status, text=json.dumps({"error": error}), request=request), body=None)


def _events(response: Any) -> Iterator[dict[str, Any]]:
    from httpx2 import EventSource

    for event in EventSource(response):
        if event.data.startswith("[DONE]"):
            yield {"choices": [{"finish_reason": "stop"}]}
            return
        if event.data.strip():
            yield json.loads(event.data)


def _text(content: Any) -> str:
    return "".join(part.get("text", "") for part in content) if isinstance(content, list) else content or ""
