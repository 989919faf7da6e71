"""Brings a database up to date when it is opened."""

import threading
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from agent.errors import StoreError

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))

# Alembic keeps its context in module globals.
_migrating = threading.Lock()
_LOCK_KEY = int.from_bytes(b"pol-desk")  # any number that other programs do not use


def migrate(connection: Connection) -> None:
    revision = _revision(connection)
    if revision == REVISIONS[-1]:
        return
    if revision and revision not in REVISIONS:
        raise StoreError(
            "The run history was written by a newer version of Policy Desk. "
            "Update Policy Desk to open it. Nothing in it was changed."
        )

    # Slow to import, and needed only on the first start of a new version.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _migrating:
        # A second process waits here, then finds nothing left to do. A crash rolls all of it back.
        on_sqlite = connection.dialect.name == "sqlite"
        connection.exec_driver_sql("BEGIN IMMEDIATE" if on_sqlite else f"SELECT pg_advisory_xact_lock({_LOCK_KEY})")
        command.upgrade(config, "head")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))
