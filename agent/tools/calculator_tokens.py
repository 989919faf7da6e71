"""Read a sum as people write it, into numbers, dates, words and signs."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from agent import clock
from agent.errors import ToolError
from agent.language.dates import FULL_DATE, common_era, read_date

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


@dataclass(frozen=True)
class Token:
    text: str  # a comma keeps the space after it, which tells it from a thousands separator
    value: Fraction | date | None = None


def tokens_of(expression: str) -> list[Token]:
    return [Token(_spelt(piece), _value(piece)) for piece in _pieces(expression)]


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


def _value(piece: re.Match[str]) -> Fraction | date | None:
    if piece["number"]:
        return Fraction(piece[0].replace(",", ""))
    return _date(piece[0]) if piece["date"] else clock.today() if piece[0] == "today" else None


def _date(text: str) -> date:
    year = int(re.findall(r"\d{4}", text)[-1])
    if common_era(year) != year:  # the result would be in another era than the sum
        raise ToolError(f"{year} looks like a Buddhist Era year. Write it as {common_era(year)}.")
    if not (written := read_date(text)).day:
        raise ToolError(f"{written.problem} Write a real date as YYYY-MM-DD.")
    return written.day
