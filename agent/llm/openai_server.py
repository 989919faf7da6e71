"""Any OpenAI-compatible server: Ollama, llama.cpp, vLLM or a hosted one."""

import ipaddress
import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from agent.errors import BrokenCall
from agent.llm.base import Completion, Schema, Watcher
from agent.llm.openai_faults import BLOCKED, named_window, refusal
from agent.llm.retry import Attempt, Fault, quoted, with_retries
from agent.records import Message
from agent.settings import Settings

HOSTED_TIMEOUT_S = 60.0
LOCAL_TIMEOUT_S = 180.0  # a laptop loads the model, then reads the prompt at tens of tokens a second
LISTING_TIMEOUT_S = 10.0
LOCAL_WINDOW = 4096  # Ollama's default, assumed of a local server that names no window

_NOT_FOR_CHAT = re.compile(r"embed|rerank|minilm|\b(?:bge|e5|gte|tts)\b|whisper|dall-e|moderation|gpt-image", re.I)
_importing = threading.Lock()


class OpenAIServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = settings.model_name if settings.provider == "openai" else ""
        address = urlsplit(settings.server_url)
        self._server = f"The server at {address.netloc.rpartition('@')[2]}"  # never a password in the address
        self._local = _is_local(address.hostname or "")
        self._window: int | None = None
        self._window_known = False
        self._max_tokens: int | None = None
        self._refused: set[str] = set()  # the optional parts of a request that this server does not take

    @property
    def name(self) -> str:
        return f"openai:{self._model}" if self._model else "openai"

    def chat_models(self) -> list[str]:
        names = [model["id"] for model in self._listed() if not _NOT_FOR_CHAT.search(model["id"])]
        if not names:
            raise BrokenCall(f"{self._server} lists no chat model. Install one there (for Ollama: ollama pull NAME).")
        return names

    def window(self) -> int | None:
        if not self._window_known:
            self._learn_window()
        return self._window

    def complete(self, messages: Sequence[Message], schema: Schema, watch: Watcher | None = None) -> Completion:
        self._choose_model()
        return with_retries(lambda: self._send(messages, schema), messages, self._settings.hide_keys)

    def _choose_model(self) -> str:
        self._model = self._model or self.chat_models()[0]
        return self._model

    def _send(self, messages: Sequence[Message], schema: Schema) -> Attempt:
        optional = {
            "temperature": 0,
            "max_tokens": self._max_tokens,
            "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        }
        optional = {name: value for name, value in optional.items() if value is not None and name not in self._refused}
        timeout = LOCAL_TIMEOUT_S if self._local else HOSTED_TIMEOUT_S
        chat = self._client().chat.completions
        try:
            turns = [message.model_dump() for message in messages]
            return self._read(chat.create(model=self._model, messages=turns, timeout=timeout, **optional))
        except Exception as error:  # the SDK hands on whatever a server sends, so reading it can fail in any way
            fault = self._fault(error, timeout, self._model)
            response = getattr(error, "response", None)
        if response is not None and fault.too_long:
            self._window, self._window_known = named_window(response.text) or self._window, True
        elif response is not None and response.status_code in (400, 422):
            body = response.text.replace("json_schema", "response_format")
            if refused := {name for name in optional if name in body}:
                self._refused |= refused
                fault = Fault(fault.message, retry_in_s=0)
        return Attempt(fault=fault)

    def _read(self, completion: Any) -> Attempt:
        choice = completion.choices[0] if completion.choices else None
        reason = choice.finish_reason if choice else ""
        text = (choice.message.content or "") if choice else ""
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text)
        fault = None
        if reason == "content_filter" or (choice and not text and choice.message.refusal):
            fault = BLOCKED
        elif not text.strip():
            why = "used up its output before writing a reply" if reason == "length" else "sent an empty reply"
            fault = Fault(f"The model {self._model} {why}. Ask again, or choose another model.", retry_in_s=0)
        used = [int(getattr(completion.usage, part, 0) or 0) for part in ("prompt_tokens", "completion_tokens")]
        return Attempt(text, used[0], used[1], reason == "length", fault)

    def _fault(self, error: Exception, timeout: float, model: str = "") -> Fault:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return Fault(
                f"{self._server} did not reply within {timeout:g} seconds. "
                "Ask again, choose a smaller model, or use quote mode."
            )
        if isinstance(error, openai.APIConnectionError):
            return Fault(
                f"{self._server} could not be reached. Start it (for Ollama: ollama serve), or check the address."
            )
        if isinstance(error, openai.APIStatusError):
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            return refusal(error.response, self._server, model, quoted(str(said or ""), self._settings.hide_keys))
        return Fault(
            f"{self._server} did not answer as a chat server does. Check the address, which usually ends in /v1."
        )

    def _listed(self) -> list[dict[str, Any]]:
        models = self._client().models
        try:
            page = models.list(timeout=LISTING_TIMEOUT_S)
            return [{**model.to_dict(warnings=False), "id": str(model.id)} for model in page.data or []]
        except Exception as error:
            fault = self._fault(error, LISTING_TIMEOUT_S)
        raise BrokenCall(self._settings.hide_keys(fault.message))

    def _learn_window(self) -> None:
        model = self._choose_model()
        loaded = self._ask_ollama("ps")
        if isinstance(loaded.get("models"), list):
            # Ollama drops the oldest messages in silence, and is only sure of its window once the model is loaded.
            running = [entry for entry in loaded["models"] if entry.get("name") in (model, f"{model}:latest")]
            sure = running[0].get("context_length") if running else None
            window = sure or _window_when_loaded(self._ask_ollama("show", {"model": model}))
            # It also lets a small model that repeats itself write far past the window.
            self._window, self._window_known, self._max_tokens = window, bool(sure), window // 2
            return
        try:
            listed = next((entry for entry in self._listed() if entry["id"] == model), {})
        except BrokenCall:  # the chat request that follows says what is wrong, if anything is
            listed = {}
        named = listed.get("max_model_len") or listed.get("context_length")
        self._window = named if isinstance(named, int) else LOCAL_WINDOW if self._local else None
        self._window_known = True

    def _ask_ollama(self, what: str, body: dict[str, str] | None = None) -> dict[str, Any]:
        """Ollama's own interface, beside /v1. Empty from any other server."""
        client = self._client()
        url = f"{self._settings.server_url.removesuffix('/v1')}/api/{what}"
        how = {"cast_to": object, "options": {"timeout": LISTING_TIMEOUT_S}}
        try:
            reply = client.post(url, body=body, **how) if body else client.get(url, **how)
        except Exception:
            return {}
        return reply if isinstance(reply, dict) else {}

    def _client(self) -> Any:
        with _importing:
            return _client(self._settings.server_url, self._settings.server_key, self._local)


def _window_when_loaded(shown: dict[str, Any]) -> int:
    chosen = re.search(r"^num_ctx\s+(\d+)", shown.get("parameters") or "", re.M)
    trained = [size for key, size in (shown.get("model_info") or {}).items() if key.endswith(".context_length")]
    return min([int(chosen[1]) if chosen else LOCAL_WINDOW, *trained])


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan", ".internal", ".localhost"))


@lru_cache(maxsize=8)
def _client(url: str, key: str, local: bool) -> Any:
    import openai

    # A proxy named in the environment must not see questions meant for a local model.
    http = openai.DefaultHttpxClient(trust_env=not local)
    client = openai.OpenAI(base_url=url, api_key=key or "none", max_retries=0, http_client=http)
    # The SDK fills these from OPENAI_* variables, which are meant for another server.
    client.admin_api_key = client.organization = client.project = None
    client._custom_headers = {}
    return client
