"""The entry. Start it with `streamlit run app.py` or `policydesk`.

It imports almost nothing, so that the server answers at once, and the rest loads while the browser loads its part.
"""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ui import environment
from ui.middleware import BodyTimeout, PrivateDownloads
from ui.reconnect import HoldEarlyPresses
from ui.tuning import tune


def main() -> None:
    from ui.site import show_site

    show_site()


def explain(error: Exception) -> bool:
    from ui.site import explain

    return explain(error)


def redeem(ticket: bytes, request: Request, headers: Headers) -> Response:
    from ui.downloads import redeem

    return redeem(ticket, request, headers)


def get_ready() -> None:
    from api.chat_apps import start_chat_apps
    from ui.site import get_ready

    start_chat_apps(environment.AT_START)
    get_ready()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    tune()
    threading.Thread(target=get_ready, name="start", daemon=True).start()
    yield


class Api:
    """It is loaded for the first request."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await run_in_threadpool(_api))(scope, receive, send)


@cache
def _api() -> ASGIApp:
    from api.app import build_api

    return build_api(environment.AT_START)


# With a plain script, a deep link to a cold server would run its page without this file.
app = st.App(
    main,
    lifespan=lifespan,
    routes=[Route("/api/{path:path}", Api())],
    middleware=[Middleware(BodyTimeout), Middleware(PrivateDownloads, redeem), Middleware(HoldEarlyPresses)],
    on_script_error=explain,
)
