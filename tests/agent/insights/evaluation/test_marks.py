from dataclasses import replace

import pytest

from agent.errors import InputError
from agent.insights.evaluation import ListedQuestion
from agent.store import EvalQuestion
from tests.support.desks import at
from tests.support.insights import LEAVE, QUESTION, desk_on


def grades(desk, *cases):
    questions = [ListedQuestion(QUESTION, [[fact]], label=label) for fact, label in cases]
    return [mark.grade for mark in at(desk).insights.mark(questions)]


def leave_for(office, days):
    return f"---\napplies_to: {office}\n---\n{LEAVE.replace('15', str(days))}"


def test_a_side_of_a_conflict_is_no_answer():
    desk = desk_on(leave_md=LEAVE, rival_md=LEAVE.replace("15", "22"))
    marks = list(at(desk).insights.mark([ListedQuestion(QUESTION, [[fact]]) for fact in ("15 days", "22 days")]))
    assert all(mark.case.facts[0][0] in mark.run.answer and mark.grade == "wrong" for mark in marks)


def test_another_offices_rule_is_no_answer():
    desk = desk_on(porto_md=leave_for("Porto", 22), riga_md=leave_for("Riga", 28))
    cases = ("22 days", "Porto"), ("22 days", "Riga"), ("22 days", ""), ("annual leave", "")
    assert grades(desk, *cases) == ["right", "wrong", "wrong", "right"]


def test_two_peoples_edits_of_a_test_question_are_merged_or_refused():
    insights = at(desk_on(leave_md=LEAVE)).insights
    insights.save_to_test_list(EvalQuestion("Leave?", "15 days"))
    (seen,) = insights.test_list()
    insights.edit_test_question(seen, replace(seen, expected="16 days"))
    insights.edit_test_question(seen, replace(seen, question="How much leave?"))
    with pytest.raises(InputError, match="changed the right fact"):
        insights.edit_test_question(seen, replace(seen, expected="17 days"))
    assert insights.test_list() == [replace(seen, question="How much leave?", expected="16 days")]
