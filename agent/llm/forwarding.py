"""Whether the server passes questions on, for pages, which cannot wait for it to say."""

import threading
import time
from dataclasses import dataclass

from agent.llm.ollama import CLOUD, Ollama, has_cloud_name
from agent.settings import Settings

FRESH_S = 30.0  # a name can be given to another model at any time
ASK_AGAIN_S = 5.0


@dataclass
class _Lookup:
    host: str | None
    due_at: float = 0.0


_lookups: dict[tuple[str, str], _Lookup] = {}
_lock = threading.Lock()


def forwarded_to(settings: Settings) -> str | None:
    """The host, or empty for none, as the server last said. None until it has: it is asked in the background."""
    model = settings.model_name
    if settings.provider != "openai" or not model:  # such a model is never chosen by default
        return ""
    with _lock:
        lookup = _lookups.setdefault((settings.server_url, model), _Lookup(None))
        host = lookup.host
        if time.monotonic() >= lookup.due_at:
            lookup.due_at = float("inf")
            threading.Thread(target=_look_up, args=[settings, lookup], name="forwarding", daemon=True).start()
    return host or (CLOUD if has_cloud_name(model) else host)


def _look_up(settings: Settings, lookup: _Lookup) -> None:
    host = None
    try:
        host = Ollama(settings).forwards(settings.model_name)
    finally:
        lookup.host, lookup.due_at = host, time.monotonic() + (ASK_AGAIN_S if host is None else FRESH_S)
