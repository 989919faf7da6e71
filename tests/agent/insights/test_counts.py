import threading
from contextlib import closing
from datetime import date, timedelta

import pytest
from sqlalchemy import text

from agent.errors import AccessError
from agent.insights.background import Background
from agent.insights.use import most_cited, use_of
from agent.records import Run, Source, now
from agent.store import RunFilter, RunStore
from agent.viewer import LOCAL_USER, Viewer
from rag.progress import Progress

OTHER = Viewer("someone else")


def answered(days_ago=0, heading="Leave", **fields):
    sources = [Source(n=n, file="a.md", heading=heading, text=f"Rule {n}.", cited=True) for n in (1, 2)]
    return Run(question="Leave?", outcome="answered", sources=sources, started_at=now() - timedelta(days_ago), **fields)


@pytest.fixture
def store(database_url):
    with closing(RunStore(database_url)) as store:
        yield store


@pytest.mark.parametrize(("oldest", "unit"), [(20, "day"), (100, "week"), (400, "month"), (4000, "year")])
def test_each_figure_agrees_with_the_runs_that_it_leads_to(store, oldest, unit):
    for run in (
        answered(oldest, ms=500),
        answered(1, ms=1000, rating="up"),
        answered(heading="Pay", ms=40_000),
    ):
        store.add(LOCAL_USER, run)
    store.add(OTHER, answered())  # HR's figures count everyone
    use = use_of(store, LOCAL_USER, None)
    assert (use.unit, use.median_ms, use.counts.outcomes) == (unit, 1000, {"answered": 4})
    assert (use.counts.ratings, use.counts.times) == ({"up": 1, "none": 3}, {1: 1, 1000: 1, 30_000: 1})
    for span in use.spans:
        assert span.outcomes.total() == store.count(LOCAL_USER, RunFilter(since=span.since, until=span.until))
    assert store.count(LOCAL_USER, RunFilter(min_ms=1, under_ms=1000)) == 1
    (source, top), _ = most_cited(store, LOCAL_USER, None, 10)
    assert (source.heading, top.count, store.count(LOCAL_USER, RunFilter(sections=(top.key,)))) == ("Leave", 3, 3)
    assert use_of(store, LOCAL_USER, date.today() - timedelta(5)).counts.outcomes.total() == 3


def test_a_review_is_for_hr_and_nothing_outlives_a_run(store):
    runs = [answered(rating="down"), Run(question="Pets?", outcome="not_covered")]
    for run in runs:
        store.add(LOCAL_USER, run)
    store.reviews.mark(LOCAL_USER, runs[0].id, "missing_policy")
    with pytest.raises(AccessError):
        store.reviews.resolve(OTHER, runs[0].id)
    assert [review.cause for review in store.reviews.queue(LOCAL_USER, resolved=False)] == ["missing_policy"]
    with pytest.raises(AccessError):
        store.reviews.queue(OTHER, resolved=False)
    store.delete(LOCAL_USER, [run.id for run in runs])
    assert not any(store.database.read(text(f"SELECT * FROM {name}")) for name in ("citations", "gaps", "reviews"))


def test_work_runs_once_for_its_inputs_and_stops_when_they_change():
    background, go = Background(), threading.Event()

    def work(report):
        go.wait()
        report(Progress("Half way"))
        return "done"

    old = background.start("scan", 1, work)
    assert background.start("scan", 1, work) is old
    new = background.start("scan", 2, work)
    go.set()
    old.join(10)
    new.join(10)
    assert (old.result, new.result) == (None, "done")
