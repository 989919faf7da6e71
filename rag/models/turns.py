"""The models' calls take turns, the oldest question's first. All at once, everyone would wait until nearly the end."""

import itertools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(CORES, 4)  # for one call; more gain little
AT_ONCE = CORES // THREADS
URGENT = -1

_ticket: ContextVar[int | None] = ContextVar("ticket", default=None)
_numbers = itertools.count()


def new_ticket() -> int:
    return next(_numbers)


@contextmanager
def holding(ticket: int) -> Iterator[None]:
    """This thread's calls keep that place. Without one, each call joins the end of the line."""
    before = _ticket.set(ticket)
    try:
        yield
    finally:
        _ticket.reset(before)


class Turns:
    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._waiting: list[int] = []
        self._changed = threading.Condition()

    def place(self, ticket: int) -> int:
        """1 for the call that goes next, and 0 if this ticket has none waiting."""
        with self._changed:
            return sum(each < ticket for each in self._waiting) + 1 if ticket in self._waiting else 0

    @contextmanager
    def take(self) -> Iterator[None]:
        ticket = new_ticket() if (held := _ticket.get()) is None else held
        with self._changed:
            self._waiting.append(ticket)
            try:
                self._changed.wait_for(lambda: self._free and ticket == min(self._waiting))
                self._free -= 1
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._free += 1
                self._changed.notify_all()


TURNS = Turns(AT_ONCE)
