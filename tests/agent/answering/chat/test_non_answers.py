import pytest

from agent.answering.chat.non_answers import is_refusal, only_repeats

MESSAGE = "I work part-time, 3 days a week. How much is my travel allowance?"


@pytest.mark.parametrize(
    "reply",
    [
        MESSAGE,
        "How much is my travel allowance [1]",
        "my travel allowance",
        "I work part-time, 3 days a week.",
        "What do part-timers get for their commute? [2]",
        "The employee is asking how large the travel allowance is.",
        "You want to know your travel allowance as a part-timer [1].",
        "Tell me the size of the travel allowance",
    ],
)
def test_the_question_whole_cut_or_reworded_is_no_answer(reply):
    assert only_repeats(reply, MESSAGE)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("You get 750 baht a month [1].", MESSAGE),
        ("How much is my travel allowance? It is 750 baht [1].", MESSAGE),
        ("You can work from home [1].", "Can I work from home?"),
        ("Yes, lunch is at noon.", "Lunch is at noon, yes?"),
        ("Smoking is not allowed.", "Is smoking allowed?"),
        ("Tell your supervisor before your day starts.", "What do I do if I am ill?"),
    ],
)
def test_an_answer_may_be_in_the_questions_words(reply, message):
    assert not only_repeats(reply, message)


def test_a_question_back_must_be_a_new_one():
    assert not only_repeats("Which office are you in?", MESSAGE, may_ask=True)
    assert only_repeats("How much is your travel allowance?", MESSAGE, may_ask=True)


@pytest.mark.parametrize(
    ("draft", "where_nothing_answers", "otherwise"),
    [
        ("No, the handbook does not mention pet insurance.", True, True),
        ("The handbook does not provide a specific notice period for resigning.", True, True),
        ("The handbook does not mention pets. Health insurance is paid for you [1].", True, False),
        ("The handbook does not mention paternity leave, only maternity leave.", True, False),
        ("According to the handbook, you may work from home.", False, False),
        ("In the handbook, lunch is provided.", False, False),
        ("The handbook does not allow smoking [1].", False, False),
    ],
)
def test_an_answer_that_says_there_is_none(draft, where_nothing_answers, otherwise):
    assert (is_refusal(draft, lambda: True), is_refusal(draft, lambda: False)) == (where_nothing_answers, otherwise)
