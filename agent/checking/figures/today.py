"""Figures that follow from today's date: the date itself, the time since another, and a deadline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from fractions import Fraction

from agent.checking.figures.align import same_amount
from agent.checking.figures.question import is_start_date, near_service
from agent.checking.figures.working import Sum, rounds_to
from agent.errors import ToolError
from agent.language.dates import spelt
from agent.language.figures.figure import Figure
from agent.language.figures.mentions import Mention
from agent.language.numbers import shown
from agent.language.wording import plain_text
from agent.tools.calculator import evaluate
from rag.tokens import terms

TODAY = re.compile(r"\b(?:(?<!is )(?<!be )today|now|current(?:ly)?|this year|as of|it is|it's|we are in)\b|วันนี้|ปีนี้|ตอนนี้")
BACKWARDS = ("before", "in advance", "prior", "ahead", "ล่วงหน้า")
LOOK = 30  # characters
LONGEST_COUNT = 400  # working days


class Calendar:
    """Today, beside the dates that the asker gave."""

    def __init__(self, today: date, asked: Sequence[Mention], question: str) -> None:
        self._day, self._question = today, question
        self._asked = asked
        self._dates = [m for m in asked if m.figure.kind == "date"]
        self.today = Mention(_figure(today, f"today, {spelt(today)}"), "", None, set(), set(), set(), is_today=True)

    @property
    def service(self) -> list[Mention]:
        """The completed years since the day that the asker started."""
        starts = [m for m in self._dates if is_start_date(m) and m.figure.date_parts[0]]
        served = [(m, months // 12) for m in starts if (months := self._months_since(m.figure)) >= 0]
        return [
            replace(m, figure=Figure(f"{years} years since {m.figure.text}", 0, 0, Fraction(years), "year", "duration"))
            for m, years in served
        ]

    @property
    def given(self) -> list[Mention]:
        """What a sum may use: "2026 - 2019" takes the years alone."""
        dated = [m for m in (self.today, *self._dates) if m.figure.date_parts[0] and m.figure.date_parts[1]]
        years = [
            replace(m, figure=replace(m.figure, value=Fraction(m.figure.date_parts[0]), kind="count")) for m in dated
        ]
        return [self.today, *years, *self.service]

    def is_today(self, claimed: Mention) -> bool:
        """It must say so, or "the bonus is paid in June" would hold all through June."""
        figure = claimed.figure
        around = claimed.sentence[max(figure.start - LOOK, 0) : figure.end + LOOK // 2]
        return _names(figure, self._day) and bool(TODAY.search(plain_text(around)))

    def time_between(self, claimed: Mention) -> Sum | None:
        """From the asker's date to today, or the other way."""
        figure = claimed.figure
        if figure.kind != "duration" or figure.per or figure.basis == "working" or figure.bound == "at most":
            return None
        for other in self._dates:
            if is_start_date(other) and len(claimed.nearby) > 2 and not near_service(claimed):
                # It stands in the place of a rule's figure.
                continue
            for value in self._lengths(other.figure, claimed):
                near = figure.bound in ("about", "under") and round(value) == figure.value
                if int(value) == figure.value or near or rounds_to(value, figure):
                    working = f"{other.figure.text} to {spelt(self._day)} = {shown(figure.value)} {figure.unit}s"
                    return Sum(figure, working, figure.value, used=[other, self.today])
        return None

    def deadline(self, claimed: Mention, stated: Sequence[Mention]) -> Sum | None:
        """The period that the claim and question are most about, counted from the asker's date or from today."""
        figure = claimed.figure
        if figure.kind not in ("date", "weekday"):
            return None
        periods = [m for m in stated if _is_period(m.figure)]
        topic = claimed.nearby | set(terms(self._question))
        fits = {m: sum(map(m.weight, topic - {m.figure.unit})) for m in periods}
        periods = [m for m in periods if fits[m] == max(fits.values())]
        from_today = not self._dates or TODAY.search(plain_text(f"{self._question} {claimed.sentence}"))
        # A rule's own date is not to be replaced by one that happens to be a period away.
        if figure.kind == "date" and not figure.date_parts[2] and any(m.figure.kind == "date" for m in stated):
            return None
        for start in [*self._dates, *([self.today] if from_today else [])]:
            for period in (*periods, *(m for m in self._asked if _is_period(m.figure))):
                for sign in "+" if start is self.today else _directions(period):
                    first = self._day_of(start.figure)
                    if first and (last := _moved(first, sign, period.figure)) and _names(figure, last):
                        result = _figure(last, spelt(last))
                        working = f"{spelt(first)} {sign} {period.figure.text} = {result.text}"
                        return Sum(result, working, result.value, used=[start, period])
        return None

    def _day_of(self, figure: Figure) -> date | None:
        year, month, day = figure.date_parts
        try:
            return date(year or self._day.year, month, day)
        except ValueError:
            return None

    def _months_since(self, figure: Figure) -> int:
        """Completed ones. What the date leaves unsaid is taken to be as today."""
        year, month, day = figure.date_parts
        now = self._day
        return (now.year - (year or now.year)) * 12 + now.month - (month or now.month) - (day > now.day)

    def _lengths(self, other: Figure, claimed: Mention) -> Iterator[Fraction]:
        unit, size = claimed.figure.scale
        day, months = self._day_of(other), self._months_since(other)
        if unit == "day" and day:
            yield Fraction(abs((self._day - day).days), size)
        if unit == "month" and months > 0:
            yield Fraction(months, size)
            if size == 12 and day:
                yield Fraction((self._day - day).days * 4, 1461)
            if size == 1 and any(m.figure.unit == "year" and m.figure.value == months // 12 for m in claimed.row):
                yield Fraction(months % 12)  # "7 years and 3 months"


def _figure(day: date, text: str) -> Figure:
    return Figure(text, 0, 0, Fraction(f"{day:%Y%m%d}"), kind="date")


def _names(figure: Figure, day: date) -> bool:
    if figure.kind == "weekday":
        return figure.value == day.weekday()
    return figure.kind == "date" and same_amount(figure, _figure(day, ""))


def _is_period(figure: Figure) -> bool:
    is_length = figure.kind == "duration" and figure.scale[0] in ("day", "month")
    return is_length and not figure.per and figure.high is None and figure.value.denominator == 1


def _directions(period: Mention) -> str:
    """Notice may be counted from the day that it is given, or back from the last day."""
    after = plain_text(period.sentence[period.figure.end : period.figure.end + LOOK])
    return "+-" if "notice" in period.sentence.lower() else "-" if any(word in after for word in BACKWARDS) else "+"


def _moved(day: date, sign: str, period: Figure) -> date | None:
    unit, size = period.scale
    if period.basis == "working":
        days = (day + timedelta(int(f"{sign}{n}")) for n in range(1, LONGEST_COUNT))
        return dict(enumerate((each for each in days if each.weekday() < 5), 1)).get(int(period.value))
    try:
        moved = evaluate(f"{day} {sign} {period.value * size} {unit}s")
    except ToolError:
        return None
    return moved if isinstance(moved, date) else None
