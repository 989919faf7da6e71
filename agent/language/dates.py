"""Read a calendar date as people write it. One that could mean two days is never guessed."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from agent.language.numbers import ORDINALS, TENS, either
from agent.language.wording import plain_text
from rag.language import BUDDHIST_ERA, EUROPEAN, THAI_MONTHS, THAI_SHORT_MONTHS, Language

FIRST_DAY, LAST_DAY = date(1900, 1, 1), date(2199, 12, 31)  # of those that can be chosen

ENGLISH_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_SPELLINGS = (ENGLISH_MONTHS, [name[:3] for name in ENGLISH_MONTHS], THAI_MONTHS.split(), THAI_SHORT_MONTHS.split())
MONTHS = {name: n for names in _SPELLINGS for n, name in enumerate(names, 1)} | {"sept": 9}

# The patterns are for text that has been through plain_text.
MONTH = rf"(?<![a-z])(?P<month>{either(MONTHS)})(?![a-z])"
DAY = rf"(?<![\da-z])(?P<day>\d\d?|(?:twenty-|thirty-)?{either(ORDINALS)})(?:st|nd|rd|th)?(?!\d)"
YEAR = r"(?P<year>1[5-9]\d\d|2[0-6]\d\d)(?!\d)"
_ERA = r"(?:(?:[พค]\. ?ศ\.|พุทธศักราช|(?<![a-z])b\.?e\.?) ?)"
_MARKS = ("-", "/", r"\.")  # a date keeps to one, which tells it from a sum
_FULL = [
    *(rf"(?<!\d)(?P<year>\d{{4}}){mark}(?P<month>\d\d?){mark}(?P<day>\d\d?)(?!\d)" for mark in _MARKS),
    *(rf"(?<![\d/])(?P<day>[0-3]?\d){mark}(?P<either>[0-3]?\d){mark}(?=19|20|25){YEAR}" for mark in _MARKS),
    rf"{YEAR}年(?P<month>\d\d?)月(?P<day>\d\d?)[日号]",
    rf"{MONTH}\.?,? (?:the )?{DAY},? ?{_ERA}?{YEAR}",
    rf"{DAY}[ -]?(?:(?:day )?of |เดือน ?)?{MONTH}\.?,?[ -]?{_ERA}?{YEAR}",
]
_WHOLE_MONTH = rf"{MONTH}\.?,? (?:of )?{_ERA}?{YEAR}"
_PARTIAL = [
    r"(?P<month>\d\d?)月(?P<day>\d\d?)[日号]",
    rf"{DAY} ?(?:(?:day )?of )?{MONTH}",
    rf"{MONTH}\.? (?:the )?{DAY}(?![a-z%]|[,.]\d| (?:hour|day|week|month|year)s)",
    _WHOLE_MONTH,
    rf"(?:ปี ?|[พค]\. ?ศ\. ?){YEAR}",
    MONTH,
]
DATE_FORMS = [re.compile(form) for form in (*_FULL, *_PARTIAL)]  # the fullest first
# These two have no groups, so that they can stand in other patterns.
FULL_DATE, _MONTH_ALONE = (re.sub(r"\?P<\w+>", "?:", f"(?:{form})") for form in ("|".join(_FULL), _WHOLE_MONTH))
_DATE_LIKE = r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)(?!\d)"  # 13/04/26 is found, so that it can be flagged
DATE = rf"(?:(?:[a-z]{{3,6}}day,? )?(?:the |วันที่ ?)?(?:{FULL_DATE}|{_MONTH_ALONE}|{_DATE_LIKE}))"
_ANY_DATE = re.compile(DATE)
ANY_YEAR = re.compile(r"(?<!\d)(?:19|2\d)\d\d(?!\d)")


@dataclass(frozen=True)
class DateRead:
    day: date | None
    problem: str = ""  # why there is no day
    readings: tuple[date, ...] = ()  # the days that an ambiguous one could be


def read_date(text: str, is_end: bool = False) -> DateRead:
    """A month alone begins on its first day and ends on its last."""
    found = _ANY_DATE.search(plain_text(text))
    if not found:
        return DateRead(None, f"“{text[:60]}” is not a full date.")
    typed = text[found.start() : found.end()]
    form = next(filter(None, (form.search(found[0]) for form in DATE_FORMS)), None)
    if not form and not typed[-4:].isdigit():
        return DateRead(None, f"“{typed}” does not give its year in full.")
    days = []
    for year, month, day in readings_of(form) if form else ():
        if year >= FIRST_DAY.year and day <= (last := calendar.monthrange(year, month)[1]):
            days.append(date(year, month, day or (last if is_end else 1)))
    if len(days) > 1:
        problem = f"“{typed}” is ambiguous: it could be {spelt(days[0])} or {spelt(days[1])}."
        return DateRead(None, problem, tuple(days))
    return DateRead(days[0]) if days else DateRead(None, f"“{typed}” is not a day of the calendar.")


def dates_in(text: str) -> list[tuple[str, date, str]]:
    """Each date that can be read, between the text before it and the text after."""
    found = ((each, read_date(each[0]).day) for each in _ANY_DATE.finditer(plain_text(text)))
    return [(text[: each.start()], day, text[each.end() :]) for each, day in found if day and day <= LAST_DAY]


def years_in(text: str) -> frozenset[str]:
    return frozenset(ANY_YEAR.findall(text))


def readings_of(found: re.Match[str]) -> list[tuple[int, int, int]]:
    """Each year, month and day that a match of a date form could mean, with 0 for what it leaves unsaid."""
    parts = {name: _number(text) for name, text in found.groupdict().items() if text}
    year, month, day = common_era(parts.get("year", 0)), parts.get("either", parts.get("month", 0)), parts.get("day", 0)
    pairs = [(month, day), (day, month)] if "either" in parts and month != day else [(month, day)]
    return [(year, month, day) for month, day in pairs if month <= 12 and day <= 31 and all(parts.values())]


def common_era(year: int) -> int:
    return year - BUDDHIST_ERA if year >= 2400 else year


def spelt(day: date, language: Language = "en") -> str:
    if language in EUROPEAN:
        from icu4py.messageformat import MessageFormat  # large, and English needs none of it

        return MessageFormat("{day,date,long}", language).format({"day": day})
    if language == "th":
        return f"{day.day} {THAI_MONTHS.split()[day.month - 1]} {day.year + BUDDHIST_ERA}"
    return f"{day.day} {ENGLISH_MONTHS[day.month - 1].title()} {day.year}"


def period(first: date | None, last: date | None) -> str:
    """Such as "from 1 March 2026"; empty with neither date."""
    if first and last and last < first:
        return "never in force"
    if first and last:
        return f"{spelt(first)} to {spelt(last)}"
    return f"from {spelt(first)}" if first else f"until {spelt(last)}" if last else ""


def _number(part: str) -> int:
    return int(part) if part.isdigit() else MONTHS.get(part) or sum((TENS | ORDINALS)[word] for word in part.split("-"))
