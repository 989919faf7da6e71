import pytest

from agent.answering.reasoner import Decision, Situation
from agent.answering.review import Checker
from agent.checking.split import split_answer
from agent.records import ASK_BACK, FINAL_ANSWER, Source
from tests.support.handbooks import handbook_of

LEAVE = Source(n=1, heading="Annual leave", text="Employees get 15 days of annual leave a year.")


def outcome(text, action=FINAL_ANSWER, sources=()):
    """With no model of any kind. None means that the draft goes back to be corrected."""
    decision = Decision("", action, text, by="model")
    decision = decision.as_draft() if action == FINAL_ANSWER else decision
    situation = Situation("Can I sell my leave?", {}, sources=list(sources))
    review = Checker(handbook_of([]), None, fallback=None).review(decision, situation)
    try:
        while True:
            next(review)
    except StopIteration as stop:
        return stop.value and stop.value.outcome


@pytest.mark.parametrize("text", ["Of course!", "**Go ahead**", "## Leave for sale", "Leave can be sold.", "Why not?"])
def test_an_answer_with_no_source_behind_it_goes_back(text):
    assert outcome(text) is None


def test_with_no_checker_a_wrong_figure_fails_and_a_true_claim_does_not():
    assert outcome("Your annual leave is 25 days [1].", sources=[LEAVE]) is None
    assert outcome("You get 25 days (15 + 10) [1].", sources=[LEAVE]) is None
    assert outcome("Your annual leave is 15 days [1].", sources=[LEAVE]) == "answered"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Have you been here for more than 3 years?", "needs_detail"),
        ("Employees get 15 days of annual leave a year [1]. Are you full-time?", "needs_detail"),
        ("You get 25 days of annual leave. Are you full-time?", None),
        ("Since you get 25 days of annual leave, how many would you sell?", None),
    ],
)
def test_what_a_question_back_tells_is_checked(text, expected):
    assert outcome(text, ASK_BACK, [LEAVE]) == expected


@pytest.mark.parametrize(
    ("line", "is_claim"),
    [
        ("## Leave never expires", True),
        ("Did you know that leave can be sold?", True),
        ("Sorry, leave is not open to new staff.", True),
        ("## How leave is booked", False),
        ("Would you like to know more?", False),
        ("Thanks for asking, I am happy to help.", False),
        ("Kind regards,\nWill", False),
    ],
)
def test_a_rule_cannot_hide_in_the_framing(line, is_claim):
    assert len(split_answer(f"Leave needs approval.\n\n{line}")) == 1 + is_claim
