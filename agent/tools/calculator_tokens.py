"""Read a sum as people write it, into numbers, dates, words and signs."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from agent.errors import ToolError

MONTHS = ["january", "february", "march", "april", "may", "june"]
MONTHS += ["july", "august", "september", "october", "november", "december"]
CURRENCY_WORDS = {"thb", "usd", "eur", "gbp", "sgd", "baht", "dollar", "dollars", "euro", "euros", "pounds", "บาท"}
SPELLINGS = {"×": "*", "x": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "**": "^", "[": "(", "]": ")"}
SPELLINGS |= {"ของ": "of", "percent": "%", "วัน": "days", "สัปดาห์": "weeks", "เดือน": "months", "ปี": "years"}
SPELLINGS |= {"day": "days", "week": "weeks", "month": "months", "year": "years"}

_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_DATES = [
    re.compile(r"(?P<year>\d{4})(?P<dash>[-/])(?P<month>\d\d?)(?P=dash)(?P<day>\d\d?)(?!\d)"),
    re.compile(rf"(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>{_MONTH})\.?,? (?P<year>\d{{4}})(?!\d)"),
    re.compile(rf"(?P<month>{_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})(?!\d)"),
]
_UNCLEAR_DATE = re.compile(r"[0-3]?\d([-/.])[0-3]?\d\1(?:19|20|25)\d\d(?!\d)")
_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+")
_WORD_OR_SIGN = re.compile(r"ของ|บาท|[a-z_]+|[\u0e01-\u0e3a\u0e40-\u0e4e]+|\*\*|.")


@dataclass(frozen=True)
class Token:
    text: str  # a comma keeps the space after it, which tells it from a thousands separator
    value: Fraction | date | None = None


def tokens_of(expression: str) -> list[Token]:
    text = " ".join(expression.lower().split()).strip("`\"' ").rstrip("=? ")
    tokens, at = [], 0
    while at < len(text):
        if found := next((match for pattern in _DATES if (match := pattern.match(text, at))), None):
            tokens.append(Token(found[0], _date(found)))
        elif found := _UNCLEAR_DATE.match(text, at):
            raise ToolError(f"“{found[0]}” could be read in more than one way. Write dates as YYYY-MM-DD.")
        elif found := _NUMBER.match(text, at):
            tokens.append(Token(found[0], Fraction(found[0].replace(",", ""))))
        else:
            found = _WORD_OR_SIGN.match(text, at)
            assert found
            word = found[0]
            if word == "today":
                tokens.append(Token(word, date.today()))
            elif word != " " and word not in CURRENCY_WORDS and unicodedata.category(word[0]) != "Sc":
                tokens.append(Token(", " if text.startswith(", ", at) else SPELLINGS.get(word, word)))
        at = found.end()
    return tokens


def _date(found: re.Match[str]) -> date:
    month = found["month"]
    number = int(month) if month.isdigit() else [name[:3] for name in MONTHS].index(month[:3]) + 1
    year = int(found["year"])
    if 2400 <= year < 2700:  # its leap years differ, so counting in it would be a day out
        raise ToolError(f"{year} looks like a Buddhist Era year. Write it as {year - 543}.")
    try:
        return date(year, number, int(found["day"]))
    except ValueError:
        raise ToolError(f"“{found[0]}” is not a date. Write a real one as YYYY-MM-DD.") from None
