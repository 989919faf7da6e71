"""The answers that HR has approved, and the other wordings that it has accepted or rejected for each."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, Select, bindparam, delete, insert, select, update

from agent import clock
from agent.errors import InputError
from agent.language.labels import label_key, office_key
from agent.language.wording import folded
from agent.records import Source, new_id, now
from agent.store import audit
from agent.store.database import Store, insert_new
from agent.store.review_store import asker_of
from agent.store.tables import approved_table, asker_table, gap_table, run_table, wording_table
from agent.viewer import Viewer

NO_SUCH_ANSWER = "There is no such approved answer. It may have been removed, or the id may be incomplete."
CHANGED_MEANWHILE = (
    "A colleague has changed the approved answer to this question meanwhile, so nothing was saved. Look at it again."
)
REMOVED_MEANWHILE = "This approved answer has been removed meanwhile, so nothing was saved."
STILL_THEIR_WORDS = 75  # likeness out of 100, from which a reworded question is still its asker's
_RECORDS = select(approved_table.c.record)
_RECORD_BY_ID = _RECORDS.filter_by(id=bindparam("id"))
_ID_BY_SCOPE = select(approved_table.c.id).filter_by(scope=bindparam("scope"))
_WORDINGS = select(wording_table).order_by("wording")


class Import(BaseModel, frozen=True):
    """One import of a spreadsheet."""

    id: str = Field(default_factory=new_id)
    file: str
    at: datetime = Field(default_factory=now)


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
    sections: list[Source] | None = None  # as they read when it was approved; None until an old answer is first used
    nearby: list[str] = []  # digests of what was on its matter then, which tell what is new
    label: str = ""
    since: date | None = None
    until: date | None = None
    approved_at: datetime = Field(default_factory=now)
    imported: Import | None = None  # until it is edited
    before_import: "ApprovedAnswer | None" = None  # what undoing the import puts back
    wordings: list[OtherWording] = Field(default=[], exclude=True)

    @property
    def text(self) -> str:
        return self.answer or "\n\n".join(clause.text for clause in self.clauses)

    @property
    def accepted(self) -> list[str]:
        return [self.question] + [each.text for each in self.wordings if each.is_same]

    @property
    def rejected(self) -> list[str]:
        return [each.text for each in self.wordings if not each.is_same]

    @property
    def approved_on(self) -> date:
        return clock.local(self.approved_at).date()

    @property
    def first_day(self) -> date:
        """The first on which it was given."""
        return max(self.approved_on, self.since or date.min)

    @property
    def scope(self) -> str:
        """One question has one answer for each office and period."""
        same = (folded(self.question), label_key(self.label), self.since, self.until)
        return hashlib.sha256(repr(same).encode()).hexdigest()

    def competes_with(self, other: "ApprovedAnswer") -> bool:
        """Whether neither would come first. One for an office or some days comes before one for all and always."""
        equally_dated = bool(self.since or self.until) == bool(other.since or other.until)
        return office_key(self.label) == office_key(other.label) and equally_dated and self.shares_days_with(other)

    def shares_days_with(self, other: "ApprovedAnswer") -> bool:
        first = max(self.since or date.min, other.since or date.min)
        return first <= min(self.until or date.max, other.until or date.max)


class ApprovedStore(Store):
    _last_read: tuple[int | None, Sequence[str], Sequence[Row], Sequence[ApprovedAnswer]] = None, (), (), ()

    def all(self) -> list[ApprovedAnswer]:
        """Newest first. Which of them a viewer may be given is for the caller to say."""
        last_audited, last_records, last_rows, answers = self._last_read
        # Each question needs them. A record changes only with an entry in the audit, but for `add_sections`.
        audited = self._database.value(audit.ENTRY_COUNT)
        records = last_records if audited == last_audited else self._database.values(_RECORDS)
        rows = self._database.read(_WORDINGS) if records else []
        if (records, rows) != (last_records, last_rows):
            wordings = defaultdict(list)
            for row in rows:
                wordings[row.answer_id].append(OtherWording(row.id, row.wording, row.is_same))
            answers = sorted(map(ApprovedAnswer.model_validate_json, records), key=lambda each: each.id)
            answers.sort(key=lambda each: each.approved_at, reverse=True)
            for answer in answers:
                answer.wordings = wordings[answer.id]
        if audited != last_audited and any(each.sections is None for each in answers):
            audited = None
        self._last_read = audited, records, rows, answers
        return list(answers)

    def save(
        self, viewer: Viewer, answer: ApprovedAnswer, replacing: Sequence[ApprovedAnswer] = (), from_run: str = ""
    ) -> None:
        """Save it and remove those that it replaces, unless one has changed. One with its id leaves it its wordings."""
        with self._change_by(viewer) as connection:
            asker = asker_of(connection, from_run) if from_run else ""
            old = _save(connection, viewer, answer, replacing)
            if old and _are_alike(old.question, answer.question):
                return  # it is as much in their words as it was, and those who have asked it since did not word it
            _note_askers(connection, viewer, [answer])
            typed = connection.scalar(select(run_table.c.question).filter_by(id=from_run))
            if typed and _are_alike(typed, answer.question):
                _note_asker(connection, viewer, answer, asker)

    def save_imported(self, viewer: Viewer, answers: Sequence[ApprovedAnswer]) -> None:
        """Save all or none."""
        with self._change_by(viewer) as connection:
            for answer in answers:
                _save(connection, viewer, answer, [answer.before_import] if answer.before_import else [])
            _note_askers(connection, viewer, [each for each in answers if not each.before_import])

    def undo_import(self, viewer: Viewer, import_id: str) -> int:
        """Remove its answers, put back those that they replaced, and return how many. One edited since stays."""
        with self._change_by(viewer) as connection:
            answers = [each for each in _read(connection, _RECORDS) if each.imported and each.imported.id == import_id]
            if not answers:
                raise InputError("There is no such import. It may have been undone already.")
            for answer in answers:
                if answer.before_import:
                    _save(connection, viewer, answer.before_import, [answer])
                else:
                    remove_answer(connection, viewer, answer.id)
        return len(answers)

    def add_sections(self, answer: ApprovedAnswer) -> None:
        """Store what an answer of an earlier release rests on, unless it has been saved since."""
        with self._database.in_turn() as connection:
            if (stored := _one(connection, answer.id)) and stored.sections is None:
                connection.execute(update(approved_table).filter_by(id=answer.id), {"record": answer.model_dump_json()})

    def in_words_of(self, viewer: Viewer, person: str) -> list[ApprovedAnswer]:
        """Return the answers that erasing this person would remove."""
        viewer.require_self_or_hr(person)
        return self._database.transact(answers_in_words_of, person)

    def keep(self, viewer: Viewer, answer_id: str, question: str) -> None:
        """Make its question HR's own, in these words or, given none, as it is. It then outlasts whoever asked it."""
        with self._change_by(viewer) as connection:
            if not (old := _one(connection, answer_id)):
                raise InputError(NO_SUCH_ANSWER)
            if question and question != old.question:
                changes = {"question": question, "imported": None, "before_import": None}
                _save(connection, viewer, old.model_copy(update=changes), [old])
            connection.execute(delete(asker_table).filter_by(answer_id=old.id))
            audit.record(connection, viewer, "kept an approved answer's question", old.id)

    def remove(self, viewer: Viewer, answer_id: str) -> None:
        with self._change_by(viewer) as connection:
            if not remove_answer(connection, viewer, answer_id):
                raise InputError(NO_SUCH_ANSWER)

    def add_wording(self, viewer: Viewer, answer_id: str, text: str, is_same: bool, run_id: str = "") -> None:
        """HR's latest word on a wording stands."""
        with self._change_by(viewer) as connection:
            if not _one(connection, answer_id):
                raise InputError(NO_SUCH_ANSWER)
            if run_id and not connection.scalar(select(run_table.c.id).filter_by(id=run_id)):
                raise InputError("That question has been deleted meanwhile, so its wording was not kept.")
            known = connection.execute(select(wording_table).filter_by(answer_id=answer_id)).all()
            twins = [row.id for row in known if folded(row.wording) == folded(text)]
            connection.execute(delete(wording_table).where(wording_table.c.id.in_(twins)))
            fields = {"answer_id": answer_id, "run_id": run_id or None, "wording": text, "is_same": is_same}
            connection.execute(insert(wording_table).values(id=new_id(), **fields))
            audit.record(connection, viewer, "accepted a wording" if is_same else "rejected a wording", answer_id)

    def remove_wording(self, viewer: Viewer, answer_id: str, wording_id: str) -> None:
        with self._change_by(viewer) as connection:
            if connection.execute(delete(wording_table).filter_by(id=wording_id, answer_id=answer_id)).rowcount:
                audit.record(connection, viewer, "removed a wording", answer_id)


def answers_in_words_of(connection: Connection, person: str) -> list[ApprovedAnswer]:
    """Return the answers whose questions are this person's words and nobody else's."""
    theirs = select(asker_table.c.answer_id).where(asker_table.c.address == person)
    shared = select(asker_table.c.answer_id).where(asker_table.c.address != person)
    return _read(connection, _RECORDS.where(approved_table.c.id.in_(theirs), approved_table.c.id.not_in(shared)))


def _note_askers(connection: Connection, viewer: Viewer, answers: Sequence[ApprovedAnswer]) -> None:
    """Record who had asked each one's question: as it stands, or as a follow-up that an export has spelt out."""
    from agent.language.follow_up import earlier_topic, spelt_out  # brings the stemmer

    by_wording = defaultdict(list)
    for answer in answers:
        by_wording[folded(answer.question)].append(answer)
    asked: dict[str, list[str]] = defaultdict(list)
    runs = select(*run_table.c["owner", "conversation_id", "question"], gap_table.c.asked).outerjoin(gap_table)
    for run in connection.execute(runs.order_by(run_table.c.started_at)).all():
        earlier = asked[run.conversation_id]
        topic = earlier_topic(run.question, earlier[-3:]) if run.asked and earlier else ""
        for wording in {run.question, spelt_out(run.question, topic)}:
            for answer in by_wording.get(folded(wording), ()):
                _note_asker(connection, viewer, answer, run.owner)
        earlier.append(run.question)


def _note_asker(connection: Connection, viewer: Viewer, answer: ApprovedAnswer, address: str) -> None:
    if address not in ("", viewer.id):
        insert_new(connection, asker_table, answer_id=answer.id, address=address)


def _are_alike(asked: str, worded: str) -> bool:
    """Whether one is a light edit, or a part, of the other."""
    from rapidfuzz import fuzz  # which the store otherwise does without

    return fuzz.partial_ratio(folded(asked), folded(worded)) >= STILL_THEIR_WORDS


def _read(connection: Connection, records: Select) -> list[ApprovedAnswer]:
    return list(map(ApprovedAnswer.model_validate_json, connection.scalars(records.order_by(approved_table.c.id))))


def _one(connection: Connection, answer_id: str) -> ApprovedAnswer | None:
    record = connection.scalar(_RECORD_BY_ID, {"id": answer_id})
    return ApprovedAnswer.model_validate_json(record) if record else None


def remove_answer(connection: Connection, viewer: Viewer, answer_id: str) -> bool:
    if was_there := bool(connection.execute(delete(approved_table).filter_by(id=answer_id)).rowcount):
        audit.record(connection, viewer, "removed an approved answer", answer_id)
    return was_there


def _save(
    connection: Connection, viewer: Viewer, answer: ApprovedAnswer, replacing: Collection[ApprovedAnswer]
) -> ApprovedAnswer | None:
    """Return the version that had its id."""
    for seen in replacing:
        stored = _one(connection, seen.id)
        if not stored and seen.id == answer.id:
            raise InputError(REMOVED_MEANWHILE)
        if stored and (stored.approved_at, stored.question) != (seen.approved_at, seen.question):
            raise InputError(CHANGED_MEANWHILE)
        if seen.id != answer.id:
            remove_answer(connection, viewer, seen.id)
    if connection.scalar(_ID_BY_SCOPE, {"scope": answer.scope}) not in (None, answer.id):
        raise InputError("Another approved answer has this question, office and dates. Edit or remove that one.")
    old = _one(connection, answer.id)
    if old and all(seen.id != old.id for seen in replacing):
        raise InputError(CHANGED_MEANWHILE)
    record = answer.model_dump_json()
    fields = {"approved_at": answer.approved_at, "approved_by": viewer.id, "scope": answer.scope, "record": record}
    if old is None:  # an upsert for both takes twice as long over an import
        connection.execute(insert(approved_table), {"id": answer.id, **fields})
    else:
        if folded(old.question) != folded(answer.question):
            fields["worded_at"] = now()
        if not _are_alike(old.question, answer.question):
            connection.execute(delete(asker_table).filter_by(answer_id=answer.id))
        connection.execute(update(approved_table).filter_by(id=answer.id).values(fields))
    audit.record(connection, viewer, "changed an approved answer" if old else "approved an answer", answer.id)
    return old
