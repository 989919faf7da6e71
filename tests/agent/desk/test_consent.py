"""What leaves the computer leaves only once someone has named its destination, or agreed to it."""

import json
from contextlib import closing

import pytest

from agent import ReActAgent
from agent.desk import Desk
from agent.errors import InputError
from agent.request import Request
from agent.settings import load_settings, save_settings
from agent.viewer import Viewer
from cli.main import main
from tests.support.desks import ScriptableDesk, at
from tests.support.insights import LEAVE, QUESTION, write
from tests.support.model_server import ModelServer
from tests.support.postgres import database_url, new_postgres_url, postgres, postgres_url  # noqa: F401
from tests.support.scripted import ScriptedModel, decision
from tests.support.web_server import PYTHON, WebServer

ANN = Viewer("ann@example.com")
COMMANDS = [["ask", QUESTION], ["verify", "Leave can be sold to colleagues."], ["eval", "list.jsonl"]]


@pytest.fixture
def gemini(monkeypatch, tmp_path):
    (tmp_path / "list.jsonl").write_text(json.dumps({"question": QUESTION, "expected": "15 days"}))
    monkeypatch.setenv("POLICYDESK_DOCS", str(write(leave_md=LEAVE)))
    with ModelServer(decision("not_covered", "It is not covered.")) as server:
        monkeypatch.setenv("POLICYDESK_BASE_URL", server.gemini_url)
        yield server


@pytest.mark.parametrize("key", ["GOOGLE_API_KEY", "GEMINI_API_KEY"])
def test_a_key_alone_sends_no_document(gemini, monkeypatch, key):
    monkeypatch.setenv(key, "meant-for-another-program")
    for command in COMMANDS:
        main(command)
    assert "15 days" in ReActAgent().run(QUESTION).answer
    assert gemini.requests == []


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_that_names_gemini_uses_it_and_saves_no_consent(gemini, monkeypatch, command, capsys):
    monkeypatch.setenv("GOOGLE_API_KEY", "meant-for-this-program")
    monkeypatch.setenv("POLICYDESK_MODEL", "gemini")
    main(command)
    assert gemini.requests and "will be sent to Google" in capsys.readouterr().err
    assert at(Desk(load_settings())).needs_consent()


def test_a_program_that_names_gemini_uses_it_and_saves_no_consent(gemini, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "meant-for-this-program")
    assert ReActAgent(model="gemini").run(QUESTION).model_calls
    assert at(Desk(load_settings())).needs_consent()


def test_consent_and_its_withdrawal_reach_every_process(gemini, monkeypatch, tmp_path, database_url):  # noqa: F811
    monkeypatch.setenv("GEMINI_API_KEY", "meant-for-this-program")
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
    one, other = (Desk(load_settings(home=tmp_path / name)) for name in ("one", "other"))
    with closing(one.store), closing(other.store):
        at(one).consent()
        assert at(other, ANN).ask(Request(QUESTION)).model_calls
        at(one).company.save_consent(False)
        assert not at(other, ANN).ask(Request(QUESTION)).model_calls


def test_consent_that_a_home_holds_is_taken_over_once(gemini):
    save_settings(load_settings(), gemini_key="saved-in-the-app", gemini_notice_read=True)
    hr = at(Desk(load_settings()))
    assert not hr.needs_consent()
    hr.company.save_consent(False)
    assert at(Desk(load_settings())).needs_consent()


@pytest.fixture
def desk():
    return ScriptableDesk(docs=write(leave_md=LEAVE))


def test_a_models_web_query_waits_for_the_asker_who_can_reword_it(desk):
    session, question = at(desk, ANN), "May Niran Okafor learn Python at work?"
    proposing = decision("web_search", "Niran Okafor niran@example.com Python")
    desk.model = ScriptedModel(proposing, decision("not_covered", "Not there."))
    with WebServer() as web:
        first = session.ask(Request(question))
        assert (web.queries, session.web_query(first)) == ([], "Niran Okafor Python")

        desk.model = ScriptedModel(proposing, decision("final_answer", f"{PYTHON[2]} [1]"))
        second = session.ask(Request(question, first.conversation_id, web_query="Python"))
    assert web.queries == ["Python"]
    assert (second.outcome, [source.url for source in second.cited_sources]) == ("answered", [PYTHON[1]])


def test_in_quote_mode_a_follow_up_sends_just_what_is_shown(desk):
    session = at(desk, ANN)
    first = session.ask(Request("Is there a gym for niran@example.com?"))
    second = session.ask(Request("Is it free?", first.conversation_id))
    with WebServer() as web:
        session.ask(Request(second.question, first.conversation_id, web_query=(shown := session.web_query(second))))
        with pytest.raises(InputError, match="no words"):
            session.ask(Request(second.question, web_query="niran@example.com"))
    assert web.queries == [shown] and "gym" in shown and "niran" not in shown


def test_a_command_shows_a_models_query_and_does_not_send_it(gemini, monkeypatch, capsys):
    for name, value in gemini.environ("gemini").items():
        monkeypatch.setenv(name, value)
    gemini.replies = [decision("web_search", "Niran Python"), decision("not_covered", "Not there.")]
    with WebServer() as web:
        main(["ask", "May Niran learn Python?"])
    assert web.queries == [] and "To search the web for “Niran Python”" in capsys.readouterr().err


def test_a_command_and_a_program_search_for_the_words_that_they_give(desk):
    with WebServer() as web:
        assert main(["ask", "Niran's question", "--docs", str(desk.settings.docs), "--web-query", "Python"]) == 0
        ReActAgent(docs=desk.settings.docs).run("Niran's question", web_query="Python uses")
    assert web.queries == ["Python", "Python uses"]
