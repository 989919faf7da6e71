"""Lay out the cells of a table in a text, a slide or a web page, where each may span rows and columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rag.readers.grids import without_struck
from rag.readers.limits import check_cells
from rag.readers.outline import OutlineLine
from rag.readers.styled_text import STRUCK_CELL, Omissions, run_together
from rag.readers.tables import AMOUNT, table_blocks

Join = Literal["", "left", "above"]

UNFILLED = {"", "auto", "transparent", "ffffff", "#ffffff"}
LONGEST_STACKED = 40  # characters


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
                text = run_together(line.block for line in cell.lines) or (STRUCK_CELL if cell.is_struck else "")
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
