"""Uploaded documents, and what HR has chosen for each file."""

from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, delete, insert, select

from agent.records import new_id, now
from agent.store.database import Database
from agent.store.rows import stored_time
from agent.store.tables import document_table, option_table
from agent.store.text import storable
from agent.viewer import Viewer

UPLOADS = "uploads"


class FileOptions(BaseModel):
    """Stored as JSON, so a new field needs a default."""

    model_config = ConfigDict(frozen=True)

    searched: bool = True
    label: str = ""  # whom the file applies to


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    uploaded_at: datetime


class DocumentStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def uploads(self) -> list[Upload]:
        """By name, and then oldest first."""
        columns = document_table.c["name", "uploaded_at", "id"]
        rows = self._database.read(select(*columns).order_by(*columns))
        return [Upload(row.id, row.name, row.uploaded_at.replace(tzinfo=UTC)) for row in rows]

    def content(self, upload_id: str) -> bytes | None:
        rows = self._database.read(select(document_table.c.content).where(document_table.c.id == upload_id))
        return rows[0].content if rows else None

    def add(self, viewer: Viewer, name: str, content: bytes, replacing: str = "") -> None:
        """Takes the place of the file with this name, and of the one named by `replacing`, whose options it keeps."""
        row = {"id": new_id(), "name": name, "uploaded_at": stored_time(now()), "content": content}
        options = self.options(UPLOADS).get(replacing)
        with self._database.transaction() as connection:
            connection.execute(delete(document_table).where(document_table.c.name.in_([name, replacing])))
            connection.execute(insert(document_table), row)
            if options:
                _forget_options(connection, UPLOADS, replacing)
                _write_options(connection, UPLOADS, name, options)

    def remove(self, viewer: Viewer, name: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(document_table).where(document_table.c.name == name))
            _forget_options(connection, UPLOADS, name)

    def options(self, place: str) -> dict[str, FileOptions]:
        rows = self._database.read(select(option_table).where(option_table.c.place == storable(place)))
        return {row.name: FileOptions.model_validate_json(row.options) for row in rows}

    def set_options(self, viewer: Viewer, place: str, name: str, options: FileOptions) -> None:
        with self._database.transaction() as connection:
            _write_options(connection, storable(place), name, options)


def _forget_options(connection: Connection, place: str, name: str) -> None:
    connection.execute(delete(option_table).where(option_table.c.place == place, option_table.c.name == name))


def _write_options(connection: Connection, place: str, name: str, options: FileOptions) -> None:
    _forget_options(connection, place, name)
    connection.execute(insert(option_table), {"place": place, "name": name, "options": options.model_dump_json()})
