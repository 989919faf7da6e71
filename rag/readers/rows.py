"""A spreadsheet as its bare rows, for a list that is imported and not searched."""

from contextlib import closing
from pathlib import PurePosixPath

from rag.documents import Document, UnreadableDocument
from rag.readers.delimited import delimited_rows
from rag.readers.file_types import check_type
from rag.readers.limits import check_cells, check_file_size
from rag.readers.text import tidy

Rows = list[list[str]]


def rows_of(document: Document) -> dict[str, Rows]:
    """By sheet; a CSV file has one, with no name. A cell keeps its line breaks. Raises only UnreadableDocument."""
    suffix = PurePosixPath(document.name).suffix.lower()
    if suffix not in (".xlsx", ".csv", ".tsv", ".txt"):
        raise UnreadableDocument("This type of file is not read. Save it as Excel (.xlsx) or CSV.")
    if not document.content:
        raise UnreadableDocument("It is empty.")
    check_file_size(len(document.content))
    try:
        check_type(suffix, document.content)
        sheets = _sheets(document.content) if suffix == ".xlsx" else {"": delimited_rows(document.content)}
    except UnreadableDocument:
        raise
    except Exception as error:  # parsers fail in many ways
        raise UnreadableDocument(f"It seems to be damaged ({type(error).__name__}). Save a new copy.") from error
    return {name: [list(map(_tidy_lines, row)) for row in rows] for name, rows in sheets.items()}


def _sheets(content: bytes) -> dict[str, Rows]:
    from openpyxl import load_workbook  # slow to import

    from rag.readers.excel.cells import sheet_cells
    from rag.readers.strict import transitional

    sheets = {}
    file = transitional(content)
    with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)) as book:
        for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
            texts, height, width = {}, 0, 0
            for (row, column), spans in sheet_cells(sheet):
                height, width = max(height, row), max(width, column)
                check_cells(height * width)
                texts[row, column] = "".join(span.text for span in spans if not (span.struck or span.hidden))
            sheets[sheet.title] = [[texts.get((r + 1, c + 1), "") for c in range(width)] for r in range(height)]
    return sheets


def _tidy_lines(cell: str) -> str:
    return "\n".join(map(tidy, cell.split("\n"))).strip()
