"""The runs that each presenter has pinned as their tour."""

from sqlalchemy import delete, select

from agent.records import now
from agent.store import rows
from agent.store.database import Store
from agent.store.filters import visible_run, visible_to
from agent.store.rows import RunSummary
from agent.store.tables import pin_table, run_table
from agent.viewer import Viewer


class PinStore(Store):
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
        return [rows.to_summary(row) for row in self._database.read(query)]
