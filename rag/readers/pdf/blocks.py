"""Turn a document's paragraphs and tables into blocks."""

from collections.abc import Iterator
from dataclasses import replace

from rag.documents import Block
from rag.readers.pdf.headings import heading_levels
from rag.readers.pdf.layout import Table
from rag.readers.pdf.paragraphs import Paragraph
from rag.readers.pdf.text import Hyphens
from rag.readers.tables import table_blocks


def blocks_of(flow: list[Paragraph | Table]) -> list[Block]:
    hyphens = Hyphens(part.text for part in flow if isinstance(part, Paragraph))
    return [replace(block, text=hyphens.resolve(block.text)) for block in _blocks(flow) if block.text]


def _blocks(flow: list[Paragraph | Table]) -> Iterator[Block]:
    levels = heading_levels(flow)
    indents: list[float] = []  # of the open lists
    run: list[Table] = []  # one table, a part for each page
    for index, part in enumerate(flow):
        if run and not (isinstance(part, Table) and _carries_on(run, part)):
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


def _carries_on(run: list[Table], table: Table) -> bool:
    """The same columns at the top of the next page, under the same header or none."""
    first, last = run[0], run[-1]
    if table.page != last.page + 1 or len(table.starts) != len(last.starts):
        return False
    if table.rows[0] == first.rows[0]:
        return True
    aligned = all(abs(a - b) < 20 for a, b in zip(table.starts, last.starts, strict=True))
    return aligned and not table.bold_header and not _has_header(table)


def _has_header(table: Table) -> bool:
    """Words alone above a column of figures."""
    top, *body = ([any(map(str.isdigit, cell)) for cell in row] for row in table.rows)
    return bool(body) and not any(top) and all(table.rows[0]) and any(map(all, zip(*body, strict=True)))


def _rows(run: list[Table]) -> Iterator[Block]:
    """Each page's rows are read under all that came before them in the table's head."""
    head = run[0].rows[:3] if run else []
    for table in run:
        if table is run[0]:
            blocks = table_blocks(table.rows, page=table.page)
        else:
            repeated = next((i for i, (a, b) in enumerate(zip(head, table.rows, strict=False)) if a != b), len(head))
            known = len(table_blocks(head)) if len(head) > 1 else 0
            blocks = table_blocks(head + table.rows[repeated:], page=table.page)[known:]
        yield from (replace(block, ocr=table.ocr) for block in blocks)
