"""The only file that imports google.generativeai, which is past its end of life. It is slow to import."""

import json
import os
import ssl
import threading
import warnings
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from requests import HTTPError, Response
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from agent.llm.line import NOT_KEPT, connected

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # end-of-life notices, which users cannot act on
    import google.generativeai as genai
    from google.generativeai.client import get_default_generative_client

_configuring = threading.Lock()


def client_for(key: str, url: str) -> Any:
    with _configuring:
        return _client(key, url)


def as_response(piece: dict[str, Any]) -> Any:
    return genai.protos.GenerateContentResponse.from_json(json.dumps(piece), ignore_unknown_fields=True)


@lru_cache(maxsize=8)
def _client(key: str, url: str) -> Any:
    """The SDK's key is global to the process, but a client keeps the one that it was made with."""
    genai.configure(api_key=key, transport="rest", client_options={"api_endpoint": url} if url else None)
    client: Any = get_default_generative_client()
    session = client.transport._session
    session.hooks["response"].append(_raise_refusal)
    session.headers.update(NOT_KEPT)
    adapter = _Adapter(_trusted())
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    return client


def _raise_refusal(response: Response, **_: Any) -> None:
    """Before the SDK sees it: that sends a refused key three times, and trips over an error that comes in a list."""
    if not response.ok:
        raise HTTPError(response.text, response=response)


def _trusted() -> ssl.SSLContext:
    """What requests trusts, and also what SSL_CERT_FILE names, as for any other server."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or DEFAULT_CA_BUNDLE_PATH
    for place in filter(None, [bundle, os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")]):
        with suppress(OSError):  # a connection that needed it will say so
            context.load_verify_locations(**{"capath" if Path(place).is_dir() else "cafile": place})
    return context


class _Adapter(HTTPAdapter):
    """Its connections can be hung up on, and share certificates that requests would read again for each."""

    def __init__(self, context: ssl.SSLContext) -> None:
        super().__init__(pool_maxsize=100)
        self._context = context

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, True, cert)
        return host, {**pool, "ssl_context": self._context}

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared context verifies."""

    def get_connection_with_tls_context(self, *request: Any, **how: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*request, **how)
        pool.ConnectionCls = _on_the_line(type(pool).ConnectionCls)
        return pool


@cache
def _on_the_line(connection: Any) -> type:
    class _Connection(connection):
        def getresponse(self) -> Any:
            connected(self.sock.fileno())
            return super().getresponse()

    return _Connection
