"""Join pieces of formatted text into a line without changing a figure, and keep account of what is left out."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from rag.documents import Block, Reading
from rag.readers.outline import OutlineLine, find_headings
from rag.readers.symbols import BOXES, LENGTH_UNIT, ORDINAL_ENDING, POWERS, as_drawn, fraction, power
from rag.readers.text import BULLET, tidy, with_address
from rag.tokens import sentences

# "nudged" is moved off the line by a distance. That makes a mark, but converters also do it to ordinary words.
Shift = Literal["", "raised", "lowered", "nudged"]
SHIFTS: dict[str | None, Shift] = {"superscript": "raised", "subscript": "lowered"}  # as Office names them

TYPED_SHIFT = re.compile("([⁰¹²³⁴-⁹]+(?:,[⁰¹²³⁴-⁹]+)*)|([₀-₉]+)")
MARK = re.compile(r"[\[(]?((?:[1-9๑-๙]\d{0,2}|[a-np-zก-ฮ]|[ivx]{2,4})(?: ?[,–-] ?(?:\d{1,3}|[a-z]))*)[\]).]?")
TIMES_TEN = re.compile(r"\d ?[×x] ?10$")
OPENING = re.compile(r"[\s(§$£€฿¥/–-]$")
CLOSING = ".;:!?。"
NEARBY = 12  # characters

STRUCK_CELL = "(struck out)"
STRUCK = "Text that is struck through was left out."
TRACKED = "It has tracked changes, and was read as if all were accepted. Check that they are agreed."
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
        left_out = list(filter(None, map(tidy, self.left_out)))
        return Reading(blocks, " ".join(dict.fromkeys(self.unread)), warnings, left_out)

    def outlined(self, lines: list[OutlineLine], has_pictures: bool = False) -> Reading:
        """Return the reading of a text, with the headings that only look like ones."""
        blocks = find_headings(lines, self.left_out)
        if has_pictures and all(block.kind == "heading" for block in blocks):
            self.warnings.append("Pictures are not read. If they are scans, save the file as a PDF.")
        return self.reading(blocks)


def named(places: list[str]) -> str:
    return ", ".join(places[:NAMED]) + (" and more" if places[NAMED:] else "")


def text_of(spans: Iterable[StyledSpan]) -> str:
    return "".join(span.text for span in spans)


def line_of(spans: Iterable[StyledSpan]) -> str:
    """A note's mark goes to the end of its sentence, as "(note 1)", so that a figure keeps its digits and its unit."""
    pieces = (piece for span in spans for piece in _typed_shifts(span) if piece.text)
    alike = groupby(pieces, key=lambda piece: (piece.shift, piece.link))
    parts = _with_fractions(StyledSpan(text_of(run), shift=shift, link=link) for (shift, link), run in alike)
    if all(part.shift or part.text.isspace() for part in parts):  # nothing to be raised above
        parts = [part._replace(shift="") for part in parts]
    line, marks = "", []
    for address, linked in groupby(enumerate(parts), key=lambda each: each[1].link):
        start = len(line)
        for i, part in linked:
            if not part.shift:
                line += part.text
                continue
            after = parts[i + 1].text if i + 1 < len(parts) else ""
            mark = _mark(part, line[-NEARBY:], after)
            if not mark:
                line += _shifted(part, line[-NEARBY:], after)
            elif not line.strip():
                line += f"Note {mark}: "
            else:
                marks.append((len(line.rstrip()), with_address(f"(note {mark})", address)))
                would_join = (line[-1].isalnum() or line[-1] in CLOSING) and after[:1].isalnum()
                line += " " if part.text != part.text.strip() or would_join else ""
        line = line[:start] + with_address(line[start:], address) if address else line
    return tidy(_with_marks(line, marks))


def _typed_shifts(span: StyledSpan) -> Iterator[StyledSpan]:
    """Raised digits that were typed as such. Search would take them for ordinary ones."""
    pieces = TYPED_SHIFT.split(span.text)
    if len(pieces) == 1:
        yield span
        return
    shifts: list[Shift] = [span.shift, "raised", "lowered"]
    for i, piece in enumerate(pieces):
        if piece:
            yield span._replace(text=unicodedata.normalize("NFKC", piece) if i % 3 else piece, shift=shifts[i % 3])


def _with_fractions(spans: Iterable[StyledSpan]) -> list[StyledSpan]:
    """A raised number, a stroke and another number."""
    kept: list[StyledSpan] = []
    for span in spans:
        kept.append(span)
        if len(kept) > 2 and span.shift and kept[-2].text in ("/", "⁄") and kept[-3].shift:
            kept[-3:] = [StyledSpan(fraction(kept[-3].text, span.text), link=span.link)]
        elif len(kept) > 1 and kept[-2].shift and kept[-2].text.isdecimal() and re.match(r"[/⁄]\d(?!\d)", span.text):
            kept[-2:] = [StyledSpan(f" {kept[-2].text}/{span.text[1:]}", link=span.link)]
    return kept


def _mark(span: StyledSpan, before: str, after: str) -> str:
    """The name of the note that this points to, if it does."""
    mark = MARK.fullmatch(span.text.strip())
    if not mark or (span.shift == "lowered" and not before[-1:].isdecimal()):
        return ""
    is_attached = not OPENING.search(before) if before else after[:1].isupper()
    if span.shift == "nudged" and not (is_attached and mark[1][0].isdecimal()):
        return ""
    is_power = (mark[0] in POWERS and LENGTH_UNIT.search(before)) or TIMES_TEN.search(before)
    return "" if is_power else mark[1]


def _shifted(span: StyledSpan, before: str, after: str) -> str:
    text = span.text.strip()
    if text == "o" and before[-1:].isdecimal():
        return span.text.replace("o", "°")
    if span.shift != "lowered" and text.isdecimal() and (LENGTH_UNIT.search(before) or TIMES_TEN.search(before)):
        return power(before, text)[len(before) :].rstrip() + " " * (span.text[-1].isspace() or after[:1].isalnum())
    opens = before[-1:].isdecimal() and span.text[0].isalnum() and not ORDINAL_ENDING.fullmatch(text)
    opens |= span.text[0].isdecimal() and bool(re.search(r"\d[.,]$", before))
    closes = span.text[-1].isdecimal() and after[:1].isdecimal()
    return " " * opens + span.text + " " * closes


def _with_marks(line: str, marks: list[tuple[int, str]]) -> str:
    if not marks:
        return line
    written, rest, end = "", line, 0
    for sentence in sentences(line):
        gap, _, rest = rest.partition(sentence)
        end += len(gap) + len(sentence)
        own = "".join(f" {mark}" for place, mark in marks if place <= end)
        marks = [(place, mark) for place, mark in marks if place > end]
        words = sentence.rstrip().rstrip(CLOSING)
        written += f"{gap}{words}{own}{sentence[len(words) :]}"
    return written


def joined(spans: Iterable[StyledSpan], omissions: Omissions) -> str:
    kept: list[StyledSpan] = []
    for is_dropped, group in groupby(spans, key=lambda span: span.struck or span.hidden):
        run = list(group)
        if not is_dropped:
            kept += run
            continue
        omissions.leave_out(dropped := text_of(run))
        omissions.struck += any(span.struck and not span.hidden and span.text.strip() for span in run)
        if dropped.isspace() and not run[0].hidden:
            kept.append(StyledSpan(" ", link=run[0].link))
    return line_of(span._replace(text=as_drawn(span.text, span.font)) for span in kept)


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
    note = run_together(lines)
    return [OutlineLine(Block("item", note if note.startswith("Note ") else f"Note: {note}"))] if note else []


def run_together(lines: Iterable[OutlineLine]) -> str:
    """A cell or note. The rows of a table inside it stay apart, in brackets."""
    blocks = (line.block for line in lines)
    return tidy(" ".join(f"({each.text})" if each.kind == "row" else f"{each.marker} {each.text}" for each in blocks))
