"""Carry each run to its end in its turn, and save each step as it happens."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import takewhile

from agent.desk.timer import Timer
from agent.desk.watching import Stopped, WatchedModel, thinking_of
from agent.errors import BrokenCall, PolicyDeskError, StoreError, StoreUnavailable
from agent.events import Acting, Concluded, Event, Progressed, Routed
from agent.records import AnswerPart, Run, Step, cited_numbers, written
from agent.store import HEARTBEAT_SECONDS, RunStore
from agent.viewer import Viewer
from rag.models import turns

log = logging.getLogger(__name__)

Listener = Callable[[Event], None]
OUTAGE_SECONDS = 20  # any longer, and the run has lost its heartbeat and shows as interrupted
RETRY_SECONDS = 0.5
STILL_WANTED_SECONDS = 1.0
WORTH_TELLING = 3  # a place in the line for the local models; a nearer one is over in a moment


@dataclass(frozen=True)
class Job:
    """A run that is in the store, and the events that will fill it."""

    store: RunStore
    viewer: Viewer
    run: Run
    model: WatchedModel | None
    events: Iterator[Event]
    hide_keys: Callable[[str], str]
    on_event: Listener | None
    on_end: Callable[[Run], None]

    def stored(self) -> Run:
        stored = self.store.holding(self.run.id).get(self.viewer, self.run.id)
        return stored or self.run.model_copy(update={"outcome": "interrupted"})


@dataclass(frozen=True)
class Started:
    run_id: str
    end: Future[Run]
    ticket: int  # its place in the line for the local models


_alive: dict[str, RunStore] = {}  # this process's runs. Those of a killed process have no heartbeat


class Runner:
    def __init__(self, at_once: int, in_background: bool) -> None:
        """In the app a run gets a thread, where no rerun can cut it short. A program's run stays on its own thread."""
        self.under_way: dict[str, Started] = {}  # in the order of asking; the first `at_once` are at work
        self._at_once, self._in_background = at_once, in_background

    def start(self, job: Job) -> Started:
        _start_heartbeat()
        started = Started(job.run.id, Future(), turns.URGENT if job.run.concern else turns.new_ticket())
        self.under_way[job.run.id], _alive[job.run.id] = started, job.store
        if self._in_background:
            threading.Thread(target=self._work, args=[job, started], name="run", daemon=True).start()
        else:
            self._work(job, started)
        return started

    def place(self, run_id: str) -> int:
        """0 unless the run waits: to begin, or for the local models behind several others."""
        if not (started := self.under_way.get(run_id)):
            return 0
        to_begin, for_models = len(self._ahead_of(started)) + 1 - self._at_once, turns.TURNS.place(started.ticket)
        return max(to_begin, for_models if for_models >= WORTH_TELLING else 0)

    def wait(self, run_id: str, seconds: float) -> bool:
        """Whether the run ended meanwhile. There is no waiting for another process's."""
        started = self.under_way.get(run_id)
        return started is not None and bool(wait([started.end], seconds).done)

    def _ahead_of(self, started: Started) -> list[Future[Run]]:
        earlier = takewhile(lambda each: each is not started, list(self.under_way.values()))
        return [each.end for each in earlier if not each.end.done()]

    def _work(self, job: Job, started: Started) -> None:
        try:
            with turns.holding(started.ticket):
                started.end.set_result(run := self._finish(job, started))
        except BaseException as error:
            started.end.set_exception(error)
            if isinstance(error, KeyboardInterrupt | BrokenPipeError):
                job.store.interrupt(job.viewer, job.run.id)
            if not (self._in_background and isinstance(error, StoreError)):
                raise
            log.error("Run %s could not be saved, and will show as interrupted: %s", job.run.id, error)
        else:
            job.on_end(run)
        finally:
            del self.under_way[job.run.id], _alive[job.run.id]

    def _finish(self, job: Job, started: Started) -> Run:
        """Raises only when the store fails, or on Ctrl-C. The wait in the queue is part of the run."""
        run, clock = job.run, time.perf_counter()
        if job.model:
            job.model.on_thought = partial(_save_thought, job)
        while len(ahead := self._ahead_of(started)) >= self._at_once:
            wait(ahead, STILL_WANTED_SECONDS, FIRST_COMPLETED)
            if not job.store.is_live(run.id):
                return job.stored()
        for event in _ending_in_words(job):
            _apply(event, job)
            run.ms = (time.perf_counter() - clock) * 1000
            if not _save(job):
                break
            if job.on_event:
                job.on_event(event)
            if isinstance(event, Concluded):
                return run
        return job.stored()


@cache
def _start_heartbeat() -> Timer:
    return Timer("The heartbeat", _beat, HEARTBEAT_SECONDS)


def _beat() -> None:
    alive = dict(_alive)
    for store in set(alive.values()):
        with suppress(StoreError):  # the run's own next save reports it
            store.heartbeat(run_id for run_id, its in alive.items() if its is store)


def _save(job: Job) -> bool:
    """Rides out a restart of the database server. Saving twice is harmless."""
    deadline = time.monotonic() + OUTAGE_SECONDS
    while True:
        try:
            return job.store.save(job.viewer, job.run)
        except StoreUnavailable:
            if time.monotonic() > deadline:
                raise
            time.sleep(RETRY_SECONDS)


def _save_thought(job: Job, forming: Step | None) -> bool:
    """Whether the run is still wanted. While the model is silent there is nothing to write, only to ask."""
    before, job.run.forming = job.run.forming, forming
    words = [step and (step.thought, step.thinking) for step in (before, forming)]
    try:
        return job.store.is_live(job.run.id) if words[0] == words[1] else job.store.save(job.viewer, job.run)
    except StoreUnavailable:  # the step's own save will wait for it
        return True


def _ending_in_words(job: Job) -> Iterator[Event]:
    """The job's events, with any error turned into a failed conclusion."""
    run = job.run
    try:
        yield from job.events
        return
    except Stopped:
        return
    except PolicyDeskError as error:
        message = str(error)
        run.broken_calls = error.calls if isinstance(error, BrokenCall) else run.broken_calls
    except Exception as error:
        log.error("Run %s failed:\n%s", run.id, job.hide_keys(traceback.format_exc()))
        message = f"Policy Desk met an unexpected fault ({type(error).__name__}). Ask again; the app's log has details."
    run.error = job.hide_keys(message)
    # The reporting route stays, and so does a plan's report.
    report = [AnswerPart(kind="conclusion", text=run.answer)] if run.answer not in ("", written(run.parts)) else []
    yield Concluded("failed", [*run.parts, *report], claims=run.claims)


def _apply(event: Event, job: Job) -> None:
    run = job.run
    if job.model:  # a server's first model has a name only once the server has been asked
        run.model = job.model.name
    run.forming = None
    if isinstance(event, Acting):
        event.step.thinking = thinking_of(event.step.calls)
        run.steps.append(event.step)
    elif isinstance(event, Routed):
        run.parts, run.answer = list(event.parts), written(event.parts)
    elif isinstance(event, Progressed):
        run.plan, run.answer, run.claims, run.broken_calls = event.plan, event.report, event.claims, event.broken_calls
    elif isinstance(event, Concluded):
        run.outcome, run.answer, run.forced = event.outcome, event.answer, event.forced
        run.parts, run.claims, run.draft = [] if run.plan else list(event.parts), event.claims, event.draft
        run.settle_plan()
        for source in run.sources:
            source.suggested = source.n in event.suggested and source.n not in cited_numbers(run.answer)
    cited = cited_numbers(run.answer)
    for source in run.sources:
        source.cited = source.n in cited
