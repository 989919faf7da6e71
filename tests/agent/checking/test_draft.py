import pytest

from agent.checking.draft import check_claim, check_draft
from agent.checking.judges import ChatJudge, ReaderJudge
from agent.errors import InputError
from rag.documents import Passage
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, LARGE_READER, RERANKER
from tests.support.handbooks import handbook_in, handbook_of
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel, verdicts

ANNUAL, SICK = "Employees get 15 days of annual leave a year.", "Sick pay lasts for 30 days."
PASSAGES = [
    Passage("leave.md", "Annual leave", ANNUAL),
    Passage("leave.md", "Annual leave", "Up to 5 carry over."),
    Passage("sick.md", "Sickness", SICK),
]
NO_READER = ReaderJudge(LocalModels("off"))


def check(text, judge=NO_READER):
    return check_draft(text, handbook_of(PASSAGES), judge)


def test_another_sections_number_does_not_vouch_and_nothing_is_rewritten():
    draft = check(f"{SICK} Employees get 30 days of annual leave.")
    assert [(claim.verdict, claim.quote) for claim in draft.claims] == [("supported", SICK), ("unsupported", ANNUAL)]
    assert (draft.to_json()["verdict"], draft.to_json()["corrected"]) == ("unsupported", "")


def test_the_evidence_is_the_whole_section():
    draft = check("Employees get 15 days of annual leave and may keep 5.")
    assert draft.sources[0].text == f"{ANNUAL}\nUp to 5 carry over." and not draft.claims[0].failed


@pytest.mark.parametrize(
    ("text", "skipped", "is_checked"),
    [
        (ANNUAL, [], True),
        (f"Thanks for your message of 3 June. {ANNUAL}", ["Thanks for your message of 3 June."], False),
        (f"{ANNUAL} Annual leave must be approved.", [], False),
        ("Kind regards,", ["Kind regards,"], False),
    ],
)
def test_it_is_checked_only_if_nothing_was_skipped_or_left_unchecked(text, skipped, is_checked):
    draft = check(text)
    assert (draft.skipped, draft.is_checked) == (skipped, is_checked)


def test_a_rule_is_checked_beside_a_remark_in_its_sentence():
    draft = check("Thanks for getting in touch, employees get 25 days of annual leave.")
    assert draft.skipped == ["Thanks for getting in touch,"] and draft.claims[0].failed


def test_a_figure_that_may_be_worked_out_from_the_persons_own_is_left_unchecked():
    [claim] = check("You have been with us for 7 years, so you are entitled to 17 days of annual leave a year.").claims
    assert (claim.verdict, claim.quote) == ("unchecked", ANNUAL) and "17" in claim.reason


def test_brackets_in_a_draft_are_not_citations():
    text = "Employees must book annual leave in [the portal] [9]."
    [claim] = check(text).claims
    assert claim.text == text and "cit" not in claim.reason.lower()


def test_a_rule_on_which_the_handbook_is_silent_is_unsupported():
    assert [claim.verdict for claim in check("Dogs are welcome in the office.").claims] == ["unsupported"]


@pytest.mark.parametrize(("text", "message"), [(" ", "empty"), ("a" * 8001, "8,000")])
def test_an_empty_or_long_draft_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        check(text)


def test_a_chat_judge_says_what_is_no_claim_and_judges_the_persons_own_numbers():
    model = ScriptedModel(verdicts(("unsupported", ""), ("no_claim", ""), ("supported", ANNUAL)))
    draft = check("Kind regards. You have used 4 days. So 11 days of annual leave remain.", ChatJudge(model))
    assert [claim.verdict for claim in draft.claims] == ["unsupported", "supported"]
    assert (draft.skipped, len(model.requests)) == (["You have used 4 days."], 1)


@pytest.mark.parametrize("judge", [NO_READER, ChatJudge(ScriptedModel(verdicts(("no_claim", ""))))])
@pytest.mark.parametrize("text", ["Thanks!", "Leave is paid. It is long.", "…"])
def test_a_claim_with_its_own_evidence_always_gets_one_verdict(judge, text):
    assert [(claim.text, claim.verdict) for claim in check_claim(text, ANNUAL, judge).claims] == [(text, "unchecked")]
    assert [claim.verdict for claim in check_claim(text, " ", judge).claims] == ["unsupported"]


@pytest.mark.parametrize(
    ("text", "right", "wrong", "quoted"),
    [
        ("Our normal hours are Monday to Friday, {}-17:30.", "08:30", "09:00", "08:30–17:30"),
        ("Each month:\n- Travel is 1,500 baht\n- phone allowance is {}\n- Internet is 600 baht", "500", "600", "Phone"),
        ("Congratulations! Ordination leave is {} days.", "15", "30", "15 days"),
        ("You can join the provident fund {}.", "after probation", "on your first day", "probation"),
    ],
)
def test_with_the_real_models_a_wrong_rule_is_set_beside_the_handbooks(text, right, wrong, quoted):
    models = real_models(ENGLISH, RERANKER, LARGE_READER)
    handbook, judge = handbook_in(models=models), ReaderJudge(models)
    assert {claim.verdict for claim in check_draft(text.format(right), handbook, judge).claims} == {"supported"}
    [doubt] = [claim for claim in check_draft(text.format(wrong), handbook, judge).claims if claim.failed]
    assert wrong in doubt.text and quoted in doubt.quote


def test_one_offices_rule_does_not_hide_the_rule_for_everyone():
    own = Passage("leeds.md", "Leeds > Annual leave", "Employees get 20 days of annual leave.", label="Leeds")
    draft = check_draft("Employees get 15 days of annual leave.", handbook_of([own, *PASSAGES]), NO_READER)
    assert not draft.claims[0].failed
