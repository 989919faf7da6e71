"""Keep the synced copy in step, on a timer and when HR asks, and tell HR when that fails."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from agent.desk.mail import Postman
from agent.desk.timer import Timer
from agent.errors import InputError, PolicyDeskError, SettingsError
from agent.handbook import PolicyFile
from agent.handbook.library import Library
from agent.handbook.marks import Marks
from agent.handbook.sync import are_most_gone, fetch, plan_sync, without_secrets
from agent.records import now
from agent.settings import Settings, sign_in_section
from agent.store import RunStore, SyncStatus
from agent.store.inbox_store import Mail
from agent.store.scratch import scratch_folder
from agent.viewer import Viewer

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


@dataclass(frozen=True)
class Sync:
    """For someone in HR. The processes on one database share the timer, as each sees when any of them last tried."""

    _library: Library
    _store: RunStore
    _postman: Postman
    _settings: Settings
    _one_at_a_time: threading.Lock  # the process's
    _viewer: Viewer

    def __post_init__(self) -> None:
        self._viewer.require_hr()

    @property
    def source(self) -> str:
        return without_secrets(self._settings.sync_from)

    def is_running(self) -> bool:
        return self._one_at_a_time.locked()

    def status(self) -> SyncStatus:
        return self._store.sync.status()

    def holds_new_files(self) -> bool:
        """With sign-in it does until HR says otherwise, as the source's own permissions are lost."""
        if REVIEW in self._settings.set_outside:
            return self._settings.sync_review
        chosen = self._store.company.read().get(REVIEW)
        return chosen == "on" if chosen else bool(self._settings.behind_proxy or sign_in_section())

    def hold_new_files(self, hold: bool) -> None:
        if place := self._settings.set_outside.get(REVIEW):
            raise InputError(f"This is set by {place}. Change it there.")
        self._store.company.save(self._viewer, {REVIEW: "on" if hold else "off"})

    def run(self, accept_removals: bool = False) -> SyncStatus:
        """A failure is in the status, for whoever looks next."""
        if not self._settings.sync_from:
            raise SettingsError("There is nothing to sync from. Set POLICYDESK_SYNC_FROM, like drive:HR/Policies.")
        with self._one_at_a_time:
            began = now()
            try:
                with scratch_folder(self._settings.home) as folder:
                    failed = fetch(self._settings.sync_from, folder)
                    while not (status := self._take_in(folder, failed, began, accept_removals)):
                        log.info("Another process has synced meanwhile.")
                    return status
            except (PolicyDeskError, OSError) as error:
                return self._failed(str(error))

    def start(self, accept_removals: bool = False) -> threading.Thread:
        thread = threading.Thread(target=self._run_alone, args=[accept_removals], name="sync", daemon=True)
        thread.start()
        return thread

    def keep_in_step(self) -> None:
        keep_trying(self._run_alone, lambda: self.status().tried_at, self._settings.sync_minutes)

    def _run_alone(self, accept_removals: bool = False) -> None:
        try:
            if not self.is_running():
                self.run(accept_removals)
        except Exception:  # nobody is there to catch it
            log.exception(FAILED)

    def _take_in(
        self, folder: Path, failed: dict[str, str], began: datetime, accept_removals: bool
    ) -> SyncStatus | None:
        """None if it must be planned again."""
        seen = self.status()
        if seen.synced_at and began < seen.synced_at <= now():
            return seen
        copy, marks = self._copy(), Marks(self._library.store)
        hold_of = partial(marks.hold_synced, of_every_new_file=self.holds_new_files(), closed=seen.closed)
        steps, not_taken = plan_sync(folder, copy, self._library.readings, hold_of, failed)
        changes = [step.change for step in steps]
        gone = sum(change.kind == "removed" for change in changes)
        if are_most_gone(gone, len(copy)) and not accept_removals:
            return self._failed(f"{gone:,} files, which is most of them, are no longer at the source.", many_gone=True)
        news = {"changed_at": now(), "changes": changes} if changes else {}
        good = {"tried_at": now(), "error": "", "many_gone": False, "synced_at": began, "not_taken": not_taken}
        status = seen.model_copy(update=good | news | {"gone": seen.gone_after(changes)})
        if not self._store.sync.apply(self._viewer, seen, status, steps):
            return None
        self._copy()  # read now, so that no question waits for it
        return status

    def _copy(self) -> dict[str, PolicyFile]:
        with suppress(SettingsError):  # nothing has been synced yet
            return {file.name: file for file in self._library.shelf(self._viewer).files}
        return {}

    def _failed(self, error: str, many_gone: bool = False) -> SyncStatus:
        seen, settings = self.status(), self._settings
        if "hr_contact" not in settings.set_outside and (contact := self._store.company.read().get("hr_contact")):
            settings = settings.changed(hr_contact=contact)  # as it is on the Settings page today
        status = seen.model_copy(update={"tried_at": now(), "error": error, "many_gone": many_gone})
        if self._store.sync.apply(self._viewer, seen, status) and not seen.error and settings.smtp_url:
            body = f"{FAILED}, so the last good copy stays in use. See why:\n\n{settings.public_url}/documents\n"
            self._store.outbox.add(Mail(each, FAILED, body) for each in settings.hr_mailboxes)
            self._postman.deliver()
        return status
