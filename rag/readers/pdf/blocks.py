"""Turn a document's paragraphs and tables into blocks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from rag.documents import Block
from rag.readers.pdf.headings import heading_levels
from rag.readers.pdf.layout import Table
from rag.readers.pdf.paragraphs import Paragraph
from rag.readers.pdf.text import TICKS, Hyphens, without_struck
from rag.readers.tables import table_blocks


def blocks_of(flow: list[Paragraph | Table]) -> list[Block]:
    flow = [kept for part in flow if (kept := _unstruck(part))]
    hyphens = Hyphens(part.text for part in flow if isinstance(part, Paragraph))
    return [replace(block, text=hyphens.resolve(block.text)) for block in _blocks(flow) if block.text]


def _unstruck(part: Paragraph | Table) -> Paragraph | Table | None:
    if isinstance(part, Paragraph):
        return part if part.text.strip(".,;:") not in ("", part.marker.strip(".")) else None
    rows = [[without_struck(cell) for cell in row] for row in part.rows]
    for row, printed in zip(rows, part.rows, strict=True):
        if row[0] and any(printed[1:]) and not any(row[1:]):
            row[1] = "–"  # a label alone would read as a title over the next rows
    rows = [row for row in rows if any(row)]
    return replace(part, rows=rows) if rows else None


def _blocks(flow: list[Paragraph | Table]) -> Iterator[Block]:
    levels = heading_levels(flow)
    indents: list[float] = []  # of the open lists
    run: list[Table] = []  # one table, a part for each page
    for index, part in enumerate(flow):
        if run and not (isinstance(part, Table) and run[-1].is_followed_by(part) and part.continues(run[0], run[-1])):
            yield from _rows(run)
            run = []
        if isinstance(part, Table):
            run.append(part)
            continue
        first = part.first
        if index in levels or not part.marker:
            indents = []
            kind = "heading" if index in levels else "paragraph"
            yield Block(kind, part.text, levels.get(index, 0), page=first.page, ocr=first.ocr)  # type: ignore[arg-type]
        else:
            indents = [*(left for left in indents if left < first.left - first.size / 2), first.left]
            yield Block("item", part.text.partition(" ")[2], len(indents), part.marker, first.page, ocr=first.ocr)
    yield from _rows(run)


def _rows(run: list[Table]) -> Iterator[Block]:
    """Each page's rows are read under all that came before them in the table's head."""
    head = run[0].rows[:3] if run else []
    for table in run:
        if any(tick in cell for cell in head[0] for tick in TICKS):  # a form, with no header
            blocks = [Block("row", _answers(row), page=table.page) for row in table.rows]
        elif table is run[0]:
            blocks = table_blocks(table.rows, page=table.page, header_is_usual=True)
        else:
            repeated = next((i for i, (a, b) in enumerate(zip(head, table.rows, strict=False)) if a != b), len(head))
            known = len(table_blocks(head, header_is_usual=True)) if len(head) > 1 else 0
            blocks = table_blocks(head + table.rows[repeated:], page=table.page, header_is_usual=True)[known:]
        yield from (replace(block, ocr=table.ocr) for block in blocks)


def _answers(row: list[str]) -> str:
    return "; ".join(cell for cell, _ in groupby(row) if cell)
