"""Read a PDF page by page, and say which pages could not be read.

`file` gives words, which are sorted into tables, furniture and columns, and then blocks.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

from rag.documents import Document, Reading, UnreadableDocument
from rag.readers.pdf.blocks import blocks_of, mark_bookmarks
from rag.readers.pdf.columns import columns_of
from rag.readers.pdf.file import PdfFile, Tesseract, for_ocr, ink_share, sides_of
from rag.readers.pdf.furniture import with_running_titles, without_contents, without_furniture
from rag.readers.pdf.layout import DOUBT, Flow, Line, Page, Table, rows_of
from rag.readers.pdf.marks import HIDDEN, STRUCK_OUT
from rag.readers.pdf.page_breaks import join_columns, join_rows, with_lone_column
from rag.readers.pdf.tables import lines_and_tables, take_ruled_tables

SCANNED = "Could not read {}: scanned, with no text to read. Install Tesseract, or use a copy that has real text."
ILLEGIBLE = "Could not read {}: Tesseract found no legible text. Scan again, or install its data for the language."
DAMAGED = "Could not read {}: damaged. Download the file again, or save it again as PDF."
RECOGNISED = "Read {} from a scan by OCR. Check figures against the original."
JOINED = "Read {} as further columns of the table before. Check that they belong to it."
WARNINGS = (RECOGNISED, STRUCK_OUT, HIDDEN, JOINED)  # after any other message, the file is only partly read

LEAST_INK = 0.0002  # share of a page; less is dust
COVER_INK = 0.25  # with more, a first or last page is a photograph and no scan of print

Notes = dict[str, list[int]]  # the pages that each message is about


def read_pdf(document: Document) -> Reading:
    notes: Notes = defaultdict(list)
    flow: Flow = []
    headers: list[Line] = []
    left_out: list[str] = []
    with closing(PdfFile(document.content)) as file:
        bookmarks = file.bookmarks()
        for page in without_furniture(_pages(file, notes)):
            parts = _in_order(page, flow)
            mark_bookmarks([part for part in parts if isinstance(part, Line)], bookmarks.get(page.number, []))
            flow += parts
            headers += page.headers
            left_out += filter(None, page.left_out)
            for message in sorted(page.notes | {RECOGNISED} if page.ocr else page.notes):
                notes[message].append(page.number)
    flow, notes[JOINED], doubtful = join_columns(with_running_titles(without_contents(flow, left_out), headers))
    notes[DOUBT.format("its table may be further columns of the table before")] = doubtful
    blocks = blocks_of(join_rows(flow), left_out)
    said = {message: message.format(_named(pages)) for message, pages in notes.items() if pages}
    unread = " ".join(text for message, text in said.items() if message not in WARNINGS)
    if not blocks and STRUCK_OUT in said and not unread:
        raise UnreadableDocument("All of its text is struck through. Add a copy that has the text in force.")
    if not blocks:
        raise UnreadableDocument(unread or "Its pages show no text. Check that it is the right file.")
    return Reading(blocks, unread, [said[message] for message in WARNINGS if message in said], left_out)


def _pages(file: PdfFile, notes: Notes) -> Iterator[Page]:
    tesseract = Tesseract()
    for number in range(1, file.pages + 1):
        try:
            with file.page(number) as (page, text_page):
                sides, needs_ocr = sides_of(page, text_page, number)
                picture, scale = for_ocr(page) if needs_ocr else (None, 0)
        except UnreadableDocument:
            notes[DAMAGED].append(number)
            continue
        if picture and (ink := ink_share(picture)) >= LEAST_INK:
            if recognised := tesseract.read(picture, scale, number):
                sides = [recognised]
            elif ink < COVER_INK or 1 < number < file.pages or file.pages < 3:
                notes[ILLEGIBLE if tesseract.program else SCANNED].append(number)
        take_ruled_tables(sides)
        yield from sides


def _in_order(page: Page, flow: Flow) -> Flow:
    before = flow[-1] if flow and isinstance(flow[-1], Table) else None
    parts: Flow = []
    for column in columns_of(rows_of(page.words)):
        margin = max(row[-1].right for row in column)
        for tables, stretch in groupby(column, key=lambda row: [word.table for word in row if word.table]):
            if rows := [words for row in stretch if (words := [word for word in row if not word.table])]:
                parts += lines_and_tables(rows, page, margin, None if parts else before)
            parts += tables
    parts = with_lone_column(parts, flow, page)
    for box in (part.box for part in parts if isinstance(part, Table)):
        if len({x // 12 for x, y in page.askew if box.left < x < box.right and -50 < y - box.top < 80}) > 1:
            page.doubt("a table's labels are slanted or turned")
    return parts


def _named(pages: list[int]) -> str:
    """Such as "page 3" or "pages 1-4, 9"."""
    pages = sorted(set(pages))
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), key=lambda pair: pair[1] - pair[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page{'s' if len(pages) > 1 else ''} {spans}"
