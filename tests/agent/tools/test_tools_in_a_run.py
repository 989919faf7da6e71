"""The tools behind the real loop and SDK, with stand-ins for the model and DuckDuckGo."""

import re
from pathlib import Path

import pytest

from agent import ReActAgent
from agent.tools.calculator import CALCULATOR
from tests.support.model_server import ModelServer
from tests.support.scripted import decision, verdicts
from tests.support.web_server import PYTHON, WebServer

MANUAL = (Path(__file__).parents[3] / "docs" / "tools.md").read_text(encoding="utf-8")


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        for name, value in {**server.environ(), "POLICYDESK_SEARCH_FIRST": "off"}.items():
            monkeypatch.setenv(name, value)
        yield server


def figure_in(request, pattern):
    return re.search(pattern, request.messages[-1][1])[1]


def test_the_manuals_new_tool(model, capsys):
    # The stand-in knows neither figure: it takes each from the observation that it is sent.
    model.replies = [
        decision("share_price", "ACME"),
        lambda request: decision("calculate", "12 * " + figure_in(request, r"(\d+\.\d\d)")),
        lambda request: decision("final_answer", "They are worth " + figure_in(request, r"= (\d+)")),
        verdicts(("supported", "12 * 185.50 = 2226")),
    ]
    example = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], example)

    assert [step.observation for step in example["run"].steps[:2]] == ["185.50", "12 * 185.50 = 2226"]
    assert capsys.readouterr().out == "They are worth 2226\n"
    assert "Look up the price of one share" in model.requests[0].messages[0][1]


def test_the_manuals_sums():
    rows = re.findall(r"^\| `(.+)` \| (\d.*) \|$", MANUAL, re.MULTILINE)
    assert rows
    for expression, result in rows:
        assert CALCULATOR.run(expression).text == f"{expression} = {result}"


def test_from_a_handbook_miss_through_the_web_to_a_labelled_answer(model):
    model.replies = [
        decision("search_context", "Python"),
        decision("web_search", "Python programming language"),
        decision("final_answer", "Python is a general-purpose programming language [1]."),
    ]
    with WebServer() as web:
        run = ReActAgent().run("What is the Python programming language?")

    miss, found, _answer, _check = run.steps
    assert miss.matches == []
    assert web.queries == [found.sent] == ["Python programming language"]
    assert run.outcome == "answered"
    assert [(source.n, source.kind, source.url, source.cited) for source in run.sources] == [
        (1, "web", PYTHON[1], True)
    ]
    messages = model.requests[-1].messages
    assert messages[-1][0] == "user" and "[1] Web, not company policy" in messages[-1][1]
    assert PYTHON[2] not in messages[0][1]


def test_a_refused_third_search_does_not_end_the_run(model):
    model.replies = [
        decision("search_context", "Python"),
        *(decision("web_search", f"Python {word}") for word in ("language", "history", "uses")),
        decision("not_covered", "The web was unavailable."),
        verdicts("no_claim"),
    ]
    with WebServer(statuses=[200, 200, 202]):
        run = ReActAgent().run("What is Python used for?")

    assert [step.status for step in run.steps] == ["done", "done", "done", "error", "done", "done"]
    assert "The web was unavailable" in model.requests[-2].messages[-1][1]
    assert run.outcome == "not_covered"
