"""Send a request to a model: on a thread of its own, so that it can be watched and ended, and a few times at most."""

import socket
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from agent.errors import BrokenCall
from agent.language.wording import storable
from agent.llm.base import Completion, PromptTooLong, Watcher, Written
from agent.llm.faults import Fault
from agent.records import Message, ModelCall
from agent.settings import Settings

WATCH_EVERY_S = 0.25
MAX_WAIT_S = 65.0  # in all: enough to outlast one limit per minute
# A connection that is kept for the next request could be hung up on while it carries someone else's question.
NOT_KEPT = {"Connection": "close"}
_current: ContextVar["OpenLine"] = ContextVar("line")


@dataclass
class Attempt:
    """A provider fills it as the reply arrives."""

    written: Written = field(default_factory=Written)
    input_tokens: int = 0
    output_tokens: int = 0
    cut_short: bool = False
    changed: threading.Event = field(default_factory=threading.Event)

    def show(self, written: Written) -> None:
        if written != self.written:
            self.written = written
            self.changed.set()


Send = Callable[[Attempt], Fault | None]


def with_retries(
    send: Send, messages: Sequence[Message], watch: Watcher | None, settings: Settings, who: str, silence_s: float
) -> Completion:
    """`who` begins a sentence about the server."""

    def shown(written: Written, whole: bool) -> Written:
        hide = settings.hide_keys if whole else settings.hide_keys_so_far
        return Written(storable(hide(written.text)), storable(hide(written.thinking)))

    def show(written: Written, whole: bool = False) -> None:
        if watch:
            watch(shown(written, whole))

    calls: list[ModelCall] = []
    failures, waited = 0, 0.0
    while True:
        attempt, clock = Attempt(), time.perf_counter()
        fault = _watched(send, attempt, show, who, silence_s)
        written = shown(attempt.written, whole=not (fault or attempt.cut_short))
        calls.append(
            ModelCall(
                messages=list(messages),
                reply=written.text,
                thinking=written.thinking,
                input_tokens=attempt.input_tokens,
                output_tokens=attempt.output_tokens,
                ms=(time.perf_counter() - clock) * 1000,
            )
        )
        if fault is None:
            show(written, whole=True)
            return Completion(calls, attempt.cut_short)
        if fault.adapted:
            continue
        wait = (fault.retry_in_s or 0) * (2**failures if fault.backs_off else 1)
        failures, waited = failures + 1, waited + wait
        if fault.retry_in_s is None or failures >= fault.most_attempts or waited > MAX_WAIT_S:
            kind = PromptTooLong if fault.too_long else BrokenCall
            raise kind(settings.hide_keys(fault.message), calls, fault.blocked)
        pause(wait, show)


def pause(seconds: float, watch: Watcher) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        watch(Written())
        time.sleep(min(left, WATCH_EVERY_S))


def _watched(send: Send, attempt: Attempt, watch: Watcher, who: str, silence_s: float) -> Fault | None:
    """However this ends, the connection is closed, so that the server stops working."""
    line, end = OpenLine(), Future[Fault | None]()

    def work() -> None:
        line.use_on_this_thread()
        try:
            end.set_result(send(attempt))
        except BaseException as error:
            end.set_exception(error)
        attempt.changed.set()

    threading.Thread(target=work, name="model", daemon=True).start()
    heard_at = time.monotonic()
    try:
        while True:
            if attempt.changed.wait(WATCH_EVERY_S):
                attempt.changed.clear()
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > silence_s:
                return Fault(
                    f"{who} did not reply: it wrote nothing for {silence_s:g} seconds. Ask again, choose a quicker "
                    "model, or allow more seconds with POLICYDESK_MODEL_TIMEOUT."
                )
            if end.done():
                return end.result()
            watch(attempt.written)
    finally:
        line.hang_up()


class OpenLine:
    """The connections of one request, for another thread to hang up on. Neither SDK can, least of all in silence."""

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
