"""Find the headings that a writer only made look like headings: by bold, size, capitals or numbering."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from rag.documents import Block, without_addresses
from rag.readers.tables import table_blocks
from rag.readers.text import BULLET

LONGEST_HEADING = 100
MOST_WORDS_IN_PLAIN_HEADING = 8
FIRST_GUESSED_LEVEL = 10  # below every level that a format can declare
LARGER = 1.15
NUMBER = re.compile(
    r"(?P<part>(?i:part|chapter|appendix|annex|schedule|หมวด(?:ที่)?|บทที่) (?:\d+|[IVX]+|[A-Z]))\b"
    r"|(?P<clause>(?i:section|article|clause|ข้อ(?:ที่)?) \d+(?:\.\d+)*)\b"
    r"|(?P<decimal>\d{1,3}(?:\.\d{1,3})+\.?|\d{1,3}[.)])(?= )"
    r"|(?P<roman>[IVX]{1,5}\.)(?= )"
    r"|(?P<letter>[A-Z][.)])(?= )"
)
DEPTHS = {"part": 1, "roman": 2, "clause": 3, "letter": 4, "decimal": 5}
HEADING_STYLE = re.compile(r"heading ?([1-9])", re.IGNORECASE)
BODY_OUTLINE_LEVEL = 9
TYPED_MARKER = re.compile(r"\W|o|\(?(?:\d{1,3}|[a-zA-Zก-ฮ]|[ivxIVX]{2,4})[.)]|\d{1,3}(?:\.\d{1,3})+\.?")
CONTENTS_TITLE = re.compile(r"(?:table of )?contents:?|on this page:?|สารบัญ", re.IGNORECASE)
PAGE_LEADER = re.compile(r"(?:\. ?){4}\s?\d{1,4}$|…{2}\s?\d{1,4}$")


@dataclass(frozen=True)
class OutlineLine:
    block: Block
    bold: bool = False
    size: float = 0
    is_complex: bool = False  # in a script such as Thai, whose sizes are not to be compared with Latin ones
    rows: Sequence[list[str]] = ()  # its text again, if tabs part it into columns


def heading_level(style: str, outline_level: int | None = None) -> int | None:
    """Return the rank that a style's name or else an outline level, which counts from 0, gives to a paragraph."""
    if style.lower() == "title":
        return 0
    if heading := HEADING_STYLE.fullmatch(style):
        return int(heading[1])
    return outline_level + 1 if outline_level is not None and outline_level < BODY_OUTLINE_LEVEL else None


def find_headings(lines: list[OutlineLine], left_out: list[str]) -> list[Block]:
    """Where a document declares its headings, a numbered line or one in capitals is taken as it stands.

    The lines of a table of contents are added to `left_out`, and columns made with tabs become tables.
    """
    written = list(with_tables_at_tabs(_without_contents([line for line in lines if line.block.text], left_out)))
    lines = [replace(line, block=replace(line.block, text=without_addresses(line.block.text))) for line in written]
    is_structured = sum(line.block.kind == "heading" for line in lines) > 2
    body_sizes = {script: _body_size([line for line in lines if line.is_complex == script]) for script in (False, True)}
    is_bold_special = not all(line.bold for line in lines)

    looks: dict[int, tuple[float, bool, int, bool]] = {}
    next_item: str | None = None  # the number that would carry on an open list
    for i, line in enumerate(lines):
        text, number = _whole(line.block), line.block.marker.strip("().")
        scale = line.size / (body_sizes[line.is_complex] or math.inf)
        stands_out = (line.bold and is_bold_special) or scale > LARGER
        if not _could_be_heading(line.block):
            found = False
        elif is_structured:
            found = stands_out and (line.block.kind == "paragraph" or _opens_clause(lines, i))
        else:
            found = stands_out or _is_capitals(text) or (_opens_clause(lines, i) and number != next_item)
        if found or number.isdecimal():
            next_item = None if found else str(int(number) + 1)
        if found:
            is_title = i == 0 and not _depth(text) and len(lines) > 1 and _could_be_heading(lines[1].block)
            looks[i] = (-scale, not is_title, _depth(text) or (0 if _is_capitals(text) else 99), not line.bold)
    levels = {look: FIRST_GUESSED_LEVEL + rank for rank, look in enumerate(sorted(set(looks.values())))}

    # From the end, since a heading needs text under it: with none, it is only a line that stands out.
    blocks: list[Block] = []
    for i in reversed(range(len(lines))):
        block = written[i].block
        if i in looks and _has_text_under(levels[looks[i]], blocks):
            block = replace(block, kind="heading", text=_whole(block).rstrip(": "), level=levels[looks[i]], marker="")
        elif block.kind == "heading" and _is_clause(lines[i].block, blocks):
            block = replace(block, kind="paragraph", level=0)
        blocks.append(block)
    return blocks[::-1]


def _body_size(lines: list[OutlineLine]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.block.text) if line.size else 0  # a table's rows have none
    return max(sizes, key=sizes.__getitem__, default=0)


def _without_contents(lines: list[OutlineLine], left_out: list[str]) -> Iterator[OutlineLine]:
    """Dots that lead to a number may be a price list, so a typed table of contents must have its title."""
    in_contents = False
    for line in lines:
        text = line.block.text
        has_page = PAGE_LEADER.search(text[-20:]) or (line.rows and line.rows[-1][-1].isdecimal())
        in_contents = bool(CONTENTS_TITLE.fullmatch(text) or (in_contents and has_page))
        if in_contents:
            left_out.append(text)
        else:
            yield line


def with_tables_at_tabs(lines: Iterable[OutlineLine]) -> Iterator[OutlineLine]:
    for is_tabbed, group in groupby(lines, key=_has_columns):
        run = list(group)
        typed = [row for line in run for row in line.rows]
        if not is_tabbed or len(typed) < 2 or all(line.bold for line in run):
            yield from run
            continue
        bold = {cell for line in run if line.bold for row in line.rows for cell in row}
        # Several tabs in a row are only spacing, unless they alone make the rows agree.
        filled = [list(filter(None, row)) for row in typed]
        even = [rows for rows in (filled, typed) if len(set(map(len, rows))) == 1]
        if even:
            yield from map(OutlineLine, table_blocks(even[0], bold=bold))
        else:
            yield from (OutlineLine(Block("row", "; ".join(row))) for row in filled)


def _has_columns(line: OutlineLine) -> bool:
    """A tab also follows a clause's typed number."""
    if line.block.kind != "paragraph" or not line.rows:
        return False
    first, second, *others = filter(None, line.rows[0])
    is_number = TYPED_MARKER.fullmatch(first) or NUMBER.fullmatch(first) or (line.bold and first.isdecimal())
    return bool(others) or not is_number or (first[0].isdecimal() and second[0].isdecimal())


def _has_text_under(level: int, later: list[Block]) -> bool:
    return bool(later) and (later[-1].kind != "heading" or later[-1].level > level)


def _is_clause(heading: Block, later: list[Block]) -> bool:
    """Contracts give whole clauses a heading style, for the sake of its numbering."""
    if len(heading.text) > 2 * LONGEST_HEADING:
        return True
    is_sentence = heading.text.endswith((".", ";")) or len(heading.text) > LONGEST_HEADING
    return is_sentence and not _has_text_under(heading.level, later)


def _could_be_heading(block: Block) -> bool:
    if block.kind not in ("paragraph", "item") or block.marker == BULLET or len(block.text) > LONGEST_HEADING:
        return False
    is_sentence = block.text.endswith((".", "!")) and block.text.count(" ") > 2
    return not is_sentence and not block.text.endswith((",", ";")) and any(map(str.isalnum, block.text))


def _opens_clause(lines: list[OutlineLine], i: int) -> bool:
    """A short numbered line, unless it is one of a list's run of them."""
    block = lines[i].block
    depth = _depth(_whole(block))
    if not depth or block.text.endswith((".", ":")) or block.text.count(" ") >= MOST_WORDS_IN_PLAIN_HEADING:
        return False
    before, after = lines[max(i - 1, 0) : i], lines[i + 1 : i + 2]
    if any(line.block.text.endswith(":") for line in before):
        return False
    return all(_depth(_whole(line.block)) != depth for line in before + after)


def _depth(text: str) -> int:
    number = NUMBER.match(text)
    return DEPTHS[str(number.lastgroup)] + number[0].rstrip(".").count(".") if number else 0


def _is_capitals(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    return len(letters) > 2 and all(map(str.isupper, letters))


def _whole(block: Block) -> str:
    return f"{block.marker} {block.text}".strip()
