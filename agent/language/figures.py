"""Read the figures in a text: amounts, lengths of time, dates and clock times.

Libraries read numbers, but not their periods and bounds, and none of them Thai too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal

from agent.language import units
from agent.language.dates import DATE_FORMS, DAY, ENGLISH_MONTHS, MONTH, MONTHS, YEAR, readings_of
from agent.language.numbers import AND_A_PART, NUMBER, ONES, ORDINALS, either, value_of
from agent.language.wording import plain_text
from rag.documents import span_with_addresses, without_addresses
from rag.tokens import term, words

FigureKind = Literal["count", "duration", "money", "percent", "times", "ordinal", "date", "time", "weekday"]

# Each unit in the smallest one that it converts to exactly. A month has no fixed number of days.
SCALES = {"second": ("second", 1), "minute": ("second", 60), "hour": ("second", 3600)}
SCALES |= {"day": ("day", 1), "week": ("day", 7), "fortnight": ("day", 14)}
SCALES |= {"month": ("month", 1), "quarter": ("month", 3), "year": ("month", 12), "decade": ("month", 120)}
DAYS_IN = {"second": Fraction(1, 86400), "day": Fraction(1), "month": Fraction(365, 12)}
DOLLARS = {"$", "USD", "CAD", "AUD", "SGD", "NZD", "HKD"}  # a plain "$" is any of them
LONGEST_IN_HOURS = 3  # days: "48 hours" is two days, but "240 hours" of leave is not ten
RIVAL_UNITS = ({"hour", "day"}, {"day", "month"}, {"week", "month"})  # in which one rule may be given, across scales

LOOK_BACK = 60
YEARS = range(1600, 2100)  # a bare number among these is taken for one
_NOT_FIGURES = re.compile(
    r"\[\d{1,3}(?:, ?\d{1,3}){0,20}\]|https?://[^\s)]+|^[ \t#>*]{0,12}\(?\d{1,2}(?:\.\d{1,2}){0,3}[.)](?=\s)"
    r"|\b40[13] ?\(?[kb]\b\)?|\b\d{3}\([a-z]\)(?:\(\d\))?|\b24/7\b|\b(?:1[:-]1|1-on-1|one[- ](?:on|to)[- ]one)s?\b"
    r"|(?<=\b20\d\d-)\d\d\b(?![-/%])|(?:\(\d{3}\) ?|\b\d{2,3}[-.])\d{3}[-.]\d{4}\b"
    r"|(?:\b(?:form|section|clause|article|chapter|page|appendix|paragraph|title|schedule|version|iso|sf|room|ext)s?\b"
    r"|\bstep\b|§|ข้อ|มาตรา|หมวด|หน้า)[ .-]{0,2}\d[\d.a-z-]{0,12}(?!,?\d| ?(?:hour|day|week|month|year))"
    rf"|\b(?!(?:mid|pre|post|to|a)-|{either(MONTHS)}-\d{{4}})[a-z]{{1,6}}(?<![ap]m)-\d{{1,5}}\b(?!-)"
    r"|\b(?:(?:no|any|every|the|this|which) one(?![- ](?:hour|day|week|month|year))|one (?:of|another)|one-(?:time|off)"
    r"|third[- ]part(?:y|ies)|(?:first|second|other) half|double[- ]check)\b",
    re.MULTILINE,
)
_START = re.compile(
    rf"(?<![a-z\d])(?<!\d[.,])(?:(?P<ordinal>\d{{1,3}}(?:st|nd|rd|th)|{either(ORDINALS)})\b"
    r"|(?P<times>time[- ]and[- ](?:a|one)[- ]half|twice|doubled?|tripled?|once(?= (?:an?|per|each|every)\b))\b"
    rf"|(?P<number>{NUMBER})|(?P<article>an?(?: single)?)(?= )|(?P<often>{either(set(units.ADVERBS) - {'annual'})})\b)"
    r"|(?<=usd|thb|eur|gbp)(?P<joined>\d[\d,]{0,14})"
)
_RANGE = re.compile(rf" ?(?P<link>-|to|and|or|through|ถึง|至|到) ?[$£€฿]?(?P<number>{NUMBER})(?![a-z\d])")
_REPEAT = re.compile(r" \(\d{1,6}%?\)")  # "thirty (30) days"
_PART_AFTER = re.compile(rf"{AND_A_PART}|ครึ่ง")
_AHEAD = re.compile(" (?:before|prior|ahead|in advance)")
_MILLIONS = re.compile(r"m\b")
_MULTIPLES = {"twice": 2, "double": 2, "triple": 3, "once": 1}
_COUNTED = re.compile(r" ?(?:คน|people|staff|employees|shares|options|words|miles|[=*×/+])")
_THAI_COUNTED = re.compile("คน|ข้อ|แห่ง|ชุด|人")
_PEOPLE = {term(word) for word in ("people", "employees", "staff", "workers", "คน", "人")}
_NOUN = re.compile(r"[- ]?([a-z]{2,30}|[\u0e01-\u0e4e\u4e00-\u9fff]{1,20})")

_WEEKDAYS = ("monday tuesday wednesday thursday friday saturday sunday", "จันทร์ อังคาร พุธ พฤหัส ศุกร์ เสาร์ อาทิตย์")
WEEKDAYS = {name: n for names in _WEEKDAYS for n, name in enumerate(names.split())}
UNCLEAR = 50  # added to both numbers of 03/04/2026, so that it equals only itself and no day of the calendar

_LAST = r" ?(?:-|to) ?(?P<last>[0-3]?\d)(?:st|nd|rd|th)?(?!\d)"
_SPANS = [
    re.compile(rf"{DAY}{_LAST} {MONTH}(?:,? {YEAR})?"),
    re.compile(rf"{MONTH}\.? {DAY}{_LAST}(?! ?{either(MONTHS)})(?:,? {YEAR})?"),
]
_HOUR = rf"(?<![\d:.,a-z])(?P<hour>2[0-4]|[01]?\d|{either(list(ONES)[1:13])})"
_HALF = r"[ap](?:\.m\.|\.?m\b)"
_TIMES = [
    re.compile(rf"{_HOUR}(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>{_HALF}|o.clock)"),
    re.compile(rf"{_HOUR}(?:\.(?P<minute>[0-5]\d))?(?= ?(?:-|to|and|ถึง) ?\d\d?(?:[:.]\d\d)? ?(?:{_HALF}|น\.))"),
    re.compile(rf"{_HOUR}[:.](?P<minute>[0-5]\d) ?(?P<half>น\.|นาฬิกา)"),
    re.compile(rf"{_HOUR}:(?P<minute>[0-5]\d)(?!\d)"),
    re.compile(r"\b(?:12 )?(?P<hour>noon|midday|midnight)\b"),
]
_WEEKDAY = re.compile(rf"(?:\b(?=[a-z])|วัน|(?<=ถึง)|(?<=-))(?P<name>{either(WEEKDAYS)})(?:s|บดี)?(?![a-z])")
_THROUGH = re.compile(r" ?(?:-|to|through|thru|until|ถึง) ?")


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
    bound: units.Bound = ""
    vague: bool = False  # "a day" and "first" are often no figure at all
    number: tuple[int, int] = (0, 0)  # where the number alone stands
    phrase: tuple[int, int] = (0, 0)  # where it stands with its bound and period

    @property
    def scale(self) -> tuple[str, int]:
        return SCALES.get(self.unit, (self.unit, 1)) if self.kind == "duration" else (self.unit, 1)

    @property
    def _unit_size(self) -> Fraction | int:
        return self.scale[1] * DAYS_IN.get(self.scale[0], 1) if self.kind == "duration" else 1

    @cached_property
    def size(self) -> Fraction:
        """For ordering. Durations are in days, roughly so for months and years."""
        return self.value * self._unit_size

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
        are_dollars = "$" in (self.unit, other.unit) and {self.unit, other.unit} <= DOLLARS
        if self.kind in ("money", "count") and _differ(self.unit, other.unit) and not are_dollars:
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
        return self.size <= other.size <= self.high * self._unit_size

    @property
    def date_parts(self) -> tuple[int, int, int]:
        number = int(self.value)
        return number // 10_000, number // 100 % 100, number % 100


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)


def amount_kinds(text: str) -> set[FigureKind]:
    """Return the kinds of amount that it gives, as a rule does and a title or a date does not."""
    return {figure.kind for figure in figures(text)} & {"duration", "money", "percent"}


@lru_cache(maxsize=5000)  # a passage's sentences are read again for each question that finds it
def figures(text: str) -> Sequence[Figure]:
    """In the text's order."""
    if (words_alone := without_addresses(text)) != text:  # an address may part a figure from its unit or period
        return [_placed(figure, text) for figure in figures(words_alone)]
    plain = _NOT_FIGURES.sub(lambda found: "\0" * len(found[0]), plain_text(text))
    found: list[Figure] = []
    left = list(plain)
    for moment in _moments(text, plain):
        if "\0" not in left[moment.start : moment.end]:
            left[moment.start : moment.end] = "\0" * (moment.end - moment.start)
            found.append(moment)
    plain, at, floor = "".join(left), 0, 0
    while start := _START.search(plain, at):
        at = start.end()
        if figure := _quantity(plain, start):
            figure = _qualified(plain, figure, floor)
            found.append(replace(figure, text=text[figure.start : figure.end]))
            at = floor = figure.phrase[1]
    return sorted(found, key=lambda figure: figure.start)


def _placed(figure: Figure, text: str) -> Figure:
    spans = ((figure.start, figure.end), figure.number, figure.phrase)
    (start, end), number, phrase = (span_with_addresses(text, *span) for span in spans)
    return replace(figure, start=start, end=end, number=number, phrase=phrase)


def _quantity(plain: str, found: re.Match[str]) -> Figure | None:
    start, end = span = found.span()
    word = found[0]
    figure = Figure("", start, end, Fraction(1), number=span, phrase=span)
    if found["ordinal"]:
        value = Fraction(ORDINALS.get(word) or int(word[:-2]))
        return replace(figure, value=value, kind="ordinal", vague=word in ("first", "second"))
    if found["times"]:
        value = Fraction(_MULTIPLES.get(word.removesuffix("d"), "3/2"))
        return replace(figure, value=value, kind="times", vague=word in ("double", "doubled", "tripled"))
    if found["often"]:
        return replace(figure, kind="times", per=units.ADVERBS[word], vague=True)
    if found["article"]:
        figure = _with_unit(plain, figure)
        is_length = figure.kind == "duration" and figure.unit != "second"
        return replace(figure, vague=figure.value == 1) if is_length else None
    figure = _with_unit(plain, _with_range(plain, replace(figure, value=value_of(word))))
    if figure.kind != "count":
        return figure
    # Thai number words hide inside others, but those are not followed by a unit.
    if not word.isascii() and word[0].isalpha() and not _THAI_COUNTED.match(plain, end):
        return None
    if plain[end : end + 1].isascii() and plain[end : end + 1].isalpha():  # "2FA"
        return None
    is_year = len(word) == 4 and word.isdigit() and int(word) in YEARS
    if is_year and figure.high is None and not _COUNTED.match(plain, end, end + 12):
        return replace(figure, value=figure.value * 10_000, kind="date", unit="", end=end)
    if 0 < figure.value < 1 and "." not in word:
        return replace(figure, value=figure.value * 100, kind="percent", unit="%", end=end)
    return replace(figure, vague=word in ("one", "หนึ่ง", "一"))


def _with_range(plain: str, figure: Figure) -> Figure:
    """The top may follow the first number's unit: "5% to 10%", "3 years to 5 years"."""
    unit = units.PERCENT.match(plain, figure.end) or units.DURATION.match(plain, figure.end)
    top = _RANGE.match(plain, unit.end() if unit else figure.end)
    if not top or (high := value_of(top["number"])) <= figure.value:
        return figure
    before = plain[max(figure.start - 12, 0) : figure.start]
    if (top["link"] == "and" and "between" not in before) or (top["link"] == "or" and high != figure.value + 1):
        return figure
    if unit:
        again = unit.re.match(plain, top.end())
        if not again or again[0].rstrip("s") != unit[0].rstrip("s"):
            return figure
    low = figure.value * 1000 if top["number"].endswith("k") and figure.value * 1000 < high else figure.value
    return replace(figure, value=low, high=high, end=top.end(), number=(figure.start, top.end()))


def _with_unit(plain: str, figure: Figure) -> Figure:
    start, end = figure.start, figure.end
    if repeat := _REPEAT.match(plain, end):
        end = repeat.end()
        figure = replace(figure, end=end, number=(start, end))
    if plain.startswith("+", end) and not plain[end + 1 : end + 3].lstrip()[:1].isdigit():
        figure, end = replace(figure, bound="at least", end=end + 1), end + 1
    elif plain.startswith(" or more", end):
        figure, end = replace(figure, bound="at least"), end + len(" or more")
    sign = units.CURRENCY_BEFORE.search(plain, max(start - 4, 0), start)
    if sign and (millions := _MILLIONS.match(plain, end)):
        figure, end = replace(figure, value=figure.value * 10**6, number=(start, end + 1)), millions.end()
    name = units.CURRENCY_AFTER.match(plain, end)
    if currency := name or sign:
        start, end = sign.start() if sign else start, name.end() if name else end
        unit = units.CURRENCIES[currency[1]]
        if unit == "cent":
            figure, unit = replace(figure, value=figure.value / 100), "$"
        return replace(figure, start=start, end=end, kind="money", unit=unit)
    if percent := units.PERCENT.match(plain, end):
        return replace(figure, end=percent.end(), kind="percent", unit="%")
    if thai := re.search("ร้อยละ ?$", plain[max(start - 7, 0) : start]):
        return replace(figure, start=start - len(thai[0]), kind="percent", unit="%")
    if length := units.DURATION.match(plain, end):
        basis = next((name for spelling, name in units.BASES.items() if spelling in length[0]), "")
        unit, end = units.DURATIONS[length["unit"]], length.end()
        if part := _PART_AFTER.match(plain, end):
            extra = Fraction(1, 4 if part[0].endswith("quarter") else 2)
            figure, end = replace(figure, value=figure.value + extra, number=(0, 0)), part.end()
        return replace(figure, end=end, kind="duration", unit=unit, basis=basis if unit == "day" else "")
    if times := units.TIMES.match(plain, end):
        return replace(figure, end=times.end(), kind="times")
    noun = _NOUN.match(plain, end)
    if noun and (first := words(noun[1])[:1]) and (stem := term(first[0])):
        return replace(figure, end=noun.start(1) + len(first[0]), unit="person" if stem in _PEOPLE else stem)
    return figure


def _qualified(plain: str, figure: Figure, floor: int) -> Figure:
    """With its period and bound. Words before `floor` belong to the previous figure."""
    start, end, per, bound = figure.start, figure.end, figure.per, figure.bound
    floor = min(max(floor, start - LOOK_BACK), start)
    multiplies = figure.kind == "times" and plain.startswith((" the ", " your ", " their "), end)
    if figure.kind != "ordinal" and not per and not multiplies:
        after = units.PERIOD_AFTER.match(plain, end)
        if after and not _START.search(re.sub(r"\ban? |\w+ly\b|ราย\w+", "", after[0])):
            per, end = units.PERIODS[after["unit"] or after["adverb"]], after.end()
        elif before := units.PERIOD_BEFORE.search(plain, floor, start):
            per = units.PERIODS[before[before.lastgroup or 0]]
    if figure.kind == "duration" and per == figure.unit:
        per = ""
    for name, pattern in units.BOUND_BEFORE.items():
        if not bound and (said := pattern.search(plain, floor, start)):
            bound, start = name, said.start()
    for name, pattern in units.BOUND_AFTER.items():
        if bound in ("", "after") and (said := pattern.match(plain, end)):
            bound, end = name, said.end()
    if "later than" in plain[start : figure.start] and _AHEAD.match(plain, end):
        bound = "at least"
    return replace(figure, per=per, bound=bound, phrase=(start, end))


def _moments(text: str, plain: str) -> Iterator[Figure]:
    """Yield dates, clock times and weekdays. The fullest readings come first, and later ones may overlap them."""
    for pattern in _SPANS:
        for found in pattern.finditer(plain):
            if first := _date(text, found):
                last = int(first.value) - first.date_parts[2] + int(found["last"])
                yield _figure(text, (first.start, found.start("last")), int(first.value), "date")
                yield _figure(text, (found.start("last"), first.end), last, "date")
    for pattern in DATE_FORMS:
        yield from filter(None, (_date(text, found) for found in pattern.finditer(plain)))
    for pattern in _TIMES:
        yield from (_time(text, found) for found in pattern.finditer(plain))
    days = list(_WEEKDAY.finditer(plain))
    for day, following in zip(days, [*days[1:], None], strict=False):
        span, high = day.span(), None
        if following and _THROUGH.fullmatch(plain, day.end(), following.start()):
            span, high = (day.start(), following.end()), Fraction(WEEKDAYS[following["name"]])
        yield replace(_figure(text, span, WEEKDAYS[day["name"]], "weekday"), high=high)


def _date(text: str, found: re.Match[str]) -> Figure | None:
    month, readings = found.groupdict().get("month") or "", readings_of(found)
    if not readings:
        return None
    year, month_n, day = readings[0]
    if month.isascii() and month.isalpha() and not year:
        capital = text[found.start("month")].isupper()
        if month in ("may", "march", "mar") and not capital:
            return None
        before = text[max(found.start() - 3, 0) : found.start()]
        if not day and (month not in ENGLISH_MONTHS or (month == "may" and not re.search(r"[a-z,][ -]$", before))):
            return None
    if len(readings) > 1:
        month_n, day = month_n + UNCLEAR, day + UNCLEAR
    return _figure(text, found.span(), year * 10_000 + month_n * 100 + day, "date")


def _time(text: str, found: re.Match[str]) -> Figure:
    word, minute, half = (found.groupdict().get(part) or "" for part in ("hour", "minute", "half"))
    hour = int(word) if word.isdigit() else (ONES | {"noon": 12, "midday": 12, "midnight": 0})[word]
    if half.startswith(("a", "p")):
        hour = hour % 12 + 12 * half.startswith("p")
    sure = half[:1] in ("a", "p", "น") or not 0 < hour <= 12 or word.startswith("0") or word in ("noon", "midday")
    return _figure(text, found.span(), hour % 24 * 60 + int(minute or 0), "time", "24h" if sure else "")


def _figure(text: str, span: tuple[int, int], value: int, kind: FigureKind, unit: str = "") -> Figure:
    return Figure(text[slice(*span)], *span, Fraction(value), unit, kind, number=span, phrase=span)
