from datetime import date

import pytest

from agent.checking.statements import statements_in
from agent.checking.verifier import Evidence, Judgement, verify
from agent.records import Claim, Source

LEAVE = Source(n=1, text="Employees get 15 days of leave. Managers also get:\n- A car")
SICK = Source(n=2, text="Sick leave is 30 days.")


class FixedJudge:
    """Gives every statement one verdict, or None for no claim, and remembers what it was asked."""

    def __init__(self, verdict="supported"):
        self.verdict, self.asked = verdict, []

    def judge(self, statements, answer, evidence):
        self.asked.append([statement.text for statement in statements])
        return Judgement([self.verdict and Claim(text=each.text, verdict=self.verdict) for each in statements])


def check(answer, judge=None, stop_early=False, **evidence):
    return verify(statements_in(answer), answer, Evidence([LEAVE, SICK], **evidence), judge or FixedJudge(), stop_early)


def test_only_what_is_not_word_for_word_goes_to_the_judge_and_in_one_go():
    judge = FixedJudge("contradicted")
    claims = check("Employees get **15 days** of leave [1]. You get 15 [1]. It is paid [1].", judge).claims
    assert [claim.verdict for claim in claims] == ["supported", "contradicted", "contradicted"]
    assert judge.asked == [["You get 15 [1].", "It is paid [1]."]]


def test_an_item_under_another_lead_in_is_not_word_for_word():
    assert check("Interns get [1]:\n- A car", FixedJudge("contradicted")).claims[-1].failed


def test_a_number_from_a_source_that_is_not_cited_fails_beside_the_nearest_sentence():
    [claim] = check("Employees get 30 days of leave [1].").claims
    assert (claim.verdict, claim.source, claim.quote) == ("unsupported", 1, "Employees get 15 days of leave.")


@pytest.mark.parametrize(
    "evidence",
    [
        {"message": "Can I take 17 days?"},
        {"background": ["I asked for seventeen days."]},
        {"sums": ["15 + 2 = 17"]},
        {"tool_results": ["balance = 17"]},
        {"message": "How many?", "today": date(2030, 5, 17)},
    ],
)
def test_a_number_may_come_from_the_conversation_a_sum_a_tool_or_the_date(evidence):
    assert check("You get 17 days [1].").claims[0].failed
    assert check("You get 17 days [1].", **evidence).claims[0].verdict == "supported"


def test_a_claim_shows_the_sum_behind_it():
    assert check("You get 17 days [1].", sums=["15 + 2 = 17", "2 * 4 = 8"]).claims[0].working == "15 + 2 = 17"


def test_stopping_early_spends_no_judge_on_an_answer_that_has_failed():
    judge = FixedJudge()
    claims = check("You get 99 days [1]. It is paid [1].", judge, stop_early=True).claims
    assert ([claim.verdict for claim in claims], judge.asked) == (["unsupported", "unchecked"], [])


def test_what_the_judge_calls_no_claim_has_no_verdict():
    checked = check("Thanks for asking.", FixedJudge(None))
    assert (checked.claims, checked.verdicts) == ([], [None])
