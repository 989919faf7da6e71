"""Exact arithmetic on amounts and dates, as people write it. Sums are kept as fractions, so 1 / 3 * 3 is 1."""

import calendar
import math
import re
import unicodedata
from datetime import date, timedelta
from decimal import Context
from fractions import Fraction
from typing import NamedTuple

from agent import clock
from agent.errors import ToolError
from agent.language.dates import FULL_DATE, common_era, read_date
from agent.prompts import step as prompts
from agent.records import CALCULATE
from agent.tools.base import Tool, ToolResult

MAX_LENGTH = 500
MAX_DEPTH = 30
MAX_DIGITS = 30
MAX_BITS = 20_000  # of a fraction on the way; 30 years of monthly interest needs about 5,000
PLACES = 12
ALLOWED = "Use only numbers, dates (YYYY-MM-DD), + - * / ^ %, brackets, min, max and round."
TOO_LARGE = "The result is too large to work out. Use smaller numbers or powers."

Value = Fraction | date

CURRENCY_WORDS = {"thb", "usd", "eur", "gbp", "sgd", "baht", "dollar", "dollars", "euro", "euros", "pounds", "บาท"}
SPELLINGS = {"×": "*", "x": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "**": "^", "[": "(", "]": ")"}
SPELLINGS |= {"ของ": "of", "percent": "%", "วัน": "days", "สัปดาห์": "weeks", "เดือน": "months", "ปี": "years"}
SPELLINGS |= {"day": "days", "week": "weeks", "month": "months", "year": "years"}

OPERATORS = {"+", "-", "*", "/", "^", "%"}
KNOWN = {*OPERATORS, *SPELLINGS.values(), ",", "min", "max", "round", "today"}

_PIECE = re.compile(
    rf"(?P<date>{FULL_DATE})|(?P<number>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)"
    r"|ของ|บาท|[a-z_]+|[\u0e01-\u0e3a\u0e40-\u0e4e]+|\*\*|, |\S"
)


def _calculate(expression: str) -> ToolResult:
    working = _Sum(expression)
    value = working.work_out()
    if isinstance(value, date):
        result = f"{value.isoformat()} ({value:%A})"
    else:
        near = _rounded(value, PLACES)
        decimal = Context(prec=MAX_DIGITS + PLACES + 1).divide(near.numerator, near.denominator)
        result = f"{decimal:f}{' days' if working.counts_days else ''}{'' if near == value else ' (rounded)'}"
    return ToolResult(f"{' '.join(expression.split()).rstrip('=? ')} = {result}")


CALCULATOR = Tool(CALCULATE, prompts.CALCULATE, _calculate)


class Token(NamedTuple):
    text: str  # a comma keeps the space after it, which tells it from a thousands separator
    value: Value | None = None


class _Sum:
    """A recursive-descent reader. Each method reads one level of precedence, the loosest first."""

    def __init__(self, expression: str) -> None:
        if len(expression) > MAX_LENGTH:
            raise ToolError(f"The sum is longer than {MAX_LENGTH} characters. Work it out in shorter parts.")
        self.tokens = [*(Token(_spelt(piece), _value(piece)) for piece in _pieces(expression)), Token("")]
        self.at = self.depth = 0
        self.counts_days = False

    def work_out(self) -> Value:
        try:
            value = self._addition()
        except ZeroDivisionError:
            raise ToolError("The sum divides by zero. Check the number that you divide by.") from None
        if self.tokens[self.at].text:
            raise self._unexpected()
        return _bounded(value)

    def _addition(self) -> Value:
        value = self._product()
        while sign := self._take("+", "-"):
            left_is_percent = self.tokens[self.at - 2].text == "%"
            start, other = self.at, self._product()
            direction = 1 if sign == "+" else -1
            if isinstance(value, date) and isinstance(other, date) and sign == "-":
                value, self.counts_days = Fraction((value - other).days), self.depth == 0
            elif isinstance(value, date):
                value = _moved(value, direction * _number(other), self._take("weeks", "months", "years"))
            elif self.at - start == 2 and self.tokens[self.at - 1].text == "%" and not left_is_percent:
                value *= 1 + direction * _number(other)  # "30,000 + 5%" is a raise
            else:
                value += direction * _number(other)
        return value

    def _product(self) -> Value:
        value = self._power()
        while sign := self._take("*", "/", "of"):
            before = [token.text for token in self.tokens[max(self.at - 4, 0) : self.at - 1]]
            if sign == "of" and before[-1] != "%" and "/" not in before:
                raise ToolError("“of” needs a percentage or fraction before it, as in 15% of 4000. Use * or /.")
            other = _number(self._power())
            value = _bounded(_number(value) / other if sign == "/" else _number(value) * other)
        return value

    def _power(self) -> Value:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ToolError(f"The sum is nested more than {MAX_DEPTH} deep. Work it out in shorter parts.")
        value: Value
        if sign := self._take("+", "-"):
            value = _number(self._power()) * (1 if sign == "+" else -1)
        else:
            value = self._operand()
            if self._take("%"):
                value = _number(value) / 100
            self._take("days")
            if self._take("^"):
                value = _raised(_number(value), _number(self._power()))
        self.depth -= 1
        return value

    def _operand(self) -> Value:
        if (value := self.tokens[self.at].value) is not None:
            self.at += 1
            return value
        if self._take("("):
            value = self._addition()
            self._expect(")")
            return value
        if name := self._take("min", "max", "round"):
            return _called(name, self._arguments())
        raise self._unexpected()

    def _arguments(self) -> list[Value]:
        self._expect("(")
        start, values = self.at, [self._addition()]
        while self._take(",", ", "):
            values.append(self._addition())
        inside = self.tokens[start : self.at]
        self._expect(")")
        if Token(",") in inside and any(isinstance(t.value, Fraction) and "," in t.text for t in inside):
            raise ToolError("The commas could separate thousands or values. Put a space after those between values.")
        return values

    def _take(self, *texts: str) -> str:
        text = self.tokens[self.at].text
        if text not in texts:
            return ""
        self.at += 1
        return text

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise self._unexpected()

    def _unexpected(self) -> ToolError:
        text = self.tokens[self.at].text
        if not text:
            return ToolError("The sum ends too early: a number or a closing bracket is missing. Write it in full.")
        if text.startswith(","):
            return ToolError("A comma is out of place. Write decimals with a point, as in 1234.50.")
        if text[0].isalpha():
            return ToolError(f"“{text[:40]}” is not a number. Put its value in its place, or leave it out. {ALLOWED}")
        return ToolError(f"“{text[:40]}” is out of place. {ALLOWED}")


def _number(value: Value) -> Fraction:
    if isinstance(value, date):
        raise ToolError("A date cannot be used like that. Write (date - date) for days, or date + N days.")
    return value


def _bounded(value: Value) -> Value:
    if isinstance(value, Fraction) and (abs(value) >= 10**MAX_DIGITS or value.denominator.bit_length() > MAX_BITS):
        raise ToolError(TOO_LARGE)
    return value


def _raised(base: Fraction, power: Fraction) -> Value:
    if power.denominator != 1:
        raise ToolError("A power must be a whole number for the result to be exact. Use a whole one.")
    if abs(power) * max(base.numerator.bit_length(), base.denominator.bit_length()) > MAX_BITS:
        raise ToolError(TOO_LARGE)
    return _bounded(base**power.numerator)


def _called(name: str, values: list[Value]) -> Value:
    if name == "round":
        places = _number(values[1]) if len(values) > 1 else Fraction(0)
        if len(values) > 2 or places.denominator != 1 or abs(places) > PLACES:
            raise ToolError(f"round takes a number and up to {PLACES} decimal places, as in round(2.675, 2).")
        return _rounded(_number(values[0]), int(places))
    if len(values) < 2 or len({type(value) for value in values}) > 1:
        raise ToolError(f"{name} takes two or more numbers, or dates, with a space after each comma: {name}(100, 200).")
    return min(values) if name == "min" else max(values)


def _moved(day: date, amount: Fraction, unit: str) -> date:
    amount *= {"weeks": 7, "years": 12}.get(unit, 1)
    if amount.denominator != 1:
        raise ToolError("A date moves by whole days or months only. Round the amount first.")
    try:
        if unit not in ("months", "years"):
            return day + timedelta(days=int(amount))
        year, month = divmod(day.year * 12 + day.month - 1 + int(amount), 12)
        return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
    except (OverflowError, ValueError):
        raise ToolError("That date is outside the calendar. Use a smaller amount.") from None


def _rounded(number: Fraction, places: int) -> Fraction:
    """Half up, as payroll and spreadsheets do."""
    scale = Fraction(10) ** places
    return math.floor(abs(number) * scale + Fraction(1, 2)) / scale * (1 if number >= 0 else -1)


def is_sum(text: str) -> bool:
    """Whether it holds only what the calculator reads, with a sign between two values. It may still have no result."""
    pieces = _pieces(text)
    values = [at for at, piece in enumerate(pieces) if piece.lastgroup or piece[0] == "today"]
    between = pieces[values[0] : values[-1]] if values else []
    known = all(piece.lastgroup or _spelt(piece).strip() in KNOWN for piece in pieces)
    return known and any(_spelt(piece) in OPERATORS for piece in between)


def _pieces(expression: str) -> list[re.Match[str]]:
    """Without currencies, which change nothing in a sum."""
    pieces = _PIECE.finditer(" ".join(expression.lower().split()).strip("`\"' ").rstrip("=? "))
    return [each for each in pieces if each[0] not in CURRENCY_WORDS and unicodedata.category(each[0][0]) != "Sc"]


def _spelt(piece: re.Match[str]) -> str:
    return SPELLINGS.get(piece[0], piece[0])


def _value(piece: re.Match[str]) -> Value | None:
    if piece["number"]:
        return Fraction(piece[0].replace(",", ""))
    if not piece["date"]:
        return clock.today() if piece[0] == "today" else None
    year = int(re.findall(r"\d{4}", piece[0])[-1])
    if common_era(year) != year:  # the result would be in another era than the sum
        raise ToolError(f"{year} looks like a Buddhist Era year. Write it as {common_era(year)}.")
    if not (written := read_date(piece[0])).day:
        raise ToolError(f"{written.problem} Write a real date as YYYY-MM-DD.")
    return written.day
