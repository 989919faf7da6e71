"""Opening each tab of Insights over a long history."""

import os
import random
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from streamlit.testing.v1 import AppTest

from agent.language.sentences import source_sentences
from agent.records import FINAL_ANSWER, SEARCH_HANDBOOK, Claim, Run, Source, Step, now
from agent.settings import load_settings
from bench.history import RUNS, fill
from bench.local import local_session
from bench.pages import entry
from bench.report import Figure
from rag.documents import Passage

TABS = ("Weekly check", "Use", "Gaps", "Rated down", "Stale answers", "Conflicts", "Test list")
CHANGED = 50  # one passage in this many was worded differently when it was cited


def measure(documents: Path) -> Iterator[Figure]:
    os.environ["POLICYDESK_DOCS"] = str(documents)
    settings = load_settings()
    handbook = local_session(docs=documents).documents.handbook()
    handbook.warm_up()
    chance, passages = random.Random(0), handbook.passages
    cited = [p if i % CHANGED else replace(p, text=f"Formerly {p.text}") for i, p in enumerate(passages)]
    path = settings.home / "runs.db"
    fill(path, (past_run(number, cited, chance) for number in range(RUNS)))

    start = time.perf_counter()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("SELECT count(*) FROM run_records WHERE json_extract(record, '$.mode') = 'plan'").fetchone()
    baseline = f"{time.perf_counter() - start:.2f} s for SQLite to read one field of every run"

    # One app throughout, so each tab opens while the work that earlier ones started is still going on.
    app = AppTest.from_function(entry, default_timeout=120).run()
    app.switch_page(str(Path(__file__).parents[1] / "pages" / "insights.py"))
    for tab, period in [("Use", "30 days"), *((tab, "All time") for tab in TABS)]:
        app.query_params["tab"] = app.session_state["tab"] = tab
        app.session_state["insights-period"] = period
        start = time.perf_counter()
        app.run()
        seconds = time.perf_counter() - start
        if app.exception or app.error or not next(each for each in app.tabs if each.label == tab).children:
            raise RuntimeError(f"{tab} did not open: {app.exception or app.error}")
        name = f"Insights of {RUNS:,} runs: {tab}{f', {period.lower()}' if tab == 'Use' else ''}"
        yield Figure(name, seconds, "s", want="2 s or less", baseline=baseline)


def past_run(number: int, passages: Sequence[Passage], chance: random.Random) -> Run:
    """One in seven is not covered, nearly always in words of its own."""
    passage = chance.choice(passages)
    quote, words = chance.choice(source_sentences(passage.text)), passage.text.split()
    covered = number % 7 > 0
    return Run(
        question=f"What about {' '.join(chance.choices(words, k=5))}?"
        if covered
        else f"{' '.join(chance.choices(words, k=7))}?",
        started_at=now() - timedelta(minutes=5 * (RUNS - number)),
        outcome="answered" if covered else "not_covered",
        answer=f"{quote} [1]" if covered else "The handbook does not cover this.",
        ms=chance.lognormvariate(7, 1),
        rating=chance.choices(["up", "down", None], [15, 5, 80])[0],  # type: ignore[arg-type]
        steps=[
            Step(thought="Search.", action=SEARCH_HANDBOOK, input=passage.heading, observation=passage.text),
            Step(thought="Answer.", action=FINAL_ANSWER, input=quote),
        ],
        sources=[Source(n=1, file=passage.file, heading=passage.heading, text=passage.text, cited=covered)],
        claims=[Claim(text=quote, verdict="supported", source=1, quote=quote)] if covered else [],
    )
