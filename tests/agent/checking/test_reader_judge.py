import numpy as np
import pytest

from agent.checking.judges import ReaderJudge
from agent.checking.statements import statements_in
from agent.checking.verifier import Evidence, verify
from agent.prompts.reader import ENTAILED_REPLIES
from agent.records import Source
from rag.models import LocalModels
from rag.models.catalogue import LARGE_READER
from tests.support.models import real_models

HOME = Source(
    n=1,
    heading="Working from home",
    text="You may work from home up to 2 days a week.\nPart-time employees may work from home 1 day a week.",
)
ALLOWANCES = Source(
    n=1, heading="Allowances", text="Travel is 1,500 baht a month. Phone is 500 baht. Internet is 600 baht."
)
QUESTION = "Can I work from home?"


class FixedReader(LocalModels):
    """Gives each reply the same probability, whatever the prompt. The other models are off."""

    def __init__(self, replies):
        super().__init__("off")
        self.replies, self.prompts = replies, []

    def best_reader(self):
        return self

    def first_token(self, prompts, words):
        self.prompts += prompts
        return np.array([[self.replies.get(word, 0) for word in words] for _ in prompts])


def check(answer, models, source=HOME, message=""):
    return verify(statements_in(answer), answer, Evidence([source], message), ReaderJudge(models))


@pytest.mark.parametrize(
    ("replies", "verdict"),
    [
        ({"Yes": 0.9}, "supported"),
        ({"No": 0.9}, "contradicted"),
        ({"It": 0.9}, "unsupported"),
        ({"Yes": 0.45, "It": 0.5}, "unchecked"),
    ],
)
def test_the_readers_reply_is_the_verdict_and_the_nearest_sentence_is_quoted(replies, verdict):
    assert set(replies) <= set(ENTAILED_REPLIES)
    [claim] = check("Part-time staff can be remote.", FixedReader(replies)).claims
    assert (claim.verdict, claim.source) == (verdict, 1) and claim.quote.startswith("Part-time employees")


@pytest.mark.parametrize(
    ("answer", "models", "reason"),
    [
        ("Remote work is allowed.", LocalModels("off"), "not available"),
        ("พนักงานทำงานจากที่บ้านได้", FixedReader({"Yes": 1}), "only English"),
        ("You may work " + "from home and " * 60 + "rest.", FixedReader({"Yes": 1}), "too long"),
    ],
)
def test_what_it_cannot_judge_is_unchecked(answer, models, reason):
    [claim] = check(answer, models).claims
    assert claim.verdict == "unchecked" and reason in claim.reason


@pytest.mark.parametrize(
    ("numbers", "verdict"),
    [({"1": 0.9}, "contradicted"), ({"1": 0.45, "2": 0.55}, "unchecked"), ({"2": 0.9}, "supported")],
)
def test_a_number_stands_only_if_the_reader_would_fill_it_in_for_this_asker(numbers, verdict):
    models, message = FixedReader({"Yes": 1, **numbers}), "I work part-time. Can I stay home on 2 days?"
    assert check("You can be remote 2 days a week.", models, message=message).claims[0].verdict == verdict
    assert '"I work part-time. You can be remote ___ days a week."' in models.prompts[-1]


def test_courtesy_is_skipped_but_not_a_rule_in_the_same_sentence():
    answer = "Thanks for your question. Thanks for getting in touch, employees are entitled to a company car."
    checked = check(answer, FixedReader({"It": 1}), message=QUESTION)
    assert checked.verdicts[0] is None and checked.verdicts[1].failed


def test_a_bare_yes_is_never_passed_over():
    checked = check("Yes. You may work from home up to 2 days a week.", FixedReader({"Yes": 1}), message=QUESTION)
    assert [claim.verdict for claim in checked.claims] == ["unchecked", "supported"]


@pytest.mark.parametrize(("amount", "is_wrong"), [(500, False), (600, True)])
def test_the_real_reader_finds_a_wrong_amount_between_two_true_ones(amount, is_wrong):
    answer = f"Travel is 1,500, the phone allowance is {amount} baht and internet is 600."
    [claim] = check(answer, real_models(LARGE_READER), ALLOWANCES).claims
    assert claim.failed if is_wrong else claim.verdict == "supported"


@pytest.mark.parametrize(("hours", "is_supported"), [("full-time", True), ("part-time", False)])
def test_the_real_reader_does_not_support_another_groups_figure(hours, is_supported):
    message = f"I work {hours}. Can I work from home 2 days a week?"
    checked = check("Yes, you may work from home up to 2 days a week [1].", real_models(LARGE_READER), HOME, message)
    assert (checked.claims[0].verdict == "supported") == is_supported
