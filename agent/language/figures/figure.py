"""A figure, and when two of them say the same."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

FigureKind = Literal["count", "duration", "money", "percent", "times", "ordinal", "date", "time", "weekday"]
Bound = Literal["", "at most", "under", "at least", "over", "after", "about"]

# Each unit in the smallest one that it converts to exactly. A month has no fixed number of days.
SCALES = {"second": ("second", 1), "minute": ("second", 60), "hour": ("second", 3600)}
SCALES |= {"day": ("day", 1), "week": ("day", 7), "fortnight": ("day", 14)}
SCALES |= {"month": ("month", 1), "quarter": ("month", 3), "year": ("month", 12), "decade": ("month", 120)}
DAYS_IN = {"second": Fraction(1, 86400), "day": Fraction(1), "month": Fraction(365, 12)}
LONGEST_IN_HOURS = 3  # days: "48 hours" is two days, but "240 hours" of leave is not ten
RIVAL_UNITS = ({"hour", "day"}, {"day", "month"}, {"week", "month"})  # in which one rule may be given, across scales


@dataclass(frozen=True)
class Figure:
    text: str  # the number and its unit, as written
    start: int
    end: int
    value: Fraction  # a time is minutes from midnight, a weekday is 0 for Monday, a date is YYYYMMDD with 0 for unsaid
    unit: str = ""  # "day", "USD", or the stem of what is counted
    kind: FigureKind = "count"
    high: Fraction | None = None  # the top of a range
    per: str = ""  # "month" in "$50 a month"
    basis: str = ""  # "working" or "calendar"
    bound: Bound = ""
    vague: bool = False  # "a day" and "first" are often no figure at all
    number: tuple[int, int] = (0, 0)  # where the number alone stands
    phrase: tuple[int, int] = (0, 0)  # where it stands with its bound and period

    @property
    def scale(self) -> tuple[str, int]:
        return SCALES.get(self.unit, (self.unit, 1)) if self.kind == "duration" else (self.unit, 1)

    @cached_property
    def size(self) -> Fraction:
        """For ordering. Durations are in days, roughly so for months and years."""
        return self.value * self.scale[1] * self._day

    @property
    def is_limit(self) -> bool:
        return self.high is not None or self.bound not in ("", "about")

    @property
    def is_bare(self) -> bool:
        return self.kind == "count" and not self.unit

    def same_as(self, other: "Figure") -> bool:
        """Equal after safe conversions. A period, basis or currency that one of them leaves unsaid does not differ."""
        if _differ(self.per, other.per) or _differ(self.basis, other.basis):
            return False
        if self.kind != other.kind or (self.high is None) != (other.high is None):
            return False
        if self.kind == "date":
            shared = [(a, b) for a, b in zip(self.date_parts, other.date_parts, strict=True) if a and b]
            return bool(shared) and all(a == b for a, b in shared)
        if self.kind == "time" and not (self.unit and other.unit):  # "9:00" may be morning or evening
            return self.value % 720 == other.value % 720
        if self.kind == "money" and _differ(*_currencies(self.unit, other.unit)):
            return False
        if self.kind == "count" and _differ(self.unit, other.unit):
            return False
        if self.kind != "duration":
            return (self.value, self.high) == (other.value, other.high)
        bases = {self.scale[0], other.scale[0]}
        if self.unit != other.unit and "working" in (self.basis, other.basis):
            return False
        if len(bases) > 1 and (bases != {"second", "day"} or self.size > LONGEST_IN_HOURS):
            return False
        return self.size == other.size and (self.high or 0) * other.value == (other.high or 0) * self.value

    def comparable_to(self, other: "Figure") -> bool:
        """The same sort of quantity, so that one could stand in the other's place."""
        if self.kind != other.kind:
            return False
        if self.kind == "duration":
            return self.scale[0] == other.scale[0] or {self.unit, other.unit} in RIVAL_UNITS
        if self.kind == "date":
            return any(a and b for a, b in zip(self.date_parts, other.date_parts, strict=True))
        return self.kind != "count" or self.unit == other.unit

    def covers(self, other: "Figure") -> bool:
        """Whether this is a range, and the other falls within it."""
        if self.high is None or not self.comparable_to(other) or self.kind == "date":
            return False
        return self.size <= other.size <= self.high * self.scale[1] * self._day

    @property
    def date_parts(self) -> tuple[int, int, int]:
        number = int(self.value)
        return number // 10_000, number // 100 % 100, number % 100

    @property
    def _day(self) -> Fraction:
        return DAYS_IN.get(self.scale[0], Fraction(1)) if self.kind == "duration" else Fraction(1)


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)


def _currencies(one: str, other: str) -> tuple[str, str]:
    """A plain "$" is any country's dollar."""
    dollars = ("$", "USD", "CAD", "AUD", "SGD", "NZD", "HKD")
    return ("", "") if "$" in (one, other) and one in dollars and other in dollars else (one, other)
