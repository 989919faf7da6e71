"""Hang up on a request from another thread. Neither SDK can, least of all before the server has sent its headers."""

import socket
import threading
from contextlib import suppress
from contextvars import ContextVar

# A connection that is kept for the next request could be hung up on while it carries someone else's question.
NOT_KEPT = {"Connection": "close"}

_current: ContextVar["OpenLine"] = ContextVar("line")


class OpenLine:
    """The connections that one request makes."""

    def __init__(self) -> None:
        self._sockets: list[socket.socket] = []
        self._hung_up = False
        self._lock = threading.Lock()

    def use_on_this_thread(self) -> None:
        _current.set(self)

    def hold(self, descriptor: int) -> None:
        with self._lock:
            # A copy, as the SDK may close its own or wrap it in TLS at any moment.
            self._sockets.append(socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM))
        if self._hung_up:
            self.hang_up()

    def hang_up(self) -> None:
        with self._lock:
            self._hung_up = True
            while self._sockets:
                with self._sockets.pop() as held, suppress(OSError):  # the server may have closed it already
                    held.shutdown(socket.SHUT_RDWR)


def connected(descriptor: int) -> None:
    """For a transport to call with each socket that it uses."""
    if line := _current.get(None):
        line.hold(descriptor)
