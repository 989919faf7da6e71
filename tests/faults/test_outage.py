"""PostgreSQL crashes, and comes back."""

import threading

import pytest

from agent.desk import Desk
from agent.errors import StoreUnavailable
from agent.events import Observed
from agent.records import Run
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER as ME
from tests.support.databases import let_pass
from tests.support.desks import at
from tests.support.pages import button, finish, open_app, shown
from tests.support.postgres import PASSWORD

LEAVE = "How many days of annual leave do I get?"


@pytest.fixture
def desk(postgres, postgres_url, monkeypatch):
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", postgres_url)
    yield Desk(load_settings())
    if postgres.process.poll() is not None:
        postgres.start()


def test_a_run_in_flight_rides_out_a_short_outage(desk, postgres):
    first, restart = at(desk).ask(Request(LEAVE)), threading.Timer(1, postgres.start)

    def crash_once(event):
        if isinstance(event, Observed) and restart.ident is None:
            postgres.crash()
            restart.start()

    try:
        second = at(desk).ask(Request("How many days of sick leave do I get?"), crash_once)
    finally:
        restart.join()
    assert "30 days" in second.answer and list(desk.store.runs(ME)) == [second, first]


def test_a_long_outage_ends_the_run_in_plain_words_and_keeps_its_steps(desk, postgres, monkeypatch):
    monkeypatch.setattr("agent.desk.runner.OUTAGE_SECONDS", 0.1)
    with pytest.raises(StoreUnavailable, match="Check that the database is available") as caught:
        at(desk).ask(Request(LEAVE), lambda event: isinstance(event, Observed) and postgres.crash())
    assert PASSWORD not in str(caught.value)
    postgres.start()
    let_pass(desk.store, seconds=21)
    [run] = desk.store.runs(ME)
    assert run.outcome == "interrupted" and "15 days" in run.steps[0].observation


def test_a_question_asked_in_an_outage_is_answered_once_after_it(desk, postgres):
    page = open_app()
    postgres.crash()
    page.chat_input[0].set_value(LEAVE).run()
    assert "cannot reach its database" in shown(page) and LEAVE in shown(page) and not page.exception
    postgres.start()
    assert "15 days" in shown(finish(page.run())) and not page.warning
    assert desk.store.count(ME) == 1


def test_a_live_run_on_the_page_waits_for_the_database(desk, postgres, monkeypatch):
    monkeypatch.setattr("agent.desk.Session.stop", lambda *arguments: None)
    page, get = open_app(), type(desk.store).get
    desk.store.add(ME, Run(question=LEAVE, conversation_id=page.session_state["conversation"]))
    poll = button(page.run(), "Stop").click()  # AppTest has no timers, and a click runs the same fragment
    with monkeypatch.context() as patch:
        patch.setattr("agent.store.RunStore.get", lambda *arguments: postgres.crash() or get(*arguments))
        assert "cannot reach its database" in shown(poll.run()) and LEAVE in shown(page)
    postgres.start()
    assert button(page.run(), "Stop") and not page.warning
