"""What stands in front of Streamlit's own routes. It is loaded before the server starts, so it imports little."""

import asyncio
import time
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TICKET_PREFIX = b"policydesk-download:"
STALL_SECONDS = 20.0
LEAST_BYTES_A_SECOND = 1024
CLOSE = (b"connection", b"close")


class PrivateDownloads:
    """Streamlit serves its media to anyone, so it is given only a ticket, which is exchanged here for the file."""

    def __init__(self, app: ASGIApp, redeem: Callable[[bytes, Request, Headers], Response]) -> None:
        self._app, self._redeem = app, redeem

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].split("/")[-2:-1] != ["media"]:
            await self._app(scope, receive, send)
            return
        messages: list[Message] = []

        async def hold(message: Message) -> None:
            messages.append(message)

        # A part of a ticket, or a compressed one, would not be recognised.
        headers = [header for header in scope["headers"] if header[0] not in (b"range", b"accept-encoding")]
        await self._app({**scope, "headers": headers}, receive, hold)
        body = b"".join(message.get("body", b"") for message in messages)
        if body.startswith(TICKET_PREFIX):
            response = await run_in_threadpool(self._redeem, body, Request(scope), Headers(raw=messages[0]["headers"]))
            await response(scope, receive, send)
            return
        for message in messages:
            await send(message)


class BodyTimeout:
    """Close a request whose body stalls or trickles. Uvicorn would wait for it for ever."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _has_body(Headers(scope=scope)):
            await self._app(scope, receive, send)
            return
        body, has_replied = _TimedBody(receive), False

        async def reply(message: Message) -> None:
            nonlocal has_replied
            if body.stalled and not has_replied:
                return  # the app's answer to a broken connection, which the 408 replaces
            has_replied = True
            if body.ended or message.get("more_body"):
                await send(message)
            elif message["type"] == "http.response.start":
                await send({**message, "headers": [*message.get("headers", ()), CLOSE]})
            else:
                # Closing on unread data resets the connection, and the client would lose this early reply.
                await send({**message, "more_body": True})
                while not body.ended:
                    await body.receive()
                await send({"type": "http.response.body"})

        try:
            await self._app(scope, body.receive, reply)
        except Exception:
            if not body.stalled:
                raise
        if body.stalled and not has_replied:
            refusal = {"detail": "The rest of the request did not arrive in time. Send it again."}
            await JSONResponse(refusal, 408, {"Connection": "close"})(scope, receive, send)


class _TimedBody:
    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._seconds_left = STALL_SECONDS
        self.ended = self.stalled = False

    async def receive(self) -> Message:
        if self.stalled:
            return {"type": "http.disconnect"}
        if self.ended:  # what is awaited now is the client's leaving, which may take as long as a run
            return await self._receive()
        began = time.monotonic()
        try:
            message = await asyncio.wait_for(self._receive(), self._seconds_left)
        except TimeoutError:
            self.ended = self.stalled = True
            return {"type": "http.disconnect"}
        earned = len(message.get("body", b"")) / LEAST_BYTES_A_SECOND
        self._seconds_left = min(STALL_SECONDS, self._seconds_left - (time.monotonic() - began) + earned)
        self.ended = not message.get("more_body")
        return message


def _has_body(headers: Headers) -> bool:
    return "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
