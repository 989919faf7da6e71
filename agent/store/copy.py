"""Move a SQLite home's contents to PostgreSQL."""

import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import Connection, LargeBinary, Table, func, insert, select

from agent.errors import InputError
from agent.store.backup import back_up
from agent.store.database import Database
from agent.store.scratch import scratch_folder
from agent.store.tables import metadata
from agent.store.text import BATCH


def copy_to_postgres(source: Path, target: Database, home: Path) -> dict[str, int]:
    """The rows copied for each table. Everything is copied or nothing is."""
    with target.transaction() as connection:
        _refuse_unless_empty(connection)
    # From a snapshot, which can be brought up to date without touching the source.
    with scratch_folder(home, Path(tempfile.gettempdir())) as folder:
        snapshot = folder / "runs.db"
        back_up(source, snapshot, home)
        with (
            closing(Database(f"sqlite:///{quote(snapshot.as_posix(), safe='/:')}")) as origin,
            origin.transaction() as reading,
            target.transaction() as writing,
        ):
            names = map(writing.dialect.identifier_preparer.format_table, metadata.sorted_tables)
            writing.exec_driver_sql(f"LOCK TABLE {', '.join(names)} IN EXCLUSIVE MODE")
            _refuse_unless_empty(writing)
            return {table.name: _copy_table(table, reading, writing) for table in metadata.sorted_tables}


def _refuse_unless_empty(connection: Connection) -> None:
    used = [table.name for table in metadata.sorted_tables if connection.scalar(select(select(table).exists()))]
    if used:
        raise InputError(
            f"The PostgreSQL database already holds data ({', '.join(used)}), so nothing was copied. "
            "Name an empty database in POLICYDESK_DATABASE_URL."
        )


def _copy_table(table: Table, reading: Connection, writing: Connection) -> int:
    holds_files = any(isinstance(column.type, LargeBinary) for column in table.c)
    copied = 0
    for batch in reading.execute(select(table)).mappings().partitions(1 if holds_files else BATCH):
        writing.execute(insert(table), batch)
        copied += len(batch)
    key = table.autoincrement_column
    if key is not None and copied:  # or the next new row would be given a number that is taken
        writing.execute(select(func.setval(func.pg_get_serial_sequence(table.name, key.name), func.max(key))))
    return copied
