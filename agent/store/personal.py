"""Erase one person's runs, or old ones, so that their text is really gone."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, select, update

from agent.store import audit
from agent.store.database import Database
from agent.store.rows import stored_time
from agent.store.tables import audit_table, eval_table, pin_table, run_table
from agent.store.text import fold, storable
from agent.viewer import Viewer

ERASED = "(erased)"


class PersonalData:
    def __init__(self, database: Database) -> None:
        self._database = database

    def people(self, viewer: Viewer) -> list[str]:
        viewer.require_hr()
        return sorted(row.owner for row in self._database.read(select(run_table.c.owner).distinct()))

    def erase(self, viewer: Viewer, person: str) -> int:
        """How many of their runs there were. Copies that HR made of their questions go too."""
        if person != viewer.id:
            viewer.require_hr()
        theirs = run_table.c.owner == storable(person)
        with self._database.transaction() as connection:
            questions = [fold(question) for question in connection.scalars(select(run_table.c.question).where(theirs))]
            listed = connection.execute(select(eval_table.c.id, eval_table.c.folded)).all()
            asked = set(questions)
            connection.execute(
                delete(eval_table).where(eval_table.c.id.in_([id for id, text in listed if text in asked]))
            )
            _delete_with_repeats(connection, theirs)
            connection.execute(delete(pin_table).where(pin_table.c.viewer == person))
            if person:
                connection.execute(update(audit_table).where(audit_table.c.whose == person).values(whose=ERASED))
            if person != viewer.id:
                audit.record(connection, viewer, "erased", f"{len(questions)} runs", ERASED)
        self._database.scrub()
        return len(questions)

    def erase_before(self, moment: datetime) -> int:
        erased = self._database.write(delete(run_table).where(run_table.c.started_at < stored_time(moment)))
        if erased:
            self._database.scrub()
        return erased


def _delete_with_repeats(connection: Connection, wanted: ColumnElement[bool]) -> None:
    """ "Ask again" starts a conversation that holds the question, and sends the model what came before it."""
    column = run_table.c
    repeats = select(column.conversation_id).where(column.repeats.in_(select(column.id).where(wanted).correlate(None)))
    conversations = list(connection.scalars(repeats.where(~wanted)))
    if conversations:
        _delete_with_repeats(connection, wanted | column.conversation_id.in_(conversations))
    else:
        connection.execute(delete(run_table).where(wanted))
