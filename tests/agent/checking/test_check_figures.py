import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.checking.figures import check_figures
from agent.language.figures.mentions import Mention
from agent.records import Source

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)

LEAVE = "Staff get 15 days of paid vacation a year. Up to 10 days may be carried over."
TIERS = "Leave:\n- Under 2 years: 5 hours a month\n- 2 to 12 years: 7 hours a month\n- 12+ years: 9 hours a month"
COVER = "We pay 90% of the premium for employees and 60% for family members."
TABLE = "| Grade | Leave (days) | Meals |\n|---|---|---|\n| Manager | 25 | $40 |\n| Clerk | 18 | $30 |"
MEALS = "The meal allowance is $40 per day."
NOTICE = "Give at least 10 working days of notice."
STEPS = "Staff get 20 days after 5 years, and 25 days after 10 years."
THAI = "พนักงานลาป่วยได้ปีละ 30 วัน และลากิจได้ปีละ 3 วัน"


def check(claim, text="", question="", sums=()):
    return check_figures(claim, [Source(n=4, text=text)], question, [(s, "") for s in sums])


@pytest.mark.parametrize(
    ("claim", "text", "status"),
    [
        ("Ask your manager [1].", LEAVE, "none"),
        ("บริษัท ABC มีพนักงาน 150 คน", "บริษัท ABC ก่อตั้งปี 2010 มีพนักงาน 120 คน", "contradicted"),
        ("บริษัท ABC มีพนักงาน 120 คน", "บริษัท ABC ก่อตั้งปี 2010 มีพนักงาน 120 คน", "match"),
        ("20% ของ 5000 = 1000", "", "arithmetic"),
        ("20% ของ 5000 = 1200", "", "contradicted"),
        ("10% of 2000 is 200.", "", "arithmetic"),
        ("(2 + 3) × 4 = 20", "", "arithmetic"),
        ("100 / 3 = 33.33", "", "arithmetic"),
        ("ลาพักร้อนได้ 15 วัน", LEAVE, "match"),
        ("You get 25 days of vacation.", LEAVE, "contradicted"),
        ("You get 15 weeks of vacation.", LEAVE, "contradicted"),
        ("You get 15 days of vacation a month.", LEAVE, "contradicted"),
        ("You can carry over 15 days.", LEAVE, "contradicted"),
        ("You can carry over 5 days.", LEAVE, "contradicted"),
        ("You can carry over ten of your fifteen vacation days.", LEAVE, "match"),
        ("You get $500.", LEAVE, "unsupported"),
        ("You get 15 + 3 = 18 days of vacation.", LEAVE, "unsupported"),
        ("Meals are covered at €40 per day.", MEALS, "contradicted"),
        ("Give up to 10 working days of notice.", NOTICE, "contradicted"),
        ("Give 10 calendar days of notice.", NOTICE, "contradicted"),
        ("You must give 20 working days of notice.", NOTICE, "contradicted"),
        ("Notice is no less than ten business days.", NOTICE, "match"),
        ("With eight years' service you earn 7 hours a month.", TIERS, "match"),
        ("With eight years' service you earn 9 hours a month.", TIERS, "contradicted"),
        ("With 12 years of service you get 25 days.", STEPS, "match"),
        ("With 12 years of service you get 20 days.", STEPS, "contradicted"),
        ("After 5 years you get 25 days.", STEPS, "contradicted"),
        ("Family members are covered at 60%, employees at 90%.", COVER, "match"),
        ("Family members are covered at 90%, employees at 60%.", COVER, "contradicted"),
        ("We pay 60% for employees.", COVER, "contradicted"),
        ("We pay 90% of the premium for family members.", COVER, "contradicted"),
        ("We pay 60% of the premium for your spouse.", COVER, "match"),
        ("A clerk gets 18 days of leave and $30 for meals.", TABLE, "match"),
        ("A clerk gets 25 days of leave.", TABLE, "contradicted"),
        ("ลากิจได้ 3 วันต่อปี", THAI, "match"),
        ("ลากิจได้ปีละ 30 วัน", THAI, "contradicted"),
        ("A $600 purchase needs approval.", "Purchases over $500 need approval.", "match"),
        ("Purchases over $600 need approval.", "Purchases over $500 need approval.", "contradicted"),
        ("The book budget is $300 a month.", "There is an annual book budget of $300.", "contradicted"),
        ("You get 9 days a month.", "We give 9 days of leave, on top of holidays, every year.", "contradicted"),
        ("Staff on 25 hours a week are insured.", "Staff working at least 20 hours a week are insured.", "match"),
        ("The office shuts on 27 December.", "The office shuts 24-27 December.", "match"),
        ("You get 20 weeks.", "Grade: A; Days of leave: 20", "contradicted"),
        ("Step 1: ask your manager.", LEAVE, "none"),
        ("Refunds take three to five days.", "Refunds take 3 - 5 days.", "match"),
        ("Reviews are held monthly.", "Reviews are held quarterly.", "contradicted"),
        ("Pay day is 25 March.", "Pay day is March 28.", "contradicted"),
    ],
)
def test_a_claim_against_its_source(claim, text, status):
    assert check(claim, text).status == status


@pytest.mark.parametrize(
    ("claim", "text", "correction"),
    [
        ("You get 25 vacation days [4].", LEAVE, "You get 15 vacation days [4]."),
        ("Meals are $40 a week.", MEALS, "Meals are $40 per day."),
        ("Give up to 10 working days.", NOTICE, "Give at least 10 working days."),
        ("With 8 years you earn 6 hours a month.", TIERS, "With 8 years you earn 7 hours a month."),
        ("You get 20 weeks.", "Days of leave: 20", ""),
        ("We pay 75%.", "Employees: 90%. Family: 60%.", ""),
        ("20% of 5000 = 1200", "", "20% of 5000 = 1,000"),
    ],
)
def test_a_correction_is_offered_only_when_it_is_clear(claim, text, correction):
    result = check(claim, text)
    assert result.failed and result.correction == correction


@pytest.mark.parametrize(
    "question",
    [
        "Do I get 25 days?",
        "I get 25 days, right?",
        "I heard we get 25 days. How do I book?",
        "ลาได้ 25 วันใช่ไหม",
        "How do I book my 25 days of vacation?",
        "I have been here 25 days. What is my vacation?",
    ],
)
def test_the_question_cannot_supply_a_policy_figure(question):
    assert check("You get 25 days of vacation.", LEAVE, question).failed


def test_a_suggested_figure_may_be_denied():
    result = check("You get 15 days of vacation, not 25 days.", LEAVE, "Do I get 25 days?")
    assert result.status == "match"


def test_the_askers_case_picks_the_tier():
    question = "I have worked here for 14 years. How much leave do I earn?"
    assert check("You earn 9 hours a month.", TIERS, question).status == "match"
    assert check("You earn 7 hours a month.", TIERS, question).failed


def test_a_derived_figure_shows_its_working_and_inputs():
    result = check("For 3 days you get $120 for meals [4].", MEALS, "What do I get for a 3-day trip?")
    assert (result.status, result.working) == ("derived", "40 × 3 = 120")
    assert [(i.figure, i.source, i.quote) for i in result.inputs] == [("$40", 4, MEALS), ("3-day", None, "")]
    assert result.rest == "For some days you get an amount for meals [4]."


@pytest.mark.parametrize(
    ("claim", "sums", "status"),
    [
        ("You have 11 days left.", [], "derived"),
        ("You have 15 - 4 = 11 days left.", [], "derived"),
        ("You have 11 days left (15 - 4).", [], "derived"),
        ("You have 19 days left.", [], "contradicted"),
        ("You have 12 days left.", [], "contradicted"),
        ("You could have 21 days.", ["15+10-4"], "derived"),
        ("You could have 21 weeks.", ["15+10-4"], "unsupported"),
        ("You could have 21 days.", ["15 + 7"], "contradicted"),
    ],
)
def test_a_derived_figure_needs_given_inputs(claim, sums, status):
    assert check(claim, LEAVE, "I have used 4 days. How many are left?", sums).status == status


SERVICE = "Staff get 12 days of leave a year. After 4 years, you earn 1 more day each year, up to 18 days.\n"
SERVICE += "You may carry over up to 4 unused days."


@pytest.mark.parametrize(
    ("years", "claim", "sums", "status"),
    [
        (7, "You get 15 days.", ["12 + 3"], "derived"),
        (7, "You get 15 days.", ["12 + 7 - 4"], "derived"),
        (7, "You get 15 days (12 + 3).", [], "derived"),
        (7, "You get 15 days: 12 base days and 3 extra days.", ["12 + (7 - 4)"], "derived"),
        (7, "12 days + 3 days = 15 days", [], "arithmetic"),
        (7, "You get 3 days.", ["12 + (7 - 4)"], "contradicted"),
        (7, "You get 14 days (12 + 2).", [], "unsupported"),
        (7, "14 days (12 + 2)", [], "unsupported"),
        (7, "12 days + 2 days = 14 days", [], "unsupported"),
        (5, "You get 17 days.", ["12 + 5"], "contradicted"),
        (5, "You get 12 days + 5 years = 17 days.", [], "unsupported"),
        (5, "You get 9 days (5 + 4).", [], "unsupported"),
        (13, "You get 21 days of leave.", ["12 + (13 - 4)"], "contradicted"),
        (13, "You get 22 days of leave.", ["18 + 4"], "contradicted"),
        (13, "With what you carry over, you could have 22 days.", ["18 + 4"], "derived"),
        (2, "You could have 16 days.", ["12 + 4"], "derived"),
    ],
)
def test_a_sum_must_make_sense(years, claim, sums, status):
    assert check(claim, SERVICE, f"I have {years} years of service. What is my leave?", sums).status == status


def test_a_step_that_was_left_out_is_shown_or_asked_for():
    question = "I have 7 years of service. What is my leave?"
    assert check("You get 15 days.", SERVICE, question, ["12 + 3"]).working == "12 + 1 × (7 - 4) = 15"
    assert check("You get 14 days.", SERVICE, question, ["12 + 2"]).correction == "You get 15 days."
    assert "Show the working" in check("You get 21 days.", SERVICE, "What is my leave?", ["12 + 9"]).reason


def test_a_weekly_limit_does_not_cap_a_longer_total():
    text, question = "Work from home up to 2 days a week.", "How many in 6 weeks?"
    assert check("You may stay home for 12 days (2 × 6).", text, question).status == "derived"


def test_the_figure_of_the_other_sort_under_one_heading_is_corrected():
    text = "Everyone has a meal allowance of $30. The taxi allowance is up to $55."
    sources = [Source(n=1, heading="Meal and taxi allowance", text=text)]
    assert check_figures("The meal allowance is $55.", sources).correction == "The meal allowance is $30."
    assert not check_figures("The taxi allowance is $55.", sources).failed


def test_a_time_is_handed_on_as_the_source_spells_it():
    assert check("We close at 5:30 PM on site.", "We close at 17:30.").rest == "We close at 17:30 on site."


def test_a_multiple_of_the_askers_rate():
    result = check("You earn 300 baht per hour.", "Overtime is 1.5 times the hourly rate.", "I earn 200 baht per hour.")
    assert (result.status, result.working) == ("derived", "200 × 1.5 = 300")


def test_a_date_from_the_calculator():
    text, question, sums = "Probation lasts 90 days.", "I started on 5 January 2026.", ["2026-01-05 + 90 days"]
    assert check("It ends on Sunday, April 5, 2026.", text, question, sums).status == "derived"
    assert check("It ends on April 6, 2026.", text, question, sums).failed


@seeded
@given(st.integers(2, 400), st.integers(2, 400), st.integers(2, 800))
def test_only_the_sources_own_figure_passes(leave, carried, claimed):
    text = f"Staff get {leave} days of paid vacation. Up to {carried} days may be carried over."
    for n in (claimed, leave, carried, leave + carried):
        result = check(f"You get {n} days of paid vacation.", text)
        assert result.failed is (n != leave)
        assert result.quote in text


@seeded
@given(st.integers(1, 9999), st.integers(1, 9999), st.sampled_from([0, 1, -1]))
def test_arithmetic_is_exact(a, b, error):
    assert check(f"{a} × {b} = {a * b + error}").status == ("contradicted" if error else "arithmetic")


@pytest.mark.parametrize("joint", [". ", ", ", "\n"])
def test_work_grows_in_step_with_the_source(monkeypatch, joint):
    calls, fit = [], Mention.fit
    monkeypatch.setattr(Mention, "fit", lambda one, other: calls.append(1) or fit(one, other))
    counts = []
    for size in (50, 200):
        calls.clear()
        check("With 3 years you get 7 days.", joint.join(f"After {n % 9} years, {n % 10} days" for n in range(size)))
        counts.append(len(calls))
    assert 0 < counts[1] <= counts[0] * 5
