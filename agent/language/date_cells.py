"""Read the dates in a list that people keep in a spreadsheet."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Literal

from agent.errors import InputError
from agent.language.dates import FIRST_DAY, LAST_DAY, dates_in, read_date
from rag.readers.rows import Cell

_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d(?::\d\d)?(?:\.0+)?Z?(?: ?[AP]M)?$", re.I)
_NUMERIC = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)")

Order = Literal["day first", "month first", ""]


def order_of(cells: Iterable[Cell]) -> Order:
    """Return the order that dates such as 25/12/2026 prove for the rest, unless there are some of each."""
    pairs = [(int(found[1]), int(found[3])) for cell in cells if not cell.day for found in _NUMERIC.finditer(cell.text)]
    orders: set[Order] = {"day first" if one > other else "month first" for one, other in pairs if max(one, other) > 12}
    return orders.pop() if len(orders) == 1 else ""


def days_in(cell: Cell, order: Order, is_end: bool = False) -> list[date]:
    """Return the cell's day, or both days of its period. Any other word in it could change what it means."""
    if cell.day and FIRST_DAY <= cell.day <= LAST_DAY:
        return [cell.day]
    if not (text := _TIME_OF_DAY.sub("", cell.text)):
        return []
    text = _NUMERIC.sub(lambda found: _settled(found, order), text)
    read, found = read_date(text, is_end), dates_in(text)
    if read.day and found and not any(map(str.isalnum, found[0][0] + found[-1][2])):
        if len(found) == 1:
            return [read.day]
        between = text[len(text) - len(found[0][2]) : len(found[-1][0])]
        if len(between.split()) <= 1 and (last := read_date(found[0][2], is_end=True).day):
            return [found[0][1], last]
    problem = read.problem or f"“{text[:60]}” is not one date, or two full ones."
    raise InputError(f"{problem} Write it like 2026-03-01.")


def _settled(found: re.Match[str], order: Order) -> str:
    if not order or max(int(found[1]), int(found[3])) > 12:
        return found[0]
    return found.expand(r"\4-\3-\1" if order == "day first" else r"\4-\1-\3")
