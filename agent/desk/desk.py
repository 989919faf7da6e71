"""The one place that builds the shared parts from the settings. Front ends reach them through a session."""

import threading
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING

from agent import clock, llm
from agent.approved.matching import Matcher
from agent.desk.limits import RateLimiter
from agent.desk.mail import Postman
from agent.desk.people import keep_people_in_step
from agent.desk.runner import Runner
from agent.desk.syncing import Sync
from agent.desk.timer import Timer
from agent.handbook.library import Library
from agent.handbook.sources import Folder, Uploads, sample_folder
from agent.handbook.uploads import Batches
from agent.insights.background import Background
from agent.records import Run, now
from agent.settings import Settings, missing_extra
from agent.store import RunStore
from agent.store.document_store import SYNCED, DocumentStore
from agent.tools.base import Tool
from agent.viewer import THE_APP, Viewer
from rag.models import LocalModels
from rag.progress import print_progress

if TYPE_CHECKING:
    from agent.desk.traces import TraceSender

ERASE_EVERY_SECONDS = 24 * 3600  # erasing rewrites the file, and writers wait for that


class Memory(RunStore):
    """Keeps runs that are never saved, for as long as someone holds it."""

    def __init__(self) -> None:
        super().__init__("sqlite://")


class TrialMemory(Memory):
    """For runs that nobody watches, so that only their ends are written."""

    def save(self, viewer: Viewer, run: Run) -> bool:
        return run.outcome == "running" or super().save(viewer, run)


class Desk:
    """One for each process. It knows no viewer."""

    def __init__(
        self,
        settings: Settings,
        *,
        wait: bool = True,
        tools: Sequence[Tool] = (),
        models: LocalModels | None = None,
        chat_model: Callable[[Settings], llm.ChatModel | None] = llm.chat_model,
    ) -> None:
        """Without `wait`, runs are answered, and the local models and the index get ready, in the background."""
        clock.use_zone(settings.time_zone)
        self.settings = settings
        self.traces = _trace_sender(settings) if settings.traces_url else None
        self.tools = tools
        self.chat_model = chat_model
        self.models = models or LocalModels(settings.local_models, wait, report=print_progress if wait else None)
        self.store = RunStore(settings.store_url)
        if settings.gemini_notice_read:
            self.store.company.adopt_consent()
        documents = DocumentStore(self.store.database)
        self.library = Library(_source(settings, documents), documents, self.models, settings.home / "index")
        self.batches = Batches(self.library)
        self.runner = Runner(settings.runs_at_once, in_background=not wait)
        self.pace = RateLimiter()
        self.matcher = Matcher(self.models)
        self.postman = Postman(self.store.outbox, settings, in_background=not wait)
        self.background = Background()
        self.sync = partial(Sync, self.library, self.store, self.postman, settings, threading.Lock())
        if settings.sync_from and not wait:
            self.sync(THE_APP).keep_in_step()
        if settings.people_from and not wait:
            keep_people_in_step(self.store.people, settings)
        self._erase_expired()
        if settings.retention_days and not wait:
            Timer("Erasing old runs", self._erase_expired, ERASE_EVERY_SECONDS)

    def _erase_expired(self) -> None:
        if days := self.settings.retention_days:
            self.store.personal.erase_before(now() - timedelta(days))

    @cached_property
    def sample(self) -> Library:
        """As it ships, without HR's choices."""
        return Library(sample_folder(), DocumentStore(Memory().database), self.models, self.settings.home / "index")


_shared: dict[tuple[object, ...], Desk] = {}
_building = threading.Lock()


def shared_desk(settings: Settings) -> Desk:
    """The server's own, which its pages and its API share, with the queue and the limits."""
    places = (settings.home, settings.docs, settings.sync_from, settings.store_url, settings.local_models)
    with _building:
        if places not in _shared:
            _shared[places] = Desk(settings, wait=False)
        return _shared[places]


def _trace_sender(settings: Settings) -> "TraceSender":
    try:
        from agent.desk.traces import TraceSender
    except ImportError:
        raise missing_extra("traces", "POLICYDESK_TRACES_URL is set") from None
    return TraceSender(settings)


def _source(settings: Settings, documents: DocumentStore) -> Folder | Uploads:
    if settings.sync_from:
        return Uploads(documents, SYNCED)
    return Folder(settings.docs) if settings.docs else Uploads(documents)
