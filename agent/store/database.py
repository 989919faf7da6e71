"""Connections, and database faults in words that a user can act on."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, Executable, QueuePool, Row, Table, create_engine, event, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from agent.errors import SettingsError, StoreError, StoreUnavailable
from agent.store.schema import migrate
from agent.store.tables import metadata
from agent.viewer import Viewer

P = ParamSpec("P")
Result = TypeVar("Result")
BUSY_SECONDS = 15
QUICK_TO_REWRITE = 100 * 2**20  # bytes of SQLite
POSTGRES_CONNECTIONS = 15  # a process's most. Each is held for one short transaction, so more runs just take turns.
# Without these, a server that has dropped off the network is waited for over many minutes.
_POSTGRES_OPTIONS = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
    "client_encoding": "utf8",
}

_TURN_KEY = int.from_bytes(b"pol-turn")  # any number that other programs do not use
_RESTORE = "Restore the file from a backup, or move it away to start an empty history."
_PERMISSIONS = "Check that you may write there, or set POLICYDESK_HOME to another folder."
# Words in the database's message -> the next step.
_NEXT_STEPS = {
    "locked": "Close any other program that has it open, then try again.",
    "is full": "Free some disk space, then try again.",
    "no space left": "Free some disk space on the database server, then try again.",
    "disk i/o": "Check that the disk has room and is connected, then try again.",
    "not a database": _RESTORE,
    "malformed": _RESTORE,
    "readonly": _PERMISSIONS,
    "unable to open": _PERMISSIONS,
}
_OTHERWISE = "Check that the database is available and that POLICYDESK_DATABASE_URL, if set, is right."
# A connection that fails has no code, so these words tell a wrong setting from a server that is away.
_REFUSAL = re.compile("authentication failed|no password supplied|pg_hba|does not exist")
_BAD_ADDRESS = (
    "POLICYDESK_DATABASE_URL is not a database address that can be used. "
    "Write it like postgresql://user:password@host/database or sqlite:///path/to/runs.db, or remove it."
)


class BadAddress(StoreError, SettingsError):
    """A setting is at fault, not the database."""


class Database:
    def __init__(self, url: str) -> None:
        try:
            self._url = parse_url(url)
            self._engine = _create_engine(self._url)
        except (ArgumentError, ValueError):
            raise BadAddress(_BAD_ADDRESS) from None
        except ImportError:
            raise StoreError(
                "POLICYDESK_DATABASE_URL names PostgreSQL, whose driver is not installed. "
                'In Policy Desk\'s folder and environment, run: pip install ".[postgres]"'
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
    def transaction(self, durable: bool = True) -> Iterator[Connection]:
        """Unless `durable`, SQLite does not wait for the disk. A power cut may then undo it, but a crash cannot."""
        with self._in_plain_words(), self._engine.begin() as connection:
            if connection.info.get("durable", True) != durable and self._engine.name == "sqlite":
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                connection.info["durable"] = durable
            yield connection

    @contextmanager
    def in_turn(self) -> Iterator[Connection]:
        """A transaction that reads before it writes, and so first waits for any other that does."""
        with self.transaction() as connection:
            take_turn(connection)
            yield connection

    def transact(self, work: Callable[Concatenate[Connection, P], Result], *args: P.args, **named: P.kwargs) -> Result:
        """Call it in a transaction of its own."""
        with self.transaction() as connection:
            return work(connection, *args, **named)

    def read(self, query: Executable, **values: object) -> list[Row]:
        with self._in_plain_words(), self._engine.connect() as connection:
            return list(connection.execute(query, values).all())

    def values(self, query: Executable) -> list[Any]:
        """The first column of each row."""
        return [row[0] for row in self.read(query)]

    def value(self, query: Executable) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.values(query)), None)

    def write(self, statement: Executable) -> int:
        """How many rows it changed."""
        with self.transaction() as connection:
            return connection.execute(statement).rowcount

    def scrub(self) -> None:
        """Clear what deleted rows left behind. Call it outside any transaction, and seldom: writers wait for it."""
        with self._in_plain_words(), self._engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            if self._engine.name != "sqlite":
                # ANALYZE too, as the planner's statistics hold samples of each column.
                names = map(connection.dialect.identifier_preparer.format_table, metadata.sorted_tables)
                connection.exec_driver_sql(f"VACUUM (ANALYZE) {', '.join(names)}")
                return
            # secure_delete misses the copies left in a page when its rows were moved to another.
            connection.exec_driver_sql("VACUUM")
            self._empty_journal(connection)

    def clear_traces(self) -> None:
        """After an everyday deletion. A large file is not rewritten, as every writer would wait for that."""
        if self._engine.name == "sqlite":
            with self._in_plain_words(), self._engine.connect() as connection:
                size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
                if connection.exec_driver_sql(size).scalar_one() > QUICK_TO_REWRITE:
                    self._empty_journal(connection)
                    return
        self.scrub()

    def _empty_journal(self, connection: Connection) -> None:
        """SQLite's journal keeps the pages of deleted rows until it is written over."""
        deadline = time.monotonic() + BUSY_SECONDS
        while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
            if time.monotonic() > deadline:
                raise StoreError(
                    f"The runs are deleted, but their text is still in {self._url.database}, which another "
                    "program is reading. Close that program, then erase again."
                )
            time.sleep(0.05)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _in_plain_words(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            away = self._engine.name != "sqlite" and _may_pass(error)
            # Not chained: a driver's own error can repeat the password.
            raise (StoreUnavailable if away else StoreError)(self._explain(error)) from None

    def _explain(self, error: SQLAlchemyError) -> str:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0].rstrip(".")
        for password in (self._url.password, self._url.query.get("password")):
            if password:
                cause = cause.replace(str(password), "[password hidden]")
        place = f" at {self._url.database}" if self._engine.name == "sqlite" else ""
        next_step = next((step for words, step in _NEXT_STEPS.items() if words in cause.lower()), _OTHERWISE)
        return f"The run history{place} cannot be used: {cause}. {next_step}"


class Store:
    """The queries on one subject."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _for_hr(self, viewer: Viewer) -> Database:
        viewer.require_hr()
        return self._database

    def _change_by(self, viewer: Viewer) -> AbstractContextManager[Connection]:
        """A transaction that only HR may begin, and that waits its turn."""
        return self._for_hr(viewer).in_turn()


def parse_url(address: str) -> URL:
    """With the driver that Policy Desk uses, whichever one the address names."""
    try:
        url = make_url(address)
        drivers = {"sqlite": "sqlite", "postgresql": "postgresql+psycopg", "postgres": "postgresql+psycopg"}
        url = url.set(drivername=drivers[url.get_backend_name()])
    except (ArgumentError, ValueError, KeyError):
        raise BadAddress(_BAD_ADDRESS) from None
    if "@" in (url.host or ""):  # the rest of a password, which an error about the host would repeat
        raise StoreError("The password in POLICYDESK_DATABASE_URL has an @ in it. Write that as %40.")
    return url


def upsert(connection: Connection, table: Table) -> Any:
    """An INSERT that offers on_conflict_do_nothing and on_conflict_do_update, for rows that two processes may add."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # slow to import

    return postgresql.insert(table)


def insert_new(connection: Connection, table: Table, **row: object) -> bool:
    """Add the row, unless one with its key is there. Return whether it was added."""
    adding = upsert(connection, table).values(row).on_conflict_do_nothing()
    return connection.execute(adding.returning(*table.primary_key)).first() is not None


def put(connection: Connection, table: Table, **row: object) -> None:
    """Add the row, or change the one that has its key."""
    adding = upsert(connection, table).values(row)
    connection.execute(adding.on_conflict_do_update(index_elements=table.primary_key, set_=row))


def take_turn(connection: Connection) -> None:
    """Wait for any other transaction that has called this, in any process. Call it before reading what to change."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_TURN_KEY})")
    elif not getattr(connection.connection.driver_connection, "in_transaction", False):
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def _may_pass(error: SQLAlchemyError) -> bool:
    if not isinstance(error, DBAPIError):
        return isinstance(error, PoolTimeout)
    # Connection lost, deadlock, too many connections, shutting down.
    code = getattr(error.orig, "sqlstate", None)
    passing = code.startswith(("08", "40", "53300", "57P")) if code else not _REFUSAL.search(str(error.orig))
    return error.connection_invalidated or (isinstance(error, OperationalError) and passing)


def _create_engine(url: URL) -> Engine:
    if url.get_backend_name() != "sqlite":
        return create_engine(
            url.set(query={**_POSTGRES_OPTIONS, **url.query}),
            hide_parameters=True,
            pool_pre_ping=True,
            pool_size=POSTGRES_CONNECTIONS,
            max_overflow=0,
        )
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
    # With NORMAL, a power cut could undo a run or an upload that had been shown as saved.
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL"):
        connection.execute(f"PRAGMA {pragma}").close()
