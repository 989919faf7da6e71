"""The employees' records, for someone in HR: import them, sync them, and choose what a hosted model may read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import partial

from agent import clock
from agent.desk.people_sheet import read_people
from agent.desk.syncing import keep_trying
from agent.errors import InputError, SettingsError, SyncError
from agent.handbook import rclone
from agent.handbook.sync import are_most_gone
from agent.language.columns import IGNORE, ImportPreview
from agent.settings import Settings
from agent.store.people_store import PeopleSheet, PeopleStore, Person
from agent.store.scratch import scratch_folder
from agent.viewer import THE_APP, Viewer

PeoplePreview = ImportPreview[Person]


@dataclass(frozen=True)
class PeopleFile:
    name: str
    content: bytes
    as_of: date  # the day on which its figures were true


class People:
    def __init__(self, store: PeopleStore, viewer: Viewer, settings: Settings) -> None:
        viewer.require_hr()
        self._store, self._viewer, self._settings = store, viewer, settings
        self.source = rclone.without_secrets(settings.people_from)
        self.sheet = store.sheet
        self.allow_hosted = partial(store.allow_hosted, viewer)

    def count(self) -> int:
        return len(self._store.all(self._viewer))

    def listed(self) -> list[Person]:
        if people := self._store.all(self._viewer):
            self._store.audit_listing(self._viewer)
        return people

    def preview_import(
        self, file: PeopleFile, roles: Mapping[str, str] | None = None, new_role: str = ""
    ) -> PeoplePreview:
        """Work out what it would change, and save nothing. A column keeps its last role, unless `roles` gives one."""
        preview = PeoplePreview(file.name)
        read_people(preview, file.content, file.as_of, roles or {}, self.sheet().roles, new_role)
        if file.as_of > clock.today():
            preview.problems.append("Its date is in the future. Give the day on which it was exported.")
        stored = {person.email: person for person in self._store.all(self._viewer)}
        for place, person in preview.rows.items():
            if (old := stored.pop(person.email, None)) and replace(old, as_of=person.as_of) == person:
                preview.unchanged.add(place)
        if stored and not preview.problems:
            preview.warnings.append(f"Records that go, as those people are not in it: {len(stored):,}.")
        return preview

    def confirm_import(self, preview: PeoplePreview, action: str = "imported employee records") -> None:
        """Replace all the records, or none."""
        preview.require_no_problem()
        people, roles = list(preview.rows.values()), {column.header: column.role for column in preview.columns}
        sheet = PeopleSheet(file=preview.file, as_of=people[0].as_of, roles=roles)
        self._store.replace(self._viewer, people, sheet, action)

    def remove_all(self) -> None:
        self._store.replace(self._viewer, [], PeopleSheet(), "removed all employee records")

    def fetch(self) -> PeopleFile:
        """Return the file at the source, dated by its last change."""
        if not self._settings.people_from:
            raise SettingsError("There is no sheet to fetch. Set POLICYDESK_PEOPLE_FROM, like drive:HR/people.xlsx.")
        try:
            with scratch_folder(self._settings.home) as folder:
                path = rclone.fetch_file(self._settings.people_from, folder)
                return PeopleFile(path.name, path.read_bytes(), day_changed(path.stat().st_mtime))
        except OSError as error:
            raise SyncError(f"The sheet could not be fetched: {error.strerror}.") from None

    def sync(self) -> bool:
        """Return whether anything changed. Nobody reads a preview, so only the columns that HR has kept are taken."""
        if not (roles := self.sheet().roles):
            raise InputError("Import the sheet once first, to choose its columns. It is synced from then on.")
        kept = {column: role for column, role in roles.items() if role != IGNORE}  # each must still be there
        try:
            preview, before = self.preview_import(self.fetch(), kept, new_role=IGNORE), self.count()
            preview.require_no_problem()
            if are_most_gone(before - len(preview.rows), before):
                raise InputError("Most people are no longer in the sheet. If that is right, import it yourself.")
        except (InputError, SyncError) as error:
            self._store.note_sync(str(error))
            raise SyncError(f"The sync failed, and the records stay as they were. {error}") from None
        # Some servers keep no times, so rows that have not changed keep their date, lest old figures seem new.
        if has_changed := not before == len(preview.rows) == len(preview.unchanged):
            self.confirm_import(preview, "synced employee records")
        self._store.note_sync("")
        return has_changed


def day_changed(timestamp: float) -> date:
    """Return the date of a file that was last changed then."""
    return min(clock.local(datetime.fromtimestamp(timestamp, UTC)).date(), clock.today())


def keep_people_in_step(store: PeopleStore, settings: Settings) -> None:
    sync = People(store, THE_APP, settings).sync
    keep_trying(sync, lambda: store.sheet().tried_at, settings.sync_minutes)
