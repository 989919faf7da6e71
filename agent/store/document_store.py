"""The stored documents with their versions, what HR has chosen for each, and what HR has removed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from agent.errors import InputError
from agent.records import new_id, now
from agent.store import audit
from agent.store.database import Store, put, upsert
from agent.store.tables import content_table, document_table, option_table, removal_table, version_table
from agent.viewer import Viewer

UPLOADS, SYNCED, SAMPLE_PLACE = "uploads", "synced", "sample"
REMOVED = "removed:"  # with a removal's id, the place of what was removed
DAYS_KEPT = 30
HELD = {"held": True, "hr_only": True, "searched": False}
OF_A_VERSION = {"hr_only", "dates", "corrects", "older_edition", "placed"}  # the other options are its document's
CHANGED = "{} has changed since this page was drawn, so nothing was done. Look at it again."


class ChosenDates(BaseModel, frozen=True):
    """HR's dates for one part of a file. They take the place of both that were read."""

    section: str = ""  # a heading path; empty for the whole file
    clause: str = ""
    effective: date | None = None
    expires: date | None = None


class FileOptions(BaseModel, frozen=True):
    """Stored as JSON, so a new field needs a default. The audit list names a change by the field's title."""

    searched: bool = Field(default=True, title="use in search")
    hr_only: bool = Field(default=False, title="HR only")
    label: str = Field(default="", title="label")  # whom the file applies to
    dates: tuple[ChosenDates, ...] = Field(default=(), title="dates")
    corrects: tuple[str, ...] = Field(default=(), title="correction")  # ids of the versions for whose days it answers
    older_edition: bool = Field(default=False, title="older edition")  # it was not the latest when it was uploaded
    placed: Literal["", "newest", "older"] = Field(default="", title="order of versions")  # where no date shows it
    # Other files' sentences that would end it: those that HR has refused, and those that HR has confirmed.
    kept_despite: tuple[str, ...] = Field(default=(), title="kept in force")
    ended_by: tuple[str, ...] = Field(default=(), title="replaced by another")
    amends: bool | None = Field(default=None, title="amendment")  # HR's word on a file that reads as one
    held: bool = Field(default=False, title="held for review")  # until then, it is for HR only and is not searched
    like: str = ""  # the marked file for whose sake it was held
    offered_label: str = ""  # and that file's label
    # These change no rule, so they are not in the repr, from which a shelf's fingerprints are made.
    owner: str = Field(default="", title="owner", repr=False)  # the person or team that keeps it up to date
    review_by: date | None = Field(default=None, title="review date", repr=False)

    def changed(self, **changes: object) -> "FileOptions":
        return self.model_copy(update=changes)

    def sharing(self, document: "FileOptions") -> "FileOptions":
        """A version's own options, with those that hold for its document as a whole."""
        return self.changed(**{name: value for name, value in document if name not in OF_A_VERSION})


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


# A version's document's name, its time and its id. Unless it is the latest, also its own name and options.
Upload = Row[Any]
UNMARKED = FileOptions()
parsed_options = lru_cache(maxsize=10_000)(FileOptions.model_validate_json)
# Every page and question reads these.
_OPTIONS = select(*option_table.c["name", "options"]).where(option_table.c.place == bindparam("place"))
_OWN = version_table.c.name.label("own_name"), version_table.c.options.label("own_options")
_UPLOADS = select(*document_table.c["name", "uploaded_at", "id"], *_OWN).filter_by(place=bindparam("place"))
_UPLOADS = _UPLOADS.outerjoin_from(document_table, version_table)


class DocumentStore(Store):
    def uploads(self, place: str = UPLOADS) -> list[Upload]:
        """By name, and then oldest first. They are sorted here, as each database has its own alphabet."""
        return sorted(self._database.read(_UPLOADS, place=place), key=tuple)

    def content(self, upload_id: str) -> bytes | None:
        return self._database.value(select(document_table.c.content).filter_by(id=upload_id))

    def add(
        self,
        viewer: Viewer,
        name: str,
        content: bytes,
        replacing: str = "",
        hr_only: bool = False,
        filed: FileOptions = UNMARKED,
    ) -> str:
        """Add a document, or a version of the one with this name or named by `replacing`. Return the upload's id.

        `filed` is how the new version stands to the others: an older edition does not give the document its name.
        """
        with self._change_by(viewer) as connection:
            document = StoredDocument(connection, UPLOADS, replacing or name)
            is_known = bool(document.latest())
            upload_id = document.add_version(name, content, filed.changed(hr_only=hr_only))
            if not (is_known and filed.older_edition):
                document.make_latest(upload_id)
            action = "added an earlier version" if filed.older_edition else "replaced a document"
            action = "corrected a document" if filed.corrects else action
            audit.record(connection, viewer, action if is_known else "uploaded a document", name)
        return upload_id

    def rename(self, viewer: Viewer, name: str, new_name: str) -> None:
        with self._change_by(viewer) as connection:
            document = StoredDocument(connection, UPLOADS, name)
            if new_name in _names(connection, UPLOADS) or not document.latest():
                raise InputError(CHANGED.format(name))
            document.move(UPLOADS, new_name)
            audit.record(connection, viewer, "renamed a document", new_name)

    def name_after(self, viewer: Viewer, upload_id: str) -> None:
        """Make this upload its document's latest version, whose name the document takes."""
        with self._change_by(viewer) as connection:
            if (document := _document_of(connection, [upload_id])) and document.place == UPLOADS:
                document.make_latest(upload_id)

    def remove(self, viewer: Viewer, documents: Mapping[str, Collection[str] | None]) -> None:
        """Remove all of them with their versions, which must be those seen, or none. A second time, it does nothing."""
        with self._change_by(viewer) as connection:
            for name, seen in documents.items():
                document = StoredDocument(connection, UPLOADS, name)
                ids = document.version_ids()
                if seen is not None and (ids - set(seen) or _document_of(connection, set(seen) - ids)):
                    raise InputError(CHANGED.format(name))
                if ids:
                    audit.record(connection, viewer, "removed a document", document.remove())

    def remove_version(self, viewer: Viewer, upload_id: str) -> None:
        """Only while it is not the latest."""
        with self._change_by(viewer) as connection:
            if document := _document_of(connection, [upload_id]):
                if document.latest() == upload_id:
                    raise InputError(CHANGED.format(document.name))
                audit.record(connection, viewer, "removed an earlier version", document.remove_version(upload_id))

    def undo(self, viewer: Viewer, upload_id: str, seen: Sequence[str]) -> str:
        """Remove one upload of a file whose versions are those `seen`, newest first. Gives the file's name, if any."""
        others = [each for each in seen if each != upload_id]
        with self._change_by(viewer) as connection:
            if not (document := _document_of(connection, [upload_id])):
                return ""
            if document.place != UPLOADS or document.version_ids() != {upload_id, *others}:
                raise InputError(CHANGED.format(document.name))
            if others and document.latest() == upload_id:
                document = document.make_latest(others[0])
            removed = document.remove_version(upload_id) if others else document.remove()
            audit.record(connection, viewer, "undid an upload", removed)
            return document.name if others else ""

    def keep_waiting(self, viewer: Viewer, upload: Removal, content: bytes) -> None:
        """Keep an upload until HR says what it is."""
        with self._change_by(viewer) as connection:
            row = {"id": upload.id, "name": upload.name, "uploaded_at": now(), "content": content}
            connection.execute(insert(document_table), row | {"place": _note(connection, upload)})

    def removals(self, viewer: Viewer) -> list[Removal]:
        """Oldest first, with the uploads that wait."""
        query = select(removal_table.c.record).where(~_is_expired()).order_by("removed_at", "id")
        return list(map(Removal.model_validate_json, self._for_hr(viewer).values(query)))

    def set_waiting(self, viewer: Viewer, removal_id: str, is_waiting: bool) -> bool:
        """Ask about an upload again, or no longer. False if someone else has done so."""
        with self._change_by(viewer) as connection:
            if not (upload := _take_removal(connection, removal_id)):
                return False
            changes = {"is_waiting": is_waiting, "removed_at": now()} if upload.is_waiting != is_waiting else {}
            _note(connection, upload.model_copy(update=changes))
            return bool(changes)

    def discard(self, removal_id: str) -> None:
        """Delete for good what was removed, or the waiting copy of an upload that has been added."""
        with self._database.transaction() as connection:
            _take_removal(connection, removal_id)
            connection.execute(delete(document_table).filter_by(place=REMOVED + removal_id))

    def restore(self, viewer: Viewer, removal_id: str, hold: Mapping[str, object]) -> None:
        """Bring back a version, or a document with its options and any `hold`. A second time, it does nothing."""
        with self._change_by(viewer) as connection:
            if not (removal := _take_removal(connection, removal_id)):
                return
            kept, place = StoredDocument(connection, REMOVED + removal.id, removal.name), removal.place
            if removal.kind == "document":
                kept.save(kept.options().changed(**hold))
                kept.move(place, free_name(removal.name, _names(connection, place)))
            elif its := _document_of(connection, removal.beside):
                back = update(document_table).filter_by(place=kept.place).values(name=its.name, place=place)
                connection.execute(back)
            else:
                raise InputError(f"{removal.name} is a version of a document that is gone too. Restore that first.")
            audit.record(connection, viewer, f"restored a {removal.kind}", removal.name)

    def purge(self) -> None:
        """Delete for good what was removed over DAYS_KEPT ago. Its marks stay, as past runs may cite it."""
        for row in self._database.read(select(removal_table.c.id).where(_is_expired())):
            self.discard(row.id)

    def options(self, place: str) -> dict[str, FileOptions]:
        return {name: parsed_options(options) for name, options in self._database.read(_OPTIONS, place=place)}

    def all_options(self) -> dict[tuple[str, str], FileOptions]:
        """By place and name, removed documents included."""
        return {(row.place, row.name): parsed_options(row.options) for row in self._database.read(select(option_table))}

    def change_options(self, viewer: Viewer, place: str, changes: Mapping[str, Mapping[str, object]]) -> None:
        """Change these options of each named document: of all, or of none. The others stay as they are stored."""
        with self._change_by(viewer) as connection:
            for name, own in changes.items():
                document = StoredDocument(connection, place, name)
                document.save(_audited(connection, viewer, name, document.options(), own))

    def change_version(self, viewer: Viewer, upload_id: str, changes: Mapping[str, object]) -> None:
        """Change the options of a version that is not the latest."""
        with self._change_by(viewer) as connection:
            if not (row := connection.execute(select(version_table).filter_by(id=upload_id)).first()):
                raise InputError(CHANGED.format("The document"))
            after = _audited(connection, viewer, row.name, parsed_options(row.options), changes)
            put(connection, version_table, id=upload_id, name=row.name, options=after.model_dump_json())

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
                connection.execute(update(content_table).filter_by(**asdict(content)).values(is_present=False))
            for old_name, name in renamed.items():
                StoredDocument(connection, place, old_name).move_contents(place, name)
            _add_contents(connection, (asdict(content) | {"sketch": sketch} for content, sketch in new.items()))
            for name, each in options.items():
                StoredDocument(connection, place, name).save(each)


@dataclass(frozen=True)
class StoredDocument:
    """One document's versions, options and known contents, within a transaction."""

    connection: Connection
    place: str
    name: str

    @property
    def versions(self) -> ColumnElement[bool]:
        return (document_table.c.place == self.place) & (document_table.c.name == self.name)

    def version_ids(self) -> set[str]:
        return set(self.connection.scalars(select(document_table.c.id).where(self.versions)))

    def latest(self, column: str = "id") -> Any:
        """That column of the version that has the document's name and options, or None."""
        query = select(document_table.c[column]).outerjoin(version_table).where(version_table.c.id.is_(None))
        return self.connection.scalar(query.where(self.versions).order_by(document_table.c.uploaded_at.desc()))

    def options(self) -> FileOptions:
        query = select(option_table.c.options).filter_by(place=self.place, name=self.name)
        return parsed_options(self.connection.scalar(query) or "{}")

    def save(self, options: FileOptions) -> None:
        put(self.connection, option_table, place=self.place, name=self.name, options=options.model_dump_json())

    def add_version(self, name: str, content: bytes, options: FileOptions) -> str:
        """Store a version that is not yet the latest, and return its id."""
        times = self.connection.scalars(select(document_table.c.uploaded_at).where(self.versions))
        # After the other versions, even if the machine that saved one has its clock ahead.
        moment, upload_id = max([now(), *(each + timedelta(microseconds=1) for each in times)]), new_id()
        row = {"id": upload_id, "place": self.place, "name": self.name, "uploaded_at": moment, "content": content}
        self.connection.execute(insert(document_table), row)
        options = _with_choices(options, self._unheld())
        put(self.connection, version_table, id=upload_id, name=name, options=options.model_dump_json())
        return upload_id

    def make_latest(self, upload_id: str) -> "StoredDocument":
        """Let a version take the latest one's place, and return the document under its name afterwards."""
        latest, choices, document = self.latest(), self.options(), self
        row = self.connection.execute(delete(version_table).filter_by(id=upload_id).returning(version_table)).first()
        if not row:
            return self
        if latest:
            put(self.connection, version_table, id=latest, name=self.name, options=self._unheld().model_dump_json())
        if self.place == UPLOADS and row.name != self.name:  # a synced file has the name that its source gives it
            document = self.move(UPLOADS, free_name(row.name, _names(self.connection, UPLOADS) - {self.name}))
        options = _with_choices(parsed_options(row.options), choices)
        if latest or options != UNMARKED:
            document.save(options)
        return document

    def move(self, place: str, name: str) -> "StoredDocument":
        old, new = {"place": self.place, "name": self.name}, {"place": place, "name": name}
        self.connection.execute(update(document_table).filter_by(**old).values(new))
        self.connection.execute(delete(option_table).filter_by(**new))
        self.connection.execute(update(option_table).filter_by(**old).values(new))
        self.move_contents(place, name)
        return replace(self, place=place, name=name)

    def move_contents(self, place: str, name: str) -> None:
        taking = delete(content_table).filter_by(place=self.place, document=self.name).returning(content_table)
        rows = self.connection.execute(taking).mappings().all()
        _add_contents(self.connection, ({**row, "place": place, "document": name} for row in rows))

    def remove(self) -> str:
        """Return its name."""
        return self.move(_note(self.connection, Removal(name=self.name, kind="document")), self.name).name

    def remove_version(self, upload_id: str) -> str:
        """Remove a version that is not the latest, and return its own name."""
        name = self.connection.execute(select(version_table.c.name).filter_by(id=upload_id)).scalar_one()
        beside = tuple(sorted(self.version_ids() - {upload_id}))
        kept_at = _note(self.connection, Removal(name=name, kind="version", place=self.place, beside=beside))
        self.connection.execute(update(document_table).filter_by(id=upload_id).values(place=kept_at))
        return name

    def _unheld(self) -> FileOptions:
        """A hold is on the whole document, and ends for all its versions at once."""
        options = self.options()
        return options.changed(held=False, hr_only=False, searched=True) if options.held else options


def free_name(name: str, taken: Collection[str], hint: str = "") -> str:
    """The name or, if that is taken, one like "Holidays (hint).docx" or "Holidays (2).docx"."""
    path, folded = PurePosixPath(name), {each.casefold() for each in taken}
    marked = (str(path.with_stem(f"{path.stem} ({mark})")) for mark in chain([hint], map(str, count(2))) if mark)
    return next(each for each in chain([name], marked) if each.casefold() not in folded)


def _with_choices(version: FileOptions, document: FileOptions) -> FileOptions:
    return version.sharing(document).changed(hr_only=version.hr_only or document.hr_only)


def _names(connection: Connection, place: str) -> set[str]:
    return set(connection.scalars(select(document_table.c.name).filter_by(place=place)))


def _document_of(connection: Connection, upload_ids: Collection[str]) -> StoredDocument | None:
    """The document in use that has any of these versions."""
    column = document_table.c
    query = select(column.place, column.name).where(column.id.in_(upload_ids), column.place.in_([UPLOADS, SYNCED]))
    row = connection.execute(query).first()
    return StoredDocument(connection, *row) if row else None


def _audited(
    connection: Connection, viewer: Viewer, name: str, before: FileOptions, changes: Mapping[str, object]
) -> FileOptions:
    """Return the options with these changes, which go on the audit list."""
    after = before.changed(**changes)
    titles = (FileOptions.model_fields[field].title for field, old in before if getattr(after, field) != old)
    if said := ", ".join(filter(None, titles)):
        audit.record(connection, viewer, f"changed a document ({said})", name)
    return after


def _add_contents(connection: Connection, rows: Iterable[Mapping[str, object]]) -> None:
    if rows := list(rows):
        adding = upsert(connection, content_table)
        presence = {"is_present": adding.excluded.is_present}
        connection.execute(adding.on_conflict_do_update(index_elements=content_table.primary_key, set_=presence), rows)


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
