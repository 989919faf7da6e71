"""Gather Rich Text's stream of text and end marks into paragraphs and tables."""

from bisect import bisect_right
from dataclasses import dataclass, replace

from rag.documents import Block
from rag.readers.grids import without_struck
from rag.readers.limits import check_cells
from rag.readers.outline import OutlineLine
from rag.readers.styled_text import STRUCK_CELL, Omissions, StyledSpan, joined, outline_line, run_together
from rag.readers.tables import table_blocks
from rag.readers.text import BULLET

SAME_EDGE = 60  # twentieths of a point


@dataclass(frozen=True)
class ParagraphLook:
    heading: int | None = None
    depth: int = 0
    in_table: bool = False


@dataclass(frozen=True)
class _CellBounds:
    right: int
    merge: str  # the control word that joins it to the cell on its left, or above


class _TableRows:
    """A row is defined before or after its cells, by the right edge of each. Wide cells have no other mark."""

    def __init__(self) -> None:
        self.cells: list[list[OutlineLine]] = []
        self.rows: list[list[tuple[list[OutlineLine], _CellBounds]]] = []
        self._bounds: list[_CellBounds] = []
        self._merge = ""
        self._has_header = False

    def define(self, name: str, number: int | None) -> None:
        if name == "trowd":
            self._bounds = []
        elif name in ("clmrg", "clvmrg"):
            self._merge = name
        elif name == "cellx":
            self._bounds.append(_CellBounds(number or 0, self._merge))
            self._merge = ""
        elif name == "trhdr":
            self._has_header = True

    def end_row(self) -> None:
        bounds = self._bounds
        if len(bounds) < len(self.cells):
            bounds = [_CellBounds(2 * SAME_EDGE * (i + 1), "") for i in range(len(self.cells))]
        self.rows.append(list(zip(self.cells, bounds, strict=False)))
        self.cells = []

    def take(self) -> list[OutlineLine]:
        if self.cells:
            self.end_row()
        if not self.rows:
            return []
        rows, has_header = self.rows, self._has_header
        self.rows, self._has_header = [], False
        if all(len(row) == 1 for row in rows):  # a box around ordinary text
            return [line for row in rows for line in row[0][0] if line.block.text != STRUCK_CELL]
        width = max(map(len, rows))
        check_cells(width * len(rows))
        edges = [bounds.right for _, bounds in max(rows, key=len)]
        grid: list[list[str]] = []
        for row in rows:
            texts: list[str] = []
            for lines, bounds in row:
                text = run_together(line.block for line in lines)
                if bounds.merge == "clmrg" and texts:
                    text = text or texts[-1]
                elif bounds.merge == "clvmrg" and grid and len(texts) < len(grid[-1]):
                    text = text or grid[-1][len(texts)]
                covered = bisect_right(edges, bounds.right + SAME_EDGE) - len(texts) if len(row) < width else 1
                texts += [text] * max(covered, 1)
            grid.append(texts)
        return [OutlineLine(block) for block in table_blocks(without_struck(grid), has_header=has_header)]


class Flow:
    def __init__(self, omissions: Omissions) -> None:
        self.table = _TableRows()
        self.marker = ""
        self.later: list[OutlineLine] = []  # notes and text boxes, which follow their paragraph
        self._omissions = omissions
        self._lines: list[OutlineLine] = []
        self._cell: list[OutlineLine] = []
        self._spans: list[StyledSpan] = []
        self._written: list[str] = []
        self._has_struck = False

    @property
    def written(self) -> str:
        """All the text so far, formatting aside."""
        return _paired("".join(self._written))

    def add(self, span: StyledSpan) -> None:
        self._written.append(span.text)
        if self._spans and "\udc00" <= span.text[0] <= "\udfff":  # the second half of a character
            span = replace(span, text=self._spans.pop().text + span.text)
        self._spans.append(span)

    def end_paragraph(self, look: ParagraphLook, *, is_deleted: bool = False) -> None:
        self._written.append(" ")
        if is_deleted:  # with its end deleted, a paragraph joins the next
            return
        if look.in_table:
            self._cell += self._take(look)
        else:
            self._lines += [*self.table.take(), *self._cell, *self._take(look)]
            self._cell, self._has_struck = [], False

    def end_table_part(self, name: str, look: ParagraphLook) -> None:
        if name == "nestcell":  # a table inside a cell is read as that cell's text
            self.add(StyledSpan(" | "))
        elif name == "nestrow":
            self.end_paragraph(replace(look, in_table=True))
        elif name == "row":
            self.table.end_row()
        else:
            self.end_paragraph(replace(look, in_table=True))
            struck = [OutlineLine(Block("paragraph", STRUCK_CELL))] if self._has_struck else []
            self.table.cells.append(self._cell or struck)
            self._cell, self._has_struck = [], False

    def finish(self) -> list[OutlineLine]:
        self.end_paragraph(ParagraphLook())
        return self._lines

    def _take(self, look: ParagraphLook) -> list[OutlineLine]:
        spans = [replace(span, text=_paired(span.text)) for span in self._spans]
        marker, later = self.marker, self.later
        self._spans, self.marker, self.later = [], "", []
        self._has_struck |= any(span.struck and span.text.strip() for span in spans)
        text = joined(spans, self._omissions)
        if look.heading is not None:
            block = Block("heading", text if marker in ("", BULLET) else f"{marker} {text}", look.heading)
        else:
            block = Block("item", text, look.depth + 1, marker) if marker else Block("paragraph", text)
        return [outline_line(block, spans), *later] if text else later


def _paired(text: str) -> str:
    """Rich Text counts in UTF-16, where some characters take two codes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
