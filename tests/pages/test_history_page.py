from datetime import timedelta

import pytest

from agent import clock
from agent.desk import Desk
from agent.records import Run, now
from agent.settings import load_settings
from agent.viewer import LOCAL_USER, Viewer
from tests.support.pages import button, open_app, reloaded, shown
from ui import sign_in
from ui.frame import HISTORY_PAGE


@pytest.fixture
def store():
    store = Desk(load_settings()).store
    for number in range(25):
        outcome = "not_covered" if number == 3 else "answered"
        started = now() - timedelta(minutes=number)
        store.add(
            LOCAL_USER,
            Run(id=f"r{number}", question=f"Question {number}", answer="Text", outcome=outcome, started_at=started),
        )
    return store


def listed(app):
    return [button.label.strip("*") for button in app.button if (button.key or "").startswith("open-")]


def test_newest_first_a_page_at_a_time(store):
    assert listed(open_app(HISTORY_PAGE)) == [f"Question {number}" for number in range(20)]


def test_search_and_filters_narrow_the_list(store):
    app = open_app(HISTORY_PAGE)
    assert listed(app.selectbox(key="filter-Outcome").set_value("not_covered").run()) == ["Question 3"]
    assert "No runs match" in shown(app.text_input(key="filter-text").set_value("overtime").run())


def test_a_link_opens_a_run_which_can_be_deleted(store):
    app = open_app(HISTORY_PAGE, run="r7")
    assert "Question 7" in shown(app)
    button(app, "Delete this run").click().run()
    assert store.get(LOCAL_USER, "r7") is None
    assert "no such run" in shown(open_app(HISTORY_PAGE, run="r7"))


def test_the_longest_question_can_be_compared(store):
    question = " ".join(f"w{number}" for number in range(800))
    for name in ("long", "twin"):
        store.add(LOCAL_USER, Run(id=name, question=question, outcome="answered", started_at=now() - timedelta(days=1)))
    assert button(open_app(HISTORY_PAGE, run="long"), "Compare").click().run().button(key="open-other-twin")


def test_a_comment_on_a_deleted_run_is_not_called_saved(store):
    store.rate(LOCAL_USER, "r7", "down")
    app = open_app(HISTORY_PAGE, run="r7")
    store.delete(LOCAL_USER, ["r7"])
    button(app, "Save comment").click().run()
    assert ["comment was not saved" in toast.value for toast in app.toast] == [True]


def test_filters_outlast_a_reload_for_their_viewer_alone_and_stay_out_of_the_address(store, monkeypatch):
    app = open_app(HISTORY_PAGE).selectbox(key="filter-Outcome").set_value("answered").run()
    app.text_input(key="filter-text").set_value("question 3").run()
    assert list(app.query_params) == ["chat"]
    assert listed(reloaded(app, HISTORY_PAGE)) == ["Question 13", "Question 23"]
    monkeypatch.setattr(sign_in, "identify", lambda settings: Viewer("other@example.com", is_hr=True))
    assert reloaded(app, HISTORY_PAGE).text_input(key="filter-text").value == ""


def test_hr_alone_filters_by_person_and_that_is_audited_once(store, monkeypatch):
    asker = Viewer("asker@example.com")
    store.add(asker, Run(question="Mine", outcome="answered"))
    app = open_app(HISTORY_PAGE).selectbox(key="filter-Person").set_value(asker.id).run()
    assert listed(app.run()) == ["Mine"]
    assert [(entry.action, entry.whose) for entry in store.audit.entries(LOCAL_USER)] == [("listed runs", asker.id)]
    store.personal.erase(LOCAL_USER, asker.id)
    assert len(listed(reloaded(app, HISTORY_PAGE))) == 20
    monkeypatch.setattr(sign_in, "identify", lambda settings: asker)
    assert "Person" not in [box.label for box in open_app(HISTORY_PAGE).selectbox]


def test_a_first_or_last_day_alone_leaves_the_other_end_open(store):
    for days in (10, 20):
        store.add(LOCAL_USER, Run(question=f"Old {days}", outcome="answered", started_at=now() - timedelta(days)))
    day = clock.today() - timedelta(15)
    assert "26 runs" in shown(open_app(HISTORY_PAGE).date_input(key="filter-From").set_value(day).run())
    assert listed(open_app(HISTORY_PAGE).date_input(key="filter-To").set_value(day).run()) == ["Old 20"]


def test_a_filter_ends_with_its_person_and_does_not_bring_their_address_back(store):
    leaver = Viewer("leaver@example.com")
    for asker in (leaver, Viewer("stayer@example.com")):
        store.add(asker, Run(question="Mine", outcome="answered"))
    app = open_app(HISTORY_PAGE).selectbox(key="filter-Person").set_value(leaver.id).run()
    store.personal.erase(LOCAL_USER, leaver.id)
    again = reloaded(app, HISTORY_PAGE)
    assert "26 runs" in shown(again) and again.selectbox(key="filter-Person").value is None
    assert leaver.id not in store.personal.people(LOCAL_USER)
