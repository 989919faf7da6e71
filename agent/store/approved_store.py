"""The answers that HR has approved, and the other wordings that it has accepted or rejected for each."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, insert, select, update

from agent.errors import InputError
from agent.language.labels import label_key
from agent.language.wording import folded, storable
from agent.records import Source, new_id, now
from agent.store import audit
from agent.store.database import Database
from agent.store.rows import stored_time
from agent.store.tables import approved_table, run_table, wording_table
from agent.viewer import Viewer

NO_SUCH_ANSWER = "There is no such approved answer. It may have been removed, or the id may be incomplete."


@dataclass(frozen=True)
class OtherWording:
    id: str
    text: str
    is_same: bool


class ApprovedAnswer(BaseModel):
    """Stored as JSON, so a new field needs a default."""

    id: str = Field(default_factory=new_id)
    question: str
    answer: str = ""  # empty where HR only picked the clauses, which are then quoted
    clauses: list[Source] = []  # what it rests on; the text of each is only the sentences that matter
    label: str = ""
    since: date | None = None
    until: date | None = None
    approved_at: datetime = Field(default_factory=now)
    wordings: list[OtherWording] = Field(default=[], exclude=True)

    @property
    def text(self) -> str:
        return self.answer or "\n\n".join(clause.text for clause in self.clauses)

    @property
    def accepted(self) -> list[str]:
        return [self.question, *(each.text for each in self.wordings if each.is_same)]

    @property
    def rejected(self) -> list[str]:
        return [each.text for each in self.wordings if not each.is_same]

    @property
    def scope(self) -> str:
        """One question has one answer for each office and period."""
        same = (folded(self.question), label_key(self.label), self.since, self.until)
        return hashlib.sha256(repr(same).encode()).hexdigest()


class ApprovedStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[ApprovedAnswer]:
        """Newest first. Which of them a viewer may be given is for the caller to say."""
        newest_first = select(approved_table.c.record).order_by(approved_table.c.approved_at.desc(), "id")
        answers = [ApprovedAnswer.model_validate_json(row.record) for row in self._database.read(newest_first)]
        wordings = defaultdict(list)
        for row in self._database.read(select(wording_table).order_by("wording")) if answers else ():
            wordings[row.answer_id].append(OtherWording(row.id, row.wording, row.is_same))
        for answer in answers:
            answer.wordings = wordings[answer.id]
        return answers

    def save(self, viewer: Viewer, answers: Sequence[ApprovedAnswer], editing: bool = False) -> list[ApprovedAnswer]:
        """All or none. A new one takes the place, the id and the wordings of one with the same scope."""
        viewer.require_hr()
        with self._database.transaction() as connection:
            return [_save(connection, viewer, answer, editing) for answer in answers]

    def remove(self, viewer: Viewer, answer_id: str) -> None:
        viewer.require_hr()
        with self._database.transaction() as connection:
            if not connection.execute(delete(approved_table).filter_by(id=storable(answer_id))).rowcount:
                raise InputError(NO_SUCH_ANSWER)
            audit.record(connection, viewer, "removed an approved answer", answer_id)

    def add_wording(self, viewer: Viewer, answer_id: str, text: str, is_same: bool, run_id: str = "") -> None:
        """HR's latest word on a wording stands."""
        viewer.require_hr()
        with self._database.transaction() as connection:
            if not connection.scalar(select(approved_table.c.id).filter_by(id=storable(answer_id))):
                raise InputError(NO_SUCH_ANSWER)
            if run_id and not connection.scalar(select(run_table.c.id).filter_by(id=run_id)):
                raise InputError("That question has been deleted meanwhile, so its wording was not kept.")
            known = connection.execute(select(wording_table).filter_by(answer_id=answer_id)).all()
            twins = [row.id for row in known if folded(row.wording) == folded(text)]
            connection.execute(delete(wording_table).where(wording_table.c.id.in_(twins)))
            fields = {"answer_id": answer_id, "run_id": run_id or None, "wording": storable(text), "is_same": is_same}
            connection.execute(insert(wording_table).values(id=new_id(), **fields))
            audit.record(connection, viewer, "accepted a wording" if is_same else "rejected a wording", answer_id)

    def remove_wording(self, viewer: Viewer, answer_id: str, wording_id: str) -> None:
        viewer.require_hr()
        with self._database.transaction() as connection:
            if connection.execute(delete(wording_table).filter_by(id=wording_id, answer_id=answer_id)).rowcount:
                audit.record(connection, viewer, "removed a wording", answer_id)


def _save(connection: Connection, viewer: Viewer, answer: ApprovedAnswer, editing: bool) -> ApprovedAnswer:
    twin = connection.scalar(select(approved_table.c.id).filter_by(scope=answer.scope))
    if editing and twin not in (None, answer.id):
        raise InputError("Another approved answer has this question, office and dates. Edit or remove that one.")
    answer = answer.model_copy(update={"id": twin or answer.id})
    fields = {
        "approved_at": stored_time(answer.approved_at),
        "approved_by": viewer.id,
        "scope": answer.scope,
        "record": answer.model_dump_json(),
    }
    if not connection.execute(update(approved_table).filter_by(id=answer.id).values(fields)).rowcount:
        if editing:
            raise InputError("This approved answer has been removed meanwhile, so nothing was saved.")
        connection.execute(insert(approved_table).values(id=answer.id, **fields))
    audit.record(
        connection, viewer, "changed an approved answer" if twin or editing else "approved an answer", answer.id
    )
    return answer
