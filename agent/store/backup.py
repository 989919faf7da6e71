"""Copy a SQLite database to a file or to PostgreSQL, while others go on writing. The source is never changed."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import Connection, LargeBinary, Table, func, insert, select

from agent.errors import InputError, SettingsError, StoreError
from agent.settings import Settings
from agent.store.columns import BATCH
from agent.store.database import BUSY_SECONDS, Database, parse_url
from agent.store.scratch import scratch_folder
from agent.store.tables import metadata


def back_up(settings: Settings, target: Path) -> None:
    url = parse_url(settings.store_url)
    if url.get_backend_name() != "sqlite":
        raise SettingsError("The run history is in PostgreSQL. Back it up with pg_dump, as docs/deploying.md shows.")
    _copy_file(Path(url.database or ""), target, settings.home)


def _copy_file(source: Path, target: Path, home: Path) -> None:
    """The target appears whole or not at all, and only its owner can read it."""
    try:
        if not source.is_file():
            raise InputError(f"There is no run history at {source}. Check the path and POLICYDESK_HOME.")
        if target.exists():
            raise InputError(f"{target} is already there. Give the backup a new file name.")
        with scratch_folder(home, target.parent) as folder:
            draft = folder / "runs.db"
            draft.touch(mode=0o600)
            _snapshot(source, draft)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}. Choose another place for it.") from None
    except sqlite3.Error as error:
        raise StoreError(
            f"{source} could not be copied: {error}. Check that it is a run history and that {target.parent} has room."
        ) from None


def _snapshot(source: Path, target: Path) -> None:
    # Only an empty host is allowed in the address, so a Windows network path keeps its server in the path.
    address = source.absolute().as_uri().replace("file://", "file:////", source.drive.startswith("\\\\"))
    with closing(sqlite3.connect(f"{address}?mode=ro", uri=True, timeout=BUSY_SECONDS)) as connection:
        connection.execute("SELECT version_num FROM alembic_version").fetchall()  # fails for another program's file
        connection.execute("VACUUM INTO ?", [str(target)])


def copy_to_postgres(settings: Settings, source: Path) -> dict[str, int]:
    """Return the number of rows copied for each table. Everything is copied or nothing is."""
    if parse_url(settings.store_url).get_backend_name() == "sqlite":
        raise SettingsError(
            "There is no PostgreSQL database to copy to. "
            "Set POLICYDESK_DATABASE_URL to one, like postgresql://user:password@host/database."
        )
    temporary = Path(tempfile.gettempdir())
    with closing(Database(settings.store_url)) as target, scratch_folder(settings.home, temporary) as folder:
        with target.transaction() as connection:
            _refuse_unless_empty(connection)
        # From a snapshot, which can be brought up to date without touching the source.
        _copy_file(source, snapshot := folder / "runs.db", settings.home)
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
        writing.execute(insert(table), list(map(dict, batch)))
        copied += len(batch)
    key = table.autoincrement_column
    if key is not None and copied:  # or the next new row would be given a number that is taken
        writing.execute(select(func.setval(func.pg_get_serial_sequence(table.name, key.name), func.max(key))))
    return copied
