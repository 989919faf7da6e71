"""How fast one person may ask. Each process counts for itself."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

from agent.errors import TooFast
from agent.viewer import Viewer

MINUTE = 60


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
