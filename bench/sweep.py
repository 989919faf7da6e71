"""Every page, command and route, for a small company on the sample and a large one on the documents.

The figures are processor time with local models off. A command's does not count its imports.
"""

import io
import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from shlex import split

from fastapi.testclient import TestClient
from streamlit.testing.v1 import AppTest

from agent.handbook.sources import SAMPLE
from api.app import build_api
from bench.apart import apart
from bench.approved import spreadsheet
from bench.history import fill
from bench.insights import past_run
from bench.local import local_session
from bench.pages import entry, seconds_to_draw
from bench.report import Figure
from cli.main import main
from ui import environment, frame

SMALL, LARGE = 1, 100  # times 100 runs, 20 employees, 3 approved answers and 3 questions in the inbox
QUESTION = "How many days of annual leave do I get?"
COMMANDS = f"""answers import answers.csv; people import people.csv --column Team=keep; ask "{QUESTION}"; search leave;
docs; readiness; verify "You get 15 days of annual leave."; runs list; runs export --format csv; runs gaps; runs stale;
answers list; answers add "Is parking free?" Yes; inbox list; digest; token list; people list;
address list; person export p1@example.com; person erase p1@example.com; backup copy.db"""


def measure(documents: Path) -> Iterator[Figure]:
    small, large = apart(_time_all, SAMPLE, SMALL), apart(_time_all, documents, LARGE)
    for name in sorted(large, key=large.__getitem__, reverse=True):
        yield Figure(name, large[name], "s", baseline=f"{small[name]:.2f} s at a hundredth of the size")


def _time_all(documents: Path, size: int) -> dict[str, float]:
    (home := Path(f"size-{size}").absolute()).mkdir()
    os.chdir(home)
    os.environ |= {"POLICYDESK_HOME": str(home), "POLICYDESK_DOCS": str(documents), "POLICYDESK_LOCAL_MODELS": "off"}
    environment.AT_START = dict(os.environ)
    session, chance = local_session(), random.Random(0)
    session.documents.handbook().timeline.prepare(wait=True)
    passages = session.documents.handbook().passages
    fill(home / "runs.db", runs := [past_run(number, passages, chance) for number in range(100 * size)])
    for run in runs[: 3 * size]:
        session.inbox.send(run.id)
    Path("answers.csv").write_text(spreadsheet(3 * size))
    Path("people.csv").write_text("Email,Team\n" + "".join(f"p{n}@example.com,{n % 9}\n" for n in range(20 * size)))

    times = {
        f"policydesk {words[:40]}": _seconds(partial(_command, words)) for words in map(str.strip, COMMANDS.split(";"))
    }
    times |= {name: _seconds(call) for name, call in _routes()}
    app = AppTest.from_function(entry, default_timeout=120).run()
    # Last, those that start work in the background, which would count against the others.
    for page in sorted(frame.CHAT_PAGE.parent.glob("*.py"), key=lambda page: page.stem in ("insights", "readiness")):
        app.switch_page(str(page))
        times[f"Page: {page.stem}"] = seconds_to_draw(app, time.process_time)
    return times


def _command(words: str) -> None:
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())), redirect_stderr(io.TextIOWrapper(io.BytesIO())):
        status = main(split(words))
    if status > 1:  # 1 is a finding, such as a claim that failed
        raise SystemExit(f"policydesk {words} was refused.")


def _routes() -> Iterator[tuple[str, Callable[[], object]]]:
    token = local_session().tokens.create("bench", "hr")
    client = TestClient(build_api(os.environ), "http://localhost/api/v1", headers={"Authorization": f"Bearer {token}"})

    def call(method: str, path: str, body: object = None) -> dict[str, str]:
        return client.request(method, path, json=body).raise_for_status().json()

    own = call("POST", "/ask", {"question": QUESTION})["id"]
    for method, path, body in (
        ("POST", "/ask", {"question": "Who approves overtime?"}),
        ("GET", "/runs", None),
        ("GET", "/runs/{}", None),
        ("POST", "/runs/{}/stop", None),
        ("PUT", "/runs/{}/rating", {"rating": "up"}),
        ("POST", "/runs/{}/send-to-hr", {}),
        ("POST", "/search", {"query": "sick leave"}),
        ("POST", "/check", {"text": "You get 15 days of annual leave."}),
    ):
        yield f"{method} {path.format('ID')}", partial(call, method, path.format(own), body)


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began
