"""HR's verdicts on answers drawn at random. Each holds no words and no address, and is deleted with its run."""

from collections import Counter, defaultdict
from datetime import date, datetime
from typing import Literal

from sqlalchemy import delete, func, literal, select

from agent.language.wording import storable
from agent.records import Run, now
from agent.store import rows
from agent.store.database import Database, upsert
from agent.store.filters import RunFilter, conditions
from agent.store.tables import run_table, spot_check_table
from agent.viewer import Viewer

Judgement = Literal["right", "wrong", "unsure"]
APPROVED = "approved"  # stands for the model where HR's own answer was given


class SpotCheckStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def unmarked(self, viewer: Viewer, since: date, limit: int) -> list[str]:
        """Return the ids of answers in a random order that holds from one call to the next, as ids are random."""
        viewer.require_hr()
        query = select(run_table.c.id).where(*conditions(viewer, RunFilter(since=since)))
        query = query.where(run_table.c.outcome == "answered", run_table.c.repeats == "")
        query = query.where(run_table.c.id.not_in(select(spot_check_table.c.run_id)))
        return [row.id for row in self._database.read(query.order_by(run_table.c.id).limit(limit))]

    def marked_since(self, viewer: Viewer, moment: datetime) -> dict[str, Judgement]:
        """Return each run's verdict by its id, the latest last."""
        viewer.require_hr()
        column = spot_check_table.c
        query = select(column.run_id, column.verdict).where(column.marked_at >= rows.stored_time(moment))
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
        fields = {
            "verdict": verdict,
            "model": APPROVED if run.approved else storable(run.model),
            "marked_at": rows.stored_time(now()),
        }
        row = select(run_table.c.id, *map(literal, fields.values())).where(run_table.c.id == storable(run.id))
        with self._database.transaction() as connection:
            adding = upsert(connection, spot_check_table).from_select(["run_id", *fields], row)
            connection.execute(adding.on_conflict_do_update(index_elements=["run_id"], set_=fields))

    def unmark(self, viewer: Viewer, run_id: str) -> None:
        viewer.require_hr()
        self._database.write(delete(spot_check_table).where(spot_check_table.c.run_id == storable(run_id)))
