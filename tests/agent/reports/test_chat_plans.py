import json
from datetime import timedelta

import pytest

from agent.desk import Desk
from agent.errors import BrokenCall
from agent.events import Acting, Progressed
from agent.insights.exports import export_runs, read_log
from agent.records import now
from agent.reports import execute, task
from agent.reports.base import MAX_TASKS
from agent.reports.reply import read_plan
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from tests.support.desks import ScriptableDesk, at
from tests.support.model_server import ModelServer
from tests.support.scripted import ScriptedModel, decision

ANNUAL = "Full-time employees get 15 days of paid annual leave a year"
OVERTIME = "Overtime needs prior approval from your supervisor"
KEEP = json.dumps({"reason": "Nothing new.", "decision": "keep", "tasks": []})
NOTHING = decision("not_covered", "The handbook is silent.")


def plan(*tasks, reason="One task for each topic."):
    return json.dumps({"reason": reason, "tasks": tasks})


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


@pytest.fixture
def says(desk):
    """An answer that cites its passage by the number that it has in a run of annual leave, then overtime."""
    seen = list(
        dict.fromkeys(
            hit.passage for query in ("Annual leave", "Overtime") for hit in at(desk).documents.handbook().search(query)
        )
    )

    def says(sentence, source=""):
        n = next(n for n, passage in enumerate(seen, 1) if (source or sentence) in passage.text)
        return decision("final_answer", f"{sentence} [{n}].")

    return says


def test_a_plan_changes_after_a_task_and_the_next_task_gets_its_result(report, says):
    change = plan("Overtime", reason="Overtime matters more.")
    run = report(plan("Annual leave", "Smoking"), says(ANNUAL), change, says(OVERTIME), KEEP)
    assert statuses(run) == [("Annual leave", "answered"), ("Smoking", "dropped"), ("Overtime", "answered")]
    (changed,) = [step for step in run.steps if step.action == "change_plan"]
    assert (changed.thought, changed.summary) == ("Overtime matters more.", "Added: Overtime. Dropped: Smoking.")
    assert {step.task for step in run.steps if step.kind != "plan"} == {0, 2}
    rules, asked = report.model.requests[3]
    assert ANNUAL in asked.content.split("<observation>")[1] and ANNUAL not in rules.content
    assert [source.n for source in run.sources] == list(range(1, len(run.sources) + 1))
    assert [run.source(claim.source).heading.split(" > ")[1] for claim in run.claims] == ["Annual leave", "Overtime"]
    assert (run.outcome, run.model_calls) == ("answered", 5)


def test_a_malformed_plan_is_asked_for_again(report, says):
    run = report('{"tasks": ["Annual', plan("Annual leave"), says(ANNUAL), KEEP)
    assert statuses(run) == [("Annual leave", "answered")]
    assert (run.steps[0].by, len(run.steps[0].calls)) == ("model", 2)


def test_after_two_malformed_plans_quote_mode_plans(report, says):
    run = report("Sure!", "{}", says(ANNUAL), "What?", "What?", says(OVERTIME), KEEP)
    assert statuses(run) == [("Annual leave", "answered"), ("Overtime", "answered")]
    assert run.steps[0].by == "rules" and "quote mode made this plan" in run.steps[0].notes[0]


def endless():
    return [reply for letter in "abcdefghijklmnopqrstuvwxyz" for reply in (plan(f"Topic {letter}"), NOTHING)]


def test_a_planner_that_never_stops_meets_the_limit_of_tasks(report):
    run = report(*endless())
    assert [task.status for task in run.plan] == ["not_covered"] * MAX_TASKS + ["dropped"]
    assert f"The limit of {MAX_TASKS} tasks was reached." in run.answer and "incomplete" in run.answer


def test_a_planner_that_never_stops_meets_the_limit_of_calls(report, monkeypatch):
    monkeypatch.setattr(execute, "MAX_MODEL_CALLS", 7)
    run = report(*endless())
    assert run.model_calls == len(report.model.requests) == 7
    assert task.CALL_LIMIT in run.answer


def test_a_planner_that_repeats_itself_ends(report, says):
    run = report(plan("Annual leave"), says(ANNUAL), plan("annual leave."))
    assert statuses(run) == [("Annual leave", "answered")] and not run.forced


def test_a_failed_task_keeps_the_finished_ones(report, says):
    run = report(plan("Annual leave", "Overtime", "Bonus", "Smoking"), says(ANNUAL), BrokenCall("The quota is spent."))
    assert [task.status for task in run.plan] == ["answered", "failed", "failed", "dropped"]
    assert run.plan[1].note == "The quota is spent."
    assert ANNUAL in run.answer and "Not finished: Overtime; Bonus." in run.answer


def test_a_run_whose_every_task_fails_has_failed(report):
    run = report(plan("Annual leave"), BrokenCall("The quota is spent."))
    assert (run.outcome, run.error, run.answer) == ("failed", "The quota is spent.", "")


def test_an_unverified_draft_and_a_planners_figure_stay_out(report, says):
    wrong = says(ANNUAL.replace("15", "45"), source=ANNUAL)
    run = report(plan("Annual leave (45)"), wrong, wrong, KEEP)
    assert run.corrections and not run.draft
    assert "45" not in run.answer and ANNUAL in run.answer
    assert {claim.verdict for claim in run.claims} == {"supported"}


def test_stop_keeps_a_report_of_the_finished_tasks(report, desk, says):
    def stop_in_second_task(event):
        if isinstance(event, Acting) and event.step.task == 1:
            desk.store.interrupt(LOCAL_USER, desk.store.page(LOCAL_USER)[0].id)

    run = report(plan("Annual leave", "Overtime", "Bonus"), says(ANNUAL), KEEP, on_event=stop_in_second_task)
    assert (run.outcome, [task.status for task in run.plan]) == ("interrupted", ["answered", "interrupted", "pending"])
    assert ANNUAL in run.answer and "Not finished: Overtime; Bonus." in run.answer
    assert run.source(run.claims[0].source).cited and len(report.model.requests) == 3


def test_a_killed_process_leaves_a_report_and_no_running_task(report, desk, says, monkeypatch):
    def die(event):
        if isinstance(event, Progressed) and event.plan[1].status == "running":
            raise SystemExit

    with pytest.raises(SystemExit):
        report(plan("Annual leave", "Overtime"), says(ANNUAL), KEEP, on_event=die)
    monkeypatch.setattr("agent.store.rows.now", lambda: now() + timedelta(minutes=1))
    (run,) = desk.store.runs(LOCAL_USER)
    assert [task.status for task in run.plan] == ["answered", "interrupted"] and ANNUAL in run.answer


def test_a_plan_goes_through_the_real_client_and_survives_a_log(home, says):
    with ModelServer(plan("Annual leave", "Smoking"), says(ANNUAL), plan()) as server:
        run = at(Desk(load_settings({"POLICYDESK_HOME": str(home), **server.environ()}))).ask(
            Request("Leave", mode="plan")
        )
    (read,) = read_log("".join(export_runs([run], "md")).encode(), "log.md")
    assert statuses(run) == [("Annual leave", "answered"), ("Smoking", "dropped")]
    assert (read.mode, read.plan, read.answer) == ("plan", run.plan, run.answer)
    assert [step.task for step in read.steps] == [step.task for step in run.steps]


@pytest.mark.parametrize(
    "text",
    [
        '["Leave", "Pay"]',
        '{"Steps": ["1. Leave", "2. Pay"]}',
        'Here it is:\n```json\n{"tasks": [{"id": 1, "task": "Leave"}, {"description": "Pay"}]}\n```',
        '<think>["No"]</think>{"plan": {"tasks": ["Leave", "", "Pay"]}}',
    ],
)
def test_the_obvious_shapes_of_a_plan_are_read(text):
    assert read_plan(text).tasks == ["Leave", "Pay"]


@pytest.mark.parametrize("text", ["", "See [1].", '{"tasks": [1, 2]}', '{"tasks": [{"task": "A"}, {"ta'])
def test_anything_else_is_no_plan(text):
    assert read_plan(text) is None


def test_topics_are_asked_for_beside_those_that_rules_found_and_each_is_told_the_request(report, says):
    run = report(json.dumps({"reason": "One.", "topics": ["Annual leave"]}), says(ANNUAL), KEEP)
    assert statuses(run) == [("Annual leave", "answered")]
    planning, writing = (request[-1].content for request in report.model.requests[:2])
    assert "annual leave; overtime" in planning.lower() and "topics" in report.model.schemas[0]["required"]
    assert run.question in writing and all(source.text in writing for source in run.sources)


def test_a_section_keeps_what_holds_but_not_on_a_topic_that_the_handbook_lacks(report):
    holds = "Maternity leave is 120 days for each pregnancy, and is arranged through HR"
    draft = decision("final_answer", f"{holds}. Leave pays 9,000 baht.")
    run = report(plan("Leave", "Unused lockers"), draft, draft, KEEP, draft, draft, KEEP)
    assert holds in run.plan[0].answer and "left it out" in run.plan[0].answer and "9,000" not in run.answer
    assert "left it out" not in run.plan[1].answer
