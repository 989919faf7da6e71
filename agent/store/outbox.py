"""Mail waits here until a mail server has taken it, so that no failure loses it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import timedelta

from sqlalchemy import Connection, delete, insert, select, update

from agent.records import new_id, now
from agent.store.database import Store
from agent.store.tables import outbox_table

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


def queue(connection: Connection, mails: Iterable[Mail], run_id: str | None = None) -> None:
    """In the transaction of what they tell of. They go with the run."""
    waiting = {"run_id": run_id, "tries": 0, "tried_at": now(), "is_sending": False, "error": ""}
    for mail in mails:
        connection.execute(insert(outbox_table).values(**asdict(mail), **waiting))


class Outbox(Store):
    def add(self, mails: Iterable[Mail]) -> None:
        with self._database.transaction() as connection:
            queue(connection, mails)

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
        wanted = column.tries == REFUSED if for_good else column.tries != REFUSED
        failed = select(column.error).where(column.error != "", wanted)
        return self._database.values(failed.order_by(column.tried_at.desc()))
