"""Read a list that HR keeps in a spreadsheet: its header, each column's role, its dates, and each bad row."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate, zip_longest
from typing import Generic, Literal, TypeVar

from agent.errors import InputError
from agent.language.dates import FIRST_DAY, LAST_DAY, dates_in, read_date
from rag.documents import Document, UnreadableDocument
from rag.readers.delimited import sheets_of
from rag.readers.rows import STRAY_QUOTE, Cell, Sheet

HEADER_WITHIN = 30  # rows
IGNORE, KEEP = "ignore", "keep"  # the only roles that several columns may have
Entry = TypeVar("Entry")

_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d(?::\d\d)?(?:\.0+)?Z?(?: ?[AP]M)?$", re.I)
_NUMERIC = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)")

Order = Literal["day first", "month first", ""]


@dataclass(frozen=True)
class ListKind:
    """What sets one kind of list apart."""

    required: Mapping[str, str]  # the roles that it needs, each with its plural. The first tells its rows apart
    role_of: Callable[[str, Sequence[str]], str]  # of a header with the texts below it. Empty where HR must say
    is_header: Callable[[Sequence[Cell]], bool]
    is_key: Callable[[str], bool]  # whether a text could be of the first required role


@dataclass(frozen=True)
class Column:
    header: str
    role: str  # empty until HR has said what it holds
    example: str


@dataclass(frozen=True)
class ListRow:
    place: str  # such as "Row 3"
    cells: dict[Column, Cell]  # without the ignored columns

    def cell(self, role: str) -> Cell:
        return next((cell for column, cell in self.cells.items() if column.role == role), Cell())


@dataclass
class ImportPreview(Generic[Entry]):
    """What importing a spreadsheet would do."""

    file: str
    columns: list[Column] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # with any, nothing can be imported
    warnings: list[str] = field(default_factory=list)  # such as what was left out
    rows: dict[str, Entry] = field(default_factory=dict)  # by place
    unchanged: set[str] = field(default_factory=set)  # the places of those that are stored already

    def require_no_problem(self) -> None:
        if self.problems:
            raise InputError(f"{self.file} was not imported. " + "\n".join(self.problems))


def read_list(read: ImportPreview, content: bytes, kind: ListKind, roles: Mapping[str, str]) -> list[list[ListRow]]:
    """Return each sheet's rows that can be read for certain, and put the columns and the rest in the preview.

    `roles` is what HR says each header means.
    """
    refusal = f"{read.file} was not imported."
    try:
        sheets = sheets_of(Document(read.file, content))
    except UnreadableDocument as error:
        raise InputError(f"{refusal} {error}") from None
    tops = {title: top for title, sheet in sheets.items() if (top := _header_in(sheet, kind)) is not None}
    tops = tops or {title: top for title, sheet in sheets.items() if (top := _widest_row(sheet)) is not None}
    needed = " and ".join(kind.required.values())
    if not tops:
        raise InputError(f"{refusal} No header was found. Give it one, with columns for the {needed}.")
    tables, chosen = [], {header.casefold(): role for header, role in roles.items()}
    for title, sheet in sheets.items():
        if title not in tops:
            read.warnings += [f"The sheet “{title}” was left out, as it has no {needed}."] if sheet.rows else []
        elif columns := _match_columns(read, sheet, tops[title], kind, chosen):
            where = f" of “{title}”" if len(tops) > 1 else ""
            tables.append(list(_rows(read, sheet, tops[title], kind, columns, where)))
    found = {column.header.casefold() for column in read.columns}
    read.problems += [f"It has no column “{header}”." for header in roles if header.casefold() not in found]
    return tables


def _header_in(sheet: Sheet, kind: ListKind) -> int | None:
    """Of a header of two rows with cells merged across both, return the lower."""
    found = [number for number, row in enumerate(sheet.rows[:HEADER_WITHIN]) if kind.is_header(row)]
    return next((number for number in found if number + 1 not in found), None)


def _headers(sheet: Sheet, top: int, kind: ListKind) -> list[str]:
    """Return the columns' names, each after its group in the row above where that tells them apart."""
    names = [" ".join(cell.text.split()) for cell in sheet.rows[top]]
    above = sheet.rows[top - 1] if top else []
    titles = [" ".join(cell.text.split()) for cell in above]
    groups: Iterable[str] = accumulate(titles, lambda last, title: title or last)
    pairs = list(zip_longest(groups, names, fillvalue=""))[: len(names)]
    is_merged, same_names, same_pairs = kind.is_header(above), Counter(names), Counter(pairs)
    return [
        f"{group} {name}".strip()
        if name and name != group and (is_merged or same_names[name] > same_pairs[group, name])
        else name
        for group, name in pairs
    ]


def _widest_row(sheet: Sheet) -> int | None:
    """Where no header is known, the likeliest, whose columns HR can then match."""
    widths = [sum(bool(cell.text) for cell in row) for row in sheet.rows[:HEADER_WITHIN]]
    return widths.index(max(widths)) if max(widths, default=0) > 1 else None


def _match_columns(
    read: ImportPreview, sheet: Sheet, top: int, kind: ListKind, roles: Mapping[str, str]
) -> dict[int, Column]:
    """Return the columns to read by their place, or none while HR has yet to say what one holds."""
    columns: dict[int, Column] = {}
    problems, headers, firsts = [], set[str](), dict[str, str]()
    for i, (cell, header) in enumerate(zip(sheet.rows[top], _headers(sheet, top, kind), strict=True)):
        header = header if header and header not in headers else f"{header} column {i + 1}".strip()
        headers.add(header)
        texts = [row[i].text for row in sheet.rows[top + 1 :] if i < len(row) and row[i].text]
        known = kind.role_of(header, texts) if cell.text and i not in sheet.hidden_columns else ""
        column = Column(header, roles.get(header.casefold(), known), next(iter(texts), ""))
        if not (column.role or texts):
            continue
        if all(header != each.header for each in read.columns):
            read.columns.append(column)
        if not column.role:
            hidden = "hidden " if i in sheet.hidden_columns else ""
            problems.append(f"Say what the {hidden}column “{header}” holds, or that it is to be ignored.")
        elif column.role not in (IGNORE, KEEP) and firsts.setdefault(column.role, header) != header:
            problems.append(f"The columns “{firsts[column.role]}” and “{header}” mean the same. Ignore one.")
        elif column.role != IGNORE:
            columns[i] = column
    problems += [f"No header was found for the {name}." for role, name in kind.required.items() if role not in firsts]
    read.problems += [each for each in problems if each not in read.problems]
    return {} if problems else columns


def _rows(
    read: ImportPreview, sheet: Sheet, top: int, kind: ListKind, columns: Mapping[int, Column], where: str
) -> Iterator[ListRow]:
    header = [cell.text for cell in sheet.rows[top]]
    key_at = next(i for i, column in columns.items() if column.role == next(iter(kind.required)))
    for number, row in enumerate(sheet.rows[top + 1 :], top + 1):
        place = f"Row {number + 1}{where}"
        cells = {column: row[i] if i < len(row) else Cell() for i, column in columns.items()}
        problem = sheet.problems.get(number) or next((cell.problem for cell in cells.values() if cell.problem), "")
        is_empty = not (problem or any(cell.text for cell in cells.values()))
        if is_empty or kind.is_header(row) or [cell.text for cell in row] == header:
            continue
        if number in sheet.hidden_rows:
            read.warnings.append(f"{place} is hidden, so it was left out.")
        elif sheet.separator and _holds_other_rows(row, sheet.separator, key_at, kind):
            read.problems.append(f"{place}: {STRAY_QUOTE}")
        elif problem := sheet.overfull(number, top) or problem:
            read.problems.append(f"{place}: {problem}")
        else:
            yield ListRow(place, cells)


def _holds_other_rows(row: Sequence[Cell], separator: str, key_at: int, kind: ListKind) -> bool:
    """Whether two stray quotation marks have made one cell of the rows between them."""
    later = [line.split(separator) for cell in row for line in cell.text.split("\n")[1:]]
    has_a_key = any(len(line) > max(key_at, 1) and kind.is_key(line[key_at].strip()) for line in later)
    # In prose, a space follows a comma.
    are_rows = len(later) > 1 and all(len(line) == len(row) > 1 and not line[1].startswith(" ") for line in later)
    return has_a_key or are_rows or (len(row) > 2 and any(len(line) == len(row) and "" in line[:-1] for line in later))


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
