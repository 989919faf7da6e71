"""Find the tables on a sheet, where they may stand side by side or have their labels down the first column."""

import re
from collections.abc import Container, Iterator
from itertools import groupby, pairwise

from rag.documents import Block
from rag.readers.limits import check_cells
from rag.readers.styled_text import STRUCK_CELL, Omissions
from rag.readers.tables import table_blocks

Grid = list[list[str]]

# What the cells of a first row or column can be: kinds of people and places, or things that are measured for each.
GROUP_WORDS = re.compile(
    r"(?:\b(?:grade|level|band|role|position|title|rank|tier|plan|name|department|team|group|city|country|office"
    r"|location|region|site|destination|year|service|tenure)s?|ระดับ|ตำแหน่ง|อายุงาน|จังหวัด|ประเทศ|สาขา|แผนก)"
    r"(?: ?\(.*\))?$",
    re.IGNORECASE,
)
MEASURE_WORDS = re.compile(
    r"\b(?:day|week|month|hour|date|amount|limit|cap|rate|allowance|salary|pay|bonus|leave|notice|period|budget|cost"
    r"|diem|min|max|minimum|maximum|approver|contact|address|phone)s?\b|วัน|จำนวน|อัตรา|วงเงิน|เบี้ย|ค่า",
    re.IGNORECASE,
)
# "Leave days" is a measure, and "Day porter" is not. Thai puts the main word first.
MEASURE_ENDING = re.compile(rf"(?:{MEASURE_WORDS.pattern})(?:[ก-๙].*| ?\(.*| (?:per|of|a) .*)?$", re.IGNORECASE)
VALUE = re.compile(r"\W*(?:[A-Z]{3} ?)?\d.*|\W*|yes|no|true|false|none|n/a|unlimited", re.IGNORECASE)
FIGURE = re.compile(r"\d[\d,.]*")


def sheet_blocks(rows: Grid, omissions: Omissions, *, sheet: str = "", bold: Container[str] = ()) -> list[Block]:
    """`bold` has the texts of the cells that are bold."""
    used = {column for row in rows for column, cell in enumerate(row) if cell}
    columns = sorted(used | {column + 1 for column in used})  # one empty column for each gap
    check_cells(len(used) * len(rows))
    grid = [[row[column] if column < len(row) else "" for column in columns] for row in rows]
    doubts: list[str] = []
    blocks = [
        block
        for table in _side_by_side(grid, doubts)
        for upright in _upright(without_struck(table), bold)
        for block in table_blocks(upright, sheet=sheet, header_is_usual=True, bold=bold)
    ]
    where = f" on the sheet “{sheet}”" if sheet else ""
    omissions.warnings += [
        f"The columns from “{label}”{where} were read with the table to their left. If they are a table of their own, "
        "move them below it."
        for label in doubts
    ]
    return blocks


def without_struck(rows: Grid) -> Grid:
    """A row or column that is all struck out goes. A single cell stays marked, so that its row keeps its shape."""
    rows = [row for row in rows if set(row) - {""} != {STRUCK_CELL}]
    live = {column for row in rows for column, cell in enumerate(row) if cell not in ("", STRUCK_CELL)}
    return [[cell for column, cell in enumerate(row) if column in live] for row in rows]


def _side_by_side(grid: Grid, doubts: list[str]) -> Iterator[Grid]:
    """An empty column may run down the whole sheet, or only between two empty rows."""
    if len(tables := _cut(grid, doubts)) > 1:
        yield from tables
        return
    whole: Grid = []
    for band in _bands(grid):
        if len(tables := _cut(band, doubts)) > 1:
            yield from (whole, *tables)
            whole = []
        else:
            whole += band
    yield whole


def _cut(grid: Grid, doubts: list[str]) -> list[Grid]:
    full = [row for row in grid if _is_full(row)]
    if len(full) < 2:
        return [grid]
    filled = [any(column) for column in zip(*full, strict=True)]
    runs = [list(run) for is_filled, run in groupby(range(len(filled)), key=filled.__getitem__) if is_filled]
    edges = [0]
    for run in runs[1:]:
        left, right = [row[edges[-1] : run[0]] for row in grid], [row[run[0] : run[-1] + 1] for row in grid]
        if _stands_alone(left, right, doubts):
            edges.append(run[0])
    tables = [[row[start:end] for row in grid] for start, end in pairwise([*edges, len(filled)])]
    for table, edge in zip(tables[1:], edges[1:], strict=True):
        for row, part in zip(grid, table, strict=True):
            if row[edge - 1] and row[edge - 1] == row[edge]:  # a title merged across the gap stays with the first
                part[:] = [""] * len(part)
    return tables


def _stands_alone(left: Grid, right: Grid, doubts: list[str]) -> bool:
    """Whether the columns after a gap are a table, rather than more of the rows to their left."""
    ours, theirs = ([i for i, row in enumerate(side) if _is_full(row)] for side in (left, right))
    if len(ours) < 2 or len(theirs) < 2:
        return False
    label, *keys = (right[i][0] for i in theirs)
    is_level = theirs[0] <= ours[0] and all(any(left[i]) for i in theirs[1:])
    if not is_level or label == next(filter(None, left[ours[0]])) or GROUP_WORDS.search(label):
        return True
    if len(set(keys)) == len(keys) and not any(map(VALUE.fullmatch, keys)):
        return True
    doubts.append(label or keys[0])
    return False


def _upright(grid: Grid, bold: Container[str]) -> Iterator[Grid]:
    rest: Grid = []
    for band in _bands(grid):
        start = next((i for i, row in enumerate(band) if _is_full(row)), len(band))
        columns = [list(column) for column in zip(*band[start:], strict=True) if any(column)]
        if _is_sideways(columns, bold):
            yield from (rest + band[:start], [[label.rstrip(":") for label in columns[0]], *columns[1:]])
            rest = []
        else:
            rest += band
    yield rest


def _is_sideways(columns: Grid, bold: Container[str]) -> bool:
    """The corner cell decides: it names either the cells below it, as is usual, or those to its right."""
    if len(columns) < 3 or len(columns[0]) < 2 or not all(columns[0]):
        return False
    (corner, *labels), top = columns[0], [column[0] for column in columns[1:]]
    if not all(top) or any(map(VALUE.fullmatch, labels)):
        return False
    if all(cell.endswith(":") for cell in columns[0]):
        return not any(cell.endswith(":") for cell in top)
    if all(cell in bold for cell in columns[0]) and not any(cell in bold for cell in top):
        return True
    if not GROUP_WORDS.search(corner) or any(MEASURE_WORDS.search(cell) and not FIGURE.search(cell) for cell in top):
        return False
    return 2 * sum(bool(MEASURE_ENDING.search(label)) for label in labels) >= len(labels)


def _bands(grid: Grid) -> Iterator[Grid]:
    return (list(band) for _, band in groupby(grid, key=any))


def _is_full(row: list[str]) -> bool:
    """More than a title, merged or not."""
    return len(set(row) - {""}) > 1
