from datetime import date

import pytest

from agent.language.day_asked import day_asked

TODAY = date(2026, 10, 1)


@pytest.mark.parametrize(
    ("question", "day"),
    [
        ("How long was parental leave in June 2025?", date(2025, 6, 1)),
        ("Hi,\nIn June 2025, what was the meal allowance?", date(2025, 6, 1)),
        ("Did we get a bonus on 3 March 2024?", date(2024, 3, 3)),
        ("Sick leave as of 2025-02-10", date(2025, 2, 10)),
        ("What will the allowance be in March 2027?", date(2027, 3, 1)),
        ("How long was parental leave in 2024?", date(2024, 1, 1)),
        ("What was the meal allowance last March?", date(2026, 3, 1)),
        ("Last October, what was the meal allowance?", date(2025, 10, 1)),
        ("What was the meal allowance in November?", date(2025, 11, 1)),
        ("What will the meal allowance be in November?", date(2026, 11, 1)),
        ("What will it be next February?", date(2027, 2, 1)),
        ("What was the rate on 14 May?", date(2026, 5, 14)),
        ("How many days did we get last year?", date(2025, 1, 1)),
        ("What was last year’s budget?", date(2025, 1, 1)),
        ("What was the rate last month?", date(2026, 9, 1)),
        ("How much will the budget be next year?", date(2027, 1, 1)),
        ("How long was probation two years ago?", date(2024, 10, 1)),
        ("What was the rate 3 weeks ago?", date(2026, 9, 10)),
        ("What was the rate before March 2026?", date(2026, 2, 28)),
        ("I joined in 2019. How long was parental leave in June 2025?", date(2025, 6, 1)),
        ("Was the limit 2000?", None),
        ("What was the rate 9000 years ago?", None),
        ("What was the rate on 30 February?", None),
        ("Will I get the bonus in October?", None),
        ("Will last year's days carry over?", None),
        ("Can I claim for a course that I took last year?", None),
        ("What happens to leave I did not take last year?", None),
        ("Did I have to work the last week of my notice?", None),
        ("I was sick last month. Do I need a note?", None),
        ("I joined in June 2020. How much leave do I get?", None),
        ("I was hired in June 2020, how much leave do I get?", None),
        ("How much leave do I get, as I was hired in June 2020?", None),
        ("What was I owed if I joined in June 2020?", None),
        ("What has changed since June 2025?", None),
        ("Was leave longer in June 2025 than in June 2024?", None),
        ("What was the rule on 03/04/2025?", None),
    ],
)
def test_only_a_day_that_is_asked_about_is_chosen(question, day):
    assert day_asked(question, TODAY) == day
