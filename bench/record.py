"""Import employee records, and ask with one beside the same question without."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from agent import clock
from agent.desk import Desk, PeopleFile, Session, open_session
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import Viewer
from bench.report import Figure

REPEATS = 15
QUESTION = "How much leave do I have left, and can I carry it over?"


def measure(documents: Path) -> Iterator[Figure]:
    desk = Desk(load_settings(local_models="off", questions_a_minute=1000))
    hr = open_session(desk, Viewer("hr@example.com", is_hr=True))
    few, many = _import_seconds(hr, 2000), _import_seconds(hr, 20_000)
    yield Figure("Import 20,000 records of 5 columns", many, "s", "about 10 times", f"{few:.2f} s for 2,000")
    without, with_one = (_question_ms(open_session(desk, Viewer(each))) for each in ("x@example.com", "p7@example.com"))
    yield Figure("A question that reads the record, median", with_one, "ms", baseline=f"{without:.0f} ms with none")


def _import_seconds(hr: Session, count: int) -> float:
    rows = (f"p{n}@example.com,Leeds,2021-03-04,37.5,{n % 25}" for n in range(count))
    content, began = "\n".join(["Email,Office,Start,Hours,Leave left", *rows]).encode(), time.process_time()
    hr.people.confirm_import(hr.people.preview_import(PeopleFile("people.csv", content, clock.today())))
    return time.process_time() - began


def _question_ms(session: Session) -> float:
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        run = session.ask(Request(QUESTION))
        times.append((time.process_time() - began) * 1000)
        if run.error:
            raise SystemExit(run.error)
    return median(times)
