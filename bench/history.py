"""Opening and searching a long history."""

import random
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import insert

from agent.records import FINAL_ANSWER, SEARCH_HANDBOOK, Run, Source, Step, now
from agent.store import RunFilter, RunStore, rows
from agent.store.database import Database
from agent.store.insight_store import write_insight_rows
from agent.store.tables import record_table, run_table
from agent.viewer import LOCAL_USER
from bench.report import Figure

RUNS = 100_000
BATCH = 1000
VIEWS = {
    "open": RunFilter(),
    "search for a common word": RunFilter(text="leave"),
    "search with no match": RunFilter(text="年假"),
    "search with filters": RunFilter(
        text="leave question 777", outcome="answered", tool=SEARCH_HANDBOOK, rating="none"
    ),
}


def measure(documents: Path) -> Iterator[Figure]:
    text = " ".join(path.read_text("utf-8", "replace") for path in sorted(documents.rglob("*.md")))
    with TemporaryDirectory() as folder:
        path = Path(folder) / "runs.db"
        words, chance = text.split() or ["leave"], random.Random(0)
        fill(path, (_run(number, words, chance) for number in range(RUNS)))
        baseline = f"{_seconds(partial(_scan, path)):.2f} s for one bare SQLite scan"
        for name, wanted in VIEWS.items():
            seconds = _seconds(partial(_open_history, path, wanted))
            yield Figure(f"History of {RUNS:,} runs: {name}", seconds, "s", want="1 s or less", baseline=baseline)


def _open_history(path: Path, wanted: RunFilter) -> None:
    """All that the history page asks of a newly opened store."""
    with closing(RunStore(f"sqlite:///{path}")) as store:
        store.models(LOCAL_USER)
        store.tools(LOCAL_USER)
        store.count(LOCAL_USER, wanted)
        store.page(LOCAL_USER, wanted, 0, 25)


def _scan(path: Path) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("SELECT count(*) FROM runs WHERE search_text LIKE '%年假%'").fetchone()


def _seconds(job: Callable[[], None]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return median(times)


def fill(path: Path, every_run: Iterable[Run]) -> None:
    """The rows that RunStore.add writes, but many to a transaction."""
    remaining = iter(every_run)
    with closing(Database(f"sqlite:///{path}")) as database:
        while runs := list(islice(remaining, BATCH)):
            with database.transaction() as connection:
                connection.execute(insert(run_table), [rows.new_columns(run, LOCAL_USER.id) for run in runs])
                connection.execute(insert(record_table), [{"run_id": r.id, "record": rows.to_record(r)} for r in runs])
                write_insight_rows(connection, runs)


def _run(number: int, words: list[str], chance: random.Random) -> Run:
    def phrase(length: int) -> str:
        return " ".join(chance.choices(words, k=length))

    answer, passage = phrase(60), phrase(80)
    return Run(
        question=f"Leave question {number}: {phrase(10)}?",
        started_at=now() - timedelta(minutes=5 * (RUNS - number)),
        model=chance.choice(["quotes", "gemini"]),
        outcome="answered",
        answer=answer,
        steps=[
            Step(thought=phrase(12), action=SEARCH_HANDBOOK, input=phrase(4), observation=passage),
            Step(thought=phrase(12), action=FINAL_ANSWER, input=answer),
        ],
        sources=[Source(n=1, file="leave.md", heading="Leave", text=passage, cited=True)],
    )
