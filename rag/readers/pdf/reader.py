"""Read a PDF page by page, and say which pages could not be read."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby

from rag.documents import Document, Reading, UnreadableDocument
from rag.readers.pdf.aligned_tables import lines_and_tables
from rag.readers.pdf.blocks import blocks_of
from rag.readers.pdf.columns import columns_of
from rag.readers.pdf.file import DamagedPage, PdfFile
from rag.readers.pdf.furniture import without_contents, without_furniture
from rag.readers.pdf.headings import mark_bookmarks
from rag.readers.pdf.layout import Line, Page, Table, rows_of
from rag.readers.pdf.ocr import Tesseract, is_blank
from rag.readers.pdf.paragraphs import paragraphs_of
from rag.readers.pdf.ruled_tables import take_ruled_tables


@dataclass
class _Trouble:
    """Page numbers."""

    recognised: list[int] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)
    illegible: list[int] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)

    def unread(self) -> str:
        causes = [
            (self.scanned, "scanned, with no text to read. Install Tesseract, or use a copy that has real text."),
            (
                self.illegible,
                "Tesseract found no legible text. Scan again, or install Tesseract's data for the language.",
            ),
            (self.damaged, "damaged. Download the file again, or save it again as PDF."),
        ]
        return " ".join(f"Could not read {_named(pages)}: {cause}" for pages, cause in causes if pages)

    def warnings(self) -> list[str]:
        advice = "Check figures against the original."
        return [f"Read {_named(self.recognised)} from a scan by OCR. {advice}"] if self.recognised else []


def read_pdf(document: Document) -> Reading:
    trouble = _Trouble()
    flow: list[Line | Table] = []
    with closing(PdfFile(document.content)) as file:
        bookmarks = file.bookmarks()
        for page in without_furniture(_pages(file, trouble)):
            parts = _in_order(page, file.pages, after_table=bool(flow) and isinstance(flow[-1], Table))
            mark_bookmarks([part for part in parts if isinstance(part, Line)], bookmarks.get(page.number, []))
            flow += parts
    blocks = blocks_of(paragraphs_of(flow))
    if not blocks:
        raise UnreadableDocument(trouble.unread() or "Its pages hold no text. Check that it is the right file.")
    return Reading(blocks, trouble.unread(), trouble.warnings())


def _pages(file: PdfFile, trouble: _Trouble) -> Iterator[Page]:
    tesseract = Tesseract()
    for number in range(1, file.pages + 1):
        try:
            drawing = file.drawing(number)
            page = drawing.page
            if drawing.needs_ocr:
                picture, scale = file.picture(number)
                if not is_blank(picture):
                    if recognised := tesseract.read(picture, scale, number):
                        page = recognised
                    else:
                        (trouble.illegible if tesseract.program else trouble.scanned).append(number)
        except DamagedPage:
            trouble.damaged.append(number)
            continue
        if page.ocr:
            trouble.recognised.append(number)
        take_ruled_tables(page)
        yield page


def _in_order(page: Page, last_page: int, after_table: bool) -> list[Line | Table]:
    parts: list[Line | Table] = []
    waiting = sorted(page.tables, key=lambda table: table.top)
    columns = list(columns_of(rows_of(page.words)))
    for column in columns:
        left, margin = min(row[0].left for row in column), max(row[-1].right for row in column)
        rows = without_contents(column, last_page)
        # A ruled table comes before the first row under it, in a column that it overlaps.
        here = [table for table in waiting if len(columns) == 1 or (table.box.left < margin and table.box.right > left)]
        for passed, stretch in groupby(rows, key=lambda row: [table for table in here if table.top < row[0].top]):
            parts += [table for table in passed if table in waiting]
            waiting = [table for table in waiting if table not in passed]
            for part in lines_and_tables(list(stretch), page.rules, after_table and not parts):
                if isinstance(part, Line):
                    part.margin = margin
                parts.append(part)
    parts += waiting
    for part in parts:
        part.page, part.ocr = page.number, page.ocr
    return parts


def _named(pages: list[int]) -> str:
    """Such as "page 3" or "pages 1-4, 9"."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), key=lambda pair: pair[1] - pair[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page{'s' if len(pages) > 1 else ''} {spans}"
