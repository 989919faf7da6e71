"""Work that a process does again and again: for as long as it lives, or until it succeeds."""

import logging
import threading
from collections.abc import Callable

from agent.errors import PolicyDeskError

log = logging.getLogger(__name__)


class Timer:
    """Its thread does not hold up the process's exit, as a thread pool's would for a slow sync or mail server."""

    def __init__(
        self, name: str, work: Callable[[], object], seconds: float, at_once: bool = False, until_done: bool = False
    ) -> None:
        self._name, self._work, self._seconds, self._until_done = name, work, seconds, until_done
        self._woken = threading.Event()
        if at_once:
            self.wake()
        threading.Thread(target=self._repeat, name=name, daemon=True).start()

    def wake(self) -> None:
        """Do the work now, or as soon as what is under way has ended."""
        self._woken.set()

    def _repeat(self) -> None:
        while True:
            self._woken.wait(self._seconds)
            self._woken.clear()
            try:
                self._work()
                if self._until_done:
                    return
            except PolicyDeskError as error:
                log.error("%s failed, and will be tried again: %s", self._name, error)
            except Exception:  # nobody is there to catch it, and the timer must go on
                log.exception("%s failed.", self._name)
