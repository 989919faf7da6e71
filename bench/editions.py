"""Ten dated yearly editions of a handbook against one. Local models are off, as their time would hide the rest."""

import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import mean, median

from agent import clock
from agent.handbook.files import passages_in
from agent.request import Request
from bench.apart import apart
from bench.local import local_session
from bench.report import Figure
from rag.documents import HEADING_SEPARATOR, Passage

EDITIONS = 10
PASSAGES = 200  # of the documents make one edition
CHANGED = 0.05  # of the figures, each year
QUESTIONS = 30
STARTS = 3


def measure(documents: Path) -> Iterator[Figure]:
    os.environ["POLICYDESK_LOCAL_MODELS"] = "off"
    passages = passages_in(documents)[:PASSAGES]
    asked = [question_on(passage) for passage in passages[:: max(1, len(passages) // QUESTIONS)]][:QUESTIONS]
    folders = [write_editions(passages, Path(f"editions-{count}").absolute(), count) for count in (1, EDITIONS)]
    name = f"{EDITIONS} editions against one"
    one, ten = (_question_ms(folder, asked) for folder in folders)
    yield Figure(f"{name}: a question before the rules are stored", ten / one, "x", baseline=f"{one:.0f} ms for one")
    one, ten = map(_storing_seconds, folders)
    yield Figure(f"{name}: storing them, in the background", ten / one, "x", baseline=f"{one:.1f} s for one")
    one, ten = (apart(_question_ms, folder, asked) for folder in folders)
    yield Figure(f"{name}: a question after a restart", ten / one, "x", "1.5 or less", f"{one:.0f} ms for one")
    one, ten = (median(_start_seconds(folder, asked[0]) for _ in range(STARTS)) for folder in folders)
    yield Figure(f"{name}: warm start to an answer", ten / one, "x", "2 or less", f"{one:.1f} s for one")


def write_editions(passages: list[Passage], folder: Path, count: int) -> Path:
    """The newest is this year's. Going back a year changes some figures."""
    folder.mkdir()
    chance, sections = random.Random(1), groupby(passages, lambda passage: passage.heading)
    text = "\n\n".join(
        "\n\n".join([f"## {heading.replace(HEADING_SEPARATOR, ': ')}", *(each.text for each in section)])
        for heading, section in sections
    )
    for year in range(clock.today().year, clock.today().year - count, -1):
        front = f"# Staff handbook {year}\n\nEffective date: 1 January {year}"
        (folder / f"handbook-{year}.md").write_text(f"{front}\n\n{text}\n", "utf-8")
        text = re.sub(r"\b\d\d?\b(?= [a-z])", lambda n: str(int(n[0]) + (chance.random() < CHANGED)), text)
    return folder


def question_on(passage: Passage) -> str:
    return f"What is the rule on {' '.join(passage.text.split()[2:10]).strip('.')}?"


def _question_ms(folder: Path, asked: list[str]) -> float:
    """The mean, as the median would hide a few slow ones. The first question counts towards the start."""
    session, times = local_session(docs=folder, home=folder.with_suffix(".home")), []
    for question in asked:
        began = time.process_time()
        session.ask(Request(question))
        times.append((time.process_time() - began) * 1000)
    return mean(times[1:])


def _storing_seconds(folder: Path) -> float:
    """The app does this by itself when the documents change."""
    timeline = local_session(docs=folder, home=folder.with_suffix(".home")).documents.handbook().timeline
    began = time.perf_counter()
    timeline.prepare(wait=True)
    return time.perf_counter() - began


def _start_seconds(folder: Path, question: str) -> float:
    command = [sys.executable, "-m", "cli.main", "ask", question, "--docs", str(folder)]
    environment, began = os.environ | {"POLICYDESK_HOME": str(folder.with_suffix(".home"))}, time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - began
