"""List, export and erase what is kept of one person, and delete runs so that their text is really gone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Column, ColumnElement, Connection, Row, Select, delete, func, select, union, update

from agent.errors import StoreError
from agent.records import CITATION, Run
from agent.store import audit, rows, tables
from agent.store.approved_store import answers_in_words_of, remove_answer
from agent.store.audit import ERASED, ITS_OWNER
from agent.store.columns import batches, fold
from agent.store.database import Store, take_turn
from agent.store.filters import owned_by
from agent.store.insight_store import write_insight_rows
from agent.store.rows import REMOVED
from agent.store.tables import chat_table, eval_table, record_table, run_table
from agent.viewer import Viewer

# The fields of a run that a reasoner writes with the earlier questions in view.
_WRITTEN_LATER = {"answer", "parts", "draft", "error", "forced", "steps", "plan", "claims", "broken_calls"}
# Within those, the free text. The rest is fixed values and the handbook's own words.
_FREE_TEXT = {
    *("answer", "draft", "error", "forced", "text", "task", "note", "notes", "reason", "correction", "figure"),
    *("thought", "thinking", "input", "sent", "observation", "summary", "before", "reply", "working"),
}


@dataclass(frozen=True)
class KeptIn:
    """A place where something of a person is kept."""

    noun: str  # for one row, as people are told of it
    column: Column[str]  # holds their address, or else the id of a run of theirs, with which the row goes
    exported: Sequence[str] = ()  # columns; none that names anyone else
    # What erasing takes: the row, or only the address. Nobody may cover their own trail.
    erasing: Literal["row", "address", "address, by another"] = "row"

    @property
    def address(self) -> Column[str]:
        return run_table.c.owner if self.column.name == "run_id" else self.column

    def select(self, person: str, *columns: ColumnElement[Any]) -> Select:
        table = self.column.table if self.address is self.column else self.column.table.join(run_table)
        return select(*columns).select_from(table).where(self.holds(person))

    def holds(self, person: str) -> ColumnElement[bool]:
        """In the audit list, an empty address is nobody's."""
        theirs = self.address == person
        return theirs if self.erasing == "row" else theirs & (self.address != "")


# Every table that holds an address must be here. Listing, export and erasure all work from this list.
PLACES = (
    KeptIn("run", run_table.c.owner),
    KeptIn("review", tables.review_table.c.run_id, ("run_id", "cause", "resolved")),
    KeptIn("checked answer", tables.spot_check_table.c.run_id, ("run_id", "verdict", "marked_at")),
    KeptIn("test question", eval_table.c.asked_by, ("question", "label", "as_of", "added_at")),
    KeptIn("message to HR", tables.inbox_table.c.run_id, ("run_id", "sent_at", "status", "note", "replies")),
    KeptIn("approved wording", tables.wording_table.c.run_id, ("run_id", "wording", "is_same")),
    KeptIn("approved question", tables.asker_table.c.address, ("answer_id",)),
    KeptIn("approval", tables.approved_table.c.approved_by, ("id", "approved_at"), "address"),
    KeptIn("waiting mail", tables.outbox_table.c.recipient, ("subject", "body")),
    KeptIn("chat message", chat_table.c.owner, ("service", "account", "chat", "received_at", "text", "run_id")),
    KeptIn("chosen office", tables.office_table.c.address, ("label",)),
    KeptIn("employee record", tables.people_table.c.address, ("fields", "as_of")),
    KeptIn("pin", tables.pin_table.c.viewer, ("run_id", "pinned_at")),
    KeptIn("sign-in account", tables.account_table.c.address, ("issuer", "subject", "bound_at", "released_at")),
    KeptIn("audited use", tables.audit_table.c.whose, ("at", "action", "subject"), "address"),
    KeptIn("audited action", tables.audit_table.c.who, ("at", "action", "subject"), "address, by another"),
)


class PersonalData(Store):
    def people(self, viewer: Viewer) -> list[str]:
        """Everyone of whom anything is kept. The empty address stands for what was saved without sign-in."""
        everywhere = [
            select(place.address).where(place.address.is_not(None) if place.erasing == "row" else place.address != "")
            for place in PLACES
        ]
        return sorted(set(self._for_hr(viewer).values(union(*everywhere))) - {ERASED, ITS_OWNER})

    def kept(self, viewer: Viewer, person: str) -> dict[str, int]:
        """The noun of each place that has something of theirs, with how many."""
        viewer.require_self_or_hr(person)
        counts = {place.noun: self._database.value(place.select(person, func.count())) for place in PLACES}
        return {noun: count for noun, count in counts.items() if count}

    def besides_runs(self, viewer: Viewer, person: str) -> list[dict[str, Any]]:
        """The other rows, for an export."""
        viewer.require_self_or_hr(person)
        found = []
        for place in (place for place in PLACES if place.exported):
            query = place.select(person, *(place.column.table.c[name] for name in place.exported))
            found += [{"kind": place.noun, **row._asdict()} for row in self._database.read(query)]
        if found and person not in viewer.owners:
            self._database.transact(audit.record_once, viewer, "exported", "what is kept besides runs", person)
        return found

    def erase(self, viewer: Viewer, person: str) -> int:
        """How many of their runs there were. Copies of their questions go too, and approved answers to them."""
        viewer.require_self_or_hr(person)
        with self._database.transaction() as connection:
            erased = delete_with_copies(connection, run_table.c.owner == person)
            who = viewer if viewer.is_hr else Viewer(ERASED)  # an employee who erases themselves leaves no address
            others = sum(remove_answer(connection, who, each.id) for each in answers_in_words_of(connection, person))
            others += sum(_erase_from(connection, place, viewer, person) for place in PLACES)
            if erased or others:
                audit.record(connection, who, "erased", f"{erased} run{'' if erased == 1 else 's'}", ERASED)
        self._database.scrub()
        return erased

    def erase_before(self, moment: datetime) -> int:
        with self._database.transaction() as connection:
            erased = delete_with_copies(connection, run_table.c.started_at < moment)
            connection.execute(delete(chat_table).filter_by(run_id=None).where(chat_table.c.received_at < moment))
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


def delete_with_copies(connection: Connection, wanted: ColumnElement[bool], own_too: bool = False) -> int:
    """How many runs were wanted. Others' "Ask again" copies go with them, as nothing could find those afterwards."""
    take_turn(connection)
    if not (ids := set(connection.scalars(select(run_table.c.id).where(wanted)))):
        return 0
    turns = _Turns(connection, wanted)
    originals = [turns.by_id[run_id] for run_id in ids if run_id in turns.by_id]
    _note_who_asked(connection, turns, originals)
    gone = turns.with_copies(originals, own_too)
    deleted = _delete(connection, ids)
    _delete(connection, gone.keys() - ids)
    for run_id, questions in turns.followers(gone).items():
        _take_words_out(connection, run_id, questions)
    return deleted


def _delete(connection: Connection, ids: Iterable[str]) -> int:
    return sum(connection.execute(delete(run_table).where(run_table.c.id.in_(some))).rowcount for some in batches(ids))


class _Turns:
    """The conversations of some runs, and all that hold a copy: which run was asked with which in view."""

    def __init__(self, connection: Connection, wanted: ColumnElement[bool]) -> None:
        column = run_table.c
        involved = select(column.conversation_id).where(wanted | (column.repeats != "")).correlate(None)
        query = select(*column["id", "owner", "conversation_id", "question", "started_at", "repeats"])
        query = query.where(column.conversation_id.in_(involved)).order_by(column.started_at, column.id)
        self.by_id = {turn.id: turn for turn in connection.execute(query)}
        self._conversations: dict[str, list[Row]] = defaultdict(list)
        self._copies: dict[str, list[Row]] = defaultdict(list)
        for turn in self.by_id.values():
            self._conversations[turn.conversation_id].append(turn)
            self._copies[turn.repeats].append(turn)

    def around(self, run: Row) -> tuple[list[Row], list[Row]]:
        """The turns before it and those after it. HR goes on with conversations that were saved without sign-in."""
        turns = self._conversations[run.conversation_id]
        turns = [turn for turn in turns if turn.owner == run.owner or not (turn.owner and run.owner)]
        place = turns.index(run)
        return turns[:place], turns[place + 1 :]

    def with_copies(self, originals: Iterable[Row], own_too: bool) -> dict[str, set[str]]:
        """Each run that must go, with the questions that came into its conversation through it."""
        gone = {run.id: {run.question} for run in originals}
        waiting = [(run, own_too) for run in originals]
        while waiting:
            run, every_copy = waiting.pop()
            for copy in self._copies.get(run.id, ()):
                if copy.id not in gone and (every_copy or copy.owner != run.owner):
                    questions = gone[run.id] | {turn.question for turn in self.around(run)[0]}
                    # "Search the web" and "Make it a report" ask the same question once more.
                    for each in (copy, *(turn for turn in self.around(copy)[1] if turn.question == copy.question)):
                        gone[each.id] = questions
                        waiting.append((each, True))
        return gone

    def followers(self, gone: dict[str, set[str]]) -> dict[str, set[str]]:
        """Each run that stays, with those of the questions that it was shown. A copy is shown what its original was."""
        shown: dict[str, set[str]] = defaultdict(set)
        waiting = [(turn, gone[run_id]) for run_id in gone for turn in self.around(self.by_id[run_id])[1]]
        while waiting:
            turn, questions = waiting.pop()
            if not questions <= shown[turn.id]:
                shown[turn.id] |= questions
                for copy in self._copies.get(turn.id, ()):
                    waiting += [(each, questions) for each in (copy, *self.around(copy)[1])]
        return {run_id: questions for run_id, questions in shown.items() if run_id not in gone}


def _note_who_asked(connection: Connection, turns: _Turns, runs: Iterable[Row]) -> None:
    """A test question that HR typed in after someone had asked it is theirs, and only their run shows that."""
    listed = defaultdict(list)
    unclaimed = select(*eval_table.c["id", "folded", "added_at"]).where(eval_table.c.asked_by.is_(None))
    for row in connection.execute(unclaimed):
        listed[row.folded].append(row)
    if not listed:
        return
    from agent.language.follow_up import earlier_topic, spelt_out  # brings the stemmer

    for run in runs:
        topic = earlier_topic(run.question, [turn.question for turn in turns.around(run)[0]])
        for wording in {fold(run.question), fold(spelt_out(run.question, topic))}:
            for row in listed.get(wording, ()):
                if run.started_at <= row.added_at:
                    connection.execute(update(eval_table).where(eval_table.c.id == row.id).values(asked_by=run.owner))


def _take_words_out(connection: Connection, run_id: str, questions: set[str]) -> None:
    if not (row := connection.execute(rows.select_runs().where(run_table.c.id == run_id)).first()):
        return
    try:
        run = _without(rows.to_stored_run(row), questions)
    except StoreError:  # nobody can read a damaged run, and nothing can be taken out of it
        _delete(connection, [run_id])
        return
    if run.outcome == "running":  # its next save would put the words back
        run.outcome, run.error = "interrupted", rows.STOPPED
    connection.execute(update(run_table).where(run_table.c.id == run_id).values(rows.progress_columns(run)))
    connection.execute(update(record_table).where(record_table.c.run_id == run_id).values(record=rows.to_record(run)))
    for table in (tables.citation_table, tables.gap_table):
        connection.execute(delete(table).where(table.c.run_id == run_id))
    write_insight_rows(connection, [run])


def _without(run: Run, questions: set[str]) -> Run:
    """A word stays if the run's own question or passages have it too."""
    from rag.tokens import UNSPACED, term, words  # brings the stemmer

    # The other sources were only carried over from earlier turns, and so show what was asked there.
    used: set[int | None] = {match.n for step in run.steps for match in step.matches}
    used |= {claim.source for step in run.steps for claim in step.claims}
    used |= {n for conflict in run.conflicts for n in conflict.sources}
    run.sources = [source for source in run.sources if source.cited or source.suggested or source.n in used]
    own = [run.question, *(f"{each.heading} {each.text}" for each in run.sources if each.kind != "web")]
    private = set(map(term, words(" ".join(questions)))) - set(map(term, words(" ".join(own)))) - {""}
    whole = {question for question in questions if len(words(question)) > 1 and not any(question in t for t in own)}

    def cleared(text: str) -> str:
        found = {word for word in words(text) if term(word) in private} | {each for each in whole if each in text}
        patterns = [
            re.escape(each) if UNSPACED.search(each) else rf"(?<![A-Za-z\d]){re.escape(each)}(?![A-Za-z\d])"
            for each in sorted(found, key=len, reverse=True)
        ]
        return re.sub("|".join([CITATION.pattern, *patterns]), lambda match: match[0] if match[1] else REMOVED, text)

    def walk(name: str, value: Any) -> Any:
        if name == "messages":  # they hold the conversation word for word, answers included
            return []
        if isinstance(value, dict):
            return {key: walk(key, each) for key, each in value.items()}
        if isinstance(value, list):
            return [walk(name, each) for each in value]
        return cleared(value) if name in _FREE_TEXT and isinstance(value, str) else value

    # Quote mode answers in the handbook's words and the app's own.
    fields = _WRITTEN_LATER if run.calls or run.plan or run.model != "quotes" else {"steps"}
    return Run.model_validate(run.model_dump() | walk("", run.model_dump(include=fields)))
