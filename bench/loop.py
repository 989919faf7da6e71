"""What the loop itself costs a step: building the prompt, reading the reply, observing and saving."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import patch

from agent.desk import Desk, open_session
from agent.llm.base import Completion, Watcher
from agent.prompts import Schema
from agent.records import NOT_COVERED, SEARCH_HANDBOOK, Message, ModelCall, Run
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from bench.documents import questions
from bench.report import Figure

RUNS = 100
SEARCHES = 4


class InstantModel:
    """Searches for each query in turn and then ends, in no time. It makes no claim: `verify` times the check."""

    name = "openai:instant"

    def __init__(self, queries: list[str]) -> None:
        self._steps = iter([*((SEARCH_HANDBOOK, query) for query in queries), (NOT_COVERED, "")])

    def window(self) -> None:
        return None

    def complete(self, messages: Sequence[Message], schema: Schema, watch: Watcher | None = None) -> Completion:
        action, text = next(self._steps)
        reply = json.dumps({"thought": "The handbook should say.", "action": action, "input": text})
        return Completion([ModelCall(messages=list(messages), reply=reply)])


def measure(documents: Path) -> Iterator[Figure]:
    settings = load_settings(docs=documents, search_first=False, local_models="off")
    session = open_session(Desk(settings, chat_model=lambda settings: model), LOCAL_USER)
    handbook, queries = session.documents.handbook(), list(dict.fromkeys(questions(RUNS * SEARCHES)))
    found = {query: handbook.find(query) for query in queries}  # beforehand, as searching is the tool's cost
    costs, floors = [], []
    for n in range(RUNS):
        model = InstantModel([queries[(n * SEARCHES + step) % len(queries)] for step in range(SEARCHES)])
        with patch.object(handbook, "find", found.get):
            clock = time.perf_counter()
            run = session.ask(Request(queries[n % len(queries)]))
            costs.append((time.perf_counter() - clock) * 1000 / (SEARCHES + 1))
        if [step.status for step in run.steps] != ["done"] * (SEARCHES + 1):
            raise SystemExit(f"The measured run did not go as scripted: {run.error or run.outcome}")
        floors.append(_bare_write_ms(run))
    baseline = f"{median(floors):.2f} ms for one bare SQLite write of the run"
    yield Figure(f"Loop and saving, a step, median of {RUNS} runs", median(costs), "ms", "20 ms or less", baseline)
    yield Figure("Loop and saving, a step, 95th percentile", quantiles(costs, n=20)[-1], "ms", "20 ms or less")


def _bare_write_ms(run: Run) -> float:
    record = run.model_dump_json()
    with closing(sqlite3.connect("baseline.db")) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE IF NOT EXISTS run (record TEXT)")
        clock = time.perf_counter()
        database.execute("INSERT INTO run VALUES (?)", [record])
        database.commit()
        return (time.perf_counter() - clock) * 1000
