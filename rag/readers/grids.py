"""Lay cells out as grids for `table_blocks`: a document's, which may span rows and columns, and a sheet's."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal

from rag.documents import Block
from rag.readers.limits import check_cells
from rag.readers.outline import OutlineLine
from rag.readers.styled_text import STRUCK_CELL, Omissions, run_together
from rag.readers.tables import AMOUNT, table_blocks

Join = Literal["", "left", "above"]
Grid = list[list[str]]

UNFILLED = {"", "auto", "transparent", "ffffff", "#ffffff"}
LONGEST_STACKED = 40  # characters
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


@dataclass
class TableCell:
    lines: list[OutlineLine]
    across: int = 1
    down: int = 1
    joins: Join = ""  # the neighbour that it is merged into
    fill: str = ""  # its background colour
    is_struck: bool = False


class TableReader:
    """Reads one document's tables, and counts their cells."""

    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        self._count = 0

    def cell(
        self, lines: Iterable[OutlineLine], across: int = 1, down: int = 1, joins: Join = "", fill: str = ""
    ) -> TableCell:
        """`lines` is read here, to see whether it had text that is struck through."""
        struck = self._omissions.struck
        return TableCell(list(lines), max(across, 1), max(down, 1), joins, fill, self._omissions.struck > struck)

    def lines(
        self, rows: Sequence[Sequence[TableCell]], has_header: bool = False, header_is_usual: bool = False
    ) -> list[OutlineLine]:
        """Return a table's rows. A mere box around ordinary text gives that text."""
        if all(len(row) < 2 for row in rows) or (len(rows) == 1 and any(len(cell.lines) > 1 for cell in rows[0])):
            return [line for row in rows for cell in row for line in cell.lines]
        rows = [part for row in rows for part in _unstacked(row)]
        grid: list[dict[int, str]] = [{} for _ in rows]
        bold = set()
        plain_fills = UNFILLED | {cell.fill.lower() for row in rows[2:] for cell in row[1:][-1:]}
        for top, row in enumerate(rows):
            left = 0
            for cell in row:
                while left in grid[top]:
                    left += 1
                text = run_together(cell.lines) or (STRUCK_CELL if cell.is_struck else "")
                # Only at the top, and not where the rows are shaded in turn.
                is_shaded = not top and cell.fill.lower() not in plain_fills
                if is_shaded or all(line.bold for line in cell.lines):
                    bold.add(text)
                if cell.joins == "left":
                    text = text or grid[top].get(left - 1, "")
                elif cell.joins == "above" and top:
                    text = text or grid[top - 1].get(left, "")
                covered = grid[top : top + cell.down]
                self._count += cell.across * len(covered)
                check_cells(self._count)
                for cells in covered:
                    cells.update(dict.fromkeys(range(left, left + cell.across), text))
        texts = [[cells.get(column, "") for column in range(max(cells, default=-1) + 1)] for cells in grid]
        blocks = table_blocks(without_struck(texts), has_header=has_header, header_is_usual=header_is_usual, bold=bold)
        return list(map(OutlineLine, blocks))


def _unstacked(row: Sequence[TableCell]) -> list[Sequence[TableCell]]:
    """Split a row that is several, typed one under another: each cell has as many short lines, and one has figures."""
    names, *others = [[line.block.text for line in cell.lines] for cell in row] or [[]]
    is_even = len(names) > 1 and all(len(cell.lines) == len(names) and cell.down == 1 for cell in row)
    blocks = (line.block for cell in row for line in cell.lines)
    if not is_even or any(block.kind != "paragraph" or len(block.text) > LONGEST_STACKED for block in blocks):
        return [row]
    is_one_name = any(name[0].islower() or name[0] == "(" for name in names)
    if is_one_name or not any(all(map(AMOUNT.match, lines)) for lines in others):
        return [row]
    return [[replace(cell, lines=[cell.lines[i]]) for cell in row] for i in range(len(names))]


def sheet_blocks(rows: Grid, omissions: Omissions, *, sheet: str = "", bold: Container[str] = ()) -> list[Block]:
    """`bold` has the texts of the cells that are bold."""
    used = {column for row in rows for column, cell in enumerate(row) if cell}
    columns = sorted(used | {column + 1 for column in used})  # one empty column for each gap
    check_cells(len(used) * len(rows))
    grid = [[row[column] if column < len(row) else "" for column in columns] for row in rows]
    doubts: list[str] = []
    tables = [upright for table in _side_by_side(grid, doubts) for upright in _upright(without_struck(table), bold)]
    where = f" on the sheet “{sheet}”" if sheet else ""
    omissions.warnings += [
        f"The columns from “{label}”{where} were read with the table to their left. If they are a table of their own, "
        "move them below it."
        for label in doubts
    ]
    return [block for table in tables for block in table_blocks(table, sheet=sheet, header_is_usual=True, bold=bold)]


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
