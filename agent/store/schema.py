"""Brings a database up to date when it is opened."""

from sqlalchemy import Column, Connection, MetaData, PrimaryKeyConstraint, String, Table, inspect, select

from agent.errors import StoreError
from agent.store.migrations import MIGRATIONS

REVISIONS = [f"{number:04}" for number in range(1, len(MIGRATIONS) + 1)]
_LOCK_KEY = int.from_bytes(b"pol-desk")  # any number that other programs do not use
_key = PrimaryKeyConstraint("version_num", name="alembic_version_pkc")
_version_table = Table("alembic_version", MetaData(), Column("version_num", String(32)), _key)


def migrate(connection: Connection, revision: str = REVISIONS[-1]) -> None:
    if _migrations_done(connection) == int(revision):
        return
    # Slow to import, and needed only on the first start of a new version.
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    # A second process waits here, then finds nothing left to do. A crash rolls all of it back.
    on_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if on_sqlite else f"SELECT pg_advisory_xact_lock({_LOCK_KEY})")
    _version_table.create(connection, checkfirst=True)
    for migration in MIGRATIONS[_migrations_done(connection) : int(revision)]:
        migration(Operations(MigrationContext.configure(connection)))
    connection.execute(_version_table.delete())
    connection.execute(_version_table.insert().values(version_num=revision))


def _migrations_done(connection: Connection) -> int:
    revision = inspect(connection).has_table(_version_table.name) and connection.scalar(select(_version_table))
    if revision and revision not in REVISIONS:
        raise StoreError(
            "The run history was written by a newer version of Policy Desk. "
            "Update Policy Desk to open it. Nothing in it was changed."
        )
    return int(revision or 0)
