"""The only file that imports google.generativeai, which is past its end of life. It is slow to import."""

import ssl
import warnings
from contextvars import ContextVar
from functools import cache
from typing import Any

from requests import HTTPError, Response
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from agent.llm.sending import NOT_KEPT, connected
from rag.certificates import trusted_context
from rag.once import loaded_once

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # end-of-life notices, which users cannot act on
    import google.generativeai as genai
    from google.generativeai.client import get_default_generative_client

_last_response: ContextVar[Response] = ContextVar("response")


def whole_reply(client: Any, request: dict[str, Any], **how: Any) -> bytes:
    """Ask without streaming, and return the body as it came: the SDK drops the fields that it does not know."""
    client.generate_content(request, **how)
    return _last_response.get().content


@loaded_once
def client_for(key: str, url: str) -> Any:
    """The SDK's key is global to the process, but a client keeps the one that it was made with."""
    genai.configure(api_key=key, transport="rest", client_options={"api_endpoint": url} if url else None)
    client: Any = get_default_generative_client()
    session = client.transport._session
    session.hooks["response"].append(_raise_refusal)
    session.headers.update(NOT_KEPT)
    context = trusted_context()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)  # for a system with no store of its own
    adapter = _Adapter(context)
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    return client


def _raise_refusal(response: Response, **_: Any) -> None:
    """Before the SDK sees it: that sends a refused key three times, and trips over an error that comes in a list."""
    _last_response.set(response)
    if not response.ok:
        raise HTTPError(response.text, response=response)


class _Adapter(HTTPAdapter):
    """Its connections can be hung up on, and share certificates that requests would read again for each."""

    def __init__(self, context: ssl.SSLContext) -> None:
        super().__init__(pool_maxsize=100)
        self._context = context

    def request_url(self, request: Any, proxies: Any) -> str:
        """Ask for reasons by name. The SDK asks for numbers, and knows only the older ones."""
        return super().request_url(request, proxies).replace("%3Benum-encoding%3Dint", "")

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
