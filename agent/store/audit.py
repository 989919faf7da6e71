"""Who opened or exported someone else's run, destroyed anything or changed documents. It holds no question's text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, func, insert, select

from agent.language.wording import storable
from agent.records import Run, now
from agent.store.database import Database
from agent.store.rows import stored_time
from agent.store.tables import audit_table
from agent.viewer import Viewer

# A page reads its run again at every click, which is still one look.
ONE_LOOK = timedelta(minutes=10)
# A browser fetches a download twice, which is still one export.
ONE_EXPORT = timedelta(minutes=1)
# Each stands in place of an address.
ERASED = "(erased)"
ITS_OWNER = "(its owner)"
# By a word of the action.
_NOUNS = {
    "answer": "approved answer",
    "wording": "approved answer",
    "conversation": "conversation",
    "test": "test question",
}


@dataclass(frozen=True)
class AuditEntry:
    at: datetime
    who: str  # empty: someone at this computer, without sign-in
    action: str
    subject: str  # a run's id or a document's name
    whose: str

    @property
    def is_of_an_id(self) -> bool:
        return bool(re.fullmatch("[0-9a-f]{32}", self.subject))

    @property
    def noun(self) -> str:
        """What such an id names."""
        return next((noun for word, noun in _NOUNS.items() if word in self.action), "run")


def record(connection: Connection, viewer: Viewer, action: str, subject: str, whose: str = "") -> None:
    """Written in the transaction of the change itself, so that neither can happen without the other."""
    entry = {"at": stored_time(now()), "who": viewer.id, "action": action, "subject": storable(subject), "whose": whose}
    connection.execute(insert(audit_table), entry)


def record_own(connection: Connection, viewer: Viewer, action: str, subject: str) -> None:
    """HR is not told which employee took a question back."""
    record(connection, viewer if viewer.is_hr else Viewer(ITS_OWNER), action, subject)


def record_export(
    connection: Connection, viewer: Viewer, subject: str, whose: str = "", action: str = "exported"
) -> None:
    """Record an export, unless the same one has just been recorded."""
    column = audit_table.c
    same = select(column.id).filter_by(who=viewer.id, action=action, subject=storable(subject), whose=whose)
    if not connection.scalar(same.where(column.at > stored_time(now() - ONE_EXPORT)).limit(1)):
        record(connection, viewer, action, subject, whose)


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def opened(self, viewer: Viewer, runs: Iterable[Run]) -> None:
        column = audit_table.c
        for run in runs:
            if run.owner in viewer.owners:
                continue
            lately = select(column.id).where(column.at > stored_time(now() - ONE_LOOK), column.action == "opened a run")
            with self._database.transaction() as connection:
                if not connection.scalar(lately.where(column.who == viewer.id, column.subject == run.id).limit(1)):
                    record(connection, viewer, "opened a run", run.id, run.owner)

    def listed(self, viewer: Viewer, owner: str) -> None:
        """A list of one person's runs tells who asked what, as opening them would."""
        if not viewer.is_hr or owner in viewer.owners:
            return
        column, whose = audit_table.c, storable(owner)
        lately = select(column.id).where(column.at > stored_time(now() - ONE_LOOK), column.action == "listed runs")
        with self._database.transaction() as connection:
            if not connection.scalar(lately.where(column.who == viewer.id, column.whose == whose).limit(1)):
                record(connection, viewer, "listed runs", "", whose)

    def exporting(self, viewer: Viewer, runs: Iterable[Run]) -> Iterator[Run]:
        """Pass runs on to an export, with one entry for each other person whose runs were among them."""
        counts: Counter[str] = Counter()
        last: dict[str, str] = {}
        try:
            for run in runs:
                if run.owner not in viewer.owners:
                    counts[run.owner] += 1
                    last[run.owner] = run.id
                yield run
        finally:
            if counts:
                with self._database.transaction() as connection:
                    for owner, count in counts.items():
                        record_export(connection, viewer, last[owner] if count == 1 else f"{count} runs", owner)

    def exported_list(self, viewer: Viewer, name: str) -> None:
        """An Insights list names nobody, but holds other people's questions."""
        if viewer.signed_in:
            with self._database.transaction() as connection:
                record_export(connection, viewer, name, action="exported an Insights list")

    def add(self, viewer: Viewer, action: str, subject: str) -> None:
        """For a change that is made outside the database."""
        with self._database.transaction() as connection:
            record(connection, viewer, action, subject)

    def count(self, viewer: Viewer) -> int:
        viewer.require_hr()
        return self._database.read(select(func.count()).select_from(audit_table))[0][0]

    def entries(self, viewer: Viewer, offset: int = 0, limit: int | None = None) -> list[AuditEntry]:
        """Newest first."""
        viewer.require_hr()
        rows = self._database.read(select(audit_table).order_by(audit_table.c.id.desc()).offset(offset).limit(limit))
        return [AuditEntry(row.at.replace(tzinfo=UTC), row.who, row.action, row.subject, row.whose) for row in rows]
