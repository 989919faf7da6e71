import pytest

from agent.checking.judges import ChatJudge
from agent.checking.statements import statements_in
from agent.checking.verifier import Evidence, verify
from agent.errors import ModelError
from agent.records import Source
from tests.support.scripted import ScriptedModel, verdicts

RULE = "Full-time employees get 15 days of leave."
SOURCE = Source(n=1, heading="Leave", text=f"{RULE} Unused days lapse.")
CLAIM, MESSAGE = "You get 15 days [1].", "I work part-time. How much leave do I get?"


def check(model, answer=CLAIM, source=SOURCE):
    return verify(statements_in(answer), answer, Evidence([source], MESSAGE), ChatJudge(model))


def test_one_call_judges_every_claim_and_sees_the_message_the_answer_and_the_section():
    model = ScriptedModel(verdicts(("no_claim", ""), ("supported", RULE), ("contradicted", "Unused days lapse.")))
    answer = f"Hello. {CLAIM} They carry over [1]."
    checked = check(model, answer)
    assert [(claim.verdict, claim.source) for claim in checked.claims] == [("supported", 1), ("contradicted", 1)]
    assert (checked.verdicts[0], len(checked.calls), len(model.requests)) == (None, 1, 1)
    assert all(part in model.requests[0][-1].content for part in (MESSAGE, answer, SOURCE.text))


@pytest.mark.parametrize("quote", ["Everyone gets 15 days of leave.", "", "get"])
def test_support_without_the_sources_own_words_is_unchecked(quote):
    checked = check(ScriptedModel(verdicts(("supported", quote))))
    assert checked.claims[0].verdict == "unchecked" and checked.notes


def test_a_failure_stands_without_a_quote_and_an_invented_quote_is_not_shown():
    [claim] = check(ScriptedModel(verdicts(("contradicted", "Part-timers get none.")))).claims
    assert (claim.verdict, claim.quote) == ("contradicted", "")


@pytest.mark.parametrize(
    "reply", ["", "All fine!", '{"verdicts": [{"claim": 1, "verdict": "fine"}]}', '{"verdicts": [']
)
def test_an_unreadable_reply_is_asked_for_once_more_and_then_left_unchecked(reply):
    model = ScriptedModel(reply)
    assert (check(model).claims[0].verdict, len(model.requests)) == ("unchecked", 2)


def test_the_second_call_asks_only_about_what_is_undecided():
    model = ScriptedModel(verdicts(("supported", RULE)), verdicts(("unsupported", "")))
    assert [claim.verdict for claim in check(model, f"{CLAIM} It is paid [1].").claims] == ["supported", "unsupported"]
    assert "1. It is paid" in model.requests[1][-1].content


def test_a_broken_call_leaves_the_claim_unchecked_and_says_why():
    checked = check(ScriptedModel(ModelError("It is down.")))
    assert checked.claims[0].verdict == "unchecked" and "It is down." in checked.notes[0]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Tienes 15 días [1].", "supported"),
        ("Part-time employees never get 15 days of leave [1].", "supported"),
        ("Full-time employees do get 15 days of leave [1].", "contradicted"),
    ],
)
def test_nothing_overrules_a_verdict(answer, verdict):
    assert check(ScriptedModel(verdicts((verdict, RULE))), answer).claims[0].verdict == verdict


def test_long_sources_are_cut_to_the_window_and_keep_the_deciding_sentence():
    filler = " ".join(f"Locker {number} is in the hall." for number in range(2000))
    model = ScriptedModel(verdicts(("supported", RULE)), window=4096)
    assert check(model, source=Source(n=1, text=f"{filler} {RULE}")).claims[0].verdict == "supported"
    assert RULE in model.requests[0][-1].content and len(model.requests[0][-1].content) < 12_000
