"""Keep the synced copy in step, on a timer and when HR asks, and tell HR when that fails."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from agent.desk.mail import Postman
from agent.desk.timer import Timer
from agent.errors import InputError, PolicyDeskError, SettingsError
from agent.handbook import PolicyFile
from agent.handbook.library import Library
from agent.handbook.marks import Marks
from agent.handbook.sync import Holding, fetch, plan_sync, without_secrets
from agent.records import now
from agent.settings import Settings, sign_in_section
from agent.store import RunStore, SyncStatus
from agent.store.inbox_store import Mail
from agent.store.scratch import scratch_folder
from agent.viewer import THE_APP, Viewer

log = logging.getLogger(__name__)
LOOK_SECONDS = 30
REVIEW = "sync_review"
FAILED = "The documents could not be synced"


def keep_trying(sync: Callable[[], object], tried_at: Callable[[], datetime | None], minutes: float) -> None:
    """Sync in the background, whenever that many minutes have passed since any process last tried."""

    def sync_if_due() -> None:
        with suppress(PolicyDeskError):  # the database is away, or the failure is stored
            if not (last := tried_at()) or now() - last >= timedelta(minutes=minutes):
                sync()

    Timer("A sync", sync_if_due, min(LOOK_SECONDS, minutes * 60), at_once=True)


class Syncer:
    """One for each process. Those on one database share the timer, as each sees when any of them last tried."""

    def __init__(self, library: Library, store: RunStore, postman: Postman, settings: Settings) -> None:
        self._library, self._store, self._postman, self._settings = library, store, postman, settings
        self._one_at_a_time = threading.Lock()
        self.source = without_secrets(settings.sync_from)

    @property
    def is_running(self) -> bool:
        return self._one_at_a_time.locked()

    def status(self, viewer: Viewer) -> SyncStatus:
        viewer.require_hr()
        return self._store.sync.status()

    def holds_new_files(self) -> bool:
        """With sign-in it does until HR says otherwise, as the source's own permissions are lost."""
        if REVIEW in self._settings.set_outside:
            return self._settings.sync_review
        chosen = self._store.company.read().get(REVIEW)
        return chosen == "on" if chosen else bool(self._settings.behind_proxy or sign_in_section())

    def hold_new_files(self, viewer: Viewer, hold: bool) -> None:
        if place := self._settings.set_outside.get(REVIEW):
            raise InputError(f"This is set by {place}. Change it there.")
        self._store.company.save(viewer, {REVIEW: "on" if hold else "off"})

    def run(self, viewer: Viewer, accept_removals: bool = False) -> SyncStatus:
        """A failure is in the status, for whoever looks next."""
        viewer.require_hr()
        if not self._settings.sync_from:
            raise SettingsError("There is nothing to sync from. Set POLICYDESK_SYNC_FROM, like drive:HR/Policies.")
        with self._one_at_a_time:
            began = now()
            try:
                with scratch_folder(self._settings.home) as folder:
                    failed = fetch(self._settings.sync_from, folder)
                    while not (status := self._take_in(viewer, folder, failed, began, accept_removals)):
                        log.info("Another process has synced meanwhile.")
                    return status
            except (PolicyDeskError, OSError) as error:
                return self._failed(viewer, str(error))

    def start(self, viewer: Viewer, accept_removals: bool = False) -> threading.Thread:
        viewer.require_hr()
        thread = threading.Thread(target=self._run_alone, args=[viewer, accept_removals], name="sync", daemon=True)
        thread.start()
        return thread

    def keep_in_step(self) -> None:
        keep_trying(
            partial(self._run_alone, THE_APP), lambda: self.status(THE_APP).tried_at, self._settings.sync_minutes
        )

    def _run_alone(self, viewer: Viewer, accept_removals: bool = False) -> None:
        try:
            if not self.is_running:
                self.run(viewer, accept_removals)
        except Exception:  # nobody is there to catch it
            log.exception(FAILED)

    def _take_in(
        self, viewer: Viewer, folder: Path, failed: dict[str, str], began: datetime, accept_removals: bool
    ) -> SyncStatus | None:
        """None if it must be planned again."""
        seen = self.status(viewer)
        if seen.synced_at and began < seen.synced_at <= now():
            return seen
        copy = self._copy(viewer)
        holding = Holding(
            self.holds_new_files(), Marks(self._library.store), seen.closed, self._store.sync.hr_only_names()
        )
        plan = plan_sync(folder, copy, self._library.readings, holding, failed)
        if plan.suspiciously_gone and not accept_removals:
            gone = f"{plan.suspiciously_gone:,} files, which is most of them, are no longer at the source."
            return self._failed(viewer, gone, many_gone=True)
        changes = [step.change for step in plan.steps]
        news = {"changed_at": now(), "changes": changes} if changes else {}
        good = {"tried_at": now(), "error": "", "many_gone": False, "synced_at": began, "not_taken": plan.not_taken}
        status = seen.model_copy(update=good | news | {"gone": seen.gone_after(changes)})
        if not self._store.sync.apply(viewer, seen, status, plan.steps):
            return None
        self._copy(viewer)  # read now, so that no question waits for it
        return status

    def _copy(self, viewer: Viewer) -> dict[str, PolicyFile]:
        with suppress(SettingsError):  # nothing has been synced yet
            return {file.name: file for file in self._library.shelf(viewer).files}
        return {}

    def _failed(self, viewer: Viewer, error: str, many_gone: bool = False) -> SyncStatus:
        seen, settings = self.status(viewer), self._settings
        status = seen.model_copy(update={"tried_at": now(), "error": error, "many_gone": many_gone})
        if self._store.sync.apply(viewer, seen, status) and not seen.error and settings.smtp_url:
            body = f"{FAILED}, so the last good copy stays in use. See why:\n\n{settings.public_url}/documents\n"
            self._store.outbox.add(Mail(each, FAILED, body) for each in settings.hr_mailboxes)
            self._postman.deliver()
        return status


class Sync:
    """For someone in HR."""

    def __init__(self, syncer: Syncer, viewer: Viewer) -> None:
        self.source, self.is_running, self.holds_new_files = syncer.source, syncer.is_running, syncer.holds_new_files
        self.status = partial(syncer.status, viewer)
        self.run = partial(syncer.run, viewer)
        self.start = partial(syncer.start, viewer)
        self.hold_new_files = partial(syncer.hold_new_files, viewer)
