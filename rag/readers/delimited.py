"""Read CSV and TSV, whichever separator they were saved with."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import islice

from rag.documents import Document, Reading, UnreadableDocument
from rag.readers.grids import sheet_blocks
from rag.readers.limits import MAX_TEXT_MB, MB, check_cells
from rag.readers.styled_text import Omissions
from rag.readers.text import file_text, tidy

SEPARATORS = "\t;,|"  # on a tie, the one least likely inside a cell wins
DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
FENCED = re.compile(r"\A```\w*(\n.*\n)```\s*\Z", re.DOTALL)  # as when it is pasted from a chat
SAMPLE_ROWS = 200

csv.field_size_limit(MAX_TEXT_MB * MB)


def read_delimited(document: Document) -> Reading:
    omissions = Omissions()
    rows = [[tidy(cell) for cell in row] for row in delimited_rows(document.content)]
    return omissions.reading(sheet_blocks(rows, omissions))


def text_and_separator(content: bytes) -> tuple[str, str]:
    text = FENCED.sub(r"\1", file_text(content))
    if declared := DECLARED.match(text):
        return text[declared.end() :], declared[1]
    return text, max(SEPARATORS, key=lambda candidate: _agreement(text, candidate))


def delimited_rows(content: bytes) -> list[list[str]]:
    text, separator = text_and_separator(content)
    rows, cells = [], 0
    # A quote mark that is never closed swallows the rest of the file, and so this last line too.
    for row in csv.reader(StringIO(f"{text}\n\n"), delimiter=separator, skipinitialspace=True):
        check_cells(cells := cells + max(len(row), 1))
        rows.append(row)
    if rows[-1]:
        raise UnreadableDocument(
            f"Row {len(rows)} opens a quote mark that is never closed. Correct it, or save the file again from Excel."
        )
    return rows


def _agreement(text: str, separator: str) -> int:
    """How many rows this separator splits into the same number of cells."""
    rows = islice(csv.reader(StringIO(text[:MB]), delimiter=separator, skipinitialspace=True), SAMPLE_ROWS)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
