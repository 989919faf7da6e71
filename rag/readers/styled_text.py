"""Join pieces of formatted text into a line, keeping account of what is not policy or could not be read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from rag.documents import Block, Reading
from rag.readers.form_marks import as_drawn
from rag.readers.outline import OutlineLine
from rag.readers.spans import Shift, Span, line_of
from rag.readers.text import tidy

STRUCK_CELL = "(struck out)"
STRUCK = "Text that is struck through was left out."
TRACKED = "It has tracked changes, and was read as if all were accepted. Check that they are agreed."
NAMED = 5


@dataclass(frozen=True)
class StyledSpan:
    text: str = ""
    struck: bool = False
    hidden: bool = False  # or deleted, in a tracked change
    shift: Shift = ""
    font: str = ""
    link: str = ""
    bold: bool = False
    size: float = 0


@dataclass
class Omissions:
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    struck: int = 0

    def leave_out(self, *texts: str) -> None:
        self.left_out += filter(None, map(tidy, texts))

    def reading(self, blocks: list[Block]) -> Reading:
        warnings = [*dict.fromkeys(self.warnings), *([STRUCK] if self.struck else [])]
        return Reading(blocks, " ".join(dict.fromkeys(self.unread)), warnings, self.left_out)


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


def outline_line(block: Block, spans: list[StyledSpan]) -> OutlineLine:
    """With the look of its words, by which headings are found."""
    shown = [span for span in spans if not (span.struck or span.hidden or span.shift) and span.text.strip()]
    worded = [span for span in shown if any(map(str.isalpha, span.text))] or shown or [StyledSpan()]
    return OutlineLine(block, all(span.bold for span in worded), min(span.size for span in worded))


def run_together(blocks: Iterable[Block]) -> str:
    """A cell or note. The rows of a table inside it stay apart, in brackets."""
    return tidy(" ".join(f"({each.text})" if each.kind == "row" else f"{each.marker} {each.text}" for each in blocks))
