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
_over: ContextVar[Future[None]] = ContextVar("over")  # done once nobody waits for this thread's request


@dataclass
class Attempt:
    """A provider fills it as the reply arrives."""

    call: ModelCall  # its counts of tokens
    written: Written = field(default_factory=Written)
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

    def shown(written: Written, whole: bool = False) -> Written:
        hide = settings.hide_keys if whole else settings.hide_keys_so_far
        return Written(storable(hide(written.text)), storable(hide(written.thinking)))

    watch = watch or (lambda written: None)
    calls: list[ModelCall] = []
    failures, waited = 0, 0.0
    while True:
        attempt, clock = Attempt(ModelCall(messages=list(messages))), time.perf_counter()
        fault = _watched(send, attempt, lambda so_far: watch(shown(so_far)), who, silence_s)
        written = shown(attempt.written, whole=not (fault or attempt.cut_short))
        attempt.call.reply, attempt.call.thinking = written.text, written.thinking
        attempt.call.ms = (time.perf_counter() - clock) * 1000
        calls.append(attempt.call)
        if fault is None:
            watch(written)
            return Completion(calls, attempt.cut_short)
        if fault.adapted:
            continue
        wait = (fault.retry_in_s or 0) * (2**failures if fault.backs_off else 1)
        failures, waited = failures + 1, waited + wait
        if fault.retry_in_s is None or failures >= fault.most_attempts or waited > MAX_WAIT_S:
            kind = PromptTooLong if fault.too_long else BrokenCall
            raise kind(settings.hide_keys(fault.message), calls, fault.blocked)
        pause(wait, watch)


def pause(seconds: float, watch: Watcher) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        watch(Written())
        time.sleep(min(left, WATCH_EVERY_S))


def _watched(send: Send, attempt: Attempt, watch: Watcher, who: str, silence_s: float) -> Fault | None:
    """However this ends, the connection is closed, so that the server stops working."""
    over, end = Future[None](), Future[Fault | None]()

    def work() -> None:
        _over.set(over)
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
        over.set_result(None)


def connected(descriptor: int) -> None:
    """For a transport to call with each socket, so that it can be hung up. Neither SDK can, least of all in silence."""

    def hang_up(_: object) -> None:
        with held, suppress(OSError):  # the server may have closed it already
            held.shutdown(socket.SHUT_RDWR)

    if over := _over.get(None):
        # A copy, as the SDK may close its own or wrap it in TLS at any moment.
        held = socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM)
        over.add_done_callback(hang_up)
