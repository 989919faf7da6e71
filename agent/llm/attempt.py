"""One request to a model. It is sent from a thread of its own, so that the caller can watch it and end it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from agent.llm.base import Watcher, Written
from agent.llm.faults import Fault
from agent.llm.line import OpenLine

WATCH_EVERY_S = 0.25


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


def watched(send: Send, attempt: Attempt, watch: Watcher, who: str, silence_s: float) -> Fault | None:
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
                return _silent(who, silence_s)
            if end.done():
                return end.result()
            watch(attempt.written)
    finally:
        line.hang_up()


def _silent(who: str, seconds: float) -> Fault:
    return Fault(
        f"{who} did not reply: it wrote nothing for {seconds:g} seconds. Ask again, choose a quicker model, "
        "or allow more seconds with POLICYDESK_MODEL_TIMEOUT."
    )
