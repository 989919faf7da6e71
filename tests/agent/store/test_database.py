import ast
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import DateTime, String, text

from agent.errors import StoreError
from agent.records import Claim, Run
from agent.store import RunFilter, RunStore, migrations
from agent.store.database import Database
from agent.store.rows import to_record
from agent.store.schema import REVISIONS
from agent.store.tables import metadata
from agent.viewer import LOCAL_USER
from tests.support.databases import cited_run, earlier_database, insight_keys, make_earlier_database
from tests.support.processes import processes
from tests.support.servers import free_port

URL = "sqlite:///runs.db"


def test_migrations_give_the_declared_schema(store):
    with store.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == REVISIONS[-1]


def test_every_text_and_time_column_cleans_what_it_is_given():
    columns = [column for table in metadata.sorted_tables for column in table.c]
    assert [str(column) for column in columns if isinstance(column.type, String | DateTime)] == []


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


@pytest.mark.parametrize("revision", ["0004", "0005"])
def test_damaged_records_do_not_stop_an_upgrade(database_url, revision):
    damaged = ['{"repeats":"ab', '[{"repeats":"a"}]', '{"a":{"repeats":"a"},"repeats":[1]}', "null", "[" * 100_000]
    damaged += [to_record(cited_run()).replace('"15 days"', wrong) for wrong in ("15", '"\\ud800"')]
    runs = [cited_run() for _ in damaged]
    make_earlier_database(database_url, revision, cited_run(), *runs)
    with earlier_database(database_url, revision) as (connection, _):
        changes = [{"id": run.id, "record": record} for run, record in zip(runs, damaged, strict=True)]
        connection.execute(text("UPDATE run_records SET record = :record WHERE run_id = :id"), changes)
    with closing(RunStore(database_url)) as store:
        assert store.count(LOCAL_USER) == len(damaged) + 1
        assert store.insights.sections(LOCAL_USER, RunFilter())


def test_no_migration_imports_live_code():
    """It must do the same to an old database whatever has changed since."""
    imported = set()
    for node in ast.walk(ast.parse(Path(migrations.__file__).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            imported |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add("." if node.level else node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names == {"alembic", "sqlalchemy"}


def test_an_upgrade_gives_runs_the_keys_that_saving_them_gives(database_url):
    runs = [
        cited_run(as_of=date.today()),
        cited_run(as_of=date(2020, 1, 1)),
        cited_run(claims=[Claim(text="", source=1, quote=quote) for quote in ("days", "", "15\0")]),
        Run(question="Is Zoë’s ＣＡＲ in\u00adsured?! ที่จอดรถ", outcome="not_covered", label="Bangkok"),
        Run(question="Where can I go?", outcome="not_covered", web_barred=True),
        *(Run(question=f"Is form {n} needed?", outcome="not_covered") for n in range(501)),  # more than one batch
    ]
    make_earlier_database(database_url, "0004", *runs)
    with closing(RunStore(database_url)) as upgraded, closing(RunStore("sqlite://")) as saved:
        for run in runs:
            saved.add(LOCAL_USER, run)
        assert insight_keys(upgraded.database) == insight_keys(saved.database)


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
        store.database.write(text("DELETE FROM runs WHERE question LIKE 'harassment%'"))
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
        with pytest.raises(StoreError, match="still in"):
            store.delete(LOCAL_USER, ["a"])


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
