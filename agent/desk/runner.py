"""Carry each run to its end in its turn, and save each step as it happens."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial

from agent.desk.heartbeat import Heartbeat
from agent.desk.limits import Queue
from agent.desk.watching import Stopped, WatchedModel, thinking_of
from agent.errors import BrokenCall, PolicyDeskError, StoreError, StoreUnavailable
from agent.events import Acting, Concluded, Event, Progressed, Routed
from agent.records import AnswerPart, Run, Step, cited_numbers, written
from agent.store import RunStore
from agent.viewer import Viewer
from rag.models import turns

log = logging.getLogger(__name__)

Listener = Callable[[Event], None]
OUTAGE_SECONDS = 20  # any longer, and the run has lost its heartbeat and shows as interrupted
RETRY_SECONDS = 0.5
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


class Runner:
    def __init__(self, at_once: int, in_background: bool) -> None:
        """In the app a run gets a thread, where no rerun can cut it short. A program's run stays on its own thread."""
        self.queue = Queue(at_once)
        self.under_way: dict[str, Future[Run]] = {}
        self._tickets: dict[str, int] = {}  # each run's place in the line for the local models
        self._in_background = in_background
        self._heartbeat = Heartbeat()

    def start(self, job: Job) -> Started:
        self.under_way[job.run.id] = end = Future[Run]()
        self._tickets[job.run.id] = turns.URGENT if job.run.concern else turns.new_ticket()
        self.queue.join(job.run.id)
        if self._in_background:
            threading.Thread(target=self._work, args=[job, end], name="run", daemon=True).start()
        else:
            self._work(job, end)
        return Started(job.run.id, end)

    def place(self, run_id: str) -> int:
        """0 unless the run waits: to begin, or for the local models behind several others."""
        for_models = 0 if (ticket := self._tickets.get(run_id)) is None else turns.TURNS.place(ticket)
        return self.queue.place(run_id) or (for_models if for_models >= WORTH_TELLING else 0)

    def wait(self, run_id: str, seconds: float) -> bool:
        """Whether the run ended meanwhile. There is no waiting for another process's."""
        end = self.under_way.get(run_id)
        return end is not None and bool(wait([end], seconds).done)

    def _work(self, job: Job, end: Future[Run]) -> None:
        try:
            end.set_result(run := self._finish(job))
        except Exception as error:
            end.set_exception(error)
            if not (self._in_background and isinstance(error, StoreError)):
                raise
            log.error("Run %s could not be saved, and will show as interrupted: %s", job.run.id, error)
        else:
            job.on_end(run)
        finally:
            del self.under_way[job.run.id], self._tickets[job.run.id]

    def _finish(self, job: Job) -> Run:
        """Raises only when the store fails, or on Ctrl-C. The wait in the queue is part of the run."""
        run, clock = job.run, time.perf_counter()
        if job.model:
            job.model.on_thought = partial(_save_thought, job)
        try:
            with (
                self._heartbeat.of(run.id, job.store),
                turns.holding(self._tickets[run.id]),
                self.queue.turn(run.id, lambda: job.stored().outcome == "running") as wanted,
            ):
                for event in _ending_in_words(job) if wanted else ():
                    _apply(event, job)
                    run.ms = (time.perf_counter() - clock) * 1000
                    if not _save(job):
                        break
                    if job.on_event:
                        job.on_event(event)
                    if isinstance(event, Concluded):
                        return run
        except (KeyboardInterrupt, BrokenPipeError):
            job.store.interrupt(job.viewer, run.id)
            raise
        return job.stored()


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
        return job.stored().outcome == "running" if words[0] == words[1] else job.store.save(job.viewer, job.run)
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
