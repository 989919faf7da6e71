"""What people decide about saved runs: reviews, the weekly check, pins, dismissals and the test list."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Table, delete, func, literal, select

from agent.errors import InputError
from agent.records import Run, new_id, now
from agent.store import audit, rows
from agent.store.columns import fold
from agent.store.database import Store, insert_new, put, upsert
from agent.store.filters import RunFilter, conditions, visible_run, visible_to
from agent.store.rows import RunSummary
from agent.store.tables import dismissal_table, eval_table, pin_table, review_table, run_table, spot_check_table
from agent.viewer import Viewer

CAUSES = {
    "wrong_passage": "Wrong passage",
    "outdated_document": "Outdated document",
    "missing_policy": "Missing policy",
}
Judgement = Literal["right", "wrong", "unsure"]
APPROVED = "approved"  # stands for the model where HR's own answer was given


@dataclass(frozen=True)
class Review:
    run: Run
    cause: str  # a key of CAUSES, or empty
    resolved: bool


@dataclass(frozen=True)
class EvalQuestion:
    question: str
    expected: str  # as in the "expected" column of a list for `policydesk eval`
    label: str = ""  # the office or group that it is asked for
    as_of: date | None = None  # None: the day on which the list is run
    id: str = ""  # empty until it is on the list


class ReviewStore(Store):
    def count(self, viewer: Viewer, resolved: bool) -> int:
        query = select(func.count()).select_from(run_table.outerjoin(review_table))
        return self._for_hr(viewer).value(query.where(_rated_down(resolved)))

    def queue(
        self, viewer: Viewer, resolved: bool, offset: int = 0, limit: int | None = None, among: list[str] | None = None
    ) -> list[Review]:
        """Newest first. `among` keeps it to the runs with these ids."""
        query = rows.select_runs().add_columns(review_table.c.cause).outerjoin_from(run_table, review_table)
        query = query.where(_rated_down(resolved)).order_by(run_table.c.started_at.desc(), run_table.c.id.desc())
        if among is not None:
            query = query.where(run_table.c.id.in_(among))
        found = self._for_hr(viewer).read(query.offset(offset).limit(limit))
        return [Review(rows.to_run(row).without_record_office(), row.cause or "", resolved) for row in found]

    def mark(self, viewer: Viewer, run_id: str, cause: str) -> None:
        if cause and cause not in CAUSES:
            raise InputError(f"“{cause}” is not a cause. Choose from {', '.join(CAUSES)}.")
        run = visible_run(viewer, run_id)
        self._for_hr(viewer).transact(_put_for_run, review_table, run, {"cause": cause}, resolved=False)

    def resolve(self, viewer: Viewer, run_id: str, resolved: bool = True) -> None:
        run = visible_run(viewer, run_id)
        self._for_hr(viewer).transact(_put_for_run, review_table, run, {"resolved": resolved}, cause="")

    def dismissed(self, viewer: Viewer) -> set[str]:
        viewer.require_hr()
        return self.not_conflicts()

    def not_conflicts(self) -> set[str]:
        """Return the keys of the dismissed conflicts, of which nobody's answer warns."""
        return set(self._database.values(select(dismissal_table)))

    def dismiss(self, viewer: Viewer, conflict: str, dismissed: bool = True) -> None:
        if dismissed:
            self._for_hr(viewer).transact(insert_new, dismissal_table, conflict=conflict)
        else:
            self._for_hr(viewer).write(delete(dismissal_table).filter_by(conflict=conflict))

    def eval_questions(self, viewer: Viewer) -> list[EvalQuestion]:
        """Oldest first."""
        query = select(*eval_table.c["question", "expected", "label", "as_of", "id"]).order_by("added_at", "id")
        return [EvalQuestion(*row) for row in self._for_hr(viewer).read(query)]

    def save_eval_question(self, viewer: Viewer, listed: EvalQuestion, from_run: str = "") -> None:
        """Once for each office and day, with the fact given last. An edited question is still its asker's."""
        same = {"folded": fold(listed.question), "label": listed.label, "as_of": listed.as_of}
        with self._change_by(viewer) as connection:
            edited = connection.execute(select(eval_table).filter_by(id=listed.id)).all()
            if listed.id and not edited:
                raise InputError("That question has been taken off the list meanwhile, so nothing was saved.")
            known = [*edited, *connection.execute(delete(eval_table).filter_by(**same).returning(eval_table))]
            askers = [*(row.asked_by for row in known), asker_of(connection, from_run) if from_run else None]
            asker = next((each for each in askers if each is not None), None)
            row = {"id": known[0].id, "added_at": known[0].added_at} if known else {"id": new_id(), "added_at": now()}
            put(connection, eval_table, **asdict(listed) | same | row, asked_by=asker)

    def remove_eval_question(self, viewer: Viewer, question_id: str) -> None:
        with self._change_by(viewer) as connection:
            if connection.execute(delete(eval_table).filter_by(id=question_id)).rowcount:
                audit.record(connection, viewer, "removed a test question", question_id)


class SpotCheckStore(Store):
    """HR's verdicts on answers drawn at random. Each holds no words and no address, and is deleted with its run."""

    def unmarked(self, viewer: Viewer, since: date, limit: int) -> list[str]:
        """Return the ids of answers in a random order that holds from one call to the next, as ids are random."""
        query = select(run_table.c.id).where(*conditions(viewer, RunFilter(since=since)))
        query = query.filter_by(outcome="answered", repeats="").outerjoin(spot_check_table).filter_by(run_id=None)
        return self._for_hr(viewer).values(query.order_by(run_table.c.id).limit(limit))

    def marked_since(self, viewer: Viewer, moment: datetime) -> dict[str, Judgement]:
        """Return each run's verdict by its id, the latest last."""
        query = select(spot_check_table).where(spot_check_table.c.marked_at >= moment).order_by("marked_at")
        return {row.run_id: row.verdict for row in self._for_hr(viewer).read(query)}

    def by_model(self, viewer: Viewer, since: date | None) -> dict[str, Counter[str]]:
        """Count the verdicts on the answers that were given since that day."""
        query = select(spot_check_table).join(run_table).where(*conditions(viewer, RunFilter(since=since)))
        counts = defaultdict[str, Counter[str]](Counter)
        for row in self._for_hr(viewer).read(query):
            counts[row.model][row.verdict] += 1
        return counts

    def mark(self, viewer: Viewer, run: Run, verdict: Judgement) -> None:
        fields = {"verdict": verdict, "model": APPROVED if run.approved else run.model, "marked_at": now()}
        self._for_hr(viewer).transact(_put_for_run, spot_check_table, visible_run(viewer, run.id), fields)

    def unmark(self, viewer: Viewer, run_id: str) -> None:
        self._for_hr(viewer).write(delete(spot_check_table).filter_by(run_id=run_id))


class PinStore(Store):
    """The runs that each presenter has pinned as their tour."""

    def add(self, viewer: Viewer, run_id: str) -> None:
        """Does nothing if the run is pinned already, or is not the viewer's to see."""
        run = visible_run(viewer, run_id)
        self._database.transact(_put_for_run, pin_table, run, {"viewer": viewer.id}, pinned_at=now())

    def remove(self, viewer: Viewer, run_id: str) -> None:
        self._database.write(delete(pin_table).filter_by(viewer=viewer.id, run_id=run_id))

    def has(self, viewer: Viewer, run_id: str) -> bool:
        return bool(self._database.read(select(pin_table).filter_by(viewer=viewer.id, run_id=run_id)))

    def runs(self, viewer: Viewer) -> list[RunSummary]:
        """In the order that they were pinned."""
        query = rows.select_summaries().join(pin_table).filter_by(viewer=viewer.id).where(visible_to(viewer))
        return [RunSummary(*row) for row in self._database.read(query.order_by(pin_table.c.pinned_at))]


def asker_of(connection: Connection, run_id: str) -> str:
    """Of a copy, whoever asked it first."""
    owners: dict[str, str] = {}
    query = select(run_table.c.owner, run_table.c.repeats)
    while run_id not in owners and (run := connection.execute(query.where(run_table.c.id == run_id)).first()):
        owners[run_id], run_id = run.owner, run.repeats
    if not owners:
        raise InputError("That run has been deleted meanwhile, so its question was not kept.")
    return list(owners.values())[-1]


def _put_for_run(
    connection: Connection, table: Table, run: ColumnElement[bool], changes: dict[str, Any], **at_first: object
) -> None:
    """Add or change the row that belongs to this run, unless the run has been deleted meanwhile."""
    row = at_first | changes
    values = select(run_table.c.id, *(literal(value, table.c[name].type) for name, value in row.items())).where(run)
    adding = upsert(connection, table).from_select(["run_id", *row], values)
    connection.execute(adding.on_conflict_do_update(index_elements=table.primary_key, set_=changes))


def _rated_down(resolved: bool) -> ColumnElement[bool]:
    """By its asker, or by HR in the weekly check."""
    wrong = select(spot_check_table.c.run_id).where(spot_check_table.c.verdict == "wrong")
    is_down = (run_table.c.rating == "down") | run_table.c.id.in_(wrong)
    return is_down & (func.coalesce(review_table.c.resolved, False) == resolved)
