from contextlib import suppress
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import ToolError
from agent.tools.calculator import CALCULATOR
from tests.support.calculating import evaluate

amounts = st.decimals(min_value=-(10**9), max_value=10**9, places=3)
days = st.dates(date(1950, 1, 1), date(2100, 1, 1))


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("$52,000 / 260 * 3", "600"),
        ("15% of 4,000", "600"),
        ("0.1 + 0.2", "0.3"),
        ("15%ของ๔,๐๐๐บาท", "600"),
        ("฿30,000 ÷ 30 × 1.5", "1500"),
        ("THB 1,200 x 3 =", "3600"),
        ("1 / 3 * 3", "1"),
        ("2 / 3", "0.666666666667 (rounded)"),
        ("2/3 of 90", "60"),
        ("30,000 + 5%", "31500"),
        ("5% + 3%", "0.08"),
        ("100 * (1 + 10%) ^ 2", "121"),
        ("-2 ** 2", "-4"),
        ("2 ^ -1", "0.5"),
        ("10 − 3 - 2", "5"),
        ("min(15 + 7, 20)", "20"),
        ("max(1,000, 2,500)", "2500"),
        ("max(3,7)", "7"),
        ("round(2.675, 2)", "2.68"),
        ("round(-2.5)", "-3"),
        ("round(1250, -2)", "1300"),
        ("2024-03-01 - 2024-02-01", "29 days"),
        ("(1 March 2025 - January 4th, 2025) / 7", "8"),
        ("2026-01-01 + 90 days", "2026-04-01 (Wednesday)"),
        ("2026-01-01 + 2 weeks - 1", "2026-01-14 (Wednesday)"),
        ("2026-01-31 + 1 month", "2026-02-28 (Saturday)"),
        ("2024-02-29 + 1 year", "2025-02-28 (Friday)"),
    ],
)
def test_works_out_sums_as_people_write_them(expression, result):
    assert CALCULATOR.run(expression).text == f"{expression.rstrip('= ')} = {result}"


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("salary * 2", "“salary” is not a number. Put its value"),
        ("1/0", "divides by zero"),
        ("0 ^ -1", "divides by zero"),
        ("9**9**9", "too large"),
        pytest.param("(" * 10_000 + "1" + ")" * 10_000, "shorter parts", id="10,000 brackets"),
        pytest.param("(" * 200 + "1" + ")" * 200, "nested", id="200 brackets"),
        pytest.param("-" * 400 + "1", "nested", id="400 signs"),
        ("", "ends too early"),
        ("(1 + 2", "closing bracket"),
        ("10 % 3", "out of place"),
        ("3 of 12", "needs a percentage"),
        ("1.234,50 * 2", "decimals with a point"),
        ("min(100,200)", "space after each comma"),
        ("min(5,100,20)", "Put a space"),
        ("2 ^ 0.5", "whole number"),
        ("01/02/2026 + 3", "YYYY-MM-DD"),
        ("2026-02-30 + 1", "not a day of the calendar"),
        ("2569-01-01 + 1", "Write it as 2026"),
        ("2026-01-01 * 2", "date cannot be used"),
        ("2026-01-01 + 99999999999", "outside the calendar"),
        ("2 weeks + 3 days", "“weeks” is not a number"),
        ("print(1)", "not a number"),
    ],
)
def test_refuses_with_advice(expression, advice):
    with pytest.raises(ToolError, match=advice):
        evaluate(expression)


def test_knows_today():
    assert evaluate("today + 1 day") == date.today() + timedelta(days=1)


@given(amounts, amounts, amounts)
def test_agrees_with_exact_arithmetic(a, b, c):
    assert Fraction(evaluate(f"{a:,} - {b:,} * {c:,}")) == Fraction(a) - Fraction(b) * Fraction(c)


@given(amounts, amounts.filter(bool))
def test_division_loses_nothing(a, b):
    assert evaluate(f"{a} / {b} * {b}") == a


@given(amounts)
def test_rounds_half_up(amount):
    assert evaluate(f"round({amount}, 2)") == amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


@given(days, days)
def test_a_difference_leads_from_one_date_to_the_other(start, end):
    assert evaluate(f"{end} - {start}") == (end - start).days
    assert evaluate(f"{start} + ({end} - {start}) days") == end


PIECES = [*"0179+-*/^%(),. $²๓", "of", "min(", "round(", "2026-01-31", "months", "days", "99999"]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_result_or_a_tool_error(text):
    with suppress(ToolError):
        assert isinstance(evaluate(text), Decimal | date)
