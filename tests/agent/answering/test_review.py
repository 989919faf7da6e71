"""The check of a chat model's answer, through a session."""

import pytest

from agent.errors import BrokenCall
from tests.support.desks import ScriptableDesk
from tests.support.scripted import answering, decision, supporting, verdicts

QUESTION = "How much annual leave does a full-timer get?"
READ = decision("read_section", "Annual leave")
RULE = "Full-time employees get 15 days of paid annual leave a year."
RIGHT = answering(f"{RULE} [1]")
REWORDED = answering("You have 15 paid days each year [1].")


def checks(run):
    return [step for step in run.steps if step.kind == "check"]


def test_a_claim_that_is_word_for_word_costs_no_call(chat):
    run = chat(QUESTION, READ, RIGHT)
    assert (run.outcome, run.model_calls, run.source(1).marked) == ("answered", 2, [RULE])


def test_one_call_judges_the_rest_and_sees_the_message_the_answer_and_the_section(chat):
    answer = f"{RULE} [1]\n\nOf those:\n- 5 can move to next year [1]\n- The rest are paid in January [1]"
    judged = verdicts("no_claim", ("supported", "carry over up to 5 unused days"), ("supported", "paid out in January"))
    run = chat(QUESTION, READ, answering(answer), judged)
    assert (run.outcome, run.answer, run.model_calls, len(run.claims)) == ("answered", answer, 3, 3)
    assert all(each in chat.model.requests[2][1].content for each in (QUESTION, answer, run.source(1).text))


def test_a_verdict_against_true_figures_sends_the_draft_back(chat):
    wrong = answering("Yes, you get 15 days [1].")
    against = verdicts(("contradicted", "in proportion to their hours"))
    run = chat("I work half the week. Is my annual leave 15 days?", READ, wrong, against, RIGHT)
    assert (run.outcome, run.corrections) == ("answered", 1)
    assert "in proportion to their hours" in chat.model.requests[3][-1].content


@pytest.mark.parametrize(
    ("draft", "fault"),
    [
        ("You get 26 days [1].", "26"),
        ("You get 15 days [7].", "source 7"),
        ("You get 15 days [source].", "[source]"),
        ("You get 15 days.【1†L1-L2】", "【1†L1-L2】"),
    ],
)
def test_code_sends_back_a_wrong_number_or_citation_with_no_judge(chat, draft, fault):
    run = chat(QUESTION, READ, answering(draft), RIGHT)
    assert (run.answer, run.model_calls) == (f"{RULE} [1]", 3)
    assert fault in checks(run)[0].claims[0].reason and fault in chat.model.requests[2][-1].content


def test_a_sentence_with_another_link_is_not_word_for_word(chat, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_text("# Claims\n\nSend [the form](https://example.com/form) to payroll.")
    draft = answering("Send the form (https://example.com/other) to payroll. [1]")
    replies = decision("read_section", "Claims"), draft, verdicts("contradicted"), draft
    assert chat("How do I claim?", *replies, desk=ScriptableDesk(docs=tmp_path / "docs")).outcome == "unverified"


def test_an_answer_carries_its_sums(chat):
    answer = answering("You get 18 days [1].", sums=["15 + (8 - 5) = 18", "15  +  (8 - 5)"])
    run = chat("I have been here for 8 years. How much annual leave is that?", READ, answer, supporting)
    (worked,) = [step for step in run.steps if step.kind == "sum"]
    assert (run.outcome, run.model_calls, run.claims[0].working) == ("answered", 3, worked.observation)


def test_the_model_is_told_what_its_sum_came_to(chat):
    wrong, right = (answering(f"You get {n} days [1].", sums=["15 + 8 - 5"]) for n in (19, 18))
    run = chat("I have been here for 8 years. How much annual leave is that?", READ, wrong, right, supporting)
    assert run.answer == "You get 18 days [1]." and "= 18" in chat.model.requests[2][-1].content


def test_a_follow_up_may_use_the_askers_facts_and_cite_the_earlier_source(chat):
    chat("I have been here for 4 years. How much annual leave is that?", READ, RIGHT)
    run = chat("Has it gone up for me yet?", answering("Not at 4 years: it rises after 5 [1]."), supporting)
    assert (run.outcome, [step.action for step in run.steps]) == ("answered", ["final_answer", "check_claims"])
    assert "for 4 years" in chat.model.requests[0][1].content and RULE in chat.model.requests[0][-1].content


def test_the_model_reads_the_message_as_it_was_typed(chat):
    email = f"Dear HR,\n\nI hope that you are well. {QUESTION}\n\nKind regards,\nSam"
    chat(email, READ, RIGHT)
    assert chat.model.requests[0][1].content == email


@pytest.mark.parametrize(
    "judge",
    ["Looks fine to me.", BrokenCall("Down."), verdicts("supported"), verdicts(("supported", "words of no source"))],
    ids=["prose", "down", "no quote", "invented quote"],
)
@pytest.mark.parametrize("draft", ["Tienes 15 días [1].", "Unused annual leave may be sold."])
def test_a_claim_that_nothing_could_judge_is_unverified_and_leads_with_the_source(chat, draft, judge):
    run = chat(QUESTION, READ, answering(draft), judge)
    assert (run.outcome, run.draft) == ("unverified", draft) and draft not in run.answer
    assert run.source(1).cited and run.source(1).marked[0] in run.answer


def test_a_verdict_that_cannot_be_read_is_asked_for_once_more(chat):
    assert chat(QUESTION, READ, REWORDED, "Hm.", supporting).outcome == "answered"


def test_corrections_are_bounded(chat):
    run = chat(QUESTION, READ, *(answering(f"You get {n} days [1].") for n in range(41, 50)))
    assert (run.outcome, run.corrections) == ("unverified", 3) and RULE in run.answer


def test_the_models_own_reply_stays_when_the_handbook_is_silent(chat):
    reply = f"The handbook says nothing on sabbaticals. {RULE} [1] Please ask HR."
    run = chat("Are there sabbaticals?", READ, answering(reply, "not_covered"), verdicts("no_claim", "no_claim"))
    assert (run.outcome, run.answer) == ("not_covered", reply)


def test_an_answer_that_states_no_rule_has_answered_nothing(chat):
    assert chat(QUESTION, READ, answering("Please ask HR."), verdicts("no_claim")).outcome == "not_covered"


@pytest.mark.parametrize("action", ["ask_user", "not_covered", "small_talk"])
def test_a_figure_cannot_hide_in_another_ending(chat, action):
    run = chat(QUESTION, READ, answering("You get 26 days. Are you full-time?", action))
    assert run.outcome == "unverified" and "26" not in run.answer


def test_a_question_back_is_given(chat):
    run = chat(QUESTION, READ, answering("How long have you been here?", "ask_user"), verdicts("no_claim"))
    assert (run.outcome, run.answer) == ("needs_detail", "How long have you been here?")
