"""The rules hold behind the door, with no page in front of it."""

import os

import pytest

from agent.desk import Desk, Memory
from agent.errors import AccessError, ConsentError, InputError
from agent.request import Request
from agent.settings import load_settings
from agent.store import EvalQuestion
from agent.viewer import Viewer
from tests.support.desks import at
from tests.support.insights import LEAVE, QUESTION, write
from tests.support.scripted import ScriptedModel, decision

EMPLOYEE, HR = Viewer("asker@example.com"), Viewer("hr@example.com", is_hr=True)


@pytest.fixture
def gemini():
    return ScriptedModel(decision("not_covered", "It is not covered."))


@pytest.fixture
def desk(gemini):
    settings = load_settings(docs=write(leave_md=LEAVE), model="gemini", questions_a_minute=3)
    return Desk(settings, chat_model=lambda settings: gemini if settings.provider == "gemini" else None)


def test_no_document_goes_to_gemini_before_hr_consents(desk, gemini):
    session = at(desk, HR)
    session.insights.save_to_test_list(EvalQuestion(QUESTION, "15 days"))
    for attempt in (lambda: session.ask(Request(QUESTION)), session.insights.run_test_list):
        with pytest.raises(ConsentError, match="sent to Google"):
            attempt()
    assert session.check_draft("Leave can be sold to colleagues.").claims
    assert (gemini.requests, session.runs.count()) == ([], 0)

    assert session.consent().ask(Request(QUESTION)).model == gemini.name


def test_an_employee_gets_quote_mode_until_then_and_cannot_choose_otherwise(desk, gemini):
    session = at(desk, EMPLOYEE).choosing(model="gemini")
    assert "15 days" in session.ask(Request(QUESTION)).answer and not gemini.requests
    assert not session.choosing(web=False).choosing(web=True).settings.web


@pytest.mark.parametrize("setting", [{"gemini_notice_read": True}, {"questions_a_minute": 99}])
def test_neither_consent_nor_a_limit_is_a_choice(desk, setting):
    with pytest.raises(TypeError):
        at(desk, HR).choosing(**setting)


def test_hr_cannot_turn_on_a_web_that_was_turned_off_outside_the_app():
    outside = at(Desk(load_settings({**os.environ, "POLICYDESK_WEB": "off"})), HR)
    assert not outside.may_choose_web and not outside.choosing(web=True).settings.web
    assert at(Desk(load_settings().changed(web=False, set_outside={})), HR).choosing(web=True).settings.web


def test_the_sample_needs_no_consent(desk, gemini):
    assert at(desk, HR).on_the_sample(Memory()).ask(Request(QUESTION)).model == gemini.name


def test_what_is_hrs_is_refused_to_an_employee(desk):
    session = at(desk, EMPLOYEE)
    shelf = session.documents.shelf()
    for attempt in (
        session.consent,
        session.runs.people,
        session.runs.audit_entries,
        lambda: session.insights,
        lambda: session.save_settings(web=False),
        lambda: session.trying(Memory(), model="gemini", gemini_key="key"),
        lambda: session.server_models("http://127.0.0.1:9/v1", ""),
        lambda: session.documents.change(shelf, shelf.files[0], hr_only=False),
        lambda: session.documents.remove(shelf.files[0]),
        lambda: session.documents.undo_upload(shelf.files[0], shelf.files[0]),
        lambda: session.documents.mark_correction(shelf, shelf.files[0]),
        lambda: session.documents.upload([]),
        session.documents.batch,
    ):
        with pytest.raises(AccessError):
            attempt()


def test_every_way_of_asking_counts_towards_the_limit(desk):
    session = at(desk, EMPLOYEE)
    session.ask(Request(QUESTION))
    session.off_the_record(Memory()).start(Request(QUESTION))
    session.check_draft("You get 15 days of annual leave.")
    with pytest.raises(InputError, match="limit is 3 a minute"):
        session.on_the_sample(Memory()).ask(Request(QUESTION))


def test_a_test_list_longer_than_the_limit_still_runs(desk):
    insights = at(desk, HR).choosing(model="quotes").insights
    for number in range(5):
        insights.save_to_test_list(EvalQuestion(f"{QUESTION} ({number})", "15 days"))
    assert len(insights.run_test_list().require(lambda progress: None)) == 5


def test_a_run_in_the_background_is_waited_for_and_followed_by_its_owner_alone():
    desk = Desk(load_settings(), wait=False)
    started = at(desk, EMPLOYEE).start(Request(QUESTION))
    assert started.end.result(60).outcome == "answered"
    run, place = at(desk, EMPLOYEE).runs.get(started.run_id), at(desk, EMPLOYEE).place_in_queue(started.run_id)
    assert (run.outcome, place) == ("answered", 0)
    assert at(desk, Viewer("colleague@example.com")).runs.get(started.run_id) is None
