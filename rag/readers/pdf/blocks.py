"""Gather lines into paragraphs and list items, also across the end of a column or page, and turn all into blocks."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from rag.documents import Block
from rag.readers.outline import LARGER, OutlineLine, find_headings
from rag.readers.pdf.layout import SPLIT, TICKS, Flow, Line, Table, is_unspaced, join_lines, letters_of, without_struck
from rag.readers.tables import table_blocks
from rag.readers.text import BULLET
from rag.spelling import english_words

LEADER = re.compile(r"\.{5} ?\S{0,4} ?\d")
_SPLIT_WORD = re.compile(rf"(?<![^\W\d_])([^\W\d_]+){SPLIT}(?=([^\W\d_]+))")
_WORD = re.compile(rf"[^\W\d_]+(?:[-{SPLIT}][^\W\d_]+)*")
TABLE_CHARS = 100  # tables are often set small, so they only decide the usual size where there is little else

Paragraph = list[Line]


class Hyphens:
    """Tells "employ-ee" from "part-time" by the document's own spelling, and then by a dictionary."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._written = {word for text in texts for word in _WORD.findall(text.lower())}

    def resolve(self, text: str) -> str:
        return _SPLIT_WORD.sub(self._mend, text).replace(SPLIT, "-") if SPLIT in text else text

    def _mend(self, split: re.Match[str]) -> str:
        first, second = split[1].lower(), split[2].lower()
        is_compound = f"{first}-{second}" in self._written or (split[2][0].isupper() and not split[1].isupper())
        is_one_word = first + second in self._written or first + second in english_words()
        if is_compound or (not is_one_word and first in english_words() and second in english_words()):
            return f"{split[1]}- " if second in ("and", "or") else f"{split[1]}-"  # "full- and part-time"
        return split[1]


def paragraphs_of(flow: Flow) -> list[Paragraph | Table]:
    leading = _leading(flow)
    found: list[Paragraph | Table] = []
    for line in flow:
        if isinstance(line, Table):
            found.append(line)
        elif paragraph := _carried_on(found, line, leading):
            paragraph.append(line)
        else:
            found.append([line])
    return found


def _carried_on(found: list[Paragraph | Table], line: Line, leading: float) -> Paragraph | None:
    """Footnotes may lie between a paragraph and its rest on the next page."""
    for paragraph in reversed(found[-8:]):
        if isinstance(paragraph, Table):
            break
        if _continues(paragraph, line, leading):
            return paragraph
        if paragraph[0].page == line.page or paragraph[0].size > line.size - 1:
            break
    return None


def _leading(flow: Flow) -> float:
    """The usual gap between the lines of a paragraph, in font sizes."""
    gaps = Counter(
        round((below.top - above.bottom) / above.size, 1)
        for above, below in pairwise(flow)
        if isinstance(above, Line) and isinstance(below, Line) and below.top > above.top and above.page == below.page
        if _room(above, below) < 0 and not above.ends_sentence and not below.marker
    )
    return min(gaps.most_common(1)[0][0], 1.5) if gaps else 0.3


def _room(above: Line, below: Line) -> float:
    """In font sizes: what would be left of a line had it taken the next word."""
    return (above.margin - above.right - below.first_width) / above.size


def _continues(paragraph: Paragraph, line: Line, leading: float) -> bool:
    first, above = paragraph[0], paragraph[-1]
    if above.bookmark or line.bookmark:
        return line.bookmark == -1
    if abs(above.size - line.size) > 0.09 * line.size or above.ocr != line.ocr or line.page > above.page + 1:
        return False
    if LEADER.search(above.text):  # a name, dots and a figure are a line of a list
        return False
    ended, room = above.ends_sentence, _room(above, line)
    mid_sentence = line.text[0].islower() and (not ended or room < 0)
    turned = line.page != above.page or line.top < above.top
    if not turned and (line.top - above.bottom) / above.size > leading + (0.45 if mid_sentence or line.ocr else 0.2):
        return False
    if line.marker:
        # "… under section" / "4.2 of the Act" is no new item.
        sibling = first.marker and (turned or line.left < first.left + 2)
        is_bullet = line.text[0] in BULLET + TICKS or (line.marker == BULLET and line.text[0] not in "-–—")
        return not (is_bullet or line.hanging or ended or sibling or room > 1 or above.bold != line.bold)
    if mid_sentence:
        return True
    if above.bold != line.bold and (ended or room > 0 or turned or (above.bold and len(paragraph) == 1)):
        return False
    if turned:
        return not ended and room < 1 and (len(above.text) > 30 or is_unspaced(above.text, line.text))
    indented = line.left > above.left + line.size and (len(paragraph) > 1 or not first.marker)
    outdented = first.marker and line.left < first.left - 2
    if ended and (indented or outdented):
        return False
    return room < (1 if ended else 4)


def mark_bookmarks(lines: list[Line], bookmarks: list[tuple[str, int]]) -> None:
    """Give a title's first line its level, and any further lines -1."""
    keys = [letters_of(line.text) for line in lines] if bookmarks else []
    for title, level in bookmarks:
        wanted = letters_of(title)
        starts = (at for at, key in enumerate(keys) if key and wanted.startswith(key) and not lines[at].bookmark)
        places = [lines[at : at + n] for at in starts for n in (1, 2, 3) if "".join(keys[at : at + n]) == wanted]
        for index, line in enumerate(max(places, key=lambda place: (place[0].size, place[0].bold), default=[])):
            line.bookmark = -1 if index else level


def blocks_of(flow: Flow, left_out: list[str]) -> list[Block]:
    parts = paragraphs_of(flow)
    hyphens = Hyphens(_printed(part) for part in parts if not isinstance(part, Table))
    looks: dict[bool, Counter[tuple[float, bool]]] = {False: Counter(), True: Counter()}  # OCR's sizes are its own
    for line in flow:
        is_bold, length = (line.bold, len(line.text)) if isinstance(line, Line) else (False, TABLE_CHARS)
        looks[line.ocr][line.size, is_bold] += length
    # Bookmarks may put a section's title and the smaller headings under it on one level.
    ranks = sorted({(line.bookmark, -line.size) for line in flow if isinstance(line, Line) and line.bookmark > 0})
    lines: list[OutlineLine] = []
    indents: list[float] = []  # of the open lists
    for part in parts:
        if isinstance(part, Table):
            lines += (OutlineLine(block, size=1) for block in _rows(part, hyphens))
            continue
        first, marker, text = part[0], part[0].marker, hyphens.resolve(_printed(part))
        usual_size, usual_bold = looks[first.ocr].most_common(1)[0][0]
        scale = first.size / (usual_size or 1)
        is_bold = all(line.bold for line in part) and not usual_bold and scale > 0.85
        indents = [*(left for left in indents if left < first.left - first.size / 2), first.left] if marker else []
        block = Block("paragraph", text, page=first.page, ocr=first.ocr)
        is_sentence = text.endswith((".", ";", ",")) and text.count(" ") > 3 and not is_bold and scale < LARGER
        if first.bookmark and not is_sentence:
            block = replace(block, kind="heading", level=ranks.index((first.bookmark, -first.size)) + 1)
        elif ranks and not lines and first.size > max(-size for _, size in ranks):
            block = replace(block, kind="heading")  # the title
        elif marker:
            block = replace(block, kind="item", text=text.partition(" ")[2], level=len(indents), marker=marker)
        if block.text.strip(".,;:") and text != marker:  # or all of it was struck out
            lines.append(OutlineLine(block, is_bold, scale))
    return find_headings(lines, left_out)


def _printed(paragraph: Paragraph) -> str:
    return without_struck(join_lines((line.text, line.spaced) for line in paragraph))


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
        page = table.page + bisect_right(table.breaks, index)
        index += bool(block.row)
        yield replace(block, page=page, ocr=table.ocr)
