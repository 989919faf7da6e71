"""What people decide about saved runs: reviews, the weekly check, pins, dismissals and the test list."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from sqlalchemy import ColumnElement, Connection, and_, delete, func, insert, select, update

from agent.errors import InputError
from agent.records import Run, new_id, now
from agent.store import audit, rows
from agent.store.columns import fold
from agent.store.database import Store, insert_new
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
_WAITING = func.coalesce(review_table.c.resolved, False).is_(False)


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
        viewer.require_hr()
        query = select(func.count()).select_from(run_table.outerjoin(review_table))
        return self._database.value(query.where(_rated_down(viewer, resolved)))

    def queue(
        self,
        viewer: Viewer,
        resolved: bool,
        offset: int = 0,
        limit: int | None = None,
        among: Collection[str] | None = None,
    ) -> list[Review]:
        """Newest first. `among` keeps it to the runs with these ids."""
        viewer.require_hr()
        query = rows.select_runs().add_columns(review_table.c.cause)
        query = query.outerjoin(review_table, review_table.c.run_id == run_table.c.id)
        query = query.where(_rated_down(viewer, resolved))
        query = query.order_by(run_table.c.started_at.desc(), run_table.c.id.desc())
        if among is not None:
            query = query.where(run_table.c.id.in_(among))
        found = self._database.read(query.offset(offset).limit(limit))
        return [Review(rows.to_run(row).without_record_office(), row.cause or "", resolved) for row in found]

    def mark(self, viewer: Viewer, run_id: str, cause: str) -> None:
        if cause and cause not in CAUSES:
            raise InputError(f"“{cause}” is not a cause. Choose from {', '.join(CAUSES)}.")
        self._review(viewer, run_id, cause=cause)

    def resolve(self, viewer: Viewer, run_id: str, resolved: bool = True) -> None:
        self._review(viewer, run_id, resolved=resolved)

    def dismissed(self, viewer: Viewer) -> set[str]:
        viewer.require_hr()
        return self.not_conflicts()

    def not_conflicts(self) -> set[str]:
        """Return the keys of the dismissed conflicts, of which nobody's answer warns."""
        return set(self._database.values(select(dismissal_table)))

    def dismiss(self, viewer: Viewer, conflict: str, dismissed: bool = True) -> None:
        viewer.require_hr()
        with self._database.transaction() as connection:
            if dismissed:
                insert_new(connection, dismissal_table, conflict=conflict)
            else:
                connection.execute(delete(dismissal_table).where(dismissal_table.c.conflict == conflict))

    def eval_questions(self, viewer: Viewer) -> list[EvalQuestion]:
        """Oldest first."""
        viewer.require_hr()
        query = select(*eval_table.c["question", "expected", "label", "as_of", "id"])
        query = query.order_by(*eval_table.c["added_at", "id"])
        return [EvalQuestion(*row) for row in self._database.read(query)]

    def save_eval_question(self, viewer: Viewer, listed: EvalQuestion, from_run: str = "") -> None:
        """Once for each office and day, with the fact given last. An edited question is still its asker's."""
        viewer.require_hr()
        same = {"folded": fold(listed.question), "label": listed.label, "as_of": listed.as_of}
        fields = {"question": listed.question, "expected": listed.expected, **same}
        column = eval_table.c
        with self._database.in_turn() as connection:
            twins = connection.execute(select(column.id, column.asked_by).filter_by(**same)).all()
            if listed.id and not connection.scalar(select(column.id).where(column.id == listed.id)):
                raise InputError("That question has been taken off the list meanwhile, so nothing was saved.")
            askers = [*(twin.asked_by for twin in twins), asker_of(connection, from_run) if from_run else None]
            asker = next((each for each in askers if each is not None), None)
            kept = listed.id or (twins[0].id if twins else "")
            connection.execute(delete(eval_table).filter_by(**same).where(column.id != kept))
            if kept:
                changed = update(eval_table).values(**fields, asked_by=func.coalesce(column.asked_by, asker))
                connection.execute(changed.where(column.id == kept))
            else:
                added = {"id": new_id(), "added_at": now(), "asked_by": asker}
                connection.execute(insert(eval_table), added | fields)

    def remove_eval_question(self, viewer: Viewer, question_id: str) -> None:
        viewer.require_hr()
        with self._database.transaction() as connection:
            if connection.execute(delete(eval_table).where(eval_table.c.id == question_id)).rowcount:
                audit.record(connection, viewer, "removed a test question", question_id)

    def _review(self, viewer: Viewer, run_id: str, **fields: object) -> None:
        """Does nothing if the run is not the viewer's to see."""
        viewer.require_hr()
        with self._database.transaction() as connection:
            first = {"cause": "", "resolved": False} | fields
            adding = rows.row_for_run(connection, review_table, visible_run(viewer, run_id), **first)
            connection.execute(adding.on_conflict_do_update(index_elements=["run_id"], set_=fields))


class SpotCheckStore(Store):
    """HR's verdicts on answers drawn at random. Each holds no words and no address, and is deleted with its run."""

    def unmarked(self, viewer: Viewer, since: date, limit: int) -> list[str]:
        """Return the ids of answers in a random order that holds from one call to the next, as ids are random."""
        viewer.require_hr()
        query = select(run_table.c.id).where(*conditions(viewer, RunFilter(since=since)))
        query = query.where(run_table.c.outcome == "answered", run_table.c.repeats == "")
        query = query.where(run_table.c.id.not_in(select(spot_check_table.c.run_id)))
        return self._database.values(query.order_by(run_table.c.id).limit(limit))

    def marked_since(self, viewer: Viewer, moment: datetime) -> dict[str, Judgement]:
        """Return each run's verdict by its id, the latest last."""
        viewer.require_hr()
        column = spot_check_table.c
        query = select(column.run_id, column.verdict).where(column.marked_at >= moment)
        return {row.run_id: row.verdict for row in self._database.read(query.order_by(column.marked_at))}

    def by_model(self, viewer: Viewer, since: date | None) -> dict[str, Counter[str]]:
        """Count the verdicts on the answers that were given since that day."""
        viewer.require_hr()
        kinds = spot_check_table.c["model", "verdict"]
        query = select(*kinds, func.count()).join_from(spot_check_table, run_table).group_by(*kinds)
        counts = defaultdict[str, Counter[str]](Counter)
        for model, verdict, number in self._database.read(query.where(*conditions(viewer, RunFilter(since=since)))):
            counts[model][verdict] = number
        return counts

    def mark(self, viewer: Viewer, run: Run, verdict: Judgement) -> None:
        """Does nothing if the run has been deleted meanwhile."""
        viewer.require_hr()
        fields = {"verdict": verdict, "model": APPROVED if run.approved else run.model, "marked_at": now()}
        with self._database.transaction() as connection:
            adding = rows.row_for_run(connection, spot_check_table, run_table.c.id == run.id, **fields)
            connection.execute(adding.on_conflict_do_update(index_elements=["run_id"], set_=fields))

    def unmark(self, viewer: Viewer, run_id: str) -> None:
        viewer.require_hr()
        self._database.write(delete(spot_check_table).where(spot_check_table.c.run_id == run_id))


class PinStore(Store):
    """The runs that each presenter has pinned as their tour."""

    def add(self, viewer: Viewer, run_id: str) -> None:
        """Does nothing if the run is pinned already, or is not the viewer's to see."""
        with self._database.transaction() as connection:
            pin = {"viewer": viewer.id, "pinned_at": now()}
            adding = rows.row_for_run(connection, pin_table, visible_run(viewer, run_id), **pin)
            connection.execute(adding.on_conflict_do_nothing())

    def remove(self, viewer: Viewer, run_id: str) -> None:
        self._database.write(delete(pin_table).filter_by(viewer=viewer.id, run_id=run_id))

    def has(self, viewer: Viewer, run_id: str) -> bool:
        return bool(self._database.read(select(pin_table).filter_by(viewer=viewer.id, run_id=run_id)))

    def runs(self, viewer: Viewer) -> list[RunSummary]:
        """In the order that they were pinned."""
        query = rows.select_summaries().join(pin_table, pin_table.c.run_id == run_table.c.id)
        query = query.where(pin_table.c.viewer == viewer.id, visible_to(viewer)).order_by(pin_table.c.pinned_at)
        return [rows.RunSummary(*row) for row in self._database.read(query)]


def asker_of(connection: Connection, run_id: str) -> str:
    """Of a copy, whoever asked it first."""
    owners: dict[str, str] = {}
    query = select(run_table.c.owner, run_table.c.repeats)
    while run_id not in owners and (run := connection.execute(query.where(run_table.c.id == run_id)).first()):
        owners[run_id], run_id = run.owner, run.repeats
    if not owners:
        raise InputError("That run has been deleted meanwhile, so its question was not kept.")
    return list(owners.values())[-1]


def _rated_down(viewer: Viewer, resolved: bool) -> ColumnElement[bool]:
    """By its asker, or by HR in the weekly check."""
    wrong = select(spot_check_table.c.run_id).where(spot_check_table.c.verdict == "wrong")
    is_down = (run_table.c.rating == "down") | run_table.c.id.in_(wrong)
    return and_(visible_to(viewer), is_down, ~_WAITING if resolved else _WAITING)
