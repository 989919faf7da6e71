"""List, export and erase what is kept of one person, and erase old runs, so that their text is really gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Column, ColumnElement, Connection, Select, delete, func, select, union, update

from agent.store import audit
from agent.store.approved_store import remove_in_words_of
from agent.store.audit import ERASED
from agent.store.database import Store
from agent.store.deleting import delete_with_copies
from agent.store.filters import owned_by
from agent.store.tables import (
    account_table,
    approved_table,
    asker_table,
    audit_table,
    chat_table,
    eval_table,
    inbox_table,
    office_table,
    outbox_table,
    people_table,
    pin_table,
    review_table,
    run_table,
    spot_check_table,
    wording_table,
)
from agent.viewer import Viewer


@dataclass(frozen=True)
class KeptIn:
    """A place where something of a person is kept."""

    noun: str  # for one row, as people are told of it
    address: Column[str]
    exported: Sequence[str] = ()  # columns; none that names anyone else
    # What erasing takes: the row, or only the address. Nobody may cover their own trail.
    erasing: Literal["row", "address", "address, by another"] = "row"
    of_runs: Any = None  # a table whose rows belong to a run, and go with it

    def select(self, person: str, *columns: ColumnElement[Any]) -> Select:
        table = self.address.table if self.of_runs is None else self.of_runs.join(self.address.table)
        return select(*columns).select_from(table).where(self.holds(person))

    def holds(self, person: str) -> ColumnElement[bool]:
        """In the audit list, an empty address is nobody's."""
        theirs = self.address == person
        return theirs if self.erasing == "row" else theirs & (self.address != "")


RUNS = KeptIn("run", run_table.c.owner)
# Every table that holds an address must be here. Listing, export and erasure all work from this list.
PLACES = (
    RUNS,
    KeptIn("review", run_table.c.owner, ("run_id", "cause", "resolved"), of_runs=review_table),
    KeptIn("checked answer", run_table.c.owner, ("run_id", "verdict", "marked_at"), of_runs=spot_check_table),
    KeptIn("test question", eval_table.c.asked_by, ("question", "label", "as_of", "added_at")),
    KeptIn("message to HR", run_table.c.owner, ("run_id", "sent_at", "status", "note", "replies"), of_runs=inbox_table),
    KeptIn("approved wording", run_table.c.owner, ("run_id", "wording", "is_same"), of_runs=wording_table),
    KeptIn("approved question", asker_table.c.address, ("answer_id",)),
    KeptIn("approval", approved_table.c.approved_by, ("id", "approved_at"), "address"),
    KeptIn("waiting mail", outbox_table.c.recipient, ("subject", "body")),
    KeptIn("chat message", chat_table.c.owner, ("service", "account", "chat", "received_at", "text", "run_id")),
    KeptIn("chosen office", office_table.c.address, ("label",)),
    KeptIn("employee record", people_table.c.address, ("fields", "as_of")),
    KeptIn("pin", pin_table.c.viewer, ("run_id", "pinned_at")),
    KeptIn("sign-in account", account_table.c.address, ("issuer", "subject", "bound_at", "released_at")),
    KeptIn("audited use", audit_table.c.whose, ("at", "action", "subject"), "address"),
    KeptIn("audited action", audit_table.c.who, ("at", "action", "subject"), "address, by another"),
)


class PersonalData(Store):
    def people(self, viewer: Viewer) -> list[str]:
        """Everyone of whom anything is kept. The empty address stands for what was saved without sign-in."""
        viewer.require_hr()
        everywhere = [
            select(place.address).where(place.address.is_not(None) if place.erasing == "row" else place.address != "")
            for place in PLACES
        ]
        return sorted(set(self._database.values(union(*everywhere))) - {ERASED, audit.ITS_OWNER})

    def kept(self, viewer: Viewer, person: str) -> dict[str, int]:
        """The noun of each place that has something of theirs, with how many."""
        viewer.require_self_or_hr(person)
        counts = {place.noun: self._database.value(place.select(person, func.count())) for place in PLACES}
        return {noun: count for noun, count in counts.items() if count}

    def besides_runs(self, viewer: Viewer, person: str) -> list[dict[str, Any]]:
        """The other rows, for an export."""
        viewer.require_self_or_hr(person)
        found = []
        with self._database.transaction() as connection:
            for place in (place for place in PLACES if place.exported):
                table = place.address.table if place.of_runs is None else place.of_runs
                query = place.select(person, *(table.c[name] for name in place.exported))
                found += [{"kind": place.noun, **row._asdict()} for row in connection.execute(query)]
            if found and person not in viewer.owners:
                audit.record_once(connection, viewer, "exported", "what is kept besides runs", person)
        return found

    def erase(self, viewer: Viewer, person: str) -> int:
        """How many of their runs there were. Copies of their questions go too, and approved answers to them."""
        viewer.require_self_or_hr(person)
        with self._database.transaction() as connection:
            erased = delete_with_copies(connection, RUNS.holds(person))
            others = remove_in_words_of(connection, viewer, person)
            others += sum(_erase_from(connection, place, viewer, person) for place in PLACES)
            if erased or others:
                # An employee who erases themselves leaves no address behind.
                who = viewer if viewer.is_hr else Viewer(ERASED)
                audit.record(connection, who, "erased", f"{erased} run{'' if erased == 1 else 's'}", ERASED)
        self._database.scrub()
        return erased

    def erase_before(self, moment: datetime) -> int:
        with self._database.transaction() as connection:
            erased = delete_with_copies(connection, run_table.c.started_at < moment)
            connection.execute(
                delete(chat_table).where(chat_table.c.run_id.is_(None), chat_table.c.received_at < moment)
            )
        if erased:
            self._database.scrub()
        return erased

    def unsave(self, viewer: Viewer, conversation_id: str) -> None:
        """Take back a conversation of the viewer's own."""
        wanted = owned_by(viewer) & (run_table.c.conversation_id == conversation_id)
        with self._database.transaction() as connection:
            if deleted := delete_with_copies(connection, wanted, own_too=True):
                audit.record_own(connection, viewer, "deleted a conversation", conversation_id)
        if deleted:
            self._database.clear_traces()


def _erase_from(connection: Connection, place: KeptIn, viewer: Viewer, person: str) -> int:
    table, theirs = place.address.table, place.holds(person)
    if table is run_table or (place.erasing == "address, by another" and person == viewer.id):
        return 0
    erasing = delete(table) if place.erasing == "row" else update(table).values({place.address: ERASED})
    return connection.execute(erasing.where(theirs)).rowcount
