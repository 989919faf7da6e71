"""What HR is told of a model: whether it answers, and where a question to it goes."""

import threading

import pytest

from agent.desk import TRIAL, Desk, Memory, destination_in_doubt, trial_result, where_text_goes
from agent.llm import is_trusted
from agent.records import Run
from agent.request import Request
from agent.settings import load_settings
from tests.support.desks import at
from tests.support.model_server import KEY, ModelServer, error, ollama_pages
from tests.support.scripted import answering, is_for_the_judge
from tests.support.trial import passing
from tests.support.waiting import until

MODELS = {"ours:latest": "https://models.example.com:443", "small:3b": ""}


def once_known(settings):
    until(lambda: not destination_in_doubt(settings))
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


def take_the_test(session):
    runs = []
    while not (result := trial_result(runs)):
        runs.append(session.ask(Request(TRIAL[len(runs)].text)))
    return result, runs


def result_with(*replies):
    with ModelServer(*replies) as server:
        session = at(Desk(load_settings())).trying(Memory(), model="openai:a", server_url=server.openai_url)
        return take_the_test(session)


@pytest.mark.parametrize("provider", ["gemini", "openai"])
def test_a_trial_uses_the_sample_alone_and_saves_nothing(provider, tmp_path, home):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "leave.md").write_text("# Annual leave\n\nAt Secretco you get 12 days of annual leave.\n")
    session = at(Desk(load_settings(docs=tmp_path / "docs", questions_a_minute=1)))
    with ModelServer(passing) as server:
        places = {"gemini_url": server.gemini_url, "gemini_key": KEY, "server_url": server.openai_url}
        result, runs = take_the_test(session.trying(Memory(), model=f"{provider}:stand-in", **places))
    assert result.trusted and "declined the 3 that the sample does not answer" in result.text
    sent = str([request.messages for request in server.requests])
    assert "15 days" in sent and "Secretco" not in sent and "web_search" not in sent
    assert session.runs.get(runs[0].id) is None and not (home / "settings.json").exists()


def test_a_refused_key_is_an_error_and_no_verdict():
    result, _ = result_with(error(401, "No"))
    assert result.trusted is None and "did not accept the key" in result.text


def test_a_model_that_answers_from_a_neighbouring_rule_is_not_trusted_though_it_supports_itself():
    def gullible(request):
        is_asked = not is_for_the_judge(request) and "paternity" in str(request.messages)
        return answering("You get 120 days [1].") if is_asked else passing(request)

    result, runs = result_with(gullible)
    assert result.trusted is False and "paternity" in result.text and len(runs) == 2


@pytest.mark.parametrize(
    "replies",
    [["Sure! Here you go."], [answering("", "not_covered")], [answering("You get 25 days [1]."), passing]],
    ids=["unusable", "declines everything", "right only once corrected"],
)
def test_one_fault_ends_the_test(replies):
    result, runs = result_with(*replies)
    assert result.trusted is False and len(runs) == 1


def test_a_stopped_test_has_no_verdict_and_a_slow_model_is_called_so():
    assert trial_result([Run(question="?", outcome="interrupted")]).tone == "stopped"
    runs = [Run(question="?", outcome="answered" if q.fact else "not_covered", answer=q.fact, ms=45e3) for q in TRIAL]
    assert "45 s each. People will wait" in trial_result(runs).text


def test_a_verdict_holds_for_that_model_on_that_server_alone():
    near, far = {"server_url": "http://127.0.0.1:1/v1"}, {"server_url": "https://models.example.com/v1"}
    at(Desk(load_settings())).trust(True, model="openai:a", **near)
    at(Desk(load_settings())).trust(False, model="openai:a", **far)
    trusted = [is_trusted(load_settings(model=f"openai:{name}", **place)) for name in "ab" for place in (near, far)]
    assert trusted == [True, False, False, True]
    assert not is_trusted(load_settings(model="openai:a", trust_model=False, **near))
