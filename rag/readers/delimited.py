"""Read CSV and TSV with any separator, and give any spreadsheet as bare rows for a list that is imported."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import groupby, islice

from rag.documents import Document, Reading, UnreadableDocument
from rag.readers import checked
from rag.readers.grids import sheet_blocks
from rag.readers.limits import MAX_TEXT_MB, MB, check_cells
from rag.readers.rows import OVERFULL, STRAY_QUOTE, Cell, Sheet, tidy_lines
from rag.readers.styled_text import Omissions
from rag.readers.text import file_text, tidy

SEPARATORS = "\t;,|"  # on a tie, the one least likely inside a cell wins
DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
FENCED = re.compile(r"\A```\w*(\n.*\n)```\s*\Z", re.DOTALL)  # as when it is pasted from a chat
SAMPLE_ROWS = 200

csv.field_size_limit(MAX_TEXT_MB * MB)


def read_delimited(document: Document) -> Reading:
    omissions, rows = Omissions(), list(_delimited_rows(*_text_and_separator(document.content)))
    if None in rows:
        raise UnreadableDocument(STRAY_QUOTE.replace("It", f"Row {rows.index(None) + 1}", 1))
    if number := _overfull_row(rows):
        raise UnreadableDocument(OVERFULL.replace("It", f"Row {number}", 1))
    return omissions.reading(sheet_blocks([list(map(tidy, row or ())) for row in rows], omissions))


def sheets_of(document: Document) -> dict[str, Sheet]:
    """Return the visible sheets by name; a CSV file has one, with no name. Raises only UnreadableDocument."""
    if document.suffix not in (".xlsx", ".csv", ".tsv", ".txt"):
        raise UnreadableDocument("This type of file is not read. Save it as Excel (.xlsx) or CSV.")
    with checked(document):
        if document.suffix == ".xlsx":
            from rag.readers.excel import bare_sheets  # openpyxl is slow to import

            return bare_sheets(document.content)
        text, separator = _text_and_separator(document.content)
        rows = list(_delimited_rows(text, separator, mend=False))
    problems = {number: STRAY_QUOTE for number, row in enumerate(rows) if row is None}
    return {"": Sheet([[Cell(tidy_lines(cell)) for cell in row or ()] for row in rows], problems, separator=separator)}


def _text_and_separator(content: bytes) -> tuple[str, str]:
    text = FENCED.sub(r"\1", file_text(content))
    if declared := DECLARED.match(text):
        return text[declared.end() :], declared[1]
    return text, max(SEPARATORS, key=lambda candidate: _agreement(text, candidate))


def _delimited_rows(text: str, separator: str, mend: bool = True) -> Iterator[list[str] | None]:
    """Yield each row's cells, or None where a stray quotation mark leaves them in doubt.

    With `mend`, such a mark is taken as text if its line then has as many cells as the others.
    """
    mark = re.escape(separator)
    cell = re.compile(rf' *"((?:[^"]++|"")*+)" *(?={mark}|$)|(?! *")([^{mark}\n]*)', re.MULTILINE)
    # Prose has a space after its commas, and a figure's stand before three digits.
    parting = re.compile(rf"{mark}(?! |(?<=\d,)\d{{3}})")
    start = width = count = 0
    while start < len(text):
        row, end = [], start - 1
        while found := cell.match(text, end + 1):
            check_cells(count := count + 1)
            row.append(found[1].replace('""', '"') if found[2] is None else found[2].lstrip(" "))
            if text[(end := found.end()) : end + 1] != separator:
                break
        lines = text[start:end].split("\n") if found else []
        # Two stray marks make a sound cell of all the rows between them.
        if not found or (len(lines) > 1 and width > 1 and all(len(parting.split(line)) == width for line in lines)):
            end = len(text) if (end := text.find("\n", start)) < 0 else end
            row = text[start:end].split(separator)
            is_whole = len(row) == width == len(parting.split(text[start:end])) and not found
            yield row if mend and is_whole else None
        else:
            width = max(width, len(row))
            yield row
        start = end + 1


def _overfull_row(rows: list[list[str] | None]) -> int:
    """Return the number of a row whose cells would take the wrong labels, or 0. A wider table may end a run of rows."""
    numbered = ((number, row or []) for number, row in enumerate(rows, 1))
    for _, run in groupby(numbered, key=lambda pair: any(pair[1])):
        full = [(number, row) for number, row in run if len(row) > 1]
        wide = [number for number, row in full if any(row[len(full[0][1]) :])]
        if len(wide) == 1 or (wide and wide[0] != full[-len(wide)][0]):
            return wide[0]
    return 0


def _agreement(text: str, separator: str) -> int:
    """How many rows this separator splits into the same number of cells."""
    rows = islice(csv.reader(StringIO(text[:MB]), delimiter=separator, skipinitialspace=True), SAMPLE_ROWS)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
