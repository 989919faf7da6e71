"""Keep a press that is made in a tab which has reconnected, after a restart or a laptop's sleep.

Such a tab still shows its page, but the server's new session knows none of the page's widgets or callbacks until it has
drawn them. So the tab asks for the page at once, and whatever is pressed meanwhile waits for it.
"""

import asyncio
from contextlib import suppress

import streamlit as st
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

LONGEST_WAIT_SECONDS = 60
HARDLY_EVER = 20 * 24 * 3600  # seconds; a browser's timer overflows at 24 days


@st.fragment(run_every=HARDLY_EVER)
def rerun_on_reconnect() -> None:
    """Streamlit's client asks for the page on reconnecting only if a fragment has a timer."""


class HoldEarlyPresses:
    """ASGI middleware. On a reconnected WebSocket, later reruns wait until the first has drawn the page."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Streamlit's client names its earlier session as a third subprotocol.
        if scope["type"] == "websocket" and Headers(scope=scope).get("sec-websocket-protocol", "").count(",") > 1:
            connection = _Reconnected(receive, send)
            receive, send = connection.receive, connection.send
        await self._app(scope, receive, send)


class _Reconnected:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._drawn = asyncio.Event()
        self._widgets: list[WidgetState] | None = None  # as the browser had them at the first rerun

    async def receive(self) -> Message:
        message = await self._receive()
        if self._drawn.is_set() or not message.get("bytes"):
            return message
        request = BackMsg.FromString(message["bytes"])
        if not request.HasField("rerun_script"):
            return message
        widgets = request.rerun_script.widget_states.widgets
        if self._widgets is None:
            self._widgets = list(widgets)
            return message
        with suppress(TimeoutError):
            await asyncio.wait_for(self._drawn.wait(), LONGEST_WAIT_SECONDS)
        self._drawn.set()
        # The page may just have given the others new values, and the old ones would count as changes.
        changed = [widget for widget in widgets if widget not in self._widgets]
        del widgets[:]
        widgets.extend(changed)
        return {**message, "bytes": request.SerializeToString()}

    async def send(self, message: Message) -> None:
        await self._send(message)
        if not self._drawn.is_set() and message.get("bytes"):
            reply = ForwardMsg.FromString(message["bytes"])
            if reply.HasField("script_finished") and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                self._drawn.set()
