"""Ollama's own interface, beside /v1. It alone knows a model's window, and whether the model runs somewhere else."""

import re
import threading
import time
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from agent.llm.base import Learned, learned
from agent.llm.openai_client import LISTING_TIMEOUT_S, client_for, is_nearby
from agent.settings import Settings

CLOUD = "ollama.com"
FRESH_S = 30.0  # a name can be given to another model, or the server be restarted, at any time
ASK_AGAIN_S = 5.0
HOSTED_FRESH_S = 600.0  # few of those are Ollama, and none is called local

_lock = threading.Lock()


def has_cloud_name(model: str) -> bool:
    return bool(re.search(r":(?:.*-)?cloud$", model, re.I))


class Ollama:
    """Any server may be asked. Another kind knows nothing of these matters."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ask = cache(self._fetch)

    def forwards(self, model: str) -> str | None:
        """The host that this model's questions are passed on to. Empty for none; None if the server did not say."""
        tags = self._ask("tags")
        host = _entry(tags, model).get("remote_host")
        shown = {} if host or has_cloud_name(model) else self._ask("show", model)
        if host := host or (shown or {}).get("remote_host"):
            return urlsplit(str(host)).hostname or str(host)
        if has_cloud_name(model):
            return CLOUD
        return None if tags is None or shown is None else ""

    def is_there(self) -> bool:
        return isinstance((self._ask("ps") or {}).get("models"), list)

    def loaded_window(self, model: str) -> int | None:
        return _entry(self._ask("ps"), model).get("context_length")

    def trained_window(self, model: str) -> int | None:
        facts = (self._ask("show", model) or {}).get("model_info") or {}
        return min((size for name, size in facts.items() if name.endswith(".context_length")), default=None)

    def chosen_window(self, model: str) -> int | None:
        chosen = re.search(r"^num_ctx\s+(\d+)", (self._ask("show", model) or {}).get("parameters") or "", re.M)
        return int(chosen[1]) if chosen else None

    def _fetch(self, what: str, model: str = "") -> dict[str, Any] | None:
        """Empty from any other server, and None from one that is away or in trouble."""
        client = client_for(self._settings.server_url, self._settings.server_key)
        url = f"{self._settings.server_url.removesuffix('/v1')}/api/{what}"
        how = {"cast_to": object, "options": {"timeout": LISTING_TIMEOUT_S}}
        try:
            reply = client.post(url, body={"model": model}, **how) if model else client.get(url, **how)
        except Exception as error:
            return {} if getattr(error, "status_code", None) in (400, 404, 405, 422, 501) else None
        return reply if isinstance(reply, dict) else {}


def _entry(listing: dict[str, Any] | None, model: str) -> dict[str, Any]:
    entries, names = (listing or {}).get("models"), (model.lower(), f"{model.lower()}:latest")
    entries = [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    return next((entry for entry in entries if str(entry.get("name")).lower() in names), {})


def forwarded_to(settings: Settings) -> str | None:
    """`Ollama.forwards` for a page, which cannot wait: what the server last said. It is asked in the background."""
    model = settings.model_name
    if settings.provider != "openai" or not model:  # such a model is never chosen by default
        return ""
    with _lock:
        known = learned(settings.server_url, model)
        host = known.forwarded_to
        if time.monotonic() >= known.forwarding_due_at:
            known.forwarding_due_at = float("inf")
            threading.Thread(target=_look_up, args=[settings, known], name="forwarding", daemon=True).start()
    return host or (CLOUD if has_cloud_name(model) else host)


def _look_up(settings: Settings, known: Learned) -> None:
    host = None
    try:
        host = Ollama(settings).forwards(settings.model_name)
    finally:
        nearby_s = ASK_AGAIN_S if host is None else FRESH_S
        known.forwarded_to = host
        known.forwarding_due_at = time.monotonic() + (nearby_s if is_nearby(settings.server_url) else HOSTED_FRESH_S)
