"""A five-topic report in quote mode, beside the same topics asked as five questions."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from agent.desk import Session
from agent.language.wording import title
from agent.request import Request
from bench.local import local_session
from bench.report import Figure

REPEATS = 3
SAMPLE_TOPICS = ("leave", "remote work", "reviews", "health insurance", "overtime")


def measure(documents: Path) -> Iterator[Figure]:
    yield _figure("sample handbook", local_session(), SAMPLE_TOPICS)
    session = local_session(docs=documents)
    titles = (title(passage.heading).lower() for passage in session.documents.handbook().passages)
    topics = [name for name in dict.fromkeys(titles) if name.replace(" ", "").isalpha() and " and " not in name]
    yield _figure("the documents", session, topics[:5])


def _figure(name: str, session: Session, topics: Sequence[str]) -> Figure:
    session.documents.handbook().warm_up()
    times = []
    for turn in range(REPEATS):
        clock = time.perf_counter()
        run = session.ask(Request(f"Write a briefing on {', '.join([*topics[turn:], *topics[:turn]])}", mode="plan"))
        times.append(time.perf_counter() - clock)
        if run.outcome != "answered" or len(run.plan) < len(topics):
            raise SystemExit(f"The report ended as {run.outcome}, with {len(run.plan)} tasks. {run.error}")
    clock = time.perf_counter()
    for topic in topics:
        session.ask(Request(f"What is the policy on {topic}?"))
    baseline = f"{time.perf_counter() - clock:.1f} s as separate questions; slowest report {max(times):.1f} s"
    return Figure(f"Report on {len(topics)} topics, {name}, median", median(times), "s", "5 s or less", baseline)
