"""Whether the server passes questions on, for pages, which cannot wait for it to say."""

import threading
import time

from agent.llm.learned import Learned, learned
from agent.llm.ollama import CLOUD, Ollama, has_cloud_name
from agent.llm.openai_client import is_nearby
from agent.settings import Settings

FRESH_S = 30.0  # a name can be given to another model at any time
ASK_AGAIN_S = 5.0
HOSTED_FRESH_S = 600.0  # few of those are Ollama, and none is called local

_lock = threading.Lock()


def forwarded_to(settings: Settings) -> str | None:
    """The host, or empty for none, as the server last said. None until it has: it is asked in the background."""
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
