import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

import agent
from agent.errors import StoreError
from agent.store import RunStore
from agent.store.database import Database
from agent.store.schema import REVISIONS
from agent.store.tables import metadata
from agent.viewer import LOCAL_USER

URL = "sqlite:///runs.db"


def start(code):
    code = f"from agent.store import RunStore; store = RunStore({URL!r}); {code}"
    return subprocess.Popen(
        [sys.executable, "-c", code], env={**os.environ, "PYTHONPATH": str(Path(agent.__file__).parents[1])}
    )


def test_migrations_give_the_declared_schema():
    with closing(Database(URL)) as database, database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == REVISIONS[-1]
        assert connection.scalar(text("PRAGMA journal_mode")) == "wal"


def test_processes_can_start_at_once_and_later_starts_skip_alembic():
    add = "from agent import records, viewer; store.add(viewer.LOCAL_USER, records.Run(question='Leave?'))"
    assert [process.wait() for process in [start(add) for _ in range(3)]] == [0, 0, 0]
    assert start("import sys; sys.exit('alembic' in sys.modules)").wait() == 0
    with closing(RunStore(URL)) as store:
        assert store.count(LOCAL_USER) == 3


def test_a_newer_database_is_refused():
    RunStore(URL).close()
    with closing(sqlite3.connect("runs.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer version"):
        RunStore(URL)


def test_a_damaged_file_is_named_and_left_alone():
    Path("runs.db").write_text("shopping list " * 100)
    with pytest.raises(StoreError, match=r"runs\.db.*not a database.*backup"):
        RunStore(URL)
    assert Path("runs.db").read_text() == "shopping list " * 100


def test_a_folder_that_cannot_be_made():
    Path("taken").touch()
    with pytest.raises(StoreError, match="POLICYDESK_HOME"):
        RunStore("sqlite:///taken/runs.db")


@pytest.mark.parametrize("url", ["hunter22", "nosuchdb://hr:hunter22@/runs", "sqlite://hr:hunter22@/runs.db"])
def test_a_bad_address_is_explained_without_its_password(url):
    with pytest.raises(StoreError, match="POLICYDESK_DATABASE_URL") as caught:
        RunStore(url)
    assert "hunter22" not in str(caught.value)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_the_folder_is_private(home):
    RunStore(f"sqlite:///{home / 'runs.db'}").close()
    assert home.stat().st_mode & 0o777 == 0o700
