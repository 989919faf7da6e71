"""Databases in states that would otherwise take time, or an old version, to reach."""

from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from sqlalchemy import MetaData, create_engine, insert, select, update

from agent.records import Run, Source, Step
from agent.store import rows
from agent.store.database import parse_url
from agent.store.insight_store import write_insight_rows
from agent.store.schema import migrate
from agent.store.tables import citation_table, gap_table, metadata, run_table


def cited_run(**fields):
    return Run(
        question="How much leave? ลาได้กี่วัน",
        outcome="answered",
        answer="15 days [1].",
        steps=[Step(thought="Look.", action="search_context", input="leave")],
        sources=[Source(n=1, text="15 days", cited=True)],
        rating="down",
        **fields,
    )


def let_pass(store, seconds):
    """Make every heartbeat that much older."""
    for run_id, beat in store.database.read(select(run_table.c.id, run_table.c.heartbeat_at)):
        older = update(run_table).values(heartbeat_at=beat - timedelta(seconds=seconds))
        store.database.write(older.where(run_table.c.id == run_id))


def everything_in(database):
    """Table -> its rows."""
    return {table.name: set(map(tuple, database.read(select(table)))) for table in metadata.sorted_tables}


def insight_keys(database):
    return [set(map(tuple, database.read(select(table)))) for table in (citation_table, gap_table)]


@contextmanager
def earlier_database(address, revision):
    """A connection to a database that is migrated only that far, and the tables that there were then."""
    url = parse_url(address)
    if url.get_backend_name() == "sqlite":
        Path(url.database).parent.mkdir(exist_ok=True)
    engine, then = create_engine(url), MetaData()
    with engine.begin() as connection:
        migrate(connection, revision)
        then.reflect(connection)
        yield connection, then.tables
    engine.dispose()


def make_earlier_database(address, revision, *runs):
    """With the runs in the tables and columns that there were then."""
    with earlier_database(address, revision) as (connection, tables):
        for run in runs:
            columns = rows.new_columns(run, run.owner)
            connection.execute(insert(tables["runs"]), {k: v for k, v in columns.items() if k in tables["runs"].c})
            connection.execute(insert(tables["run_records"]), {"run_id": run.id, "record": rows.to_record(run)})
        if "citations" in tables:
            write_insight_rows(connection, runs)
