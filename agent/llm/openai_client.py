"""The OpenAI SDK's client for an address. The SDK is slow to import, so that waits until one is needed."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

from agent.llm.sending import NOT_KEPT, connected
from rag.certificates import trusted_context
from rag.once import loaded_once

LISTING_TIMEOUT_S = 10.0
CONNECT_TIMEOUT_S = 20.0


def is_nearby(url: str) -> bool:
    """On this computer or its network."""
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan", ".internal", ".localhost"))


@loaded_once
def client_for(url: str, key: str) -> Any:
    import httpx2
    import openai

    http = openai.DefaultHttpxClient(
        verify=trusted_context(),
        trust_env=not is_nearby(url),  # a proxy named in the environment must not see questions for a local model
        event_hooks={"request": [_on_the_line]},
    )
    timeout = httpx2.Timeout(None, connect=CONNECT_TIMEOUT_S)  # whoever watches the request times its silence
    client = openai.OpenAI(base_url=url, api_key=key or "none", max_retries=0, timeout=timeout, http_client=http)
    # The SDK fills these from OPENAI_* variables, which are meant for another server.
    client.admin_api_key = client.organization = client.project = None
    client._custom_headers = NOT_KEPT
    return client


def _on_the_line(request: Any) -> None:
    def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith(".connect_tcp.complete"):
            connected(details["return_value"].get_extra_info("socket").fileno())

    request.extensions["trace"] = trace
