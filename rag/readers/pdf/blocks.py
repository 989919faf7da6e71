"""Turn a document's lines and tables into blocks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from rag.documents import Block
from rag.readers.pdf.headings import heading_levels
from rag.readers.pdf.layout import Line, Table
from rag.readers.pdf.paragraphs import Paragraph, paragraphs_of
from rag.readers.pdf.text import TICKS, Hyphens, without_struck
from rag.readers.tables import table_blocks


def blocks_of(lines: list[Line | Table]) -> list[Block]:
    # Nothing may be left of a paragraph that was struck out.
    flow = [
        part
        for part in paragraphs_of(lines)
        if isinstance(part, Table) or part.text.strip(".,;:") not in ("", part.marker.strip("."))
    ]
    hyphens = Hyphens(part.text for part in flow if isinstance(part, Paragraph))
    levels = heading_levels(flow)
    blocks: list[Block] = []
    indents: list[float] = []  # of the open lists
    for index, part in enumerate(flow):
        if isinstance(part, Table):
            blocks += _rows(part, hyphens)
            continue
        first, text = part.first, hyphens.resolve(part.text)
        if index in levels or not part.marker:
            indents = []
            block = Block("heading", text, levels[index]) if index in levels else Block("paragraph", text)
        else:
            indents = [*(left for left in indents if left < first.left - first.size / 2), first.left]
            block = Block("item", text.partition(" ")[2], len(indents), part.marker)
        blocks.append(replace(block, page=first.page, ocr=first.ocr))
    return [block for block in blocks if block.text]


def _rows(table: Table, hyphens: Hyphens) -> Iterator[Block]:
    rows = [[hyphens.resolve(without_struck(cell)) for cell in row] for row in table.rows]
    for row, printed in zip(rows, table.rows, strict=True):
        if row[0] and any(printed[1:]) and not any(row[1:]):
            row[1] = "–"  # a label alone would read as a title over the next rows
    if any(tick in cell for cell in rows[0] for tick in TICKS):  # a form, with no header
        blocks = [Block("row", "; ".join(cell for cell, _ in groupby(row) if cell)) for row in rows]
    else:
        blocks = table_blocks(rows, bold={hyphens.resolve(without_struck(cell)) for cell in table.bold})
    index = 0
    for block in blocks:  # each is on the page of the next row that holds its cells
        cells = set(block.row.cells[1:] if block.row else [block.text]) - {""}
        index = next((i for i, row in enumerate(rows[index : index + 9], index) if cells <= set(row)), index)
        pages = [page for start, page in table.breaks if start <= index]
        index += bool(block.row)
        yield replace(block, page=max(pages, default=table.page), ocr=table.ocr)
