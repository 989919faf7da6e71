"""Connections, and database faults in words that a user can act on."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, Executable, QueuePool, Row, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from agent.errors import StoreError
from agent.store.schema import migrate

BUSY_SECONDS = 15

_RESTORE = "Restore the file from a backup, or move it away to start an empty history."
_PERMISSIONS = "Check that you may write there, or set POLICYDESK_HOME to another folder."
# Words in the database's message -> the next step.
_NEXT_STEPS = {
    "locked": "Close any other program that has it open, then try again.",
    "is full": "Free some disk space, then try again.",
    "disk i/o": "Check that the disk has room and is connected, then try again.",
    "not a database": _RESTORE,
    "malformed": _RESTORE,
    "readonly": _PERMISSIONS,
    "unable to open": _PERMISSIONS,
}
_OTHERWISE = "Check that the database is available and that POLICYDESK_DATABASE_URL, if set, is right."


class Database:
    def __init__(self, url: str) -> None:
        try:
            self._url = make_url(url)
            self._engine = _create_engine(self._url)
        except (ArgumentError, ValueError):
            raise StoreError(
                "POLICYDESK_DATABASE_URL is not a database address that can be used. "
                "Write it like sqlite:///path/to/runs.db, or remove it."
            ) from None
        except ImportError as error:
            raise StoreError(
                f"POLICYDESK_DATABASE_URL needs the driver {error.name}. Install it, or remove the setting."
            ) from None
        except OSError as error:
            raise StoreError(
                f"The run history cannot be kept at {self._url.database}: {error.strerror}. {_PERMISSIONS}"
            ) from None
        try:
            with self.transaction() as connection:
                migrate(connection)
        except StoreError:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except SQLAlchemyError as error:
            # Not chained: a driver's own error can repeat the password.
            raise StoreError(self._explain(error)) from None

    def read(self, query: Executable) -> list[Row]:
        with self.transaction() as connection:
            return list(connection.execute(query))

    def write(self, statement: Executable) -> int:
        """How many rows it changed."""
        with self.transaction() as connection:
            return connection.execute(statement).rowcount

    def close(self) -> None:
        self._engine.dispose()

    def _explain(self, error: SQLAlchemyError) -> str:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0].rstrip(".")
        for password in (self._url.password, self._url.query.get("password")):
            if password:
                cause = cause.replace(str(password), "[password hidden]")
        place = f" at {self._url.database}" if self._engine.name == "sqlite" else ""
        next_step = next((step for words, step in _NEXT_STEPS.items() if words in cause.lower()), _OTHERWISE)
        return f"The run history{place} cannot be used: {cause}. {next_step}"


def _create_engine(url: URL) -> Engine:
    if url.get_backend_name() != "sqlite":
        return create_engine(url, hide_parameters=True, pool_pre_ping=True)
    on_disk = url.database not in (None, "", ":memory:")
    engine = create_engine(
        url,
        hide_parameters=True,
        connect_args={"timeout": BUSY_SECONDS, "check_same_thread": False},
        # A database in memory lives in one connection, so threads take turns with it.
        poolclass=QueuePool,
        pool_size=5 if on_disk else 1,
        max_overflow=-1 if on_disk else 0,
    )
    if on_disk:
        Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The switch to WAL ignores the busy timeout, and fails when two processes make it at once.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").close()
            break
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL"):
        connection.execute(f"PRAGMA {pragma}").close()
