"""The synced copy of the documents. A sync changes it in one transaction, or not at all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection, delete, insert, select, update

from agent.records import new_id, now
from agent.store import audit
from agent.store.database import Database, upsert
from agent.store.document_store import SYNCED, VERSION, FileOptions, with_choices, write_options
from agent.store.rows import stored_time
from agent.store.tables import document_table, option_table, sync_table
from agent.viewer import Viewer

ChangeKind = Literal["added", "held", "changed", "renamed", "removed"]
GONE = "gone from the source"  # the place where a removed file's versions wait, as only they hold its history
DAYS_GONE_ARE_KEPT = 30
HELD = {"held": True, "hr_only": True, "searched": False}
FREE = {name: not value for name, value in HELD.items()}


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
    closed: list[str] = []  # the ids of the contents that are for HR only, or were when they went
    gone: dict[str, datetime] = {}  # the removed files whose versions still wait, with when each went

    def gone_after(self, changes: Sequence[SyncChange]) -> dict[str, datetime]:
        oldest, back = now() - timedelta(DAYS_GONE_ARE_KEPT), {each.name for each in changes}
        waiting = {name: moment for name, moment in self.gone.items() if moment > oldest and name not in back}
        return waiting | {each.name: now() for each in changes if each.kind == "removed"}


@dataclass(frozen=True)
class SyncStep:
    change: SyncChange
    content: Callable[[], bytes] = bytes


class SyncStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def status(self) -> SyncStatus:
        return _parsed(next((row.record for row in self._database.read(select(sync_table))), "{}"))

    def hr_only_names(self) -> set[str]:
        """In any place: the copy, the uploads or a folder."""
        rows = self._database.read(select(option_table).where(~option_table.c.place.startswith(VERSION)))
        options = ((row.name, FileOptions.model_validate_json(row.options)) for row in rows)
        return {name for name, each in options if each.hr_only and not each.held}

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
            for name in seen.gone.keys() - status.gone.keys():
                _delete_gone(connection, name)
        return True


def _parsed(record: str) -> SyncStatus:
    return SyncStatus.model_validate_json(record)


def _take(connection: Connection, step: SyncStep) -> None:
    """HR's choices outlast a file, so that one which comes back is not suddenly open to everyone."""
    kind, name, column = step.change.kind, step.change.name, document_table.c
    versions = (column.place == SYNCED) & (column.name == (step.change.old_name or name))
    options = _choices(connection, step.change.old_name or name)
    if kind == "removed":
        connection.execute(update(document_table).where(versions).values(place=GONE))
        return
    if kind == "renamed":
        connection.execute(update(document_table).where(versions).values(name=name))
        is_closed = options.hr_only or _choices(connection, name).hr_only
        write_options(connection, SYNCED, name, options.model_copy(update={"hr_only": is_closed}))
        return
    connection.execute(update(document_table).filter_by(place=GONE, name=name).values(place=SYNCED))
    newest = connection.execute(
        select(document_table).where(versions).order_by(column.uploaded_at.desc()).limit(1)
    ).first()
    content = step.content()
    if not newest or newest.content != content:
        # After the other versions, even if the machine that saved one has its clock ahead.
        moment = max(stored_time(now()), (newest.uploaded_at if newest else datetime.min) + timedelta(microseconds=1))
        row = {"id": new_id(), "place": SYNCED, "name": name, "uploaded_at": moment, "content": content}
        connection.execute(insert(document_table), row)
        if newest:  # a hold is on the whole file, and ends for all its versions at once
            write_options(
                connection, VERSION + newest.id, name, options.model_copy(update=FREE if options.held else {})
            )
        options = with_choices(FileOptions(), options, False)
    write_options(connection, SYNCED, name, options.model_copy(update=HELD if kind == "held" else {}))


def _delete_gone(connection: Connection, name: str) -> None:
    gone = connection.scalars(delete(document_table).filter_by(place=GONE, name=name).returning(document_table.c.id))
    connection.execute(delete(option_table).where(option_table.c.place.in_([VERSION + each for each in gone.all()])))


def _choices(connection: Connection, name: str) -> FileOptions:
    """A file that is new to the copy takes those that it had as an upload or in a folder, the stricter first."""
    column = option_table.c
    rows = connection.execute(select(option_table).where(column.name == name, ~column.place.startswith(VERSION)))
    known = {row.place: FileOptions.model_validate_json(row.options) for row in rows if row.place != "sample"}
    return known.get(SYNCED) or max(known.values(), key=lambda each: each.hr_only, default=FileOptions())
