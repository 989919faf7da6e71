import os
import threading

import pytest

from agent import ReActAgent
from agent.desk import Desk
from agent.errors import ModelError
from agent.events import Observed, Progressed, Routed
from agent.insights.exports import export_runs
from agent.records import AnswerPart, PlanTask
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from tests.support.desks import at
from tests.support.model_server import KEY, ModelServer, Raw
from tests.support.scripted import decision

LEAVE = "How many days of annual leave do I get?"


@pytest.fixture
def desk_on():
    return lambda model, **how: Desk(load_settings({**os.environ, **model.environ("gemini")}), **how)


def test_the_python_interface():
    agent = ReActAgent(max_steps=5)
    run = agent.run(LEAVE)
    assert (run.outcome, run.steps[0].action) == ("answered", "search_context") and "15 days" in run.answer
    assert "7.5" in agent.run("and for part-timers?", follows=run).answer


def test_each_step_is_in_the_store_as_it_happens():
    desk, seen = Desk(load_settings()), []

    def look(event):
        if isinstance(event, Observed):
            stored = next(desk.store.runs(LOCAL_USER))
            seen.append((stored.outcome, len(stored.steps)))

    at(desk).ask(Request(LEAVE), look)
    assert seen == [("running", 1), ("running", 2), ("running", 3)]


def test_stop_keeps_the_steps_and_a_late_reply_changes_nothing(desk_on):
    asked, stopped = threading.Event(), threading.Event()

    def late(request):
        asked.set()
        stopped.wait(30)
        return decision("final_answer", "15 days [1].")

    with ModelServer(decision("search_context", "annual leave"), late) as model:
        desk = desk_on(model, wait=False)
        worker = at(desk).start(Request(LEAVE))
        assert asked.wait(60)
        at(desk).stop(worker.run_id)
        stopped.set()
        worker.end.result(60)
    run = next(desk.store.runs(LOCAL_USER))
    assert (run.outcome, run.answer, len(run.steps)) == ("interrupted", "", 1)


def test_a_blocked_question_still_shows_the_handbook(desk_on):
    with ModelServer(Raw(200, {"promptFeedback": {"blockReason": "SAFETY"}})) as model:
        run = at(desk_on(model)).ask(Request("How do I report sexual harassment?"))
    assert run.outcome == "failed" and "blocked" in run.error
    assert "harass" in run.sources[0].text.lower()


def test_a_run_that_fails_keeps_both_its_route_and_its_report_so_far(monkeypatch):
    def way(case):
        yield Routed([AnswerPart(kind="note", text="Tell HR.", role="route")])
        yield Progressed([PlanTask(task="Leave", status="answered")], "Leave is 15 days.", [], [])
        raise ModelError("The model is down.")

    monkeypatch.setattr("agent.desk.session.way_of_a_question", way)
    run = at(Desk(load_settings())).ask(Request(LEAVE))
    assert (run.outcome, run.answer) == ("failed", "Tell HR.\n\nLeave is 15 days.")


def test_a_passage_found_twice_has_one_number(desk_on):
    searches = [decision("search_context", words) for words in ("annual leave", "annual leave days")]
    with ModelServer(*searches, decision("final_answer", "You get 15 days of annual leave a year [1].")) as model:
        run = at(desk_on(model)).ask(Request(LEAVE))
    assert run.steps[0].matches[0].n == run.steps[1].matches[0].n == 1
    assert len({source.text for source in run.sources}) == len(run.sources)
    assert [source.n for source in run.sources if source.cited] == [1]


def test_a_key_pasted_into_the_question_is_not_saved(desk_on):
    with ModelServer(decision("not_covered", f"I know nothing of {KEY}.")) as model:
        run = at(desk_on(model)).ask(Request(f"Is {KEY} my key?"))
    assert KEY not in run.model_dump_json() + "".join(export_runs([run], "md"))
