"""What HR is told of a model: whether it answers, and where a question to it goes."""

import threading
import time

import pytest

from agent.answering.reasoner import quote
from agent.desk import TRIAL_QUESTION, Desk, Memory, destination_in_doubt, trial_result, where_text_goes
from agent.records import AnswerPart, Run
from agent.request import Request
from agent.settings import load_settings
from tests.support.desks import at
from tests.support.model_server import KEY, ModelServer, error, ollama_pages, search_then_answer

RIGHT = "Full-time employees get 15 days of paid annual leave a year [1]."
MODELS = {"ours:latest": "https://models.example.com:443", "small:3b": ""}


def once_known(settings):
    deadline = time.monotonic() + 60
    while destination_in_doubt(settings) and time.monotonic() < deadline:
        time.sleep(0.02)
    return where_text_goes(settings)


@pytest.mark.parametrize(
    ("model", "says"),
    [("ours", "127.0.0.1, which passes it on to models.example.com."), ("small:3b", "127.0.0.1 (this computer).")],
)
def test_nothing_is_promised_until_the_server_has_said_and_nobody_waits_for_it(model, says):
    pages, answer = ollama_pages(MODELS, "/api/tags"), threading.Event()
    tags = pages["/api/tags"]
    with ModelServer(pages=pages | {"/api/tags": lambda _: answer.wait(60) and tags}) as server:
        settings = load_settings(server.environ(), model=f"openai:{model}")
        before = where_text_goes(settings)
        answer.set()
        assert says in once_known(settings)
    assert "has not yet said" in before and "this computer" not in before


def test_a_cloud_name_is_enough():
    with ModelServer() as server:
        settings = load_settings(server.environ(), model="openai:gpt-oss:120b-cloud")
        assert "127.0.0.1, which passes it on to ollama.com." in where_text_goes(settings)


def test_a_server_that_is_not_ollama_is_where_it_is():
    with ModelServer() as server:
        assert "127.0.0.1 (this computer)." in once_known(load_settings(server.environ()))


@pytest.mark.parametrize("provider", ["gemini", "openai"])
def test_a_trial_uses_the_sample_alone_and_saves_nothing(provider, tmp_path, home):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "leave.md").write_text("# Annual leave\n\nAt Secretco you get 12 days of annual leave.\n")
    session = at(Desk(load_settings(docs=tmp_path / "docs")))
    with ModelServer(search_then_answer(RIGHT)) as server:
        places = {"gemini_url": server.gemini_url, "gemini_key": KEY, "server_url": server.openai_url}
        run = session.trying(Memory(), model=f"{provider}:stand-in", **places).ask(Request(TRIAL_QUESTION))
    assert trial_result(run).tone == "good" and "in its own words" in trial_result(run).text
    sent = str([request.messages for request in server.requests])
    assert "15 days" in sent and "Secretco" not in sent and "web_search" not in sent
    assert session.runs.get(run.id) is None and not (home / "settings.json").exists()


def test_a_trial_gives_the_error():
    with ModelServer(error(401, "No")) as server:
        session = at(Desk(load_settings())).trying(Memory(), model="openai:a", server_url=server.openai_url)
        result = trial_result(session.ask(Request(TRIAL_QUESTION)))
    assert result.tone == "failed" and "did not accept the key" in result.text


@pytest.mark.parametrize(
    ("outcome", "answer", "by", "says"),
    [
        ("answered", RIGHT, "model", "rightly, in its own words, in 45 seconds. People will wait"),
        ("answered", RIGHT, "rules", "quote mode had to step in"),
        ("answered", "You get 150 days [1].", "model", "without the right answer"),
        ("not_covered", "Is it 15?", "model", "without the right answer"),
        ("interrupted", "", "model", "stopped"),
    ],
)
def test_each_ending_has_its_verdict(outcome, answer, by, says):
    part = AnswerPart(kind="conclusion", role="draft", text=answer) if by == "model" else quote(answer)
    run = Run(question="?", model="openai:a", outcome=outcome, answer=answer, parts=[part], ms=45_000)
    assert says in trial_result(run).text
