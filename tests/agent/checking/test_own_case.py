import json
from datetime import date

import pytest

from agent.checking.verifier import Verifier
from agent.records import Source
from rag.models import LocalModels
from rag.models.catalogue import READER, RERANKER
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel

TODAY = date(2026, 6, 15)
OFF = LocalModels("off")
LEAVE = (
    "Annual leave",
    "Full-time employees get 15 days of paid annual leave a year. After 5 years of service, you earn 1 more day each "
    "year, up to 20 days.\n\nYou may carry over up to 5 unused days to the next year.\n\n"
    "Part-time employees get annual leave in proportion to their hours.",
)
SICK = ("Sick leave", "You may take up to 30 days of paid sick leave a year, with a medical certificate from a doctor.")
MATERNITY = ("Maternity leave", "Maternity leave is 120 days for each pregnancy. Tell HR at least 30 days before.")
ALLOWANCES = (
    "Allowances",
    "| Allowance | Amount |\n|---|---|\n| Travel | 1,500 baht a month |\n| Phone | 500 baht a month |\n\n"
    "Part-time employees get half of each allowance.",
)
MEALS = ("Meal allowance", "The meal allowance is $90 a month.")
INTERNS = ("Interns", "Interns receive a third of the meal allowance.")
STANDBY = ("Standby", "The standby fee is £30 a day. The fee is doubled on holidays.")
EACH_YEAR = ("Annual leave", "You start with 12 days a year, and gain one more day for each completed year of service.")
NOTICE = ("Notice", "If you resign, you must give 30 days of written notice.")
HOME = ("Working from home", "You may work from home up to 2 days a week.")
TRAINING = ("Training budget", "Each employee has a training budget of 20,000 baht a year for courses and books.")

STARTED = "I started on 1 March 2019. How long have I worked here?"
RESIGNING = "If I resign today, when is my last day?"
PART_TIME = "I work part-time. How much travel allowance do I get?"
INTERN = "I'm an intern. What meal allowance do I get?"
THREE_DAYS = "I work 3 days a week. How much annual leave do I get?"


def served(years):
    return f"I've been here {years} years. How much annual leave do I get?"


def claims(question, answer, *passages, models=OFF, sums=()):
    sources = [Source(n=n, heading=heading, text=text) for n, (heading, text) in enumerate(passages, 1)]
    calculations = [(each, "") for each in sums]
    return Verifier(models, None).check(answer, sources, question, calculations, today=TODAY).claims


@pytest.mark.parametrize(
    ("question", "answer", "passages"),
    [
        (STARTED, "Today is 15 June 2026.", [LEAVE]),
        (STARTED, "You have worked here for 7 years and 3 months.", [LEAVE]),
        (RESIGNING, "Your last day is 15 July 2026 [1].", [NOTICE]),
        ("I joined in 2018. How much annual leave do I get?", "You get 18 days [1].", [LEAVE]),
        (PART_TIME, "You get 750 baht a month [1].", [ALLOWANCES]),
        (INTERN, "You get $30 a month [1][2].", [MEALS, INTERNS]),
        (THREE_DAYS, "You get 9 days of annual leave a year [1].", [LEAVE]),
        ("What is the standby fee on holidays?", "On holidays you get £60 a day [1].", [STANDBY]),
        (served(3), "You get 15 days [1].", [EACH_YEAR]),
        (served(7), "You get 17 days [1].", [LEAVE]),
        (served(7), "You get 15 days plus 2 extra days, so 17 in total [1].", [LEAVE]),
        (served(12), "You get 20 days of annual leave [1].", [LEAVE]),
    ],
)
def test_what_follows_for_the_asker_is_supported_with_no_model(question, answer, passages):
    [claim] = claims(question, answer, *passages)
    assert claim.verdict == "supported" and claim.working


@pytest.mark.parametrize(
    ("question", "answer", "passages"),
    [
        (STARTED, "Today is 20 July 2026.", [LEAVE]),
        (STARTED, "You have worked here for 9 years.", [LEAVE]),
        (RESIGNING, "Your last day is 25 July 2026 [1].", [NOTICE]),
        ("When is the bonus paid?", "The bonus is paid in June [1].", [("Bonus", "The bonus is paid in December.")]),
        (PART_TIME, "You get 1,500 baht a month [1].", [ALLOWANCES]),
        (PART_TIME, "Your travel allowance is 250 baht a month [1].", [ALLOWANCES]),
        (PART_TIME.replace("part", "full"), "You get 750 baht a month [1].", [ALLOWANCES]),
        (INTERN, "You get $90 a month [1].", [MEALS, INTERNS]),
        (THREE_DAYS, "You get 15 days of annual leave [1].", [LEAVE]),
        (
            PART_TIME,
            "Part-time employees get half of each allowance [1]. So you get 1,500 baht a month [1].",
            [ALLOWANCES],
        ),
        (served(7), "You get 15 days [1].", [LEAVE]),
        (served(7), "You get 20 days [1].", [LEAVE]),
        (served(12), "You get 22 days [1].", [LEAVE]),
        ("How long is paternity leave?", "It is 120 days [1].", [MATERNITY]),
        ("Can I carry over sick days?", "You can carry over up to 5 unused days [1].", [LEAVE]),
    ],
)
def test_what_does_not_follow_fails_with_no_model(question, answer, passages):
    assert claims(question, answer, *passages)[-1].failed


@pytest.mark.parametrize(
    ("question", "answer", "passages"),
    [
        (served(3), "You get 15 days of annual leave [1].", [LEAVE]),
        (served(7), "You get 15 days a year [1]. With your service that makes 17 days [1].", [LEAVE]),
        (THREE_DAYS, "You may carry over up to 5 unused days [1].", [LEAVE]),
        (PART_TIME, "You may take up to 30 days of sick leave [1].", [SICK, LEAVE]),
        ("I work from home 2 days a week. How much annual leave do I get?", "You get 15 days [1].", [LEAVE]),
        ("How long is paternity leave?", "Maternity leave is 120 days [1]. Tell HR 30 days before [1].", [MATERNITY]),
    ],
)
def test_a_rule_that_holds_as_it_stands_does_not_fail(question, answer, passages):
    assert not any(claim.failed for claim in claims(question, answer, *passages))


def test_the_calculator_may_use_the_runs_day():
    [claim] = claims(STARTED, "You have worked here for 2,663 days.", LEAVE, sums=["today - 2019-03-01"])
    assert claim.verdict == "supported"


def test_the_full_amount_is_corrected_to_the_askers():
    [claim] = claims(served(7), "You get 15 days [1].", LEAVE)
    assert (claim.correction, claim.working) == ("You get 17 days [1].", "15 + 1 × (7 - 5) = 17")


def test_a_share_names_both_its_sources():
    [claim] = claims(INTERN, "You get $30 a month.", SICK, MEALS, INTERNS)
    assert {each.source for each in claim.inputs} == {2, 3}


@pytest.mark.parametrize(
    ("question", "answer", "passage", "verdict"),
    [
        ("What is the wellness budget?", "You have 20,000 baht a year [1].", TRAINING, "unsupported"),
        (
            "My father died. How long can I take?",
            "You can take 30 days when your father dies [1].",
            SICK,
            "unsupported",
        ),
        ("How much vacation do I get?", "You get 15 days of vacation a year [1].", LEAVE, "supported"),
        ("How often can I WFH?", "You can WFH up to 2 days a week [1].", HOME, "supported"),
    ],
)
def test_the_reader_tells_another_subject_from_another_word(question, answer, passage, verdict):
    assert claims(question, answer, passage, models=real_models(READER))[0].verdict == verdict


def test_an_uncited_claim_points_to_the_passage_that_was_asked_about():
    models = real_models(READER, RERANKER)
    [claim] = claims("How much sick leave is there?", "You get 30 days.", MATERNITY, LEAVE, SICK, models=models)
    assert (claim.verdict, claim.source, claim.quote) == ("supported", 3, SICK[1])


@pytest.mark.parametrize(
    ("answer", "is_contradicted"),
    [
        ("You cannot work from home three days a week [1].", False),
        ("You can work from home three days a week without approval [1].", True),
        ("You cannot work from home more than three days a week [1].", True),
    ],
)
def test_an_amount_beyond_the_limit_may_be_refused(answer, is_contradicted):
    [claim] = claims("Can I work from home three days a week?", answer, HOME)
    assert (claim.verdict == "contradicted") == is_contradicted


def test_the_chat_model_cannot_vouch_for_a_rule_about_something_else():
    model = ScriptedModel(json.dumps({"verdicts": [{"claim": 1, "quote": TRAINING[1], "verdict": "supported"}]}))
    source = Source(n=1, heading=TRAINING[0], text=TRAINING[1])
    answer, question = "The equipment budget is 20,000 baht a year [1].", "How big is the equipment budget?"
    [claim] = Verifier(real_models(READER), model).check(answer, [source], question).claims
    assert claim.verdict == "unsupported" and not model.requests


def test_today_is_not_said_to_come_from_the_question():
    [claim] = claims(RESIGNING, "Your last day is 15 July 2026 [1].", NOTICE)
    assert [each.is_today for each in claim.inputs] == [True, False]
