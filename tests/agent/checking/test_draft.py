import numpy as np
import pytest

from agent.checking.distortion import repeats_a_clause
from agent.checking.draft import check_draft
from agent.checking.verifier import Verifier
from agent.errors import InputError
from rag.documents import Passage
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, READER, RERANKER
from tests.support.handbooks import handbook_in, handbook_of
from tests.support.models import real_models

PASSAGES = [
    Passage("leave.md", "Leave > Annual leave", "Employees get 15 days of annual leave a year."),
    Passage("leave.md", "Leave > Sick leave", "Employees get 30 days of sick leave a year."),
    Passage("pay.md", "Pay", "Salaries are paid by bank transfer."),
]


def check(text):
    return check_draft(text, handbook_of(PASSAGES), Verifier(LocalModels("off"), None))


def test_another_policys_figure_does_not_vouch_and_the_wrong_one_is_put_right():
    text = "Hi Anna,\r\n\r\nYou get 30 days of annual leave. Salaries are paid by bank transfer.\r\n\r\nRegards,\r\nSam"
    draft = check(text)
    assert [claim.verdict for claim in draft.claims] == ["contradicted", "supported"]
    assert draft.corrected == text.replace("30", "15")
    assert all(claim.quote in draft.sources[claim.source - 1].text for claim in draft.claims)


@pytest.mark.parametrize(
    ("draft", "wrong", "right"),
    [("You get 30 days of annual leave a year.", "30", "15"), ("You can work from home 3 days a week.", "3", "2")],
)
def test_a_part_timers_figure_does_not_hold_back_the_correction(draft, wrong, right):
    assert check_draft(draft, handbook_in(), Verifier(LocalModels("off"), None)).corrected == draft.replace(
        wrong, right
    )


def test_a_bullet_is_corrected_in_its_place():
    assert (
        check("Each year you get:\n- 12 days of sick leave").corrected == "Each year you get:\n- 30 days of sick leave"
    )


def test_a_claim_that_the_handbook_is_silent_on_is_unsupported():
    draft = check("Dogs are welcome.")
    assert (draft.claims[0].verdict, draft.corrected) == ("unsupported", "")


@pytest.mark.parametrize(("text", "message"), [(" ", "empty"), ("a" * 8001, "8,000")])
def test_an_empty_or_long_draft_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        check(text)


def on_the_sample(text, models=None):
    return check_draft(text, handbook_in(models=models), Verifier(models or LocalModels("off"), None))


@pytest.mark.parametrize(
    ("text", "working"),
    [
        ("As a part-timer, your travel allowance is 750 baht a month.", "50% of 1,500 = 750"),
        ("You have been with us for 7 years, so you get 17 days of annual leave.", "15 + 1 × (7 - 5) = 17"),
        ("You have spent 12,000 baht. You can use 8,000 baht more of the training budget.", "20,000 - 12,000 = 8,000"),
        ("You joined us in March 2017. You get 18 days of annual leave a year.", ""),
        ("You have 11 days of annual leave.", ""),
    ],
)
def test_a_figure_that_follows_for_the_person_is_neither_failed_nor_rewritten(text, working):
    draft = on_the_sample(text)
    assert (draft.claims[-1].verdict, draft.claims[-1].working, draft.corrected) == ("unchecked", working, "")


@pytest.mark.parametrize(
    "text",
    [
        "As a part-timer, your travel allowance is 900 baht a month.",
        "With 7 years of service you get 19 days of annual leave a year.",
        "The meal allowance is 900 baht a month.",
        "Fathers get 10 days of paid paternity leave.",
        "You may carry over up to 5 unused sick days.",
    ],
)
def test_a_wrong_figure_is_not_rewritten_from_a_rule_for_someone_or_something_else(text):
    draft = on_the_sample(text)
    assert ([claim.failed for claim in draft.claims], draft.corrected) == ([True], "")


LETTER = (
    "Hi Tom,\n\nThanks for your email of 14 December. You have used 4 days. "
    "You may work from home up to 2 days a week. Call me on extension 120.\n\nNok"
)


def test_remarks_are_not_claims():
    assert [claim.text for claim in on_the_sample(LETTER).claims] == ["You may work from home up to 2 days a week."]


def test_a_rule_is_corrected_beside_a_remark_in_its_sentence():
    text = "Thanks for your note of 2 May, maternity leave is 90 days."
    draft = on_the_sample(text)
    assert (draft.claims[0].text, draft.corrected) == (text, text.replace("90", "120"))


def test_with_models_a_letter_passes_and_a_wrong_figure_in_it_is_corrected():
    models = real_models(ENGLISH, RERANKER, READER)
    assert [claim.verdict for claim in on_the_sample(LETTER, models).claims] == ["supported"]
    assert on_the_sample(LETTER.replace("2 days a", "3 days a"), models).corrected == LETTER


@pytest.mark.parametrize(
    "text",
    [
        "You may carry over unused days of annual leave after your trip on 21 March.",
        "You can take your remaining annual leave in November.",
    ],
)
def test_the_readers_own_date_is_not_put_right_from_a_rules_month(text):
    draft = on_the_sample(text)
    assert ([claim.failed for claim in draft.claims], draft.corrected) == ([False], "")


@pytest.mark.parametrize(
    "text",
    [
        "You've spent 14,000 baht of the 20,000 baht training budget.",
        "The two of you write a development plan with up to three goals.",
        "The company pays 80% of the premium for your family, leaving 20% for you.",
        "Hi Tom,\n\nThanks for your email of 14 December. You have used 4 days. Call me on extension 120.\n\nNok",
    ],
)
def test_a_figure_beside_the_rules_own_does_not_stop_a_reply(text):
    draft = on_the_sample(text)
    assert not any(claim.failed for claim in draft.claims) and not draft.corrected


def test_a_limit_is_a_claim_however_chatty_its_wording():
    assert "1,000" in on_the_sample("A gift worth up to 3,000 baht would have been fine.").corrected


class ClauseReader(LocalModels):
    """Gives the one reply about a text that has those words, and says yes to any other."""

    def __init__(self, words, reply):
        super().__init__("off")
        self.words, self.reply = words, reply

    def reader(self):
        return self

    def first_token(self, prompts, words):
        replies = [self.reply if self.words in prompt.rpartition("conclude")[2] else "Yes" for prompt in prompts]
        return np.array([[float(word == reply) for word in words] for reply in replies])


@pytest.mark.parametrize(
    ("added", "reply", "verdict"),
    [
        ("which many people find helpful", "It", "unchecked"),
        ("and the company pays for your travel", "It", "unsupported"),
        ("and you need a signature first", "No", "contradicted"),
    ],
)
def test_a_doubted_sentence_is_read_clause_by_clause(added, reply, verdict):
    text = f"Any employee can ask HR for a mentor, {added}, and mentors come from another team."
    [claim] = check_draft(text, handbook_in(), Verifier(ClauseReader(added, reply), None)).claims
    assert claim.verdict == verdict


def test_a_rule_that_words_cannot_find_in_another_language_is_left_unchecked():
    assert [claim.verdict for claim in on_the_sample("พนักงานลาพักร้อนได้ 15 วันต่อปี").claims] == ["unchecked"]


@pytest.mark.parametrize(
    "text",
    [
        "You may work from home up to 2 days a week.\n\nKind regards,\nNok\nPeople team, ext. 204",
        "On 2 November you have 9 days of annual leave. You may carry over up to 5 days, and the other 4 are paid out.",
    ],
)
def test_an_extension_and_a_dated_balance_are_the_writers_own(text):
    draft = on_the_sample(text)
    assert not any(claim.failed for claim in draft.claims) and not draft.corrected


@pytest.mark.parametrize(
    ("claim", "same"), [("Your children are not insured.", True), ("Children are insured.", False)]
)
def test_one_clause_of_a_rule_may_be_said_alone_in_its_own_sense(claim, same):
    assert repeats_a_clause(claim, "Interns are insured at work, but their children are not insured.") is same
