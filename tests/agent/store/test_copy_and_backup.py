import os
import shutil
import subprocess
import sys
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from sqlalchemy import insert, select

from agent.records import Run
from agent.store import RunStore
from agent.store.database import Database
from agent.store.tables import metadata
from agent.viewer import LOCAL_USER as ME
from cli.main import main
from tests.support.databases import cited_run, everything_in, make_earlier_database
from tests.support.processes import processes

LATEST = datetime.max.replace(tzinfo=UTC)
SAMPLES = {str: "ลา ‘x’", int: 7, float: 0.1, bool: True, bytes: b"\0\xff", date: date.max, datetime: LATEST}


def sample_row(table, run_id):
    columns = (column for column in table.c if column is not table.autoincrement_column)
    special = {"run_id": run_id, "replies": "[]"}  # which are read with each run
    return {
        column.name: special.get(column.name, SAMPLES[getattr(column.type, "impl", column.type).python_type])
        for column in columns
    }


def fill(store):
    """Something in every table, whichever tables there are."""
    run = cited_run()
    for each in (run, *(Run(question=f"{n}\0", outcome="failed") for n in range(6))):
        store.add(ME, each)
    for table in metadata.sorted_tables:
        if not store.database.read(select(table)):
            store.database.write(insert(table).values(sample_row(table, run.id)))
    return everything_in(store.database)


def test_a_home_is_copied_to_postgres_whole_and_once(home, postgres_url, monkeypatch, capsys):
    with closing(RunStore(f"sqlite:///{home / 'runs.db'}")) as source:
        expected = fill(source)
    before = (home / "runs.db").read_bytes()
    assert main(["copy-to-postgres"]) == 2 and "POLICYDESK_DATABASE_URL" in capsys.readouterr().err

    monkeypatch.setenv("POLICYDESK_DATABASE_URL", postgres_url)
    monkeypatch.setattr("agent.store.backup.BATCH", 3)
    assert main(["copy-to-postgres", "nowhere"]) == 2 and "no run history" in capsys.readouterr().err
    assert main(["copy-to-postgres"]) == 0 and "7  runs" in capsys.readouterr().out
    assert main(["copy-to-postgres"]) == 2 and "already holds data" in capsys.readouterr().err
    assert (home / "runs.db").read_bytes() == before
    with closing(Database(postgres_url)) as target:
        assert everything_in(target) == expected
        for table in metadata.sorted_tables:
            if table.autoincrement_column is not None:
                assert target.write(insert(table).values(sample_row(table, "")))


def test_an_old_home_is_copied_and_stays_old(postgres_url, monkeypatch):
    run = cited_run()
    make_earlier_database("sqlite:///old 100%25.db", "0001", run)
    before = Path("old 100%.db").read_bytes()
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", postgres_url)
    assert main(["copy-to-postgres", "old 100%.db"]) == 0
    assert Path("old 100%.db").read_bytes() == before
    with closing(RunStore(postgres_url)) as target:
        assert target.get(ME, run.id) == run


def test_a_backup_made_while_the_app_writes_restores(home, capsys):
    url = f"sqlite:///{home / 'runs.db'}"
    keep_writing = f"""
        store = RunStore({url!r})
        for n in range(5000):
            store.add(ME, Run(id=str(n), question="More?", outcome="failed"))
            print(n)
    """
    with closing(RunStore(url)) as store:
        expected = fill(store)
        with processes(keep_writing) as [writer]:
            assert writer.stdout.readline() == "0\n"
            assert main(["backup", "monday.db"]) == 0
    assert os.name == "nt" or Path("monday.db").stat().st_mode & 0o777 == 0o600
    assert main(["backup", "monday.db"]) == 2 and "already there" in capsys.readouterr().err
    assert main(["backup", "no/folder.db"]) == 2 and "cannot be written" in capsys.readouterr().err

    Path("restored").mkdir()
    shutil.copy("monday.db", "restored/runs.db")
    with closing(RunStore("sqlite:///restored/runs.db")) as restored:
        found = everything_in(restored.database)
        assert all(expected[table] <= found[table] for table in expected)
        assert restored.get(ME, "0") and len(list(restored.runs(ME))) == restored.count(ME)


@pytest.mark.parametrize("content", [b"", b"shopping list " * 100])
def test_another_file_is_not_backed_up_as_a_history(home, content, capsys):
    home.mkdir()
    (home / "runs.db").write_bytes(content)
    assert main(["backup", "monday.db"]) == 1 and "could not be copied" in capsys.readouterr().err
    assert list(Path().iterdir()) == [Path("home")]


def test_postgres_is_backed_up_and_restored_with_its_own_programs(postgres, new_postgres_url, monkeypatch, capsys):
    old, new = new_postgres_url(), new_postgres_url()
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", old)
    assert main(["backup", "monday.db"]) == 2 and "pg_dump" in capsys.readouterr().err
    with closing(RunStore(old)) as store:
        expected = fill(store)
        subprocess.run([postgres.programs / "pg_dump", "--format=custom", "--file=desk.dump", old], check=True)
    restore = [postgres.programs / "pg_restore", "--no-owner", "--single-transaction", f"--dbname={new}", "desk.dump"]
    subprocess.run(restore, check=True)
    with closing(Database(new)) as restored:
        assert everything_in(restored) == expected


def test_the_next_backup_removes_what_a_killed_one_left_in_another_folder(home):
    with closing(RunStore(f"sqlite:///{home / 'runs.db'}")) as store:
        fill(store)
    (drive := Path("drive")).mkdir()
    dying = "import os; from cli.main import main; os.fsync = lambda _: os._exit(9); main(['backup', 'drive/a.db'])"
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    assert list(drive.rglob("runs.db"))
    assert main(["backup", "tuesday.db"]) == 0
    assert not list(drive.iterdir()) and not list((home / "scratch").iterdir())
