"""The certificate authorities that outgoing connections trust."""

import os
import ssl
from contextlib import suppress
from pathlib import Path

VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
ADVICE = "If your company issued it, have its root certificate added to this computer's trusted ones, and start again."


def trusted_context() -> ssl.SSLContext:
    """Return a context that trusts the system's store, and whatever the usual variables name besides."""
    import httpx2

    context = httpx2.create_ssl_context(trust_env=False)  # truststore, or on Linux the system's bundle
    for place in filter(None, map(os.environ.get, VARIABLES)):
        with suppress(OSError):  # a connection that needed it will say so
            context.load_verify_locations(**{"capath" if Path(place).is_dir() else "cafile": place})
    return context


def distrust(error: BaseException) -> str:
    """Return why a server's certificate was refused, and what to do. Empty if the error has another cause."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"has a certificate that is not trusted here ({cause.verify_message}). {ADVICE}"
        cause = cause.__cause__ or cause.__context__
    return ""
