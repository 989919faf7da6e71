from types import SimpleNamespace

import numpy as np
import pytest

from agent.answering.quotes.sums.advisers import Advisers
from agent.answering.quotes.sums.arithmetic import arithmetic
from agent.answering.quotes.sums.choose import work_out
from agent.answering.quotes.sums.limit import settle
from agent.answering.quotes.sums.steps import OwnFigure
from agent.answering.reasoner import Situation
from agent.records import CALCULATE, Source
from rag.models.catalogue import RERANKER
from tests.support.models import real_models
from tests.support.quoting import ask, quoting

ON_THE_SAMPLE = [
    ("I've been here 7 years, how many vacation days do I get?", "17 days per year"),
    ("I have 14 years of service. How much annual leave do I get?", "20 days per year"),
    ("I joined 3 years ago. How many days of annual leave do I have?", "15 days per year"),
    ("I work part-time. How much is my travel allowance?", "750 baht per month"),
    ("As a part-timer, what is my phone allowance?", "250 baht per month"),
    ("I'm part-time. How much internet allowance do I get in a year?", "3,600 baht per year"),
    ("I work part-time, 3 days a week. How many days of annual leave do I get?", "9 days per year"),
    ("I am part-time at 80%. How much annual leave do I get?", "12 days per year"),
    ("I have spent 12,500 baht of my training budget. How much is left?", "7,500 baht"),
    ("I paid 6,000 baht for a course and 900 baht for books. What's left of my training budget?", "13,100 baht"),
    ("I've taken 4 days of sick leave. How many do I have left?", "26 days"),
    ("I used 2 of my personal leave days. How many remain?", "1 day"),
    ("I have used 6 days of annual leave. How many days are left?", "9 days"),
    ("I earn 40,000 baht a month. How much goes into my provident fund?", "2,000 baht per month"),
    ("My salary is 30,000 baht a month. How much goes into the provident fund each year?", "18,000 baht per year"),
    ("How much discount do I get on a product that costs 2,450 baht?", "490 baht"),
    ("I earn 200 baht an hour. How much do I get for 4 hours of overtime on a holiday?", "2,400 baht"),
    ("A product costs 1,000 baht. How much do I pay with the discount?", "800 baht"),
    ("How much phone allowance will I get over 6 months?", "3,000 baht"),
    ("My course is 26,000 baht. How much must I pay out of my own pocket?", "6,000 baht"),
    ("How much are the phone and internet allowances together?", "1,100 baht per month"),
    ("How much is the travel allowance per year?", "18,000 baht per year"),
]
NO_ONE_SUM = [
    "I earn 200 baht an hour. How much do I get for 4 hours of overtime?",
    "I earn 30,000 baht a month. How much do I get for overtime on a holiday?",
    "I've been here 3 years. How many days of sick leave do I get?",
    "I've been here 8 months. How much is the travel allowance?",
    "I've been here 7 years. How many days of annual leave can I carry over?",
    "I work part-time and have been here 7 years. How many days of annual leave do I get?",
    "I work part-time. How much is my allowance?",
    "I work part-time. How much is my parking allowance?",
    "I work part-time, 20 hours a week. How many days of annual leave do I get?",
    "I have spent 3,000 baht of my wellness budget. How much is left?",
    "I have spent $300 of my training budget. How much is left?",
    "I have spent 25,000 baht of my training budget. How much is left?",
    "I took 2 courses at 3,000 baht each. How much of my training budget is left?",
    "I have 8 days of annual leave left. How many are left after the carry over?",
    "I've used 2 days of paternity leave. How many are left?",
    "A course costs 5,000 baht. How much is the training budget?",
    "I earn 40,000 baht a month. How much do I pay into the provident fund?",
    "I earn 40,000 baht a month. How much is my bonus?",
    "How many days of annual leave do I get a year?",
    f"I earn {'9' * 40} baht. How much goes into my provident fund?",
]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return quoting(home=tmp_path_factory.mktemp("sums"))


def source(text, heading="Policy"):
    return Source(n=1, heading=heading, text=text)


@pytest.mark.parametrize(("question", "figure"), ON_THE_SAMPLE)
def test_the_askers_figure_leads_and_passes_the_check(sample, question, figure):
    run = ask(sample, question)
    assert run.answer.split("\n")[0].endswith(f" {figure}.")
    assert [step.status for step in run.steps if step.action == CALCULATE] == ["done"]
    assert run.outcome == "answered"
    assert {claim.verdict for claim in run.claims} == {"supported"}


@pytest.mark.parametrize("question", NO_ONE_SUM)
def test_nothing_is_worked_out_without_one_sensible_sum(sample, question):
    assert CALCULATE not in [step.action for step in ask(sample, question).steps]


def test_the_working_and_each_clause_follow_the_figure(sample):
    assert ask(sample, ON_THE_SAMPLE[0][0]).answer.split("\n") == [
        "That comes to 17 days per year.",
        "",
        "15 days + (7 years − 5 years) × 1 day (at most 20 days) = 17 days",
        "",
        "Full-time employees get 15 days of paid annual leave a year.",
        "After 5 years of service, you earn 1 more day each year, up to 20 days. [1]",
    ]


def test_with_no_step_left_the_rule_is_quoted(sample):
    assert ask(sample, ON_THE_SAMPLE[0][0], max_steps=1).answer.startswith("I have not calculated")


def test_a_thai_asker_gets_the_sum_in_thai(sample):
    assert ask(sample, "ลาป่วยไปแล้ว 4 วัน เหลือกี่วัน").answer.startswith("เหลือ 26 วัน")


@pytest.mark.parametrize(
    ("rule", "question", "expression"),
    [
        ("Mileage is paid at 67 cents per mile.", "I drove 120 miles. How much mileage can I claim?", "0.67 * 120"),
        ("Meals are covered up to $60 a day.", "How much can I spend on meals over 4 days?", "60 * 4"),
        ("Meals are covered up to $60 a day.", "I need meals for 4 days. How much notice do I give?", None),
        ("Meals are covered up to $60 a day.", "How much can I spend on meals over 2 weeks?", None),
        ("Meals are $60 a day for the first 3 days.", "How much do I get for meals over 4 days?", None),
        ("Meals are $60 a day. A trip is capped at $200.", "How much do I get for meals over 4 days?", None),
        ("You get a $500 bonus for each referral.", "I made 3 referrals. How much bonus do I get?", "500 * 3"),
        ("You get a $500 bonus for each referral.", "3 of my referrals joined. How much bonus do I get?", "500 * 3"),
        ("You get a $500 bonus for each referral.", "I made 3 referrals but none joined. How much bonus?", None),
        ("A referral earns a bonus of $500.", "I brought 2 friends. How much bonus in total?", "500 * 2"),
        ("A referral earns a bonus of $500.", "I have 2 friends. How much is the bonus?", None),
        ("Each employee has $500 for courses.", "I booked 3 courses. How much do I get for courses?", None),
        ("You get 4 study days a year.", "I took 1 study day. How many study days are left?", "4 - 1"),
        ("You get 24 days of leave.", "I took 9 days of leave. How many can I still carry over?", None),
        ("Repairs are covered up to $500 a year.", "A repair costs $720. How much do I pay?", "720 - 500"),
        ("Repairs are covered up to $50 a month.", "Repairs cost $720. How much do I pay?", None),
        ("Phone: $30 a month\nInternet: $45 a month", "How much are phone and internet together?", "30 + 45"),
        ("Phone: $30 a month\nInternet: $45 a year", "How much are phone and internet together?", None),
        ("You earn 1 hour of leave for every 25 hours.", "I did 100 hours. How much leave?", "100 / 25 * 1"),
        ("You earn 1 hour of leave for every 25 hours, up to 3 days.", "I did 900 hours. How much leave?", None),
        ("Overtime is 2 times your pay.", "My hourly pay is $20. How much for 3 hours of overtime?", "20 * 2 * 3"),
        ("For example, a book budget of $90 buys six.", "I spent $20 of my book budget. How much is left?", None),
        ("Training is unlimited, and tools get $90.", "I spent $20 on training. How much is left?", None),
        ("We pay 70% of the gym fee.", "My gym fee is $50. How much do I pay?", "50 - 70% * 50"),
        ("You pay 30% of the gym fee.", "My gym fee is $50. How much do I pay?", None),
        ("Vacation is 24 days, or 2 days a month.", "How much vacation do I get each year?", None),
        ("Meals are covered up to $60 a day.", "I need meals for 4 days. What is my deadline?", None),
        ("The book allowance is $40 a quarter.", "What is the book allowance for a year?", "40 * 4"),
        ("Vacation accrues at 1.25 days a month.", "I've been here 4 months. How much vacation have I?", "1.25 * 4"),
        ("Severance is 2 weeks per year of service.", "I've been here 6 years. How much severance?", "2 * 6"),
        ("We match 50% of donations, up to $400.", "I donated $900. How much is matched?", "min(50% * 900, 400)"),
        ("We match 50% of savings, up to 6% of pay.", "I earn $900. How much is matched?", None),
        (
            "Vacation is 20 days a year. You get 1 extra day for every 2 years of service, up to 25 days.",
            "I joined 7 years ago. How much vacation do I get?",
            "min(20 + 3 * 1, 25)",
        ),
        (
            "Full-time staff work 37 hours a week.\nVacation is 25 days a year, pro rata for part-time staff.",
            "I work 20 hours a week. How many days of vacation do I get?",
            "round(25 * 20 / 37, 2)",
        ),
        (
            "Overtime is paid at 1.5 times your rate for work over 40 hours.",
            "I earn $20 an hour and worked 45 hours. How much overtime do I get?",
            None,
        ),
    ],
)
def test_the_units_choose_the_sum(rule, question, expression):
    found = work_out(question, [source(rule)], Advisers())
    assert (found and found.expression) == expression


@pytest.mark.parametrize(
    ("scores", "expression"), [([-2, 5], "900 - 100"), ([5, -2], "500 - 100"), ([5, 4], None), ([-12, -8], None)]
)
def test_the_ranking_model_must_leave_one_rule(scores, expression):
    sources = [source("The budget is $500.", "Books"), source("The budget is $900.", "Courses")]
    reranker = SimpleNamespace(scores=lambda question, texts: scores)
    found = work_out("I spent $100 of my budget. How much is left?", sources, Advisers(reranker))
    assert (found and found.expression) == expression


def test_another_amount_in_the_same_section_leaves_two_sums():
    sources = [source("The budget is $500 in your first year."), source("The budget is $900.")]
    assert work_out("I spent $100 of my budget. How much is left?", sources, Advisers()) is None


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Can I work from home three days a week?", "No,"),
        ("Can I work from home 2 days a week?", "Yes,"),
        ("Can I carry over 8 days of annual leave?", "No,"),
        ("May I accept a gift worth 800 baht from a supplier?", "Yes,"),
        ("Can I accept a 2,000 baht gift?", "No,"),
        ("Can I apply for leave 2 days in advance?", "No,"),
        ("I've been here 3 years. Can I apply for job rotation?", "Yes,"),
        ("Can I accept a gift of 500 baht in cash?", ""),
        ("Can I take 8 days of annual leave?", ""),
        ("Can I apply for 2 days of leave?", ""),
        ("Can I carry over 3 days of sick leave?", ""),
        ("Can I take 10 days of sick leave without a certificate?", ""),
        ("Can I work from home 3 days a month?", ""),
        ("I work part-time. Can I work from home 2 days a week?", ""),
        ("Must I work from home 2 days a week?", ""),
    ],
)
def test_yes_or_no_leads_only_where_a_limit_settles_it(sample, question, opening):
    first = ask(sample, question).answer.split()[0]
    assert (first if first in ("Yes,", "No,") else "") == opening


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ("You may spend up to $50 on software.", False),
        ("You may spend up to $90 on software.", True),
        ("You may spend up to $50 on software, unless your manager agrees.", None),
        ("You may spend up to $50 on software. Anything over $50 needs approval.", None),
        ("You do not need approval to spend up to $50 on software.", None),
        ("You cannot spend more than $50 on software.", False),
        ("You may spend up to £50 on software.", None),
    ],
)
def test_a_limit_that_gives_way_settles_nothing(rule, verdict):
    found = settle("Can I spend $80 on software?", [source(rule)], Advisers())
    assert (found and found.yes) is verdict


@pytest.mark.parametrize(
    ("question", "expression"),
    [
        ("Could you please work out 12 divided by (3 plus 1)?", "12 / (3 + 1)"),
        ("Calculate: 15 percent of $4,000", "15 percent of $4,000"),
        ("What's 2026-02-30 + 3 days?", "2026-02-30 + 3 days"),
        ("คำนวณ 20% ของ 500 บาท ได้เท่าไหร่ครับ", "20% ของ 500 บาท"),
        ("7 บวก 8 เท่ากับ", "7 + 8"),
        ("Is it 9-5?", ""),
        ("What about 50/50?", ""),
        ("Overtime: what is 1.5 x 20?", ""),
        ("What is 401(k)?", ""),
        ("2026-03-01", ""),
        ("-5", ""),
        ("3 of 5", ""),
    ],
)
def test_a_question_that_is_only_a_sum(question, expression):
    assert arithmetic(question) == expression


def advisers(relevance=5.0, first_reply=1.0):
    """The reader gives its first reply, "yes" or "amount", this chance, and the last the rest."""

    def first_token(prompts, replies):
        return np.array([[first_reply, *[0] * (len(replies) - 2), (1 - first_reply) * ("yes" not in replies)]])

    return Advisers(
        SimpleNamespace(scores=lambda question, texts: [relevance] * len(texts)),
        SimpleNamespace(first_token=first_token),
    )


RECEIPTS = "Claims over $40 need a receipt."


@pytest.mark.parametrize(
    ("rule", "question", "models", "verdict"),
    [
        (RECEIPTS, "Do I need a receipt for $55?", advisers(), True),
        (RECEIPTS, "Is a receipt required for $40?", advisers(), False),
        (RECEIPTS, "Do I need a receipt for $55?", advisers(first_reply=0.5), None),
        (RECEIPTS, "Do I need a receipt for $55?", advisers(relevance=-9), None),
        (RECEIPTS, "Do I need approval for $15?", advisers(), None),
        (RECEIPTS, "Can I claim $15?", advisers(), None),
        ("Tools get $300 a year.", "Will a $350 drill be covered?", advisers(first_reply=0), False),
        ("Tools get $300 a year.", "Will a $250 drill be covered?", advisers(first_reply=0), None),
        ("Tools get $300 a year.", "Will a $250 drill be covered?", advisers(), True),
        ("Leave is 15 days a year. It rises up to 20 days.", "Can I take 18 days of leave?", advisers(), None),
        ("You must take 20 days a year.", "Can I take 25 days?", advisers(), None),
        ("Paid leave is up to 3 days.", "Can I take 9 days of unpaid leave?", advisers(), None),
        ("Claim within 30 days.", "I paid 45 days ago. Can I claim?", advisers(), False),
        ("Claim within 30 days.", "Can I claim for 45 days?", advisers(), None),
        ("After 1 year you may transfer.", "I've been here 8 months. Can I transfer?", Advisers(), False),
    ],
)
def test_the_models_tell_the_matter_and_the_figures_decide(rule, question, models, verdict):
    found = settle(question, [source(rule)], models)
    assert (found and found.yes) is verdict


@pytest.mark.parametrize(
    ("models", "expression"), [(advisers(), "5% * 900"), (advisers(5, 0.5), None), (Advisers(), None)]
)
def test_the_reader_tells_whether_an_amount_is_wanted(models, expression):
    found = work_out("My pay is $900. What does the firm add to my fund?", [source("We add 5% to your fund.")], models)
    assert (found and found.expression) == expression


@pytest.mark.parametrize(("budget", "expression"), [("tool budget", "300 - 80"), ("budget for a tool", None)])
def test_a_rule_named_in_full_needs_no_high_rank(budget, expression):
    sources = [source("Ask first."), source(f"The {budget} is $300.")]
    found = work_out("I spent $80 of my tool budget. How much is left?", sources, advisers(relevance=-6))
    assert (found and found.expression) == expression


def test_a_sum_is_found_once_for_all_the_steps_of_a_run():
    class Counting:
        calls = 0

        def scores(self, question, texts):
            self.calls += 1
            return [5.0] * len(texts)

    reranker, question = Counting(), "I spent $100 of my budget. How much is left?"
    models = SimpleNamespace(reranker=lambda: reranker, loaded=lambda model: None)
    own_figure = OwnFigure(models)
    for _ in range(3):
        decision = own_figure.decide(question, [source("The budget is $500.")], Situation(question, {CALCULATE: ""}))
        assert (decision.input, reranker.calls) == ("500 - 100", 1)


@pytest.mark.parametrize(("kind", "expression"), [("education", "900 - 100"), ("parking", None)])
def test_the_ranking_model_knows_another_name_from_another_thing(kind, expression):
    rule = source("Each employee has a budget of $900 a year for classes, tuition and books.", "Learning budget")
    models = Advisers(real_models(RERANKER).reranker())
    found = work_out(f"I spent $100 of my {kind} budget. How much is left?", [rule], models)
    assert (found and found.expression) == expression


def test_a_limit_in_a_heading_settles_nothing():
    assert settle("Can I buy $80 of software?", [source("Ask IT.", "Buy software up to $50")], Advisers()) is None
