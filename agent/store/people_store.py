"""Each person's row of the sheet that HR imports. An import replaces them all, in one transaction."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row, delete, func, insert, select

from agent.errors import InputError
from agent.language.columns import KEEP
from agent.records import now
from agent.store import audit
from agent.store.database import Store, put
from agent.store.tables import people_sheet_table, people_table
from agent.viewer import Viewer

ADDRESS, OFFICE = "address", "office"


@dataclass(frozen=True)
class Person:
    email: str
    fields: dict[str, str]  # by column, in the sheet's order
    office_column: str
    as_of: date  # the sheet's date

    @property
    def office(self) -> str:
        return self.fields.get(self.office_column, "")


class PeopleSheet(BaseModel, frozen=True):
    """What is known of the sheet besides its rows. Each field is stored by itself, so a new one needs a default."""

    file: str = ""
    as_of: date | None = None
    roles: dict[str, str] = {}  # by column
    hosted: list[str] = []  # the columns that may go to a hosted model
    tried_at: datetime | None = None  # the last sync
    error: str = ""  # of that try

    @property
    def columns(self) -> list[str]:
        return [column for column, role in self.roles.items() if role in (KEEP, OFFICE)]


class PeopleStore(Store):
    def sheet(self) -> PeopleSheet:
        return self._database.transact(_sheet)

    def own(self, viewer: Viewer) -> Person | None:
        """The only way to a row for someone who is not in HR."""
        query = select(people_table).filter_by(address=viewer.id)
        return next(map(_person, self._database.read(query)), None) if viewer.signed_in else None

    def all(self, viewer: Viewer) -> list[Person]:
        return sorted(map(_person, self._for_hr(viewer).read(select(people_table))), key=lambda person: person.email)

    def listed(self, viewer: Viewer) -> list[Person]:
        """For someone to read, which is audited."""
        if people := self.all(viewer):
            self._database.transact(audit.record_once, viewer, "listed employee records", self.sheet().file)
        return people

    def count(self) -> int:
        return self._database.value(select(func.count()).select_from(people_table))

    def replace(self, viewer: Viewer, people: Sequence[Person], sheet: PeopleSheet, action: str) -> None:
        """A column may still go to a hosted model only if the new sheet has it too."""
        rows = [_row(person) for person in people]
        with self._change_by(viewer) as connection:
            before = _sheet(connection)
            connection.execute(delete(people_table))
            if rows:
                connection.execute(insert(people_table), rows)
            hosted = [column for column in before.hosted if column in sheet.columns]
            _save(connection, **sheet.model_dump(include={"file", "as_of", "roles", "error"}), hosted=hosted)
            audit.record(connection, viewer, action, sheet.file or before.file)
        self._database.clear_traces()

    def allow_hosted(self, viewer: Viewer, column: str, allowed: bool) -> None:
        """One column at a time, so that two people's choices do not undo each other."""
        with self._change_by(viewer) as connection:
            if column not in (sheet := _sheet(connection)).columns:
                raise InputError(f"The records have no column “{column}”. They have: {', '.join(sheet.columns)}.")
            if allowed != (column in sheet.hosted):
                _save(connection, hosted=sorted({column}.symmetric_difference(sheet.hosted)))
                action = "let a column go to a hosted model" if allowed else "kept a column from hosted models"
                audit.record(connection, viewer, action, column)

    def note_sync(self, error: str) -> None:
        with self._database.in_turn() as connection:
            _save(connection, tried_at=now(), error=error)


def _sheet(connection: Connection) -> PeopleSheet:
    return PeopleSheet(**{row.name: json.loads(row.value) for row in connection.execute(select(people_sheet_table))})


def _save(connection: Connection, **fields: Any) -> None:
    for name, value in fields.items():
        put(connection, people_sheet_table, name=name, value=json.dumps(value, default=str))


def _row(person: Person) -> dict[str, Any]:
    fields = json.dumps(person.fields, ensure_ascii=False)
    return {"address": person.email, "fields": fields, "office_column": person.office_column, "as_of": person.as_of}


def _person(row: Row) -> Person:
    return Person(row.address, json.loads(row.fields), row.office_column, row.as_of)
