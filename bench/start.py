"""From the command to a chat box in Chromium, and the server's memory after some questions."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Page

from agent.desk import Desk
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from bench.documents import questions
from bench.report import Figure
from bench.server import chromium, free_port, serving

STARTS = 3
QUESTIONS = 5
SECONDS_TO_ANSWER = 120
CHAT_BOX = "stChatInputTextArea"
EMPTY_APP = "import streamlit as st\nst.chat_input()\n"
QUIET = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]


def measure(documents: Path) -> Iterator[Figure]:
    Path("empty.py").write_text(EMPTY_APP)
    empty = [sys.executable, "-m", "streamlit", "run", "empty.py", *QUIET, "--server.port"]
    app = [sys.executable, "-m", "cli.main", "serve", "--no-browser", "--port"]
    with_documents = [*app[:-1], "--docs", str(documents), "--port"]
    baseline, starts = [], []
    with chromium() as browser:
        for _ in range(STARTS):
            baseline.append(_visit(browser, empty, []))
            starts.append([_visit(browser, command, [])[0] for command in (app, with_documents)])
        os.environ["POLICYDESK_LOCAL_MODELS"] = "off"
        _, megabytes = _visit(browser, with_documents, questions(QUESTIONS))
    bare = median(seconds for seconds, _ in baseline)
    for name, times in zip(("the sample", "the documents"), zip(*starts, strict=True), strict=True):
        against = f"{bare:.2f} s for an empty Streamlit app"
        yield Figure(
            f"Start to first page on {name}, median of {STARTS}", median(times) / bare, "x", "1.5 or less", against
        )
    yield Figure(
        f"Memory after {QUESTIONS} questions, local models off",
        megabytes,
        "MB",
        want="400 MB or less",
        baseline=f"{baseline[-1][1]:.0f} MB for an empty Streamlit app",
    )


def _visit(browser: Browser, command: list[str], asked: list[str]) -> tuple[float, float]:
    """Seconds until the chat box shows, with nothing in the browser's cache, and megabytes after the questions."""
    port, page = free_port(), browser.new_page()
    clock = time.perf_counter()
    with serving([*command, str(port)], port) as server:
        page.goto(f"http://127.0.0.1:{port}")
        page.wait_for_function(f"document.querySelector('[data-testid={CHAT_BOX}]')")
        seconds = time.perf_counter() - clock
        for question in asked:
            _ask(page, question)
        parent = psutil.Process(server.pid)
        megabytes = sum(process.memory_info().rss for process in [parent, *parent.children(recursive=True)]) / 1e6
        page.close()
    return seconds, megabytes


def _ask(page: Page, question: str) -> None:
    store = Desk(load_settings()).store
    before = store.count(LOCAL_USER)
    page.get_by_test_id(CHAT_BOX).fill(question)
    page.get_by_test_id(CHAT_BOX).press("Enter")
    deadline = time.monotonic() + SECONDS_TO_ANSWER
    while store.count(LOCAL_USER) == before or next(store.runs(LOCAL_USER)).outcome == "running":
        if time.monotonic() > deadline:
            raise SystemExit(f"The app did not answer “{question}” within {SECONDS_TO_ANSWER} s.")
        page.wait_for_timeout(100)
    page.wait_for_timeout(1000)  # for the page to draw the answer
    store.close()
