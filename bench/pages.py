"""Drawing the pages that show the whole handbook, on the documents and on ten copies of them."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from streamlit.testing.v1 import AppTest

from agent.desk import Session, open_session, shared_desk
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from bench.apart import apart
from bench.documents import write_notes
from bench.report import Figure
from rag.readers.limits import MAX_FILES
from ui import environment, frame

COPIES = 10
DRAWS = 3  # the slowest counts
WANT = "1 s or less"


def measure(documents: Path) -> Iterator[Figure]:
    yield from apart(_all_pages, documents, "")
    for copy in range(COPIES):
        shutil.copytree(documents, Path("copies", str(copy)))
    yield from apart(_all_pages, Path("copies").absolute(), f", {COPIES} times")
    yield from apart(_many_files, write_notes(Path("notes").absolute(), MAX_FILES))


def _all_pages(documents: Path, size: str) -> list[Figure]:
    session, app, baseline = _started(documents)
    longest = max(session.documents.shelf().in_use, key=lambda file: len(file.passages))
    views = [
        ("Handbook: contents", frame.HANDBOOK_PAGE, {}, {}),
        ("Handbook: a search", frame.HANDBOOK_PAGE, {}, {"handbook-search": "annual leave"}),
        ("Handbook: the longest policy", frame.HANDBOOK_PAGE, {"policy": longest.name}, {}),
        ("Documents", frame.DOCUMENTS_PAGE, {}, {}),
        ("Insights: Weekly check", frame.INSIGHTS_PAGE, {"tab": "Weekly check"}, {"tab": "Weekly check"}),
        *(
            (f"Ready to launch: {step}", frame.READINESS_PAGE, {"step": step}, {"step": step})
            for step in ("Checklist", "Common questions")
        ),
        ("Handbook: a search, during the checks", frame.HANDBOOK_PAGE, {}, {"handbook-search": "sick days"}),
    ]
    figures = []
    for name, page, address, state in views:  # from Insights on, the checks run in the background
        app.switch_page(str(page)).query_params = dict(address)
        for key, value in state.items():
            app.session_state[key] = value
        slowest = max(seconds_to_draw(app) for _ in range(DRAWS))
        figures.append(Figure(f"{name}{size}", slowest, "s", WANT, baseline))
    return figures


def _many_files(documents: Path) -> list[Figure]:
    _, app, baseline = _started(documents)
    name = f"Documents, {MAX_FILES:,} files"
    figures = [Figure(name, seconds_to_draw(app.switch_page(str(frame.DOCUMENTS_PAGE))), "s", WANT, baseline)]
    app.button(key="sort-File").click()
    figures.append(Figure(f"{name}: sort", seconds_to_draw(app), "s", WANT, baseline))
    app.checkbox(key="choose-all").check()
    figures.append(Figure(f"{name}: choose all", seconds_to_draw(app), "s", WANT, baseline))
    next(box for box in app.text_input if box.label == "Owner").set_value("Payroll")
    next(button for button in app.button if button.label == "Save").click()
    return [*figures, Figure(f"{name}: give all an owner", seconds_to_draw(app), "s", baseline=baseline)]


def _started(documents: Path) -> tuple[Session, AppTest, str]:
    """Return an app that has answered a question. Its models are off, as they would index in the background."""
    os.environ |= {"POLICYDESK_DOCS": str(documents), "POLICYDESK_LOCAL_MODELS": "off"}
    environment.AT_START = dict(os.environ)
    session = open_session(shared_desk(load_settings()), LOCAL_USER)
    session.ask(Request("How many days of annual leave do I get?"))
    app = AppTest.from_function(entry, default_timeout=120).run()
    app.switch_page(str(frame.PRIVACY_PAGE)).run()
    return session, app, f"{seconds_to_draw(app):.2f} s for Privacy"


def seconds_to_draw(app: AppTest, clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    app.run()
    if app.exception or app.error:
        raise RuntimeError(f"The page did not open: {app.exception or app.error}")
    return clock() - start


def entry() -> None:
    from app import main

    main()
