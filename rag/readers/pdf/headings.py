"""Tell headings from text by bookmarks, font size, bold lines and numbering."""

import re
from collections import Counter
from typing import NamedTuple

from rag.addresses import without_addresses
from rag.readers.pdf.layout import Line, Table
from rag.readers.pdf.paragraphs import Paragraph
from rag.readers.pdf.text import BULLET, TICKS, clean, letters_of

LONGEST = 160
LONGEST_PLAIN = 60  # of a heading that only its number or capitals set apart
NUMBERED = re.compile(r"(?:§ ?|ข้อ ?)?(\d{1,4}(?:\.\d{1,3}){0,4})[.)]? ")
DIVISION = re.compile(r"(?:chapter|part|section|article|appendix|หมวด(?:ที่)?|บทที่) ?(?:\d+|[ivx]+\b|[a-z]\b)", re.I)


class _Look(NamedTuple):
    """Sorts from the highest rank to the lowest."""

    smallness: float
    depth: int
    plain: bool
    lower_case: bool


def mark_bookmarks(lines: list[Line], bookmarks: list[tuple[str, int]]) -> None:
    """A title's first line gets its level, and any further lines -1."""
    keys = [letters_of(line.text) for line in lines] if bookmarks else []
    for title, level in bookmarks:
        wanted = letters_of(clean(title))
        places = [
            lines[start : start + count]
            for start, key in enumerate(keys)
            if key and wanted.startswith(key) and not lines[start].bookmark
            for count in (1, 2, 3)
            if "".join(keys[start : start + count]) == wanted
        ]
        for index, line in enumerate(max(places, key=lambda place: (place[0].size, place[0].bold), default=[])):
            line.bookmark = -1 if index else level


def heading_levels(flow: list[Paragraph | Table]) -> dict[int, int]:
    """The level of each heading, by its place in the flow."""
    paragraphs = {index: part for index, part in enumerate(flow) if isinstance(part, Paragraph)}
    usual = {ocr: _usual_look(flow, ocr) for ocr in (False, True)}
    looks = {}
    next_item = ""  # the number that would carry on the open list
    for index, paragraph in paragraphs.items():
        size, bold = usual[paragraph.first.ocr]
        number = paragraph.marker.strip("().")
        following = None if number and number == next_item else paragraphs.get(index + 1)
        if _is_bookmarked_title(paragraph, size, bold) or _is_heading(paragraph, following, size, bold):
            looks[index], next_item = _look(paragraph), ""
        elif number.isdecimal():
            next_item = str(int(number) + 1)
    marked = {look: level for index, look in looks.items() if (level := paragraphs[index].first.bookmark)}
    # Only a title, which opens the document, stands above the bookmarks.
    ranks, rank = {}, 0 if marked and looks.get(0) == min(looks.values()) else 1
    for look in sorted(set(looks.values())):
        ranks[look] = marked.get(look, rank)
        rank = max(rank, ranks[look] + 1) if not marked or look >= min(marked) else 1
    levels = {index: paragraphs[index].first.bookmark or ranks[look] for index, look in looks.items()}
    # Bookmarks may put a section's title and the smaller heading right under it on one level.
    for index in looks:
        under = looks.get(index + 1)
        if under and paragraphs[index].first.bookmark and under.smallness > looks[index].smallness + 0.5:
            step = max(levels[index] + 1 - levels[index + 1], 0)
            levels |= {
                other: levels[other] + step for other, look in looks.items() if look.smallness >= under.smallness
            }
    # A heading over nothing stays text.
    return {
        index: level
        for index, level in levels.items()
        if index + 1 < len(flow) and levels.get(index + 1, level + 1) > level
    }


def _is_bookmarked_title(paragraph: Paragraph, size: float, bold: bool) -> bool:
    """A bookmark may also point at a sentence of the text."""
    first = paragraph.first
    is_sentence = paragraph.text.endswith((".", ";", ",")) and paragraph.text.count(" ") > 3
    return bool(first.bookmark) and (not is_sentence or first.size > 1.12 * size or first.bold > bold)


def _usual_look(flow: list[Paragraph | Table], ocr: bool) -> tuple[float, bool]:
    looks: Counter[tuple[float, bool]] = Counter()
    for part in flow:
        if isinstance(part, Paragraph) and part.first.ocr == ocr:
            looks[part.first.size, part.first.bold] += len(part.text)
        elif isinstance(part, Table) and part.ocr == ocr:
            # Tables are often set smaller than the text, so they only decide where there is little else.
            looks[part.size, False] += 100
    return looks.most_common(1)[0][0] if looks else (0, False)


def _is_heading(paragraph: Paragraph, following: Paragraph | None, size: float, bold: bool) -> bool:
    text, first = without_addresses(paragraph.text), paragraph.first
    is_item = bool(paragraph.marker) and paragraph.marker in BULLET + TICKS
    if len(text) > LONGEST or len(paragraph.lines) > 5 or is_item or first.size < 0.85 * size:
        return False
    numbered = bool(NUMBERED.match(text) or DIVISION.match(text))
    if text[-1] in ",;" or (text[-1] == "." and not (numbered and first.bold and len(text) < LONGEST_PLAIN)):
        return False
    if not any(map(str.isalpha, text)) or text[0].islower():
        return first.size > 1.12 * size and len(text) > 2
    if first.size > 1.12 * size or (all(line.bold for line in paragraph.lines) and not bold):
        return True
    if len(text) > LONGEST_PLAIN or len(paragraph.lines) > 1 or text[-1] == ":" or following is None:
        return False
    if DIVISION.match(text) or (text.isupper() and len(text) > 5 and not following.text.isupper()):
        return True
    # In a numbered list the next item follows; under a heading, text or a clause of its own number.
    number, next_number = NUMBERED.match(text), NUMBERED.match(following.text)
    if not number or not paragraph.marker:
        return False
    if next_number:
        return next_number[1].startswith(f"{number[1]}.")
    return (
        not following.marker
        and not following.first.bold
        and following.first.size <= first.size
        and (following.first.left >= first.left - 2 and len(following.text) > len(text))
    )


def _look(paragraph: Paragraph) -> _Look:
    text, first = paragraph.text, paragraph.first
    number = NUMBERED.match(text)
    depth = 0 if DIVISION.match(text) else number[1].count(".") + 1 if number else 0 if text.isupper() else 9
    return _Look(-first.size, depth, not first.bold, not text.isupper())
