"""A spreadsheet as its bare rows, for a list that is imported and not searched."""

from dataclasses import dataclass, field
from datetime import date
from itertools import groupby, product
from typing import TYPE_CHECKING

from rag.documents import Document, UnreadableDocument
from rag.readers import checked, delimited
from rag.readers.limits import check_cells
from rag.readers.styled_text import StyledSpan
from rag.readers.text import tidy, with_address

if TYPE_CHECKING:
    from rag.readers.excel import SheetCells

STRAY_QUOTE = f"It {delimited.STRAY_QUOTE}"
FILTERED = "It is hidden by a filter. Clear the filter, and delete the rows that you do not want."


@dataclass(frozen=True)
class Cell:
    text: str = ""  # as it is shown, with its line breaks and the address of its link
    day: date | None = None  # the value of a date cell
    problem: str = ""  # why it cannot be read for certain


@dataclass
class Sheet:
    """Rows and columns count from 0."""

    rows: list[list[Cell]] = field(default_factory=list)
    problems: dict[int, str] = field(default_factory=dict)  # of whole rows
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    separator: str = ""  # of a CSV file

    def overfull(self, row: int, header: int) -> str:
        """Return the problem of a row whose cells would fall under the wrong headers, if it is one."""
        is_overfull = delimited.is_overfull([cell.text for cell in self.rows[row]], self.rows[header])
        return f"It {delimited.OVERFULL}" if is_overfull else ""


def sheets_of(document: Document) -> dict[str, Sheet]:
    """Return the visible sheets by name; a CSV file has one, with no name. Raises only UnreadableDocument."""
    if document.suffix not in (".xlsx", ".csv", ".tsv", ".txt"):
        raise UnreadableDocument("This type of file is not read. Save it as Excel (.xlsx) or CSV.")
    with checked(document):
        return _workbook(document.content) if document.suffix == ".xlsx" else {"": _delimited(document.content)}


def _delimited(content: bytes) -> Sheet:
    text, separator = delimited.text_and_separator(content)
    sheet = Sheet(separator=separator)
    for number, row in enumerate(delimited.delimited_rows(text, separator, mend=False)):
        if row is None:
            sheet.problems[number] = STRAY_QUOTE
        sheet.rows.append([Cell(_tidy_lines(cell)) for cell in row or ()])
    return sheet


def _workbook(content: bytes) -> dict[str, Sheet]:
    from rag.readers.excel import SheetCells, worksheets  # openpyxl is slow to import

    visible = (sheet for sheet in worksheets(content) if sheet.sheet_state == "visible")
    return {sheet.title: _worksheet(SheetCells(sheet)) for sheet in visible}


def _worksheet(layout: "SheetCells") -> Sheet:
    from openpyxl.cell.cell import ERROR_CODES
    from openpyxl.utils.cell import coordinate_to_tuple

    cells = {}
    for place, spans in layout.spans.items():
        text = _shown(spans)
        problem = f"A cell shows the error {text}. Correct its formula." if text in ERROR_CODES else ""
        cells[place] = Cell(text, layout.days.get(place) if text else None, problem)
    for name in layout.uncalculated:
        problem = f"The formula in {name} has no saved result. Open the file in Excel and save it again."
        cells[coordinate_to_tuple(name)] = Cell(problem=problem)
    height, width = (max((place[axis] for place in cells), default=0) for axis in (0, 1))
    check_cells(height * width)
    covered = 0
    for left, top, right, bottom in layout.merged:
        rows, columns = range(top, min(bottom, height) + 1), range(left, min(right, width) + 1)
        check_cells(covered := covered + len(rows) * len(columns))
        cells |= dict.fromkeys(product(rows, columns[:1]), cells.get((top, left), Cell()))
    return Sheet(
        [[cells.get((row + 1, column + 1), Cell()) for column in range(width)] for row in range(height)],
        {row - 1: FILTERED for row in layout.filtered_rows & layout.rows},
        {row - 1 for row in layout.hidden_rows},
        {column - 1 for column in layout.hidden_columns},
    )


def _shown(spans: list[StyledSpan]) -> str:
    kept = groupby((span for span in spans if not (span.struck or span.hidden)), key=lambda span: span.link)
    return _tidy_lines("".join(with_address("".join(span.text for span in run), link) for link, run in kept))


def _tidy_lines(cell: str) -> str:
    return "\n".join(map(tidy, cell.split("\n"))).strip()
