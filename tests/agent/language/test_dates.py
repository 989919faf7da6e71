"""Documents and sums read a date alike."""

from datetime import date

import pytest

from agent.errors import ToolError
from agent.language.dates import read_date
from agent.language.figures import figures
from tests.support.calculating import evaluate


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-03-21", "2026/3/21", "2026.03.21", "21/03/2026", "3/21/2026", "21-03-2026", "21.3.2026"),
        *("21 March 2026", "21-Mar-2026", "21st of March, 2026", "Mar. 21st, 2026", "March the 21st, 2026"),
        *("twenty-first of March 2026", "21 มีนาคม ค.ศ. 2026", "21 มี.ค. 2026", "2026年3月21日"),
    ],
)
def test_a_date_is_the_same_day_everywhere(typed):
    assert read_date(typed).day == evaluate(typed) == date(2026, 3, 21)
    assert [(figure.text, figure.date_parts) for figure in figures(f"Due {typed}.")] == [(typed, (2026, 3, 21))]


@pytest.mark.parametrize("typed", ["03/04/2026", "3.4.2026", "03-04-2026"])
def test_an_ambiguous_date_is_no_day(typed):
    assert read_date(typed).day is None
    with pytest.raises(ToolError, match="3 April 2026 or 4 March 2026"):
        evaluate(f"{typed} + 1")


@pytest.mark.parametrize(
    "typed", ["0 March 2026", "32 March 2026", "2026-00-10", "2026-13-01", "45/13/2026", "0/5/2026"]
)
def test_a_day_that_does_not_exist_is_flagged(typed):
    assert "not a day of the calendar" in read_date(typed).problem


@pytest.mark.parametrize(("expression", "value"), [("20-5-10", 5), ("2400/12-5", 195), ("10-5-1500", -1495)])
def test_a_sum_is_not_taken_for_a_date(expression, value):
    assert evaluate(expression) == value


@pytest.mark.parametrize(
    ("one", "other", "agrees"),
    [
        ("3/4/2026", "03/04/2026", True),
        ("4 April 2026", "04/04/2026", True),
        ("04/03/2026", "03/04/2026", False),
        ("3 April 2026", "03/04/2026", False),
        ("4 March 2026", "03/04/2026", False),
    ],
)
def test_an_ambiguous_date_matches_only_itself(one, other, agrees):
    assert figures(one)[0].same_as(figures(other)[0]) == agrees
