"""Gather Rich Text's stream of text and end marks into paragraphs and tables."""

from bisect import bisect_right
from typing import NamedTuple

from rag.readers.outline import OutlineLine
from rag.readers.rich_text.groups import paired
from rag.readers.styled_text import Omissions, StyledSpan, paragraph_lines
from rag.readers.table_cells import Join, TableCell, TableReader

SAME_EDGE = 60  # twentieths of a point
JOINS: dict[str, Join] = {"clmrg": "left", "clvmrg": "above"}
ROW_WORDS = {"trowd", "trhdr", "cellx", "clcbpat", *JOINS}


class ParagraphLook(NamedTuple):
    heading: int | None = None
    depth: int = 0
    in_table: bool = False


class _Table:
    """A row is defined before or after its cells, by the right edge of each. Wide cells have no other mark."""

    def __init__(self, reader: TableReader) -> None:
        self.cells: list[TableCell] = []
        self._reader = reader
        self._rows: list[tuple[list[TableCell], list[int]]] = []
        self._defined: list[tuple[int, Join, str]] = []
        self._joins: Join = ""
        self._fill = ""
        self._has_header = False

    def define(self, name: str, number: int | None) -> None:
        if name == "cellx":
            self._defined.append((number or 0, self._joins, self._fill))
            self._joins, self._fill = "", ""
        elif name == "trowd":
            self._defined = []
        elif name == "clcbpat":
            self._fill = str(number or "")
        elif name == "trhdr":
            self._has_header = True
        else:
            self._joins = JOINS[name]

    def end_row(self) -> None:
        edges = [2 * SAME_EDGE * (i + 1) for i in range(len(self.cells))]
        if len(self._defined) >= len(self.cells):
            for i, cell in enumerate(self.cells):
                edges[i], cell.joins, cell.fill = self._defined[i]
        self._rows.append((self.cells, edges))
        self.cells = []

    def take(self) -> list[OutlineLine]:
        if self.cells:
            self.end_row()
        if not self._rows:
            return []
        rows, has_header = self._rows, self._has_header
        self._rows, self._has_header = [], False
        columns = max((edges for _, edges in rows), key=len)
        for cells, edges in (row for row in rows if len(row[1]) < len(columns)):
            left = 0
            for cell, edge in zip(cells, edges, strict=True):
                cell.across = max(bisect_right(columns, edge + SAME_EDGE) - left, 1)
                left += cell.across
        return self._reader.lines([cells for cells, _ in rows], has_header)


class Flow:
    def __init__(self, omissions: Omissions, tables: TableReader) -> None:
        self.table = _Table(tables)
        self.marker = ""
        self.later: list[OutlineLine] = []  # notes and text boxes, which follow their paragraph
        self.written: list[str] = []  # all the text so far, formatting aside
        self._omissions = omissions
        self._lines: list[OutlineLine] = []
        self._cell = TableCell([])
        self._spans: list[StyledSpan] = []

    def add(self, text: str, look: StyledSpan) -> None:
        self.written.append(text)
        if self._spans and "\udc00" <= text[0] <= "\udfff":  # the second half of a character
            text = self._spans.pop().text + text
        self._spans.append(look._replace(text=text))

    def end_paragraph(self, look: ParagraphLook, *, is_deleted: bool = False) -> None:
        self.written.append(" ")
        if is_deleted:  # with its end deleted, a paragraph joins the next
            return
        spans = [span if span.text.isascii() else span._replace(text=paired(span.text)) for span in self._spans]
        struck = self._omissions.struck
        self._cell.lines += [
            *paragraph_lines(spans, self._omissions, look.heading, self.marker, look.depth + 1 if self.marker else 0),
            *self.later,
        ]
        self._cell.is_struck |= self._omissions.struck > struck
        self._spans, self.marker, self.later = [], "", []
        if not look.in_table:
            self._lines += [*self.table.take(), *self._cell.lines]
            self._cell = TableCell([])

    def end_table_part(self, name: str, look: ParagraphLook) -> None:
        if name == "nestcell":  # a table inside a cell is read as that cell's text
            self.add(" | ", StyledSpan())
        elif name == "row":
            self.table.end_row()
        else:
            self.end_paragraph(look._replace(in_table=True))
        if name == "cell":
            self.table.cells.append(self._cell)
            self._cell = TableCell([])

    def finish(self) -> list[OutlineLine]:
        self.end_paragraph(ParagraphLook())
        return self._lines
