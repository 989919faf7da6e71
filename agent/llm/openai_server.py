"""Any OpenAI-compatible server: Ollama, llama.cpp, vLLM or a hosted one."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from agent.errors import BrokenCall
from agent.llm.base import Completion, Learned, Watcher, Written, learned
from agent.llm.faults import Fault, broke_off, is_web_page, untrusted
from agent.llm.json_reply import without_thinking
from agent.llm.ollama import DEFAULT_WINDOW, Ollama
from agent.llm.openai_client import LISTING_TIMEOUT_S, client_for, is_nearby
from agent.llm.openai_faults import BLOCKED, Options, Refusal
from agent.llm.sending import Attempt, with_retries
from agent.prompts import Schema
from agent.records import Message
from agent.settings import Settings

HOSTED_SILENCE_S = 180.0  # a model may think without a word
NEARBY_SILENCE_S = 300.0  # a laptop loads the model, then reads the prompt at tens of tokens a second
# These end a model that writes for ever.
HOSTED_MOST_CHARS = 200_000
NEARBY_MOST_CHARS = 40_000

_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|minilm|\b(?:bge|e5|gte|tts)\b|moderation|guard"
    r"|whisper|transcribe|orpheus|realtime|gpt-(?:\w+-)*audio|dall-e|gpt-image|\bsora\b"
    r"|^(?:babbage|davinci|gpt-3\.5-turbo-instruct|computer-use)|^gpt-.*-(?:codex|pro)\b|^o\d-(?:pro|deep-research)",
    re.I,
)

DONE = {"choices": [{"finish_reason": "stop"}]}


class OpenAIServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = settings.model_name if settings.provider == "openai" else ""
        # Never a password in the address.
        self._server = f"The server at {urlsplit(settings.server_url).netloc.rpartition('@')[2]}"
        self._nearby = is_nearby(settings.server_url)
        self._window_asked = False
        self._ollama_window: int | None = None
        self._max_tokens: int | None = None

    @property
    def name(self) -> str:
        return f"openai:{self._model}" if self._model else "openai"

    def chat_models(self) -> dict[str, str]:
        """Each name, and the host that its questions are passed on to, if any. Those come last."""
        ollama, models = Ollama(self._settings), self._chat_models()
        hosts = {model["id"]: ollama.is_there() and ollama.forwards(model["id"]) for model in models}
        return {name: hosts[name] or "" for name in sorted(hosts, key=lambda name: bool(hosts[name]))}

    def window(self) -> int | None:
        known = learned(self._settings.server_url, self._choose_model())
        # A nearby server is asked once a question, as people restart it with another window.
        if not self._window_asked and (self._nearby or not known.listed):
            if (ollama := Ollama(self._settings)).is_there():
                self._ask_ollama_its_window(ollama)
            else:
                self._ask_the_list_its_window(known)
        named = _least(self._settings.context_window, known.refused_window, known.listed_window, self._ollama_window)
        return named or (DEFAULT_WINDOW if self._nearby else None)

    def complete(self, messages: Sequence[Message], schema: Schema, watch: Watcher | None = None) -> Completion:
        known = learned(self._settings.server_url, self._choose_model())
        options = Options(self._model, schema, self._max_tokens, known.left_out)
        silence_s = self._settings.model_timeout or (NEARBY_SILENCE_S if self._nearby else HOSTED_SILENCE_S)
        send = partial(self._send, messages, options)
        completion = with_retries(send, messages, watch, self._settings, self._server, silence_s)
        known.left_out |= options.worth_remembering  # only now is it clear that leaving them out helped
        return completion

    def _choose_model(self) -> str:
        self._model = self._model or self._first_that_stays()
        return self._model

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
        chat = client_for(self._settings).chat.completions.with_streaming_response
        turns = [message.model_dump() for message in messages]
        most_chars = NEARBY_MOST_CHARS if self._nearby else HOSTED_MOST_CHARS
        try:
            with chat.create(model=self._model, messages=turns, **options.to_send()) as response:
                reason = _read_reply(response.http_response, attempt, most_chars)
        except Exception as error:  # the SDK hands on whatever a server sends, so reading it can fail in any way
            if refusal := _refusal_in(error):
                return self._refused(refusal, options)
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
                adapted=options.without_endless_thinking(),
            )
        if not attempt.written.text.strip():
            return Fault(f"The model {self._model} sent an empty reply. Ask again, or choose another model.", 0)
        return None

    def _refused(self, refusal: Refusal, options: Options) -> Fault:
        unexplained = refusal.in_its_words(self._server, self._settings.hide_keys)
        if refusal.missed_the_schema:  # our own reader is more forgiving
            return replace(unexplained, adapted=options.without_for_once("response_format"))
        if refusal.called_a_tool:
            options.without_for_once("greedy")  # at temperature 0 it would write the same again
            called = f"The model {self._model} tried to call a tool instead of replying."
            return Fault(f"{called} Ask again, or choose another model.", retry_in_s=0)
        if fault := refusal.explained(self._server, self._model, self._settings.hide_keys, self._nearby):
            if fault.too_long and refusal.window:
                learned(self._settings.server_url, self._model).refused_window = refusal.window
            return fault
        named = refusal.status in (400, 422, 500, 501) and options.without_what_is_named(refusal.body)
        # A simple server may not say what it dislikes.
        guessed = not named and refusal.status in (400, 406, 415, 422, 501) and options.without("stream", "strict")
        return replace(unexplained, adapted=named or guessed)

    def _lost(self, error: Exception) -> Fault:
        import httpx2
        import openai

        if isinstance(error, EOFError | httpx2.TransportError):
            return broke_off(self._server)
        if isinstance(error, openai.APITimeoutError):
            return Fault(f"{self._server} did not reply in time. Check the address, and that the server is running.")
        if isinstance(error, openai.APIConnectionError):
            return untrusted(self._server, error) or Fault(
                f"{self._server} could not be reached. Start it (for Ollama: ollama serve), or check the address."
            )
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
        models, hide_keys = client_for(self._settings).models, self._settings.hide_keys
        try:
            page = models.list(timeout=LISTING_TIMEOUT_S)
            return [{**model.to_dict(warnings=False), "id": str(model.id)} for model in page.data or []]
        except Exception as error:
            if refusal := _refusal_in(error):
                fault = refusal.explained(self._server, "", hide_keys, self._nearby)
                fault = fault or refusal.in_its_words(self._server, hide_keys)
            else:
                fault = self._lost(error)
        raise BrokenCall(hide_keys(fault.message))

    def _ask_ollama_its_window(self, ollama: Ollama) -> None:
        """Ollama drops the oldest messages in silence, and is only sure of its window once the model is loaded."""
        model, setting = self._model, self._settings.context_window
        loaded = ollama.loaded_window(model)
        if not loaded and ollama.forwards(model):
            self._ollama_window, self._window_asked = ollama.trained_window(model), True
            return
        window = loaded or _least(
            ollama.chosen_window(model) or setting or DEFAULT_WINDOW, ollama.trained_window(model)
        )
        self._ollama_window, self._window_asked = window, bool(loaded)
        # It also lets a small model that repeats itself write far past the window.
        self._max_tokens = (window or DEFAULT_WINDOW) // 2

    def _ask_the_list_its_window(self, known: Learned) -> None:
        self._window_asked = True
        try:
            entry = next((entry for entry in self._listed() if entry["id"] == self._model), {})
        except BrokenCall:  # the chat request that follows says what is wrong, if anything is
            return
        meta = entry["meta"] if isinstance(entry.get("meta"), dict) else {}
        window = _least(*map(entry.get, ("max_model_len", "context_length", "context_window")), meta.get("n_ctx"))
        if window != known.listed_window:
            known.refused_window = None
        known.listed, known.listed_window = True, window


def _can_chat(model: dict[str, Any]) -> bool:
    """Judge by what the list says of the model (OpenRouter's and Groq's do), and then by its name."""
    architecture = model.get("architecture")
    writes = (architecture if isinstance(architecture, dict) else model).get("output_modalities")
    if model.get("active") is False or (isinstance(writes, list) and writes and "text" not in writes):
        return False
    return not _NOT_FOR_CHAT.search(model["id"])


def _refusal_in(error: Exception) -> Refusal | None:
    import openai

    if isinstance(error, openai.APIStatusError):
        return Refusal(error.status_code, error.response.text, error.response.headers.get("retry-after", ""))
    return error if isinstance(error, Refusal) else None


def _least(*sizes: object) -> int | None:
    return min((size for size in sizes if isinstance(size, int) and size > 0), default=None)


def _read_reply(response: Any, attempt: Attempt, most_chars: int) -> str:
    """Read a stream of events, or one JSON body, and return why the model stopped. Raises EOFError if it is cut off."""
    text = thinking = reason = ""
    streamed = response.headers.get("content-type", "").lower().startswith("text/event-stream")
    for piece in _events(response) if streamed else [json.loads(response.read())]:
        choice = (piece.get("choices") or [{}])[0]
        if (error := piece.get("error") or choice.get("error")) or choice.get("finish_reason") == "error":
            raise Refusal.in_a_reply(error or "The model failed while writing.")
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
