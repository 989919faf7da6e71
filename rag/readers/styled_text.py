"""Join pieces of formatted text into a line, keeping account of what is not policy or could not be read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from rag.documents import Block, Reading
from rag.readers.form_marks import BOXES, as_drawn
from rag.readers.outline import OutlineLine
from rag.readers.spans import Shift, Span, line_of
from rag.readers.text import BULLET, tidy, tidy_all

STRUCK_CELL = "(struck out)"
STRUCK = "Text that is struck through was left out."
TRACKED = "It has tracked changes, and was read as if all were accepted. Check that they are agreed."
PICTURES = "Pictures are not read. If they are scans, save the file as a PDF."
NAMED = 5
TYPED_GAP = re.compile(r"(?<![.?!: ]) {3,}")  # several spaces also follow a sentence
LONGEST_TYPED_ROW = 120  # characters


class StyledSpan(NamedTuple):
    text: str = ""
    struck: bool = False
    hidden: bool = False  # or deleted, in a tracked change
    shift: Shift = ""
    font: str = ""
    link: str = ""
    bold: bool = False
    size: float = 0
    is_complex: bool = False  # in a script such as Thai, for which Word keeps a weight and a size of its own


@dataclass
class Omissions:
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    struck: int = 0

    def leave_out(self, *texts: str) -> None:
        self.left_out += texts

    def reading(self, blocks: list[Block]) -> Reading:
        warnings = [*dict.fromkeys(self.warnings), *([STRUCK] if self.struck else [])]
        return Reading(blocks, " ".join(dict.fromkeys(self.unread)), warnings, tidy_all(self.left_out))


def named(places: list[str]) -> str:
    return ", ".join(places[:NAMED]) + (" and more" if places[NAMED:] else "")


def joined(spans: Iterable[StyledSpan], omissions: Omissions) -> str:
    kept: list[StyledSpan] = []
    for is_dropped, group in groupby(spans, key=lambda span: span.struck or span.hidden):
        run = list(group)
        if not is_dropped:
            kept += run
            continue
        dropped = "".join(span.text for span in run)
        omissions.leave_out(dropped)
        omissions.struck += any(span.struck and not span.hidden and span.text.strip() for span in run)
        if dropped.isspace() and not run[0].hidden:
            kept.append(StyledSpan(" ", link=run[0].link))
    return line_of(Span(as_drawn(span.text, span.font), span.shift, span.link) for span in kept)


def paragraph_lines(
    spans: Sequence[StyledSpan], omissions: Omissions, level: int | None = None, marker: str = "", depth: int = 0
) -> list[OutlineLine]:
    """Return a paragraph, if it has text, with the look of its words. A heading has a level, and an item a depth."""
    if not spans or not (text := joined(spans, omissions)):
        return []
    if marker in BOXES:  # a checklist's bullet says whether the item holds
        marker, text = BULLET, f"{marker} {text}"
    if level is not None:
        block = Block("heading", text if marker in ("", BULLET) else f"{marker} {text}", level)
    else:
        block = Block("item", text, depth, marker) if depth else Block("paragraph", text)
    shown = [span for span in spans if not (span.struck or span.hidden)]
    filled = [span for span in shown if not span.shift and span.text.strip()] or shown
    worded = [span for span in filled if any(map(str.isalpha, span.text))] or filled
    is_complex = 2 * sum(len(span.text) for span in worded if span.is_complex) > sum(len(span.text) for span in worded)
    main = [span for span in worded if span.is_complex == is_complex]
    if len(text) <= LONGEST_TYPED_ROW * (1 + sum(span.text.count("\n") for span in shown)):
        shown = [span._replace(text=TYPED_GAP.sub("\t", span.text)) if "   " in span.text else span for span in shown]
    rows = _at_tabs(shown) if any("\t" in span.text for span in shown) else []
    # Where a line has columns, a bold key beside a plain figure does not make it bold.
    is_bold = all(span.bold for span in (filled if rows else main))
    return [OutlineLine(block, is_bold, min(span.size for span in main), is_complex, rows)]


def _at_tabs(spans: Iterable[StyledSpan]) -> list[list[str]]:
    """Return the cells of each line of a paragraph, if each has several."""
    lines: list[list[list[StyledSpan]]] = [[[]]]
    for span in spans:
        for piece in re.split("([\t\n])", span.text):
            if piece == "\n":
                lines.append([[]])
            elif piece == "\t":
                lines[-1].append([])
            else:
                lines[-1][-1].append(span._replace(text=piece))
    rows = [row for line in lines if any(row := [joined(cell, Omissions()) for cell in line])]
    return rows if all(sum(map(bool, row)) > 1 for row in rows) else []


def note_lines(lines: Iterable[OutlineLine]) -> list[OutlineLine]:
    """Return a footnote as one line, unless it is empty."""
    note = run_together(line.block for line in lines)
    return [OutlineLine(Block("item", note if note.startswith("Note ") else f"Note: {note}"))] if note else []


def run_together(blocks: Iterable[Block]) -> str:
    """A cell or note. The rows of a table inside it stay apart, in brackets."""
    return tidy(" ".join(f"({each.text})" if each.kind == "row" else f"{each.marker} {each.text}" for each in blocks))
