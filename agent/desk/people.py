"""The employees' records: HR imports or syncs their sheet, and each gives a signed-in person their office."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import partial
from itertools import chain
from pathlib import Path

from agent import clock
from agent.desk.syncing import keep_trying
from agent.errors import InputError, SettingsError, SyncError
from agent.handbook.sync import are_most_gone, fetch_file, without_secrets
from agent.insights.evaluation import column_name
from agent.language.columns import IGNORE, KEEP, ImportPreview, ListKind, ListRow, read_list
from agent.settings import Settings
from agent.store import RunStore
from agent.store.account_store import AccountStore
from agent.store.people_store import ADDRESS, OFFICE, PeopleSheet, PeopleStore, Person
from agent.store.scratch import scratch_folder
from agent.viewer import THE_APP, Viewer
from rag.readers.rows import Cell

PEOPLE_ROLES = (ADDRESS, OFFICE, KEEP, IGNORE)
HEADERS = {
    ADDRESS: re.compile(r"(?:work|business|company|employee|staff)?e?mail(?:ad+resse?)?(?:(?:primary)?work)?|อีเมล์?"),
    OFFICE: re.compile(r"(?:work)?(?:office|location)|officelocation"),
}
# Alone, or after a name as mail programs write it.
EMAIL = re.compile(r"(?:[^<>@]*<)?(?:mailto:)?([^\s@<>,;:\"]+@[\w.-]+\w)>?", re.IGNORECASE)
LONGEST_VALUE = 500  # characters
TOO_LONG = f"has more than {LONGEST_VALUE} characters. Shorten it, or ignore that column."

PeoplePreview = ImportPreview[Person]


@dataclass(frozen=True)
class PeopleFile:
    name: str
    content: bytes
    as_of: date  # the day on which its figures were true

    @classmethod
    def at(cls, path: Path, content: bytes) -> "PeopleFile":
        """Dated by its last change."""
        changed = clock.local(datetime.fromtimestamp(path.stat().st_mtime, UTC))
        return cls(path.name, content, min(changed.date(), clock.today()))


class People:
    """For someone in HR, who also chooses what a hosted model may read of them."""

    def __init__(self, store: PeopleStore, viewer: Viewer, settings: Settings) -> None:
        viewer.require_hr()
        self._store, self._viewer, self._settings = store, viewer, settings
        self.source = without_secrets(settings.people_from)
        self.sheet, self.count = store.sheet, store.count
        self.listed = partial(store.listed, viewer)
        self.allow_hosted = partial(store.allow_hosted, viewer)
        self.remove_all = partial(store.replace, viewer, [], PeopleSheet(), "removed all employee records")

    def preview_import(
        self, file: PeopleFile, roles: Mapping[str, str] | None = None, new_role: str = ""
    ) -> PeoplePreview:
        """Work out what it would change, and save nothing.

        A column has the role in `roles`, else the one that it last had, else `new_role`, else its likeliest.
        """
        earlier = {header.casefold(): role for header, role in self.sheet().roles.items()}

        def role_of(header: str, texts: Sequence[str]) -> str:
            # Addresses under another header may be a manager's, who must not get the row, so only HR may pick them.
            is_key = column_name(header) == "address" and any(map(_is_address, texts))
            return earlier.get(header.casefold()) or new_role or (ADDRESS if is_key else _known_role(header))

        preview = PeoplePreview(file.name)
        kind = ListKind({ADDRESS: "e-mail addresses"}, role_of, _is_header, _is_address)
        _add_rows(preview, chain(*read_list(preview, file.content, kind, roles or {})), file.as_of)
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

    def fetch(self) -> PeopleFile:
        if not self._settings.people_from:
            raise SettingsError("There is no sheet to fetch. Set POLICYDESK_PEOPLE_FROM, like drive:HR/people.xlsx.")
        try:
            with scratch_folder(self._settings.home) as folder:
                path = fetch_file(self._settings.people_from, folder)
                return PeopleFile.at(path, path.read_bytes())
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


class Office:
    """A signed-in person's office: as their record or their sign-in gives it, or else as they once chose it."""

    def __init__(self, store: RunStore, viewer: Viewer, may_read: Callable[[str], bool]) -> None:
        self._store, self._people, self._viewer = AccountStore(store.database), store.people, viewer
        self._may_read = may_read  # whether the chat model may be sent a column

    def record(self) -> Person | None:
        """Return the record that gives it. A model can tell an office by its documents, so it must be allowed to."""
        person = self._people.own(self._viewer)
        return person if person and person.office and self._may_read(person.office_column) else None

    def given(self) -> str:
        """Return the one that is not theirs to choose, if any."""
        return person.office if (person := self.record()) else self._viewer.office

    def name(self) -> str:
        """It may be one that no document is for."""
        return self.given() or (self._store.office(self._viewer) if self._viewer.signed_in else "")

    def remember(self, label: str) -> None:
        """HR's choice is not kept, as it is often that of the person whom they are helping."""
        if self._viewer.signed_in and not self._viewer.is_hr:
            self._store.remember_office(self._viewer, label)


def keep_people_in_step(store: PeopleStore, settings: Settings) -> None:
    keep_trying(People(store, THE_APP, settings).sync, lambda: store.sheet().tried_at, settings.sync_minutes)


def _add_rows(preview: PeoplePreview, rows: Iterable[ListRow], as_of: date) -> None:
    places, problems = dict[str, str](), preview.problems  # places by address
    for row in rows:
        place, address = row.place, row.cell(ADDRESS).text
        too_long = next((column.header for column, cell in row.cells.items() if len(cell.text) > LONGEST_VALUE), "")
        if "@" not in address:  # a total, or someone with no mailbox
            preview.warnings.append(f"{place} has no address, so it was left out.")
        elif too_long:
            problems.append(f"{place}: “{too_long}” {TOO_LONG}")
        elif not _is_address(address):
            problems.append(f"{place}: Its address is not one e-mail address. Correct it.")
        else:
            person = _person(row, as_of)
            first = places.setdefault(person.email, place)
            if preview.rows.setdefault(first, person) != person:
                problems.append(f"{first} and {place.lower()} have the same address. Give each person one row.")
    if any(_is_address(column.header) for column in preview.columns):  # everyone would be shown that person's row
        problems.insert(0, "No header was found. Put the columns' names in a row above the first person.")
    if not (preview.rows or problems):
        problems.append("It holds nobody. Give each person a row, with their e-mail address.")


def _known_role(header: str) -> str:
    return next((role for role, pattern in HEADERS.items() if pattern.fullmatch(column_name(header))), KEEP)


def _is_header(row: Sequence[Cell]) -> bool:
    texts = [cell.text for cell in row]
    return not any(map(_is_address, texts)) and ADDRESS in map(_known_role, texts)


def _is_address(text: str) -> bool:
    return bool(EMAIL.fullmatch(text))


def _person(row: ListRow, as_of: date) -> Person:
    """A date cell gives its value, as 03/04/2026 on its face could be either of two days."""
    fields = {
        column.header: cell.day.isoformat() if cell.day else " ".join(cell.text.split())
        for column, cell in row.cells.items()
        if column.role != ADDRESS
    }
    office = next((column.header for column in row.cells if column.role == OFFICE), "")
    return Person(EMAIL.sub(r"\1", row.cell(ADDRESS).text).lower(), fields, office, as_of)
