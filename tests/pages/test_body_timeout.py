import socket
import threading
import time
from contextlib import suppress

import pytest
import uvicorn
from starlette.requests import Request
from starlette.responses import PlainTextResponse

from ui import middleware


async def echo(scope, receive, send):
    request = Request(scope, receive)
    response = PlainTextResponse(await request.body()) if scope["path"] == "/read" else PlainTextResponse("no", 401)
    await response(scope, receive, send)


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setattr(middleware, "STALL_SECONDS", 1)
    server = uvicorn.Server(uvicorn.Config(middleware.BodyTimeout(echo), lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        with socket.create_connection(listener.getsockname(), timeout=20) as connection:
            yield connection
        server.should_exit = True
        thread.join()


def begin(client, path, length):
    client.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\nab".encode())


@pytest.mark.parametrize(("path", "status"), [("/read", b"408"), ("/refuse", b"401")])
def test_a_stalled_body_is_answered_and_closed(client, path, status):
    begin(client, path, 100)
    assert client.makefile("rb").read().split()[1] == status


def test_a_trickle_does_not_keep_it_open(client):
    begin(client, "/read", 100)
    sent = 0
    with suppress(OSError):
        while sent < 90:
            time.sleep(0.2)
            sent += client.send(b"c")
    assert sent < 90


def test_a_slow_upload_that_keeps_coming_is_read(client):
    begin(client, "/read", 2 + 8 * 2000)
    for _ in range(8):
        time.sleep(0.2)
        client.sendall(b"c" * 2000)
    assert client.makefile("rb").readline().split()[1] == b"200"
