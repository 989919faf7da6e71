"""Who opened or exported someone else's run, destroyed anything or changed documents. It holds no question's text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, insert, select

from agent.records import Run, now
from agent.store.database import Store
from agent.store.tables import audit_table
from agent.viewer import Viewer

# A page reads its run again at every click, which is still one look.
ONE_LOOK = timedelta(minutes=10)
# A browser fetches a download twice, which is still one export.
ONE_EXPORT = timedelta(minutes=1)
# Each stands in place of an address.
ERASED = "(erased)"
ITS_OWNER = "(its owner)"
ENTRY_COUNT = select(func.count()).select_from(audit_table)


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
        """What such an id names, which its action says."""
        if "answer" in self.action or "wording" in self.action:
            return "approved answer"
        return next((noun for noun in ("conversation", "test question") if noun in self.action), "run")


def record(connection: Connection, viewer: Viewer, action: str, subject: str, whose: str = "") -> None:
    """Written in the transaction of the change itself, so that neither can happen without the other."""
    entry = {"at": now(), "who": viewer.id, "action": action, "subject": subject, "whose": whose}
    connection.execute(insert(audit_table), entry)


def record_own(connection: Connection, viewer: Viewer, action: str, subject: str) -> None:
    """HR is not told which employee took a question back."""
    record(connection, viewer if viewer.is_hr else Viewer(ITS_OWNER), action, subject)


def record_once(
    connection: Connection, viewer: Viewer, action: str, subject: str, whose: str = "", within: timedelta = ONE_EXPORT
) -> None:
    """Record it, unless the same has just been recorded."""
    same = select(audit_table.c.id).filter_by(who=viewer.id, action=action, subject=subject, whose=whose)
    if not connection.scalar(same.where(audit_table.c.at > now() - within).limit(1)):
        record(connection, viewer, action, subject, whose)


class Audit(Store):
    def opened(self, viewer: Viewer, runs: Iterable[Run]) -> None:
        for run in runs:
            if run.owner not in viewer.owners:
                self._database.transact(record_once, viewer, "opened a run", run.id, run.owner, ONE_LOOK)

    def listed(self, viewer: Viewer, owner: str) -> None:
        """A list of one person's runs tells who asked what, as opening them would."""
        if viewer.is_hr and owner not in viewer.owners:
            self._database.transact(record_once, viewer, "listed runs", "", owner, ONE_LOOK)

    def exporting(self, viewer: Viewer, runs: Iterable[Run]) -> Iterator[Run]:
        """Pass runs on to an export, with one entry for each other person whose runs were among them."""
        ids = defaultdict(list)  # by owner
        try:
            for run in runs:
                if run.owner not in viewer.owners:
                    ids[run.owner].append(run.id)
                yield run
        finally:
            if ids:
                with self._database.transaction() as connection:
                    for owner, own in ids.items():
                        subject = own[0] if len(own) == 1 else f"{len(own)} runs"
                        record_once(connection, viewer, "exported", subject, owner)

    def exported_list(self, viewer: Viewer, name: str) -> None:
        """An Insights list names nobody, but holds other people's questions."""
        if viewer.signed_in:
            self._database.transact(record_once, viewer, "exported an Insights list", name)

    def add(self, viewer: Viewer, action: str, subject: str) -> None:
        """For a change that is made outside the database."""
        self._database.transact(record, viewer, action, subject)

    def count(self, viewer: Viewer) -> int:
        return self._for_hr(viewer).value(ENTRY_COUNT)

    def entries(self, viewer: Viewer, offset: int = 0, limit: int | None = None) -> list[AuditEntry]:
        """Newest first."""
        query = select(audit_table).order_by(audit_table.c.id.desc()).offset(offset).limit(limit)
        return [AuditEntry(*entry) for _, *entry in self._for_hr(viewer).read(query)]
