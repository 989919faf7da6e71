"""Uploaded documents, and what HR has chosen for each file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import chain, count
from pathlib import PurePosixPath

from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from agent.errors import InputError
from agent.language.wording import storable
from agent.records import new_id, now
from agent.store import audit
from agent.store.database import Database, upsert
from agent.store.rows import stored_time
from agent.store.tables import document_table, option_table
from agent.viewer import Viewer

UPLOADS, SYNCED = "uploads", "synced"
VERSION = "version:"  # with an upload's id, the place that keeps the name and options it had when it was replaced
OPTION_NAMES = {
    "searched": "use in search",
    "hr_only": "HR only",
    "label": "label",
    "dates": "dates",
    "corrects": "correction",
    "older_edition": "older edition",
    "kept_despite": "kept in force",
    "held": "held for review",
}
CHANGED = "{} has changed since this page was drawn, so nothing was done. Look at it again."


class ChosenDates(BaseModel):
    """HR's dates for one part of a file. They take the place of both that were read."""

    model_config = ConfigDict(frozen=True)

    section: str = ""  # a heading path; empty for the whole file
    clause: str = ""
    effective: date | None = None
    expires: date | None = None


class FileOptions(BaseModel):
    """Stored as JSON, so a new field needs a default."""

    model_config = ConfigDict(frozen=True)

    searched: bool = True
    hr_only: bool = False
    label: str = ""  # whom the file applies to
    dates: tuple[ChosenDates, ...] = ()
    corrects: tuple[str, ...] = ()  # the ids of the versions for whose days it answers
    older_edition: bool = False  # its place among the versions goes by its date, and not by when it was uploaded
    kept_despite: tuple[str, ...] = ()  # other files' sentences that would end it
    held: bool = False  # a sync brought it, and until HR has looked it is for HR only and is not searched


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    uploaded_at: datetime


class DocumentStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def uploads(self, place: str = UPLOADS) -> list[Upload]:
        """By name, and then oldest first."""
        columns = document_table.c["name", "uploaded_at", "id"]
        rows = sorted(self._database.read(select(*columns).filter_by(place=place)))  # each database has its alphabet
        return [Upload(row.id, row.name, row.uploaded_at.replace(tzinfo=UTC)) for row in rows]

    def content(self, upload_id: str) -> bytes | None:
        rows = self._database.read(select(document_table.c.content).where(document_table.c.id == storable(upload_id)))
        return rows[0].content if rows else None

    def add(
        self,
        viewer: Viewer,
        name: str,
        content: bytes,
        replacing: str = "",
        hr_only: bool = False,
        filed: FileOptions | None = None,
    ) -> str:
        """The file with this name, or the one named by `replacing`, becomes an earlier version and keeps its dates.

        `filed` is how the new version stands to the others: an older edition joins the earlier ones. Gives its id.
        """
        viewer.require_hr()
        old_name, filed = replacing or name, filed or FileOptions()
        versions = [upload for upload in self.uploads() if upload.name == old_name]
        earlier = self.earlier_versions() if len(versions) > 1 else {}
        old = next((upload for upload in reversed(versions) if upload.id not in earlier), None)
        # After the other versions, even if the machine that saved one has its clock ahead.
        moment = max([now(), *(upload.uploaded_at + timedelta(microseconds=1) for upload in versions)])
        upload_id = new_id()
        row = {"id": upload_id, "name": name, "uploaded_at": stored_time(moment), "content": content}
        options = self.options(UPLOADS).get(old_name, FileOptions())
        kept = with_choices(filed, options, hr_only)
        with self._database.transaction() as connection:
            if old and filed.older_edition:
                connection.execute(insert(document_table), row | {"name": old_name})
                write_options(connection, VERSION + upload_id, name, kept)
            else:
                _rename(connection, old_name, name)
                connection.execute(insert(document_table), row)
                if old:
                    write_options(connection, VERSION + old.id, old_name, options)
                if old or hr_only:
                    write_options(connection, UPLOADS, name, kept)
            action = "added an earlier version" if filed.older_edition else "replaced a document"
            action = "corrected a document" if filed.corrects else action
            audit.record(connection, viewer, action if old else "uploaded a document", name)
        return upload_id

    def remove(self, viewer: Viewer, name: str, seen: Collection[str] | None = None) -> None:
        """With all its versions, which must be those `seen`. A second time, it does nothing."""
        viewer.require_hr()
        column = document_table.c
        with self._database.transaction() as connection:
            removed = set(connection.scalars(delete(document_table).where(_uploaded_as(name)).returning(column.id)))
            left = seen and connection.scalar(select(column.id).where(column.id.in_(seen)).limit(1))
            if left or (seen is not None and removed - set(seen)):
                raise InputError(CHANGED.format(name))
            if removed:
                connection.execute(delete(option_table).where(option_table.c.place.in_([VERSION + i for i in removed])))
                _forget_options(connection, UPLOADS, name)
                audit.record(connection, viewer, "removed a document", name)

    def remove_version(self, viewer: Viewer, upload_id: str) -> None:
        """Only while it is an earlier version."""
        viewer.require_hr()
        with self._database.transaction() as connection:
            if name := _delete_upload(connection, upload_id):
                if not (was := _take_options(connection, VERSION + upload_id)):
                    raise InputError(CHANGED.format(name))
                audit.record(connection, viewer, "removed an earlier version", was[0])

    def undo(self, viewer: Viewer, upload_id: str, seen: Sequence[str]) -> str:
        """Delete one upload of a file whose versions are those `seen`, newest first. Gives the file's name, if any."""
        viewer.require_hr()
        others, column = [each for each in seen if each != upload_id], document_table.c
        with self._database.transaction() as connection:
            if not (name := _delete_upload(connection, upload_id)):
                return ""
            if set(connection.scalars(select(column.id).where(_uploaded_as(name)))) != set(others):
                raise InputError(CHANGED.format(name))
            earlier = _take_options(connection, VERSION + upload_id)
            audit.record(connection, viewer, "undid an upload", earlier[0] if earlier else name)
            if earlier:
                return name
            _, choices = _take_options(connection, UPLOADS, name) or (name, FileOptions())
            if not others:
                return ""
            old_name, options = _take_options(connection, VERSION + others[0]) or (name, FileOptions())
            old_name = free_name(
                old_name, set(connection.scalars(select(column.name).filter_by(place=UPLOADS))) - {name}
            )
            _rename(connection, name, old_name)
            write_options(connection, UPLOADS, old_name, with_choices(options, choices, options.hr_only))
            return old_name

    def earlier_versions(self) -> dict[str, tuple[str, FileOptions]]:
        """Upload's id -> its own name, which tells its format, and its options."""
        rows = self._database.read(select(option_table).where(option_table.c.place.startswith(VERSION)))
        return {
            row.place.removeprefix(VERSION): (row.name, FileOptions.model_validate_json(row.options)) for row in rows
        }

    def options(self, place: str) -> dict[str, FileOptions]:
        rows = self._database.read(select(option_table).where(option_table.c.place == storable(place)))
        return {row.name: FileOptions.model_validate_json(row.options) for row in rows}

    def change_options(self, viewer: Viewer, place: str, name: str, **changes: object) -> None:
        """The others stay as they are stored."""
        self.set_options(viewer, place, name, self.options(place).get(name, FileOptions()).model_copy(update=changes))

    def set_options(self, viewer: Viewer, place: str, name: str, options: FileOptions) -> None:
        viewer.require_hr()
        before = self.options(place).get(name, FileOptions())
        changed = ", ".join(OPTION_NAMES[option] for option, value in options if value != getattr(before, option))
        with self._database.transaction() as connection:
            if changed:
                audit.record(connection, viewer, f"changed a document ({changed})", name)
            write_options(connection, storable(place), name, options)


def free_name(name: str, taken: Collection[str], hint: str = "") -> str:
    """The name or, if that is taken, one like "Holidays (hint).docx" or "Holidays (2).docx"."""
    path = PurePosixPath(name)
    marked = (str(path.with_stem(f"{path.stem} ({mark})")) for mark in chain([hint], map(str, count(2))) if mark)
    return next(each for each in chain([name], marked) if each not in taken)


def with_choices(version: FileOptions, file: FileOptions, hr_only: bool) -> FileOptions:
    """A version's own options, with what HR chose for the file as a whole."""
    choices = {name: getattr(file, name) for name in ("label", "searched", "kept_despite", "held")}
    return version.model_copy(update=choices | {"hr_only": hr_only or file.hr_only})


def _uploaded_as(name: str) -> ColumnElement[bool]:
    return (document_table.c.place == UPLOADS) & (document_table.c.name == name)


def _rename(connection: Connection, name: str, new_name: str) -> None:
    if name != new_name:
        connection.execute(update(document_table).where(_uploaded_as(name)).values(name=new_name))
        _forget_options(connection, UPLOADS, name)


def _delete_upload(connection: Connection, upload_id: str) -> str | None:
    """Its file's name, unless it was gone already."""
    column = document_table.c
    return connection.scalar(delete(document_table).where(column.id == upload_id).returning(column.name))


def _take_options(connection: Connection, place: str, name: str = "") -> tuple[str, FileOptions] | None:
    """Delete a row, and give the name and options that it held."""
    column = option_table.c
    taking = delete(option_table).where(column.place == place, *([column.name == name] if name else []))
    rows = connection.execute(taking.returning(column.name, column.options)).all()
    return (rows[0].name, FileOptions.model_validate_json(rows[0].options)) if rows else None


def _forget_options(connection: Connection, place: str, name: str) -> None:
    connection.execute(delete(option_table).where(option_table.c.place == place, option_table.c.name == name))


def write_options(connection: Connection, place: str, name: str, options: FileOptions) -> None:
    chosen = {"options": options.model_dump_json()}
    adding = upsert(connection, option_table).values(place=place, name=name, **chosen)
    connection.execute(adding.on_conflict_do_update(index_elements=["place", "name"], set_=chosen))
