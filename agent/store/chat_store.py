"""Messages and button presses from Slack and Teams. Each waits here until its reply is delivered."""

import hashlib
import json
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field, fields
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, select, update

from agent.store.database import Store, insert_new
from agent.store.rows import STALE_AFTER, shared_time
from agent.store.tables import chat_table, run_table

QUESTIONS = ("ask", "mention")  # any other action is a button's
KEPT_WITHOUT_A_RUN = timedelta(days=1)
FOLLOW_UP_WITHIN = timedelta(hours=1)
TRIES_IN_LINE = 5  # after that, a failing event no longer holds up the person's later ones
column = chat_table.c


@dataclass
class ChatEvent:
    service: str
    account: str  # the sender's id there
    message_id: str
    action: str
    text: str = ""  # a question until its run has begun, or a note for HR until it is sent
    target: str = ""  # the run that a button belongs to
    chat: str = ""  # the private chat's id; after a mention, empty until one is opened
    thread: str = ""
    origin: dict[str, str] = field(default_factory=dict)  # whatever else the service needs for a reply
    owner: str | None = None  # their address, once it is known
    run_id: str | None = None
    posted: str = ""  # the message that shows the steps, and then the answer
    is_answered: bool = False
    replies_sent: int = 0
    owed: int = 1  # rises whenever there is more to do, such as delivering HR's reply
    tries: int = 0

    @property
    def id(self) -> str:
        return hashlib.sha256(json.dumps([self.service, self.account, self.message_id]).encode()).hexdigest()


class ChatStore(Store):
    def add(self, event: ChatEvent) -> None:
        """A repeat changes nothing. It gets the account's last address, so that erasing finds it while it waits."""
        known = select(column.owner).where(_same_account(event)).order_by(column.received_at.desc()).limit(1)
        row = asdict(event) | {"id": event.id, "origin": json.dumps(event.origin), "owner": known.scalar_subquery()}
        self._database.transact(insert_new, chat_table, received_at=shared_time(), due_at=shared_time(), **row)

    def take(self, service: str, besides: Collection[str]) -> Iterator[ChatEvent]:
        """Yield the events that are due, each to one process. A person's questions go one at a time, in order."""
        is_due, is_owed = column.due_at <= shared_time(), (column.service == service) & (column.owed > 0)
        waiting = select(*column["id", "account", "action", "is_answered", "tries"], is_due.label("is_due"))
        busy = set()
        for row in self._database.read(waiting.where(is_owed).order_by(column.received_at)):
            line = (row.account, row.action in QUESTIONS)
            if row.is_due and row.id not in besides and line not in busy:
                taking = update(chat_table).where(column.id == row.id, is_due, is_owed).values(_due_in(STALE_AFTER))
                with self._database.transaction() as connection:
                    taken = connection.execute(taking.returning(*(column[f.name] for f in fields(ChatEvent)))).first()
                if taken:
                    yield ChatEvent(**taken._asdict() | {"origin": json.loads(taken.origin)})
            if not row.is_answered and row.tries < TRIES_IN_LINE:
                busy.add(line)

    def keep(self, ids: Collection[str]) -> None:
        """Show that these are still being worked on. Those of a killed process soon fall due again."""
        self._database.write(update(chat_table).where(column.id.in_(ids)).values(_due_in(STALE_AFTER)))

    def save(self, event: ChatEvent, **changes: Any) -> bool:
        """Return False if it has been erased meanwhile."""
        vars(event).update(changes)
        return bool(self._database.write(update(chat_table).filter_by(id=event.id).values(changes)))

    def finish(self, event: ChatEvent) -> None:
        """Whatever has become owed since it was taken stays so."""
        done = {"owed": column.owed - event.owed, "text": "", "is_answered": True, "tries": 0}
        self._database.write(update(chat_table).filter_by(id=event.id).values(done | _due_in(timedelta())))

    def put_off(self, event: ChatEvent, seconds: float) -> None:
        self.save(event, tries=event.tries + 1, **_due_in(timedelta(seconds=seconds)))

    def conversation_of(self, event: ChatEvent) -> str | None:
        """Return the conversation that a question goes on with: its thread's, or else a recent one of the chat."""
        if event.thread:
            near = (column.thread == event.thread) | (column.posted == event.thread)
            near |= column.message_id == f"{event.chat}/{event.thread}"
        else:
            near = (column.thread == "") & (column.received_at > shared_time(ago=FOLLOW_UP_WITHIN))
        earlier = select(run_table.c.conversation_id).join_from(chat_table, run_table).where(_same_account(event), near)
        return self._database.value(earlier.order_by(column.received_at.desc()).limit(1))

    def asked_all_of(self, event: ChatEvent) -> bool:
        """Return whether every conversation of the event's owner was held with the event's account."""
        held = select(run_table.c.conversation_id).join_from(chat_table, run_table).where(_same_account(event))
        others = run_table.c.conversation_id.not_in(held.correlate(None))
        return not self._database.read(select(run_table.c.id).where(run_table.c.owner == event.owner, others).limit(1))

    def erase_old(self) -> None:
        """An event with a run goes with that run."""
        is_old = column.received_at < shared_time(ago=KEPT_WITHOUT_A_RUN)
        self._database.write(delete(chat_table).where(column.run_id.is_(None), is_old))


def _same_account(event: ChatEvent) -> ColumnElement[bool]:
    return (column.service == event.service) & (column.account == event.account)


def _due_in(wait: timedelta) -> dict[str, Any]:
    return {"due_at": shared_time(ago=-wait)}
