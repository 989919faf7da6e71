"""Slow work for the Insights page, done off the page's thread and once for each state of its inputs."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from agent import clock
from agent.errors import PolicyDeskError
from agent.handbook import Handbook
from agent.handbook.shelf import Shelf
from rag.progress import OnProgress, Progress, Result, Task, Unavailable

log = logging.getLogger(__name__)
LONGEST_PAUSE_SECONDS = 5
POLL_SECONDS = 0.3
# Beside a busy thread, a page waits a whole turn, 5 ms by default, after each file that it lists and each row.
SHORT_TURN_SECONDS, USUAL_TURN_SECONDS = 0.00005, sys.getswitchinterval()


class Background:
    """Safe to share between threads. Holds one task, and one memory, for each name."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, tuple[object, Task[Any]]] = {}
        self._memories: dict[Hashable, tuple[object, dict[str, Any]]] = {}
        self._paused: set[Hashable] = set()
        self._working = 0
        self._lock = threading.Condition()

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Pause the tasks that are not asked for meanwhile. A busy thread makes each of a page's queries wait."""
        with self._lock:
            self._paused = set(self._tasks)
        try:
            yield
        finally:
            with self._lock:
                self._paused = set()
                self._lock.notify_all()

    def start(self, name: Hashable, inputs: object, work: Callable[[OnProgress], Result]) -> Task[Result]:
        """The task for these inputs. One for other inputs stops when it next reports."""

        def guarded(report: OnProgress) -> Result:
            def report_or_stop(progress: Progress) -> None:
                with self._lock:
                    self._lock.wait_for(lambda: name not in self._paused, LONGEST_PAUSE_SECONDS)
                if self.task(name) is not task:
                    raise Unavailable("This was stopped, as what it was working on changed. Reload the page.")
                report(progress)

            try:
                self._count_working(1)
                return work(report_or_stop)
            except (PolicyDeskError, Unavailable) as error:
                raise Unavailable(str(error)) from None
            except Exception as error:
                log.exception("Work for Insights failed")
                fault = type(error).__name__
                raise Unavailable(f"This met an unexpected fault ({fault}). See the app's log.") from None
            finally:
                self._count_working(-1)

        with self._lock:
            if name not in self._tasks or self._tasks[name][0] != inputs:
                self._tasks[name] = inputs, Task(guarded)
            task = self._tasks[name][1]
            self._paused.discard(name)
            self._lock.notify_all()
        task.get(wait=False)
        return task

    def task(self, name: Hashable) -> Task[Any] | None:
        return self._tasks.get(name, (None, None))[1]

    def forget(self, name: Hashable) -> None:
        self._tasks.pop(name, None)

    def memory(self, name: Hashable, inputs: object) -> dict[str, Any]:
        """Results that stay true for as long as the inputs do."""
        with self._lock:
            if name not in self._memories or self._memories[name][0] != inputs:
                self._memories[name] = inputs, {}
            return self._memories[name][1]

    def _count_working(self, change: int) -> None:
        """While any task works, Python's threads take short turns."""
        with self._lock:
            self._working += change
            sys.setswitchinterval(SHORT_TURN_SECONDS if self._working else USUAL_TURN_SECONDS)


def snapshot(shelf: Shelf) -> object:
    """Equal for as long as the same rules are in force."""
    return shelf.place, shelf.fingerprints, clock.today()


def wait_for(handbook: Handbook, report: OnProgress) -> Handbook:
    """The web app does not wait for its models, but work whose result is kept must."""
    handbook.models.reader()
    handbook.warm_up()
    while not (status := handbook.corpus.status()).ready:
        report(Progress(status.message, status.fraction))
        time.sleep(POLL_SECONDS)
    return handbook
