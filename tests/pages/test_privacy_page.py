import logging
import re

import pytest

from agent.desk import Desk
from agent.request import Request
from agent.settings import load_settings
from agent.store import ApprovedAnswer
from agent.viewer import LOCAL_USER, Viewer
from tests.support.desks import at
from tests.support.pages import ask, button, open_app, shown
from ui import sign_in
from ui.frame import CHAT_PAGE, DOCUMENTS_PAGE, HISTORY_PAGE, INSIGHTS_PAGE, PRIVACY_PAGE
from ui.words import moment

LEAVE = "How many days of annual leave do I get?"
ASKER, COLLEAGUE = Viewer("asker@example.com"), Viewer("colleague@example.com")


@pytest.fixture
def desk():
    return Desk(load_settings())


@pytest.fixture
def as_asker(monkeypatch):
    monkeypatch.setattr(sign_in, "identify", lambda settings: ASKER)


def test_on_another_address_without_sign_in_no_page_shows_data(desk, monkeypatch):
    at(desk).ask(Request(LEAVE))
    monkeypatch.setattr("streamlit.get_option", lambda name: "0.0.0.0")
    app = open_app(HISTORY_PAGE)
    assert "sign-in is not set up" in shown(app) and not app.button


def test_an_unsaved_conversation_works_and_leaves_nothing(desk):
    app = ask(open_app(), LEAVE)
    app.toggle(key="unsaved").set_value(True).run()
    assert "deletes the conversation from the history, for good" in shown(app) and desk.store.count(LOCAL_USER) == 1
    app = ask(button(app, "Delete it from the history").click().run(), "and for part-timers?")
    assert "15 days" in shown(app) and "7.5 days" in shown(app)
    assert desk.store.count(LOCAL_USER) == 0
    assert "unsaved" in app.query_params
    assert "for good: 2 questions" in shown(app.toggle(key="unsaved").set_value(False).run())
    assert "15 days" in shown(button(app, "Cancel").click().run()) and app.toggle(key="unsaved").value
    app.toggle(key="unsaved").set_value(False).run()
    assert "15 days" not in shown(button(app, "Discard it").click().run())
    assert not app.toggle(key="unsaved").value


def test_continuing_a_saved_conversation_leaves_saving_off_and_the_history_whole(desk):
    run = at(desk).ask(Request(LEAVE))
    app = open_app().toggle(key="unsaved").set_value(True).run().switch_page(HISTORY_PAGE)
    app.query_params["run"] = run.id
    button(app.run(), "Continue in chat").click().run()
    app = ask(app.switch_page(CHAT_PAGE).run(), "and for part-timers?")
    assert app.toggle(key="unsaved").value and "7.5 days" in shown(app)
    assert list(desk.store.runs(LOCAL_USER)) == [run]


@pytest.mark.parametrize("page", [DOCUMENTS_PAGE, INSIGHTS_PAGE])
def test_hr_pages_refuse_an_employee_and_log_no_fault(as_asker, page, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("streamlit.error_util"), "handlers", [caplog.handler])
    app = open_app(page)
    assert "for HR only" in shown(app) and not app.title
    assert "Traceback" not in caplog.text


@pytest.mark.parametrize("view", [{}, {"view": "replay"}, {"compare": "own"}])
def test_no_view_of_a_colleagues_run_opens(desk, as_asker, view):
    own, other = at(desk, ASKER).ask(Request("Hello")), at(desk, COLLEAGUE).ask(Request(LEAVE))
    app = open_app(
        HISTORY_PAGE, run=other.id, **{name: own.id if name == "compare" else value for name, value in view.items()}
    )
    assert "no such run" in shown(app) and LEAVE not in shown(app)


def test_an_employees_web_switch_changes_nothing_for_others(as_asker):
    assert "Web search is off" in shown(open_app().toggle(key="web").set_value(False).run())
    assert load_settings().web


def test_asking_too_fast_is_refused_with_the_wait(as_asker, monkeypatch):
    monkeypatch.setenv("POLICYDESK_QUESTIONS_A_MINUTE", "1")
    assert "Ask again in" in shown(ask(ask(open_app(), LEAVE), LEAVE))


def test_an_employee_erases_their_own_runs_only(desk, as_asker):
    at(desk, ASKER).ask(Request(LEAVE)), at(desk, COLLEAGUE).ask(Request(LEAVE))
    app = open_app(PRIVACY_PAGE)
    assert "You and HR" in shown(app) and COLLEAGUE.id not in shown(app)
    button(app, "Erase 1 run").click().run()
    assert [run.owner for run in desk.store.runs(LOCAL_USER)] == [COLLEAGUE.id]


def test_opening_a_run_lists_the_rest_of_its_conversation_without_opening_it(desk):
    first = at(desk, ASKER).ask(Request(LEAVE))
    second = at(desk, ASKER).ask(Request("and for part-timers?", first.conversation_id))
    assert open_app(HISTORY_PAGE, run=first.id).button(key=f"open-{second.id}")
    assert [entry.subject for entry in desk.store.audit.entries(LOCAL_USER)] == [first.id]


def test_an_unsaved_run_has_no_pin_and_its_copy_is_continued_unsaved(desk):
    app = ask(open_app().toggle(key="unsaved").set_value(True).run(), LEAVE)
    assert not [each for each in app.button if each.label == "Pin to the tour"]
    copy = at(desk).off_the_record(app.session_state["memory"]).ask(Request(LEAVE))
    app.switch_page(HISTORY_PAGE)
    app.query_params["run"] = copy.id
    button(app.run(), "Continue in chat").click().run()
    assert "memory" in app.session_state and app.session_state["conversation"] == copy.conversation_id


def test_asking_again_with_dont_save_on_saves_nothing_and_keeps_the_context(desk):
    first = at(desk).ask(Request(LEAVE))
    second = at(desk).ask(Request("and for part-timers?", first.conversation_id))
    app = open_app().toggle(key="unsaved").set_value(True).run().switch_page(HISTORY_PAGE)
    app.query_params["run"] = second.id
    app.run().button(key=f"toolbar-again-{second.id}").click().run()
    app.button(key=f"toolbar-again-{second.id}").click()  # which keeps the dialog open under AppTest
    button(app, "Ask and compare").click().run()
    unsaved = at(desk).off_the_record(app.session_state["memory"])
    again = next(unsaved.runs.all())
    unsaved.wait(again.id, 30)
    assert again.repeats and "7.5 days" in unsaved.runs.get(again.id).answer
    assert desk.store.count(LOCAL_USER) == 2


def test_dont_save_at_someone_elses_address_quotes_nothing_of_theirs(desk):
    theirs = at(desk, ASKER).ask(Request(LEAVE))
    app = open_app()
    app.session_state["conversation"] = theirs.conversation_id
    app.run().toggle(key="unsaved").set_value(True).run()
    assert app.toggle(key="unsaved").value and "for good" not in shown(app)
    assert desk.store.count(ASKER) == 1


def test_the_audit_list_says_in_words_what_an_id_names(desk):
    hr, runs = at(desk), [at(desk, ASKER).ask(Request(LEAVE)) for _ in range(3)]
    hr.runs.get(runs[0].id)
    hr.runs.delete([runs[1].id])
    at(desk, ASKER).runs.delete([runs[2].id])
    hr.approved.approve(ApprovedAnswer(question="Is there a canteen?", answer="Yes, on the roof."))
    words = shown(open_app(PRIVACY_PAGE))
    assert f"the run of {moment(runs[0].started_at)}" in words and "a deleted run" in words
    assert "“Is there a canteen?”" in words
    assert LEAVE not in words and not re.search("[0-9a-f]{32}", words)


@pytest.mark.parametrize("format", ["md", "json", "csv"])
def test_a_persons_export_says_whose_it_is(desk, format):
    at(desk, ASKER).ask(Request(LEAVE))
    exported = "".join(at(desk, ASKER).runs.export_person(ASKER.id, format))
    assert ASKER.id in (exported.splitlines()[0] if format == "md" else exported)
