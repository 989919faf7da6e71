"""How fast one person may ask, and how many runs go at once. Each process counts for itself."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agent.errors import TooFast
from agent.viewer import Viewer

MINUTE = 60
STILL_WANTED_SECONDS = 1.0


class RateLimiter:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._asked: deque[tuple[float, str]] = deque()  # everyone's questions of the last minute
        self._lock = threading.Lock()

    def count(self, viewer: Viewer, limit: int) -> None:
        """Count a question, or raise TooFast if it is one too many. Without sign-in there is no limit."""
        if not viewer.signed_in:
            return
        with self._lock:
            now = self._clock()
            while self._asked and self._asked[0][0] <= now - MINUTE:
                self._asked.popleft()
            own = [moment for moment, person in self._asked if person == viewer.id]
            if len(own) >= limit:
                wait = math.ceil(own[-limit] + MINUTE - now)
                raise TooFast(f"The limit is {limit} a minute for each person. Ask again in {wait} seconds.", wait)
            self._asked.append((now, viewer.id))


class Queue:
    """Runs take their turns in the order that they were asked."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._line: list[str] = []  # the first `at_once` are at work
        self._moved = threading.Condition()

    def join(self, run_id: str) -> None:
        with self._moved:
            self._line.append(run_id)

    def place(self, run_id: str) -> int:
        """1 for the run that goes next, and 0 for one that is not waiting."""
        with self._moved:
            return max(0, self._line.index(run_id) + 1 - self._at_once) if run_id in self._line else 0

    @contextmanager
    def turn(self, run_id: str, still_wanted: Callable[[], bool]) -> Iterator[bool]:
        """Waits for a run that has joined. Yields False if it was stopped in the meantime."""
        try:
            wanted = True
            while wanted and self.place(run_id):
                with self._moved:
                    self._moved.wait_for(lambda: not self.place(run_id), STILL_WANTED_SECONDS)
                wanted = still_wanted()
            yield wanted
        finally:
            with self._moved:
                self._line.remove(run_id)
                self._moved.notify_all()
