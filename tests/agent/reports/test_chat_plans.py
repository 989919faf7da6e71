import json
import os
from datetime import timedelta

import pytest

from agent.desk import Desk
from agent.errors import BrokenCall
from agent.events import Acting, Progressed
from agent.insights.exports import export_runs, read_log
from agent.records import CITATION, now
from agent.reports.plan import CALL_LIMIT, MAX_TASKS
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from tests.support.desks import ScriptableDesk, at
from tests.support.model_server import ModelServer
from tests.support.scripted import ScriptedModel, decision, verdicts

ANNUAL = "Full-time employees get 15 days of paid annual leave a year"
OVERTIME = "Overtime needs prior approval from your supervisor"
KEEP = json.dumps({"reason": "Nothing new.", "decision": "keep", "topics": []})
NOTHING = decision("not_covered")


def plan(*tasks, reason="One task for each topic."):
    return json.dumps({"reason": reason, "topics": tasks})


def says(sentence, topic=""):
    """The two steps of a task: it reads the topic's section, and cites that."""

    def answer(request):
        shown = request.messages[-1][1] if hasattr(request, "messages") else request[-1].content
        return decision("final_answer", f"{sentence} {CITATION.search(shown)[0]}.")

    return decision("read_section", topic or {ANNUAL: "Annual leave", OVERTIME: "Overtime"}[sentence]), answer


def statuses(run):
    return [(task.task, task.status) for task in run.plan]


@pytest.fixture
def desk():
    return ScriptableDesk(web=False)


@pytest.fixture
def report(desk):
    def report(*replies, on_event=None):
        report.model = desk.model = ScriptedModel(*replies)
        return at(desk).ask(Request("Write a briefing on annual leave and overtime", mode="plan"), on_event)

    return report


def test_a_plan_changes_after_a_task_whose_result_the_planner_sees(report):
    change = plan("Overtime", reason="Overtime matters more.")
    run = report(plan("Annual leave", "Smoking"), *says(ANNUAL), change, *says(OVERTIME), KEEP)
    assert statuses(run) == [("Annual leave", "answered"), ("Smoking", "dropped"), ("Overtime", "answered")]
    (changed,) = [step for step in run.steps if step.action == "change_plan"]
    assert (changed.thought, changed.summary) == ("Overtime matters more.", "Added: Overtime. Dropped: Smoking.")
    assert {step.task for step in run.steps if step.kind != "plan"} == {0, 2}
    rules, asked = report.model.requests[3]
    assert ANNUAL in asked.content.split("<observation>")[1] and ANNUAL not in rules.content
    assert [source.n for source in run.sources] == list(range(1, len(run.sources) + 1))
    assert [run.source(claim.source).heading.split(" > ")[1] for claim in run.claims] == ["Annual leave", "Overtime"]
    assert (run.outcome, run.model_calls) == ("answered", 7)


def test_a_malformed_plan_is_asked_for_again(report):
    run = report('{"topics": ["Annual', plan("Annual leave"), *says(ANNUAL), KEEP)
    assert statuses(run) == [("Annual leave", "answered")]
    assert (run.steps[0].by, len(run.steps[0].calls)) == ("model", 2)


def endless():
    return [reply for letter in "abcdefghijklmnopqrstuvwxyz" for reply in (plan(f"Topic {letter}"), NOTHING)]


def test_a_planner_that_never_stops_meets_the_limit_of_tasks(report):
    run = report(*endless())
    assert [task.status for task in run.plan] == ["not_covered"] * MAX_TASKS + ["dropped"]
    assert f"The limit of {MAX_TASKS} tasks was reached." in run.answer and "incomplete" in run.answer


def test_a_planner_that_never_stops_meets_the_limit_of_calls(report, monkeypatch):
    monkeypatch.setattr("agent.reports.plan.MAX_MODEL_CALLS", 7)
    run = report(*endless())
    assert run.model_calls == len(report.model.requests) == 7
    assert CALL_LIMIT in run.answer


def test_a_planner_that_repeats_itself_ends(report):
    run = report(plan("Annual leave"), *says(ANNUAL), plan("annual leave."))
    assert statuses(run) == [("Annual leave", "answered")] and not run.forced


def test_a_failed_task_keeps_the_finished_ones(report):
    run = report(plan("Annual leave", "Overtime", "Bonus", "Smoking"), *says(ANNUAL), BrokenCall("The quota is spent."))
    assert [task.status for task in run.plan] == ["answered", "failed", "failed", "dropped"]
    assert run.plan[1].note == "The quota is spent."
    assert ANNUAL in run.answer and "Not finished: Overtime; Bonus." in run.answer
    assert "Every topic" not in run.answer


def test_a_run_whose_every_task_fails_has_failed(report):
    run = report(plan("Annual leave"), BrokenCall("The quota is spent."))
    assert (run.outcome, run.error, run.answer) == ("failed", "The quota is spent.", "")


def test_an_unverified_draft_and_a_planners_figure_stay_out(report):
    read, wrong = says(ANNUAL.replace("15", "45"), "Annual leave")
    run = report(plan("Annual leave (45)"), read, wrong, verdicts(("contradicted", ANNUAL)), wrong, KEEP)
    assert run.corrections and not run.draft
    assert "45" not in run.answer and ANNUAL in run.answer
    assert (run.outcome, run.claims) == ("unverified", [])


def test_stop_keeps_a_report_of_the_finished_tasks(report, desk):
    def stop_in_second_task(event):
        if isinstance(event, Acting) and event.step.task == 1:
            desk.store.interrupt(LOCAL_USER, desk.store.page(LOCAL_USER)[0].id)

    run = report(plan("Annual leave", "Overtime", "Bonus"), *says(ANNUAL), KEEP, on_event=stop_in_second_task)
    assert (run.outcome, [task.status for task in run.plan]) == ("interrupted", ["answered", "interrupted", "pending"])
    assert ANNUAL in run.answer and "Not finished: Overtime; Bonus." in run.answer
    assert run.source(run.claims[0].source).cited and len(report.model.requests) == 5


def test_a_killed_process_leaves_a_report_and_no_running_task(report, desk, monkeypatch):
    def die(event):
        if isinstance(event, Progressed) and event.plan[1].status == "running":
            raise SystemExit

    with pytest.raises(SystemExit):
        report(plan("Annual leave", "Overtime"), *says(ANNUAL), KEEP, on_event=die)
    monkeypatch.setattr("agent.store.rows.now", lambda: now() + timedelta(minutes=1))
    (run,) = desk.store.runs(LOCAL_USER)
    assert [task.status for task in run.plan] == ["answered", "interrupted"] and ANNUAL in run.answer


def test_a_plan_goes_through_the_real_client_and_survives_a_log():
    emptied = json.dumps({"decision": "change", "topics": []})
    with ModelServer(plan("Annual leave", "Smoking"), *says(ANNUAL), emptied) as server:
        run = at(Desk(load_settings({**os.environ, **server.environ()}))).ask(Request("Leave", mode="plan"))
    (read,) = read_log("".join(export_runs([run], "md")).encode(), "log.md")
    assert statuses(run) == [("Annual leave", "answered"), ("Smoking", "dropped")]
    assert (read.mode, read.plan, read.answer) == ("plan", run.plan, run.answer)
    assert [step.task for step in read.steps] == [step.task for step in run.steps]


@pytest.mark.parametrize("text", ["Sure!", "{}", '{"topics": [1, 2]}', '{"topics": ["Annual leave", "Ov'])
def test_a_plan_that_cannot_be_read_twice_fails_the_run(report, text):
    run = report(text)
    assert (run.outcome, run.model_calls) == ("failed", 2) and "plan could not be read" in run.error


def test_the_planner_sees_the_contents_and_each_task_the_request(report):
    run = report(plan("Annual leave"), *says(ANNUAL), KEEP)
    planning, writing = (request[-1].content for request in report.model.requests[:2])
    assert "Leave > Ordination leave" in planning and run.question in planning and run.question in writing
    assert f"- **Annual leave**: {ANNUAL}. [1]" in run.answer
