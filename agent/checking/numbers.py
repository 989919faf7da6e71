"""Compare numbers by value, however they are written. What a number is of is for a judge to say."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import lru_cache

from agent.language.dates import common_era
from agent.language.figures import figures
from agent.language.wording import folded
from rag.documents import ADDRESS
from rag.language import language_of

# A number, the hour and minute on a twelve-hour clock, or a numeral as it is written
Value = Fraction | tuple[int, int] | str

_CLOCK = re.compile(r"([01]?\d|2[0-4])[:.h]([0-5]\d)")
_NUMERAL = re.compile(
    r"\d{1,2}[:h]\d\d(?!\d)|\d{1,3}(?:[ '’]\d{3}){1,6}(?!\d)(?:[.,]\d{1,12})?|\d{1,18}(?:[.,]\d{1,12}){0,6}"
)
LARGEST_SPELT = 1000


def unknown_numbers(text: str, known: Iterable[str]) -> list[str]:
    """Return the text's numerals whose value none of the known texts has, in digits or in words."""
    known, text = list(known), _plain(text)
    if not _NUMERAL.search(text):
        return []
    values = set().union(*map(_values, known))
    scaled = [(figure.number, figure.value) for figure in figures(text)]  # "$2k" is 2,000

    def is_known(numeral: re.Match[str]) -> bool:
        readings = set(_readings(numeral[0]))
        readings.update(value for (start, end), value in scaled if start <= numeral.start() and numeral.end() <= end)
        pieces = re.split(r"[ .,]", numeral[0])
        # "31.03.2027" and "5 100" are several numbers, and "1.500" is one.
        is_series = " " in numeral[0] or (len(pieces) > 2 and len(pieces[-1]) != 3)
        return (
            not readings.isdisjoint(values)
            or (is_series and all(not values.isdisjoint(_readings(piece)) for piece in pieces))
            or any(_is_spelt_in(value, each) for value in readings for each in known)
        )

    return list(dict.fromkeys(numeral[0] for numeral in _NUMERAL.finditer(text) if not is_known(numeral)))


def rounded(result: str) -> str:
    """Return a calculator's result as people would round it: "12.498" gives "12; 12.5; 12.50"."""
    decimals = [Decimal(numeral) for numeral in numerals(result) if "." in numeral]
    steps = [Decimal(step) for step in ("1", "0.1", "0.01")]
    return "; ".join(f"{each.quantize(step, ROUND_HALF_UP)}" for each in decimals for step in steps)


def numerals(text: str) -> list[str]:
    """Return each distinct number that the text writes in digits, in order."""
    return list(dict.fromkeys(_NUMERAL.findall(_plain(text))))


def with_each_blanked(text: str, blank: str) -> list[tuple[str, str]]:
    """Return each numeral, with the text in which it alone is blanked out."""
    text = _plain(text)
    return [(found[0], text[: found.start()] + blank + text[found.end() :]) for found in _NUMERAL.finditer(text)]


def without_numerals(text: str) -> str:
    return _NUMERAL.sub("", _plain(text))


def _plain(text: str) -> str:
    """Without addresses, whose digits are no numbers, and with every script's digits as 0 to 9."""
    text = ADDRESS.sub(" ", text).replace("\u00a0", " ").replace("\u202f", " ")
    return text if text.isascii() else "".join(str(unicodedata.decimal(each, each)) for each in text)


@lru_cache(maxsize=2000)
def _values(text: str) -> frozenset[Value]:
    text, values = _plain(text), set[Value]()
    for numeral in _NUMERAL.findall(text):
        is_series = " " in numeral or numeral.count(".") > 1
        for piece in (numeral, *(re.split(r"[ .]", numeral) if is_series else ())):
            values.update(_readings(piece))
    for figure in figures(text):  # numbers in words, months by name, and scales
        if figure.kind == "date":
            values.update(Fraction(part) for part in figure.date_parts if part)
        elif figure.kind == "time":
            values.update(_readings(f"{int(figure.value) // 60}:{int(figure.value) % 60:02}"))
        elif figure.kind != "weekday":
            values.update(value for value in (figure.value, figure.high) if value is not None)
            values.update([figure.value / 100] if figure.kind == "percent" else [])
    return frozenset(values)


def _readings(numeral: str) -> Iterator[Value]:
    """Every value that it has in some country: "1,500" is 1500 or 1.5, and "8.30" is also a time."""
    yield numeral.replace("h", ":")  # "37h30" and "1,2,3" have no other value
    if clock := _CLOCK.fullmatch(numeral):
        hour, minute = map(int, clock.groups())
        yield hour % 12, minute
        if not minute:  # "17:00" is "5 pm"
            yield from {Fraction(hour), Fraction(hour % 12 or 12)}
    digits = re.sub("[ '’]", "", numeral)
    for point, comma in (".,", ",."):
        whole, _, decimals = digits.partition(point)
        first, *groups = whole.split(comma)
        is_grouped = not groups or (len(groups[-1]) == 3 and not first.startswith("0"))
        if is_grouped and (first + "".join(groups) + decimals).isdecimal():
            yield Fraction(f"{first}{''.join(groups)}.{decimals or 0}")
    if numeral.isdecimal() and len(numeral) == 4:
        yield Fraction(common_era(int(numeral)))


def _is_spelt_in(value: Value, text: str) -> bool:
    """For languages whose number words `figures` does not read."""
    if not isinstance(value, Fraction) or value.denominator != 1 or value > LARGEST_SPELT:
        return False
    if (language := language_of(text)) in ("en", "th", "zh", "other"):
        return False
    from icu4py.messageformat import MessageFormat  # slow to import

    spelt = MessageFormat("{n, spellout}", language).format({"n": int(value)})
    wanted, words = [folded(word) for word in spelt.split()], [folded(word) for word in text.split()]
    return any(words[at : at + len(wanted)] == wanted for at in range(len(words)))
