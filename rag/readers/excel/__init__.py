"""Read each visible sheet of an Excel file as a table under the sheet's name."""

import re
from bisect import bisect_left, bisect_right
from contextlib import closing
from io import BytesIO
from warnings import filterwarnings

from openpyxl import load_workbook
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from rag.documents import Block, Document, Reading
from rag.readers.excel.display import display
from rag.readers.excel.layout import Layout, read_layout
from rag.readers.limits import check_cells
from rag.readers.tables import table_blocks
from rag.readers.text import tidy

UNNAMED = re.compile(r"(?:Sheet|แผ่นงาน) ?\d*")
ESCAPED_BREAK = re.compile(r"_x000[9AD]_")
CELLS_NAMED = 5

filterwarnings("ignore", module="openpyxl")  # of features that saving would lose, and nothing is saved


def read_excel(document: Document) -> Reading:
    blocks: list[Block] = []
    warnings, cells = [], 0
    with closing(load_workbook(BytesIO(document.content), read_only=True, data_only=True, keep_links=False)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                warnings.append(f"The hidden sheet “{sheet.title}” was left out. Unhide it to have it read.")
                continue
            with sheet._get_source() as source:
                layout = read_layout(source)
            check_cells(cells := cells + len(layout.rows) * len(layout.columns))
            warnings += _warnings(sheet.title, layout)
            if rows := table_blocks(_rows(sheet, layout), sheet=sheet.title):
                # With no heading, a passage is named after its file, which says more than "Sheet1".
                name = "" if UNNAMED.fullmatch(sheet.title) else sheet.title
                if name or blocks:
                    blocks.append(Block("heading", name or sheet.title, 1, sheet=sheet.title))
                blocks += rows
    return Reading(blocks, warnings=warnings)


def _rows(sheet: ReadOnlyWorksheet, layout: Layout) -> list[list[str]]:
    if not layout.rows:
        return []
    numbers, columns = sorted(layout.rows), sorted(layout.columns)
    grid = {
        number: {column: _text(cells[column - 1].value, cells[column - 1].number_format) for column in columns}
        for number, cells in enumerate(sheet.iter_rows(1, numbers[-1], 1, columns[-1]), 1)
        if number in layout.rows
    }
    for left, top, right, bottom in layout.merged:
        covered = columns[bisect_left(columns, left) : bisect_right(columns, right)]
        text = grid.get(top, {}).get(left, "")
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            grid[number].update(dict.fromkeys(covered, text))
    rows: list[list[str]] = []
    for number, row in grid.items():
        if number - 1 not in grid:
            rows.append([])  # a gap may part two tables
        if number not in layout.hidden_rows:
            rows.append([text for column, text in row.items() if column not in layout.hidden_columns])
    return rows


def _text(value: object, number_format: str | None) -> str:
    return tidy(ESCAPED_BREAK.sub(" ", display(value, number_format)))


def _warnings(name: str, layout: Layout) -> list[str]:
    warnings = []
    if layout.rows & layout.hidden_rows or layout.columns & layout.hidden_columns:
        warnings.append(f"Hidden rows or columns of the sheet “{name}” were left out. Unhide them to have them read.")
    if missing := layout.uncalculated:
        named = ", ".join(missing[:CELLS_NAMED]) + (" and more" if missing[CELLS_NAMED:] else "")
        warnings.append(
            f"Formulas on the sheet “{name}” have no saved result ({named}). Open the file in Excel and save it again."
        )
    return warnings
