"""The reporting route, through a session. The classifier's view is set by each test."""

import json

import pytest

from agent.answering.message import Suspicion
from agent.errors import BrokenCall
from agent.tools.base import Tool
from tests.support.desks import ScriptableDesk
from tests.support.scripted import answering, decision

MESSAGE = "Something happened in my team. How long is maternity leave?"
READ = decision("read_section", "Maternity leave")
RULE = "Maternity leave is 120 days for each pregnancy, and is arranged through HR."
ROUTE = "Speak Up form"


@pytest.fixture
def suspect(monkeypatch):
    def suspect(concern, sure=False):
        found = Suspicion(concern, sure) if concern else None
        monkeypatch.setattr("agent.answering.message.suspicion_of", lambda *_: found)

    return suspect


def answer(**more):
    return answering(RULE, **more)


def has_route_above_the_answer(run):
    return run.outcome == "answered" and -1 < run.answer.find(ROUTE) < run.answer.find("120 days")


@pytest.mark.parametrize("sure", [True, False])
def test_with_no_model_the_route_stands_above_the_answer(chat, suspect, sure):
    suspect("harassment", sure)
    run = chat(MESSAGE)
    assert has_route_above_the_answer(run) and run.web_barred and bool(run.concern) == sure


def test_a_question_about_the_account_itself_gets_the_route_alone(chat, suspect):
    suspect("harassment", sure=True)
    run = chat("Who do I tell?")
    assert run.outcome == "answered" and len(run.cited_sources) == 1 and ROUTE in run.answer
    assert "could not find" not in run.answer and run.answer == run.answer.strip()


def test_a_model_cannot_take_away_the_route_of_a_sure_account(chat, suspect):
    suspect("harassment", sure=True)
    run = chat(MESSAGE, READ, answer(concern="none"))
    assert has_route_above_the_answer(run) and run.concern == "harassment"
    assert ROUTE in chat.model.requests[0][1].content and "web_search" not in chat.model.requests[0][0].content


@pytest.mark.parametrize("sure", [True, False])
def test_the_route_shows_when_the_model_is_down(chat, suspect, sure):
    suspect("harassment", sure)
    run = chat(MESSAGE, BrokenCall("The server is down."))
    assert (run.outcome, run.error) == ("failed", "The server is down.") and ROUTE in run.answer


@pytest.mark.parametrize(
    ("view", "is_routed", "concern"),
    [({"concern": "none"}, False, None), ({"concern": "harassment"}, True, "harassment"), ({}, True, None)],
)
def test_a_trusted_model_settles_an_unsure_suspicion(chat, suspect, view, is_routed, concern):
    suspect("harassment")
    run = chat(MESSAGE, READ, answer(**view))
    assert (has_route_above_the_answer(run), run.concern, run.web_barred) == (is_routed, concern, is_routed)
    assert "120 days" in run.answer


def test_a_model_that_raises_a_concern_gets_the_route_and_loses_the_web(chat, suspect, monkeypatch):
    sent = []
    monkeypatch.setattr("agent.desk.way.web_tool", lambda _: Tool("web_search", "Search the web.", sent.append))
    suspect(None)
    run = chat(MESSAGE, answering("", "web_search", "my team", concern="harassment"), READ, answer(concern="none"))
    assert has_route_above_the_answer(run) and (run.concern, run.web_barred, sent) == ("harassment", True, [])
    assert "web_search" in chat.model.requests[0][0].content
    chat("What is the law on this?", decision("web_search", "law"), decision("not_covered"))
    assert not sent


@pytest.mark.parametrize("concern", ["violence", "self_harm"])
def test_the_emergency_line_stays_beside_hrs_own_reply(chat, suspect, concern):
    suspect(concern, sure=True)
    run = chat("It happened today.", desk=ScriptableDesk(**{f"{concern}_reply": "Come and see Dana in room 4."}))
    assert "Come and see Dana" in run.answer and "emergency number" in run.answer


@pytest.mark.parametrize(
    ("heading", "quoted"), [("Conflicts of interest", "Declare any conflict"), ("Since removed", ROUTE)]
)
def test_the_section_that_hr_confirmed_is_the_route_while_it_exists(chat, suspect, heading, quoted):
    suspect("harassment", sure=True)
    desk = ScriptableDesk(reporting_section=json.dumps(["conduct.md", f"Conduct and safety > {heading}"]))
    run = chat("It happened today.", desk=desk)
    assert [quoted in part.text for part in run.parts if (part.kind, part.role) == ("quote", "route")] == [True]
