"""The stored documents with their versions, what HR has chosen for each, and what HR has removed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, update

from agent.errors import InputError
from agent.records import new_id, now
from agent.store import audit
from agent.store.database import Store, put, upsert
from agent.store.tables import content_table, document_table, option_table, removal_table, version_table
from agent.viewer import Viewer

UPLOADS, SYNCED = "uploads", "synced"
REMOVED = "removed:"  # with a removal's id, the place of what was removed
DAYS_KEPT = 30
HELD = {"held": True, "hr_only": True, "searched": False}
FREE = {name: not value for name, value in HELD.items()}
# These hold for a document as a whole. The other options belong to one version.
SHARED = (
    "label",
    "searched",
    "kept_despite",
    "ended_by",
    "amends",
    "held",
    "like",
    "offered_label",
    "owner",
    "review_by",
)
OPTION_NAMES = {
    "searched": "use in search",
    "hr_only": "HR only",
    "label": "label",
    "dates": "dates",
    "corrects": "correction",
    "older_edition": "older edition",
    "placed": "order of versions",
    "kept_despite": "kept in force",
    "ended_by": "replaced by another",
    "amends": "amendment",
    "held": "held for review",
    "owner": "owner",
    "review_by": "review date",
}
CHANGED = "{} has changed since this page was drawn, so nothing was done. Look at it again."


class ChosenDates(BaseModel, frozen=True):
    """HR's dates for one part of a file. They take the place of both that were read."""

    section: str = ""  # a heading path; empty for the whole file
    clause: str = ""
    effective: date | None = None
    expires: date | None = None


class FileOptions(BaseModel, frozen=True):
    """Stored as JSON, so a new field needs a default."""

    searched: bool = True
    hr_only: bool = False
    label: str = ""  # whom the file applies to
    dates: tuple[ChosenDates, ...] = ()
    corrects: tuple[str, ...] = ()  # the ids of the versions for whose days it answers
    older_edition: bool = False  # it was not the latest version when it was uploaded
    placed: Literal["", "newest", "older"] = ""  # HR's word, where the dates do not show its turn
    kept_despite: tuple[str, ...] = ()  # other files' sentences that would end it, which HR has refused
    ended_by: tuple[str, ...] = ()  # and those that HR has confirmed
    amends: bool | None = None  # HR's word on a file that reads as an amendment
    held: bool = False  # until HR has looked, it is for HR only and is not searched
    like: str = ""  # the marked file for whose sake it was held
    offered_label: str = ""  # and that file's label
    # These change no rule, so they are not in the repr, from which a shelf's fingerprints are made.
    owner: str = Field(default="", repr=False)  # the person or team that keeps it up to date
    review_by: date | None = Field(default=None, repr=False)


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    uploaded_at: datetime


@dataclass(frozen=True)
class KnownContent:
    """One content that a document has had."""

    place: str
    document: str
    name: str
    content_id: str
    is_present: bool = True


class Removal(BaseModel, frozen=True):
    """A document or version that can still be brought back. Stored as JSON, so a new field needs a default."""

    id: str = Field(default_factory=new_id)
    removed_at: datetime = Field(default_factory=lambda: now())
    name: str
    kind: Literal["document", "version", "upload"]  # an upload was never added
    place: str = UPLOADS
    beside: tuple[str, ...] = ()  # a version's fellows, by which its document is found under any name
    twin: str = ""  # the document that an upload may be a version of
    archive: str = ""
    hr_only: bool = False
    is_waiting: bool = False  # for HR's answer


# Every page and question reads these.
_OPTIONS = select(*option_table.c["name", "options"]).where(option_table.c.place == bindparam("place"))
_parsed_options = lru_cache(maxsize=10_000)(FileOptions.model_validate_json)


class DocumentStore(Store):
    def uploads(self, place: str = UPLOADS) -> list[Upload]:
        """By name, and then oldest first."""
        rows = self._database.read(select(*document_table.c["name", "uploaded_at", "id"]).filter_by(place=place))
        return [Upload(**row._asdict()) for row in sorted(rows)]  # here, as each database has its own alphabet

    def content(self, upload_id: str) -> bytes | None:
        return self._database.value(select(document_table.c.content).filter_by(id=upload_id))

    def add(
        self,
        viewer: Viewer,
        name: str,
        content: bytes,
        replacing: str = "",
        hr_only: bool = False,
        filed: FileOptions | None = None,
    ) -> str:
        """Add a document, or a version of the one with this name or named by `replacing`. Return the upload's id.

        `filed` is how the new version stands to the others: an older edition does not give the document its name.
        """
        viewer.require_hr()
        old_name, filed = replacing or name, filed or FileOptions()
        with self._database.in_turn() as connection:
            is_known = bool(_latest(connection, UPLOADS, old_name))
            own = filed.model_copy(update={"hr_only": hr_only})
            upload_id = add_version(connection, UPLOADS, old_name, name, content, own)
            if not (is_known and filed.older_edition):
                make_latest(connection, UPLOADS, old_name, upload_id)
            action = "added an earlier version" if filed.older_edition else "replaced a document"
            action = "corrected a document" if filed.corrects else action
            audit.record(connection, viewer, action if is_known else "uploaded a document", name)
        return upload_id

    def rename(self, viewer: Viewer, name: str, new_name: str) -> None:
        viewer.require_hr()
        with self._database.in_turn() as connection:
            if _latest(connection, UPLOADS, new_name) or not _latest(connection, UPLOADS, name):
                raise InputError(CHANGED.format(name))
            _move(connection, UPLOADS, name, UPLOADS, new_name)
            audit.record(connection, viewer, "renamed a document", new_name)

    def name_after(self, viewer: Viewer, upload_id: str) -> None:
        """Make this upload its document's latest version, whose name the document takes."""
        viewer.require_hr()
        with self._database.in_turn() as connection:
            if (found := _document_of(connection, [upload_id])) and found[0] == UPLOADS:
                make_latest(connection, *found, upload_id)

    def remove(self, viewer: Viewer, documents: Mapping[str, Collection[str] | None]) -> None:
        """Remove all of them with their versions, which must be those seen, or none. A second time, it does nothing."""
        viewer.require_hr()
        with self._database.in_turn() as connection:
            for name, seen in documents.items():
                ids = _version_ids(connection, UPLOADS, name)
                if seen is not None and (ids - set(seen) or _document_of(connection, set(seen) - ids)):
                    raise InputError(CHANGED.format(name))
                if ids:
                    _move(connection, UPLOADS, name, _note(connection, Removal(name=name, kind="document")), name)
                    audit.record(connection, viewer, "removed a document", name)

    def remove_version(self, viewer: Viewer, upload_id: str) -> None:
        """Only while it is not the latest."""
        viewer.require_hr()
        with self._database.in_turn() as connection:
            if found := _document_of(connection, [upload_id]):
                if _latest(connection, *found) == upload_id:
                    raise InputError(CHANGED.format(found[1]))
                name = _set_aside(connection, *found, upload_id)
                audit.record(connection, viewer, "removed an earlier version", name)

    def undo(self, viewer: Viewer, upload_id: str, seen: Sequence[str]) -> str:
        """Remove one upload of a file whose versions are those `seen`, newest first. Gives the file's name, if any."""
        viewer.require_hr()
        others = [each for each in seen if each != upload_id]
        with self._database.in_turn() as connection:
            if not (found := _document_of(connection, [upload_id])):
                return ""
            place, name = found
            if place != UPLOADS or _version_ids(connection, place, name) != {upload_id, *others}:
                raise InputError(CHANGED.format(name))
            if not others:
                _move(connection, place, name, _note(connection, Removal(name=name, kind="document")), name)
                audit.record(connection, viewer, "undid an upload", name)
                return ""
            if _latest(connection, place, name) == upload_id:
                name = make_latest(connection, place, name, others[0])
            audit.record(connection, viewer, "undid an upload", _set_aside(connection, place, name, upload_id))
            return name

    def keep_waiting(self, viewer: Viewer, upload: Removal, content: bytes) -> None:
        """Keep an upload until HR says what it is."""
        viewer.require_hr()
        with self._database.transaction() as connection:
            row = {"id": upload.id, "name": upload.name, "uploaded_at": now(), "content": content}
            connection.execute(insert(document_table), row | {"place": _note(connection, upload)})

    def removals(self, viewer: Viewer) -> list[Removal]:
        """Oldest first, with the uploads that wait."""
        viewer.require_hr()
        column = removal_table.c
        rows = self._database.read(select(column.record).where(~_is_expired()).order_by(column.removed_at, column.id))
        return [Removal.model_validate_json(row.record) for row in rows]

    def set_waiting(self, viewer: Viewer, removal_id: str, is_waiting: bool) -> Removal | None:
        """Ask about an upload again, or no longer. None if someone else has done so."""
        viewer.require_hr()
        with self._database.in_turn() as connection:
            upload = _take_removal(connection, removal_id)
            if upload and upload.is_waiting != is_waiting:
                _note(connection, upload.model_copy(update={"is_waiting": is_waiting, "removed_at": now()}))
                return upload
            if upload:
                _note(connection, upload)
            return None

    def discard(self, removal_id: str) -> None:
        """Delete for good what was removed, or the waiting copy of an upload that has been added."""
        with self._database.transaction() as connection:
            _take_removal(connection, removal_id)
            connection.execute(delete(document_table).filter_by(place=REMOVED + removal_id))

    def restore(self, viewer: Viewer, removal_id: str, hold: Mapping[str, object]) -> None:
        """Bring back a version, or a document with its options and any `hold`. A second time, it does nothing."""
        viewer.require_hr()
        with self._database.in_turn() as connection:
            if not (removal := _take_removal(connection, removal_id)):
                return
            kept_at, place = REMOVED + removal.id, removal.place
            if removal.kind == "document":
                options = read_options(connection, kept_at, removal.name).model_copy(update=hold)
                write_options(connection, kept_at, removal.name, options)
                _move(connection, kept_at, removal.name, place, free_name(removal.name, _names(connection, place)))
            elif found := _document_of(connection, removal.beside):
                connection.execute(update(document_table).filter_by(place=kept_at).values(name=found[1], place=place))
            else:
                raise InputError(f"{removal.name} is a version of a document that is gone too. Restore that first.")
            audit.record(connection, viewer, f"restored a {removal.kind}", removal.name)

    def purge(self) -> None:
        """Delete for good what was removed over DAYS_KEPT ago. Its marks stay, as past runs may cite it."""
        for row in self._database.read(select(removal_table.c.id).where(_is_expired())):
            self.discard(row.id)

    def earlier_versions(self) -> dict[str, tuple[str, FileOptions]]:
        """Upload's id -> its own name, which tells its format, and its options. The latest ones are not among them."""
        kept = ~document_table.c.place.startswith(REMOVED)
        rows = self._database.read(select(version_table).join(document_table).where(kept))
        return {row.id: (row.name, FileOptions.model_validate_json(row.options)) for row in rows}

    def options(self, place: str) -> dict[str, FileOptions]:
        return {name: _parsed_options(options) for name, options in self._database.read(_OPTIONS, place=place)}

    def all_options(self) -> dict[tuple[str, str], FileOptions]:
        """By place and name, removed documents included."""
        rows = self._database.read(select(option_table))
        return {(row.place, row.name): FileOptions.model_validate_json(row.options) for row in rows}

    def change_options(self, viewer: Viewer, place: str, name: str, **changes: object) -> None:
        """The others stay as they are stored."""
        self.change_many(viewer, place, {name: changes})

    def change_many(self, viewer: Viewer, place: str, changes: Mapping[str, Mapping[str, object]]) -> None:
        """Change the options of each named document: of all, or of none."""
        viewer.require_hr()
        with self._database.in_turn() as connection:
            for name, own in changes.items():
                before = read_options(connection, place, name)
                write_options(connection, place, name, _changed(connection, viewer, name, before, own))

    def change_version(self, viewer: Viewer, upload_id: str, **changes: object) -> None:
        """Change the options of a version that is not the latest."""
        viewer.require_hr()
        with self._database.in_turn() as connection:
            if not (row := connection.execute(select(version_table).filter_by(id=upload_id)).first()):
                raise InputError(CHANGED.format("The document"))
            after = _changed(connection, viewer, row.name, FileOptions.model_validate_json(row.options), changes)
            connection.execute(update(version_table).filter_by(id=upload_id).values(options=after.model_dump_json()))

    def contents(self) -> list[KnownContent]:
        columns = content_table.c["place", "document", "name", "content_id", "is_present"]
        return [KnownContent(*row) for row in self._database.read(select(*columns))]

    def sketches(self, place: str, document: str) -> dict[str, str]:
        """The sketch of each content that a document has had, by its id."""
        query = select(*content_table.c["content_id", "sketch"]).filter_by(place=place, document=document)
        return {row.content_id: row.sketch for row in self._database.read(query)}

    def record(
        self,
        place: str,
        new: Mapping[KnownContent, str],
        gone: Sequence[KnownContent],
        renamed: Mapping[str, str],
        options: Mapping[str, FileOptions],
    ) -> None:
        """Save one look at a place: the contents that came, with their sketches, or went; renames; and holds."""
        with self._database.in_turn() as connection:
            for content in gone:
                its_row = update(content_table).filter_by(**asdict(content))
                connection.execute(its_row.values(is_present=False))
            for old_name, name in renamed.items():
                move_contents(connection, place, old_name, place, name)
            _add_contents(connection, (asdict(content) | {"sketch": sketch} for content, sketch in new.items()))
            for name, each in options.items():
                write_options(connection, place, name, each)


def free_name(name: str, taken: Collection[str], hint: str = "") -> str:
    """The name or, if that is taken, one like "Holidays (hint).docx" or "Holidays (2).docx"."""
    path, folded = PurePosixPath(name), {each.casefold() for each in taken}
    marked = (str(path.with_stem(f"{path.stem} ({mark})")) for mark in chain([hint], map(str, count(2))) if mark)
    return next(each for each in chain([name], marked) if each.casefold() not in folded)


def with_choices(version: FileOptions, file: FileOptions) -> FileOptions:
    """A version's own options, with what HR chose for the file as a whole."""
    choices = {name: getattr(file, name) for name in SHARED}
    return version.model_copy(update=choices | {"hr_only": version.hr_only or file.hr_only})


def add_version(
    connection: Connection, place: str, document: str, name: str, content: bytes, options: FileOptions
) -> str:
    """Store a version that is not yet the document's latest, and return its id."""
    times = connection.scalars(select(document_table.c.uploaded_at).where(_stored_as(place, document)))
    # After the other versions, even if the machine that saved one has its clock ahead.
    moment = max([now(), *(each + timedelta(microseconds=1) for each in times)])
    row = {"id": (upload_id := new_id()), "place": place, "name": document, "uploaded_at": moment, "content": content}
    connection.execute(insert(document_table), row)
    _write_version(connection, upload_id, name, with_choices(options, _unheld(connection, place, document)))
    return upload_id


def make_latest(connection: Connection, place: str, document: str, upload_id: str) -> str:
    """Let a version take the latest one's place, and return the document's name afterwards."""
    latest, choices = _latest(connection, place, document), read_options(connection, place, document)
    row = connection.execute(delete(version_table).filter_by(id=upload_id).returning(version_table)).first()
    if not row:
        return document
    if latest:
        _write_version(connection, latest, document, _unheld(connection, place, document))
    name = document
    if place == UPLOADS and row.name != document:  # a synced file has the name that its source gives it
        name = free_name(row.name, _names(connection, place) - {document})
        _move(connection, place, document, place, name)
    options = with_choices(FileOptions.model_validate_json(row.options), choices)
    if latest or options != FileOptions():
        write_options(connection, place, name, options)
    return name


def move_contents(connection: Connection, place: str, name: str, new_place: str, new_name: str) -> None:
    taking = delete(content_table).filter_by(place=place, document=name).returning(content_table)
    rows = connection.execute(taking).mappings().all()
    _add_contents(connection, ({**row, "place": new_place, "document": new_name} for row in rows))


def read_options(connection: Connection, place: str, name: str) -> FileOptions:
    stored = connection.scalar(select(option_table.c.options).filter_by(place=place, name=name))
    return FileOptions.model_validate_json(stored or "{}")


def write_options(connection: Connection, place: str, name: str, options: FileOptions) -> None:
    put(connection, option_table, place=place, name=name, options=options.model_dump_json())


def _stored_as(place: str, name: str) -> ColumnElement[bool]:
    return (document_table.c.place == place) & (document_table.c.name == name)


def _names(connection: Connection, place: str) -> set[str]:
    return set(connection.scalars(select(document_table.c.name).filter_by(place=place)))


def _version_ids(connection: Connection, place: str, name: str) -> set[str]:
    return set(connection.scalars(select(document_table.c.id).where(_stored_as(place, name))))


def _latest(connection: Connection, place: str, name: str) -> str | None:
    query = select(document_table.c.id).outerjoin(version_table).where(_stored_as(place, name))
    return connection.scalar(query.where(version_table.c.id.is_(None)).order_by(document_table.c.uploaded_at.desc()))


def _document_of(connection: Connection, upload_ids: Collection[str]) -> tuple[str, str] | None:
    """The place and name of the document in use that has any of these versions."""
    column = document_table.c
    query = select(column.place, column.name).where(column.id.in_(upload_ids), column.place.in_([UPLOADS, SYNCED]))
    row = connection.execute(query).first()
    return (row.place, row.name) if row else None


def _unheld(connection: Connection, place: str, name: str) -> FileOptions:
    """A hold is on the whole document, and ends for all its versions at once."""
    options = read_options(connection, place, name)
    return options.model_copy(update=FREE if options.held else {})


def _write_version(connection: Connection, upload_id: str, name: str, options: FileOptions) -> None:
    connection.execute(insert(version_table), {"id": upload_id, "name": name, "options": options.model_dump_json()})


def _changed(
    connection: Connection, viewer: Viewer, name: str, before: FileOptions, changes: Mapping[str, object]
) -> FileOptions:
    after = before.model_copy(update=changes)
    if changed := [said for option, said in OPTION_NAMES.items() if getattr(after, option) != getattr(before, option)]:
        audit.record(connection, viewer, f"changed a document ({', '.join(changed)})", name)
    return after


def _move(connection: Connection, place: str, name: str, new_place: str, new_name: str) -> None:
    """A document's versions, options and known contents go together."""
    connection.execute(update(document_table).where(_stored_as(place, name)).values(place=new_place, name=new_name))
    connection.execute(delete(option_table).filter_by(place=new_place, name=new_name))
    connection.execute(update(option_table).filter_by(place=place, name=name).values(place=new_place, name=new_name))
    move_contents(connection, place, name, new_place, new_name)


def _add_contents(connection: Connection, rows: Iterable[Mapping[str, object]]) -> None:
    if rows := list(rows):
        adding = upsert(connection, content_table)
        presence = {"is_present": adding.excluded.is_present}
        connection.execute(adding.on_conflict_do_update(index_elements=content_table.primary_key, set_=presence), rows)


def _set_aside(connection: Connection, place: str, document: str, upload_id: str) -> str:
    """Remove a version that is not the latest, and return its own name."""
    name = connection.execute(select(version_table.c.name).filter_by(id=upload_id)).scalar_one()
    beside = tuple(sorted(_version_ids(connection, place, document) - {upload_id}))
    kept_at = _note(connection, Removal(name=name, kind="version", place=place, beside=beside))
    connection.execute(update(document_table).filter_by(id=upload_id).values(place=kept_at))
    return name


def _note(connection: Connection, removal: Removal) -> str:
    """Record a removal, and return the place for its rows."""
    row = {"id": removal.id, "removed_at": removal.removed_at, "record": removal.model_dump_json()}
    connection.execute(insert(removal_table), row)
    return REMOVED + removal.id


def _take_removal(connection: Connection, removal_id: str) -> Removal | None:
    record = connection.scalar(delete(removal_table).filter_by(id=removal_id).returning(removal_table.c.record))
    return Removal.model_validate_json(record) if record else None


def _is_expired() -> ColumnElement[bool]:
    return removal_table.c.removed_at < now() - timedelta(days=DAYS_KEPT)
