"""The synced copy of the documents. A sync changes it in one transaction, or not at all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection, delete, func, insert, select, update

from agent.records import new_id, now
from agent.store import audit
from agent.store.database import Database, upsert
from agent.store.document_store import SYNCED, VERSION, FileOptions, with_choices, write_options
from agent.store.rows import stored_time
from agent.store.tables import document_table, option_table, sync_table
from agent.viewer import Viewer

ChangeKind = Literal["added", "held", "changed", "renamed", "removed"]


class SyncChange(BaseModel, frozen=True):
    kind: ChangeKind
    name: str
    old_name: str = ""


class SyncStatus(BaseModel, frozen=True):
    """Stored as JSON, so a new field needs a default."""

    tried_at: datetime | None = None
    error: str = ""  # of that try
    many_gone: bool = False  # and it would go through if HR agreed
    synced_at: datetime | None = None  # when the last good one began to fetch
    not_taken: dict[str, str] = {}  # the files that it could not use, each with why
    changed_at: datetime | None = None
    changes: list[SyncChange] = []  # of the last one that had any


@dataclass(frozen=True)
class SyncStep:
    change: SyncChange
    content: Callable[[], bytes] = bytes
    replaces: str = ""  # the id of the version in use


class SyncStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def status(self) -> SyncStatus:
        return _parsed(next((row.record for row in self._database.read(select(sync_table))), "{}"))

    def apply(self, viewer: Viewer, seen: SyncStatus, status: SyncStatus, steps: Sequence[SyncStep] = ()) -> bool:
        """False, with nothing changed, if another process has synced since `seen`."""
        viewer.require_hr()
        with self._database.transaction() as connection:
            # Writing the row locks it, so that two syncs take turns.
            locking = upsert(connection, sync_table).values(place=SYNCED, record="{}")
            locking = locking.on_conflict_do_update(index_elements=["place"], set_={"place": SYNCED})
            if _parsed(connection.scalar(locking.returning(sync_table.c.record))) != seen:
                return False
            connection.execute(update(sync_table).values(record=status.model_dump_json()))
            for step in steps:
                _take(connection, step)
                audit.record(connection, viewer, f"synced a document ({step.change.kind})", step.change.name)
        return True


def _parsed(record: str) -> SyncStatus:
    return SyncStatus.model_validate_json(record)


def _take(connection: Connection, step: SyncStep) -> None:
    """HR's choices outlast a file, so that one which comes back is not suddenly open to everyone."""
    kind, name, column = step.change.kind, step.change.name, document_table.c
    versions = (column.place == SYNCED) & (column.name == (step.change.old_name or name))
    options = _choices(connection, step.change.old_name or name)
    if kind == "removed":
        gone = connection.scalars(delete(document_table).where(versions).returning(column.id)).all()
        connection.execute(delete(option_table).where(option_table.c.place.in_([VERSION + each for each in gone])))
        return
    if kind == "renamed":
        connection.execute(update(document_table).where(versions).values(name=name))
        is_closed = options.hr_only or _choices(connection, name).hr_only
        write_options(connection, SYNCED, name, options.model_copy(update={"hr_only": is_closed}))
        return
    # After the other versions, even if the machine that saved one has its clock ahead.
    last = connection.scalar(select(func.max(column.uploaded_at)).where(versions)) or datetime.min
    moment = max(stored_time(now()), last + timedelta(microseconds=1))
    row = {"id": new_id(), "place": SYNCED, "name": name, "uploaded_at": moment, "content": step.content()}
    connection.execute(insert(document_table), row)
    if step.replaces:
        write_options(connection, VERSION + step.replaces, name, options)
    held = {"held": True, "hr_only": True, "searched": False} if kind == "held" else {}
    write_options(connection, SYNCED, name, with_choices(FileOptions(), options, False).model_copy(update=held))


def _choices(connection: Connection, name: str) -> FileOptions:
    """A file that is new to the copy takes those that it had as an upload or in a folder, the stricter first."""
    column = option_table.c
    rows = connection.execute(select(option_table).where(column.name == name, ~column.place.startswith(VERSION)))
    known = {row.place: FileOptions.model_validate_json(row.options) for row in rows if row.place != "sample"}
    return known.get(SYNCED) or max(known.values(), key=lambda each: each.hr_only, default=FileOptions())
