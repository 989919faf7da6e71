"""The synced copy of the documents. A sync changes it in one transaction, or not at all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection, delete, select, update

from agent.records import now
from agent.store import audit
from agent.store.database import Store, put
from agent.store.document_store import DAYS_KEPT, REMOVED, SAMPLE_PLACE, SYNCED, UNMARKED, FileOptions, StoredDocument
from agent.store.tables import document_table, option_table, sync_table
from agent.viewer import Viewer

GONE = "gone from the source"  # the place where a removed file's versions wait, as only they hold its history


class SyncChange(BaseModel, frozen=True):
    kind: Literal["added", "held", "changed", "renamed", "removed"]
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
    closed: list[str] = []  # ids of contents for HR only that went before documents kept their own
    gone: dict[str, datetime] = {}  # the removed files whose versions still wait, with when each went

    def gone_after(self, changes: Sequence[SyncChange]) -> dict[str, datetime]:
        oldest, back = now() - timedelta(DAYS_KEPT), {each.name for each in changes}
        waiting = {name: moment for name, moment in self.gone.items() if moment > oldest and name not in back}
        return waiting | {each.name: now() for each in changes if each.kind == "removed"}


@dataclass(frozen=True)
class SyncStep:
    change: SyncChange
    content: Callable[[], bytes] = bytes
    hold: Mapping[str, object] = field(default_factory=dict)  # the options that keep it for HR's review
    returns_to: str = ""  # the id of the stored version that the source has again


class SyncStore(Store):
    def status(self) -> SyncStatus:
        return self._database.transact(_status)

    def apply(self, viewer: Viewer, seen: SyncStatus, status: SyncStatus, steps: Sequence[SyncStep] = ()) -> bool:
        """False, with nothing changed, if another process has synced since `seen`."""
        with self._change_by(viewer) as connection:
            if _status(connection) != seen:
                return False
            put(connection, sync_table, place=SYNCED, record=status.model_dump_json())
            for step in steps:
                _take(connection, step)
                audit.record(connection, viewer, f"synced a document ({step.change.kind})", step.change.name)
            for name in seen.gone.keys() - status.gone.keys():
                connection.execute(delete(document_table).filter_by(place=GONE, name=name))
        return True


def _status(connection: Connection) -> SyncStatus:
    return SyncStatus.model_validate_json(connection.scalar(select(sync_table.c.record)) or "{}")


def _take(connection: Connection, step: SyncStep) -> None:
    """HR's choices outlast a file, so that one which comes back is not suddenly open to everyone."""
    kind, name = step.change.kind, step.change.name
    old, document = (StoredDocument(connection, SYNCED, each) for each in (step.change.old_name or name, name))
    options = _choices(connection, old.name)
    if kind == "removed":
        connection.execute(update(document_table).where(old.versions).values(place=GONE))
    elif kind == "renamed":
        connection.execute(update(document_table).where(old.versions).values(name=name))
        old.move_contents(SYNCED, name)
        document.save(options.changed(hr_only=options.hr_only or _choices(connection, name).hr_only))
    else:
        connection.execute(update(document_table).filter_by(place=GONE, name=name).values(place=SYNCED))
        document.save(options)
        if step.returns_to:
            document.make_latest(step.returns_to)
        elif (content := step.content()) != (before := document.latest("content")):
            own = FileOptions(dates=options.dates if before is None else ())
            document.make_latest(document.add_version(name, content, own))
        document.save(document.options().changed(**step.hold))


def _choices(connection: Connection, name: str) -> FileOptions:
    """A file that is new to the copy takes those that it had as an upload or in a folder, the stricter first."""
    column = option_table.c
    rows = connection.execute(select(option_table).where(column.name == name, ~column.place.startswith(REMOVED)))
    known = {row.place: FileOptions.model_validate_json(row.options) for row in rows if row.place != SAMPLE_PLACE}
    return known.get(SYNCED) or max(known.values(), key=lambda each: each.hr_only, default=UNMARKED)
