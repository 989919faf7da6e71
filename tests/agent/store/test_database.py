import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text

from agent.errors import StoreError
from agent.records import Run
from agent.store import RunFilter, RunStore
from agent.store.database import Database, parse_url
from agent.store.schema import REVISIONS
from agent.store.tables import metadata
from agent.viewer import LOCAL_USER
from tests.support.browser import free_port
from tests.support.databases import cited_run, make_earlier_database
from tests.support.processes import processes

URL = "sqlite:///runs.db"


def test_migrations_give_the_declared_schema(store):
    with store.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == REVISIONS[-1]


def test_sqlite_commits_survive_a_power_cut():
    with closing(Database(URL)) as database, database.transaction() as connection:
        assert connection.scalar(text("PRAGMA journal_mode")) == "wal"
        assert connection.scalar(text("PRAGMA synchronous")) == 2  # FULL


def test_processes_can_start_at_once_and_later_starts_skip_alembic(database_url):
    with processes(f"RunStore({database_url!r}).add(ME, Run(question='Leave?'))", count=3) as started:
        assert [process.wait() for process in started] == [0, 0, 0]
    with processes(f"RunStore({database_url!r}); sys.exit('alembic' in sys.modules)") as [later]:
        assert later.wait() == 0
    with closing(RunStore(database_url)) as store:
        assert store.count(LOCAL_USER) == 3


@pytest.mark.parametrize("revision", REVISIONS[:-1])
def test_a_database_from_each_earlier_version_opens_whole(database_url, revision):
    run = cited_run()
    make_earlier_database(database_url, revision, run)
    with closing(RunStore(database_url)) as store:
        assert store.get(LOCAL_USER, run.id) == run
        assert store.count(LOCAL_USER, RunFilter(text="leave", rating="down")) == 1
        assert [section.count for section in store.insights.sections(LOCAL_USER, RunFilter())] == [1]
        with store.database.transaction() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.parametrize("record", ['{"repeats":"ab', '[{"repeats":"a"}]', '{"a":{"repeats":"a"},"repeats":[1]}'])
def test_a_damaged_record_does_not_stop_an_upgrade(database_url, record):
    make_earlier_database(database_url, "0005", cited_run())
    engine = create_engine(parse_url(database_url))
    with engine.begin() as connection:
        connection.execute(text("UPDATE run_records SET record = :record"), {"record": record})
    engine.dispose()
    with closing(RunStore(database_url)) as store:
        assert store.count(LOCAL_USER) == 1


def test_a_newer_database_is_refused(store, database_url):
    store.database.write(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="newer version"):
        RunStore(database_url)


def test_scrubbing_clears_the_file_and_its_log_while_others_have_it_open(home):
    url = f"sqlite:///{home / 'runs.db'}"
    with closing(RunStore(url)) as store, closing(RunStore(url)) as other:
        runs = [Run(question=f"{'harassment' if n % 2 else 'parking'} " * n) for n in range(1, 100)]
        for run in runs:
            other.add(LOCAL_USER, run)
        store.delete(LOCAL_USER, [run.id for run in runs if "harassment" in run.question])
        # From outside: closing a file drops all of this process's locks on it.
        search = "import pathlib; print(any(b'harassment' in p.read_bytes() for p in pathlib.Path('home').iterdir()))"
        assert subprocess.check_output([sys.executable, "-c", search], text=True) == "True\n"
        store.database.scrub()
        assert subprocess.check_output([sys.executable, "-c", search], text=True) == "False\n"
        assert other.count(LOCAL_USER) == 49


def test_scrubbing_says_so_when_a_reader_keeps_the_text_alive(monkeypatch):
    monkeypatch.setattr("agent.store.database.BUSY_SECONDS", 0.1)
    with closing(RunStore(URL)) as store, closing(sqlite3.connect("runs.db")) as reader:
        store.add(LOCAL_USER, Run(id="a", question="harassment"))
        reader.execute("BEGIN").execute("SELECT * FROM runs").fetchall()
        store.delete(LOCAL_USER, ["a"])
        with pytest.raises(StoreError, match="still in"):
            store.database.scrub()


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


def test_a_missing_driver_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StoreError, match=r'pip install "\.\[postgres\]"'):
        RunStore(f"postgresql://hr@127.0.0.1:{free_port()}/runs")
