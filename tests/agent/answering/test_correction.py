import csv
import io

import pytest

from agent.desk import Desk
from agent.insights.exports import export_runs, read_log
from agent.request import Request
from agent.settings import load_settings
from agent.store import RunFilter
from agent.viewer import LOCAL_USER
from tests.support.desks import at
from tests.support.model_server import ModelServer
from tests.support.scripted import decision

LEAVE = "How many days of annual leave do I get?"


# Words alone leave the local judge unsure of this one, so it cannot step in for the model.
VAGUE = "My father died. What leave is there for the funeral abroad?"


def says(days, source=1):
    return decision("final_answer", f"Full-time employees get {days} days of paid annual leave a year [{source}].")


def personal(days):
    return decision("final_answer", f"You get {days} days of paid personal leave a year.")


@pytest.fixture
def ask(home):
    def ask(*replies, question=LEAVE, **settings):
        with ModelServer(*replies) as model:
            ask.desk = Desk(load_settings({"POLICYDESK_HOME": str(home), **model.environ()}, **settings))
            ask.requests = model.requests
            return at(ask.desk).ask(Request(question))

    return ask


def test_a_good_answer_is_checked_at_no_further_model_call(ask):
    run = ask(says(15))
    assert (run.outcome, run.model_calls, run.corrections) == ("answered", 1, 0)
    assert [(claim.verdict, claim.source) for claim in run.claims] == [("supported", 1)]


def test_a_wrong_figure_goes_back_with_its_evidence_and_is_corrected(ask):
    run = ask(says(25), says(15))
    assert (run.outcome, run.corrections) == ("answered", 1) and "25" not in run.answer
    assert [step.kind for step in run.steps] == ["react", "react", "check", "correction", "check"]
    assert "25 days" in run.steps[3].before and "15 days" in run.steps[3].input
    (_, draft), (role, feedback) = ask.requests[1].messages[-2:]
    assert "25 days" in draft and role == "user" and "contradicted" in feedback and "15 days" in feedback
    assert ask.desk.store.count(LOCAL_USER, RunFilter(corrected=True)) == 1


def test_a_model_that_insists_ends_unverified_and_the_handbook_leads(ask):
    run = ask(personal(25), question=VAGUE)
    assert (run.outcome, run.model_calls) == ("unverified", 2)
    assert "3 days" in run.answer and "25" not in run.answer and "25 days" in run.draft
    assert [claim.verdict for claim in run.claims] == ["contradicted"]


def test_there_are_at_most_three_corrections(ask):
    run = ask(*map(personal, range(31, 40)), question=VAGUE)
    assert (run.outcome, run.corrections, run.model_calls) == ("unverified", 3, 4)


def test_a_correction_may_search_again_and_is_not_counted_as_a_step(ask):
    run = ask(says(25), decision("search_context", "holiday allowance"), says(15), max_steps=3)
    assert (run.outcome, run.forced) == ("answered", "")


def test_a_citation_to_no_source_is_not_an_answer(ask):
    run = ask(says(15, source=77))
    assert run.steps[2].claims[0].failed and run.is_quoted and "[77]" not in run.answer


def test_a_figure_cannot_slip_past_the_check_as_a_refusal(ask):
    run = ask(decision("not_covered", "The handbook is silent, but you probably get 99 days."), question=VAGUE)
    assert run.outcome == "not_covered" and "99" not in run.answer


def test_nor_as_a_question_back_or_a_rule_without_a_figure(ask):
    assert "25" not in ask(decision("ask_user", "Since you get 25 days of annual leave, which month suits you?")).answer
    assert "unlimited" not in ask(decision("not_covered", "The handbook is silent, but leave is unlimited.")).answer


def test_exports_keep_the_verdicts(ask):
    run = ask(personal(25), question=VAGUE)
    (back,) = read_log("".join(export_runs([run], "md")).encode(), "log.md")
    assert (back.claims, back.draft, back.corrections) == (run.claims, run.draft, 1)
    assert "contradicted" in next(csv.DictReader(io.StringIO("".join(export_runs([run], "csv")))))["claims"]
    assert run.to_json()["claims"][0]["verdict"] == "contradicted"
