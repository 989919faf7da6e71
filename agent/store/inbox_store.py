"""The questions that people have sent to HR, HR's replies, and the mail that waits to tell of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, func, insert, select, update

from agent.errors import InputError
from agent.records import HrReply, new_id, now
from agent.store import audit
from agent.store.database import Store, insert_new
from agent.store.filters import for_each_viewer, owned_by, visible_to
from agent.store.personal import delete_with_copies
from agent.store.rows import REPLIES
from agent.store.tables import chat_table, inbox_table, outbox_table, run_table
from agent.viewer import Viewer

Status = Literal["open", "answered"]
NO_SUCH_ITEM = "There is no such question in the inbox. It may have been withdrawn or deleted."
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=10), timedelta(minutes=30)
LONGEST_SENDING = timedelta(minutes=5)  # after that, the process that took it is held to have died
REFUSED = -1  # in place of a count of tries, once the server has refused the mail for good
REFUSED_KEPT = timedelta(days=7)  # so that HR sees it


@dataclass(frozen=True)
class Mail:
    recipient: str
    subject: str
    body: str
    id: str = field(default_factory=new_id)


@dataclass(frozen=True)
class InboxItem:
    id: str
    run_id: str
    question: str
    note: str
    status: Status
    owner: str
    conversation_id: str
    sent_at: datetime
    earlier: Sequence[str]  # the ids of the runs that were sent along with it
    replies: Sequence[HrReply]
    new_replies: int

    def to_json(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in ("id", "run_id", "question", "note", "status")}
        replies = [reply.model_dump(mode="json") for reply in self.replies]
        return named | {"sent_at": self.sent_at.isoformat(), "replies": replies}


class InboxStore(Store):
    def add(
        self, viewer: Viewer, run_id: str, note: str, earlier: Sequence[str], was_unsaved: bool, mails: Iterable[Mail]
    ) -> None:
        """A second press sends nothing more."""
        fields = {"note": note, "earlier": " ".join(earlier), "was_unsaved": was_unsaved}
        unanswered = {"status": "open", "replies": "[]", "new_replies": 0}
        with self._database.transaction() as connection:
            if not connection.scalar(_own_run(viewer, run_id)):
                raise InputError("That question has been deleted meanwhile, so nothing was sent.")
            if insert_new(connection, inbox_table, run_id=run_id, id=new_id(), sent_at=now(), **fields, **unanswered):
                _queue(connection, mails, run_id)
                audit.record_own(connection, viewer, "sent a question to HR", run_id)

    def withdraw(self, viewer: Viewer, run_id: str) -> None:
        """Runs that were saved only in order to be sent go too."""
        unanswered = delete(inbox_table).filter_by(status="open", run_id=_own_run(viewer, run_id).scalar_subquery())
        with self._database.transaction() as connection:
            if not (item := connection.execute(unanswered.returning(*inbox_table.c["was_unsaved", "earlier"])).first()):
                raise InputError("HR has replied to this already, or it was not sent, so there is nothing to withdraw.")
            connection.execute(delete(outbox_table).filter_by(run_id=run_id))
            if item.was_unsaved:
                delete_with_copies(connection, owned_by(viewer) & run_table.c.id.in_([run_id, *item.earlier.split()]))
            audit.record_own(connection, viewer, "withdrew a question to HR", run_id)
        self._database.clear_traces()

    def reply(self, viewer: Viewer, item: InboxItem, text: str, mails: Iterable[Mail]) -> None:
        """The same words twice running are a double click, and count once."""
        answered = update(inbox_table).filter_by(id=item.id).values(status="answered")
        with self._for_hr(viewer).transaction() as connection:
            # Writing first locks the row, so that two replies at once are both kept.
            if (kept := connection.scalar(answered.returning(inbox_table.c.replies))) is None:
                raise InputError(NO_SUCH_ITEM)
            replies = REPLIES.validate_json(kept)
            if not replies or replies[-1].text != text:
                both = REPLIES.dump_json([*replies, HrReply(text=text, at=now())]).decode()
                connection.execute(answered.values(replies=both, new_replies=inbox_table.c.new_replies + 1))
                _queue(connection, mails, item.run_id)
                connection.execute(update(chat_table).filter_by(run_id=item.run_id).values(owed=chat_table.c.owed + 1))
                audit.record(connection, viewer, "replied to a question", item.run_id, item.owner)

    def mark_seen(self, viewer: Viewer, run_id: str, new_replies: int) -> None:
        """Unless another has come since those were shown."""
        own = update(inbox_table).filter_by(run_id=_own_run(viewer, run_id).scalar_subquery())
        self._database.write(own.filter_by(new_replies=new_replies).values(new_replies=0))

    def count(self, viewer: Viewer, status: Status) -> int:
        return self._for_hr(viewer).value(select(func.count()).select_from(inbox_table).filter_by(status=status))

    def page(self, viewer: Viewer, status: Status, offset: int = 0, limit: int | None = None) -> list[InboxItem]:
        """Whoever has waited longest comes first, and of those answered, the latest."""
        order = inbox_table.c.sent_at if status == "open" else inbox_table.c.sent_at.desc()
        query = _select(inbox_table.c.status == status).order_by(order, inbox_table.c.id).offset(offset).limit(limit)
        return list(map(_to_item, self._for_hr(viewer).read(query)))

    def get(self, viewer: Viewer, item_or_run_id: str) -> InboxItem | None:
        named = (inbox_table.c.id == item_or_run_id) | (inbox_table.c.run_id == item_or_run_id)
        return next(map(_to_item, self._database.read(_select(visible_to(viewer), named))), None)

    def unseen(self, viewer: Viewer) -> list[InboxItem]:
        """The viewer's own, with a reply that they have not seen."""
        return list(map(_to_item, self._database.read(_unseen(viewer))))

    def has_sent(self, viewer: Viewer) -> bool:
        """Whether a reply can come for the viewer."""
        return bool(self._database.read(_any_sent(viewer)))


class Outbox(Store):
    """Mail waits here until a mail server has taken it, so that no failure loses it."""

    def add(self, mails: Iterable[Mail]) -> None:
        self._database.transact(_queue, mails)

    def take(self, only_due: bool) -> Iterator[Mail]:
        """Each is this process's to send, and no other's. The pause after a failure doubles with each."""
        for row in self._database.read(select(outbox_table).order_by("tried_at")):
            if row.tries == REFUSED:
                if now() >= row.tried_at + REFUSED_KEPT:
                    self._database.write(delete(outbox_table).filter_by(id=row.id))
                continue
            pause = min(FIRST_PAUSE * 2 ** min(row.tries - 1, 16), LONGEST_PAUSE) * bool(only_due and row.tries)
            if (pause := LONGEST_SENDING if row.is_sending else pause) and now() < row.tried_at + pause:
                continue
            taking = update(outbox_table).filter_by(id=row.id, tries=row.tries)
            if self._database.write(taking.values(tries=row.tries + 1, tried_at=now(), is_sending=True)):
                yield Mail(row.recipient, row.subject, row.body, row.id)

    def sent(self, mail: Mail) -> None:
        self._database.write(delete(outbox_table).filter_by(id=mail.id))

    def failed(self, mail: Mail, error: str, for_good: bool = False) -> None:
        failing = update(outbox_table).filter_by(id=mail.id).values(is_sending=False, error=error)
        self._database.write(failing.values(tries=REFUSED) if for_good else failing)

    def errors(self, for_good: bool = False) -> list[str]:
        """One for each mail that has failed and is still waiting, or else was refused for good; the latest first."""
        column = outbox_table.c
        failed = select(column.error).where(column.error != "", (column.tries == REFUSED) == for_good)
        return self._database.values(failed.order_by(column.tried_at.desc()))


def _queue(connection: Connection, mails: Iterable[Mail], run_id: str | None = None) -> None:
    """In the transaction of what they tell of. They go with the run."""
    waiting = {"run_id": run_id, "tries": 0, "tried_at": now(), "is_sending": False, "error": ""}
    for mail in mails:
        connection.execute(insert(outbox_table).values(**asdict(mail), **waiting))


def _own_run(viewer: Viewer, run_id: str) -> Select:
    return select(run_table.c.id).where(owned_by(viewer), run_table.c.id == run_id)


def _select(*conditions: ColumnElement[bool]) -> Select:
    own = inbox_table.c["id", "run_id", "note", "status", "sent_at", "earlier", "replies", "new_replies"]
    return select(*own, *run_table.c["question", "owner", "conversation_id"]).join(run_table).where(*conditions)


_sent = for_each_viewer(lambda viewer: _select(owned_by(viewer)).order_by(inbox_table.c.sent_at))
_unseen = for_each_viewer(lambda viewer: _sent(viewer).where(inbox_table.c.new_replies > 0))
_any_sent = for_each_viewer(lambda viewer: _sent(viewer).limit(1))


def _to_item(row: Row) -> InboxItem:
    parsed: dict[str, Any] = {"replies": REPLIES.validate_json(row.replies), "earlier": row.earlier.split()}
    return InboxItem(**row._asdict() | parsed)
