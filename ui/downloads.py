"""Downloads that work only for whoever asked for them. The file is made for each request, and is never kept."""

import json
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Any

import streamlit as st
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from streamlit import runtime
from streamlit.logger import get_logger
from streamlit.web.server.starlette import starlette_websocket

from agent.desk import SignIn, shared_desk
from agent.errors import AccessError, InputError, PolicyDeskError
from agent.loopback import is_loopback
from agent.records import now
from agent.viewer import Viewer
from ui import tab
from ui.confirm import attempt
from ui.middleware import TICKET_PREFIX

TICKET_SECONDS = 600
TICKETS_KEPT = 1000
NOT_YOURS = "This address works only for the person who asked for the download, and only for a few minutes."
NEVER_CACHED = {"Cache-Control": "no-store"}


@dataclass(frozen=True)
class _Download:
    viewer: Viewer
    make: Callable[[], bytes]
    expires: float
    # A browser asks twice at once. In turn, the two make one entry in the audit list.
    turn: threading.Lock = field(default_factory=threading.Lock)


_downloads: dict[bytes, _Download] = {}
_places = cycle([f"ticket-{number}" for number in range(TICKETS_KEPT)])
# A ticket is issued outside any page's run, which Streamlit handles well but would warn of at each download.
get_logger("streamlit.runtime.scriptrunner_utils.script_run_context").addFilter(
    lambda record: "missing ScriptRunContext" not in record.getMessage()
)


def show_file(
    label: str, make: Callable[[], bytes], name: str, mime: str, check: Callable[[], object] | None = None, **more: Any
) -> None:
    """Show a download button. `check` raises the reason why there is no longer anything to download."""
    viewer = tab.viewer()

    def issue_ticket() -> bytes:  # called without a run of the page
        viewer.require_still_signed_in()
        if check:
            check()
        for old, download in _downloads.copy().items():
            if download.expires < time.monotonic():
                _downloads.pop(old, None)
        ticket = TICKET_PREFIX + secrets.token_hex().encode()
        _downloads[ticket] = _Download(viewer, make, time.monotonic() + TICKET_SECONDS)
        # Streamlit drops a file that no page refers to as soon as any two pages have been drawn, fetched or not.
        runtime.get_instance().media_file_mgr.add(ticket, mime, next(_places), name, is_for_static_download=True)
        return ticket

    on_click: Any = partial(attempt, check) if check else "ignore"  # Streamlit itself says only that it failed
    st.download_button(label, issue_ticket, name, mime, icon=":material/download:", on_click=on_click, **more)


def redeem(ticket: bytes, request: Request, headers: Headers) -> Response:
    """Return the file, with the `headers` that Streamlit gave its ticket, or the reason why not."""
    download = _downloads.get(ticket)
    try:
        if not download or download.expires < time.monotonic() or not _comes_from(download.viewer, request):
            raise AccessError(NOT_YOURS)
        download.viewer.require_still_signed_in()
        with download.turn:
            content = download.make()
    except PolicyDeskError as error:
        status = 403 if isinstance(error, AccessError) else 404 if isinstance(error, InputError) else 503
        return PlainTextResponse(str(error), status, NEVER_CACHED)
    kept = {name: value for name, value in headers.items() if name not in ("content-length", "accept-ranges")}
    return Response(content, headers=kept | NEVER_CACHED)


def _comes_from(viewer: Viewer, request: Request) -> bool:
    if not viewer.signed_in:
        return request.client is None or is_loopback(request.client.host)
    settings = tab.configured()
    if settings.behind_proxy:
        claims = starlette_websocket.gather_user_info(request.headers)
    else:
        # st.user exists only during a run of a page, and no public call reads its cookie.
        cookie = starlette_websocket._get_signed_cookie_with_chunks(request.cookies, "_streamlit_user")
        claims = json.loads(cookie or "{}")
    if str(claims.get("email") or "").strip().lower() != viewer.id:
        return False
    return SignIn(shared_desk(settings), claims, settings, now()).admit() == viewer
