"""Read plain text, finding its headings, lists and tables from how it was typed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from rag.documents import Block, Document, Reading
from rag.readers.outline import CONTENTS_TITLE, LONGEST_HEADING, NUMBER, PAGE_LEADER, OutlineLine, find_headings
from rag.readers.styled_text import StyledSpan, line_of
from rag.readers.tables import table_blocks
from rag.readers.text import BULLET, file_text, tidy

RULE = re.compile(r"[-=~_*+|: ]{3,}")
HASHES = re.compile(r"(#{1,6}) (.+)")
ITEM = re.compile(r"([-*•·–]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})\)|(?:\d{1,3}|[a-z])\.|\d{1,3}(?:\.\d{1,3})+\.?) (.+)")
COLUMN_GAP = re.compile(r"\t| ?\| ?|(?<![.?!: ]) {2,}")
STROKE = "\u0336"  # drawn through the letter before it
STRUCK = re.compile(f"(?:.{STROKE})+")
WRAP_WIDTHS = range(50, 133)


def read_plain(document: Document) -> Reading:
    text = file_text(document.content).replace("\xa0", " ")
    left_out = [struck.replace(STROKE, "") for struck in STRUCK.findall(text)]
    lines = [line.rstrip() for line in STRUCK.sub("", text).splitlines()]
    width = _wrap_width(lines)
    blocks = [block for filled, run in groupby(lines, key=bool) if filled for block in _blocks(list(run), width)]
    found = [OutlineLine(replace(block, text=line_of([StyledSpan(block.text)]))) for block in blocks]
    return Reading(find_headings(found, left_out), left_out=left_out)


def _wrap_width(lines: list[str]) -> int:
    """The margin at which lines were broken, or 0 if each paragraph is one line."""
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 19 // 20] if lengths else 0
    return width if width in WRAP_WIDTHS else 0


def _blocks(lines: list[str], width: int) -> Iterator[Block]:
    prose: list[str] = []
    for has_columns, group in groupby(lines, key=lambda line: len(_cells(line)) > 1):
        run = list(group)
        rows = _rows([line for line in run if not RULE.fullmatch(line)]) if has_columns else []
        if len(rows) > 1:
            yield from _prose(prose, width)
            yield from table_blocks([[line_of([StyledSpan(cell)]) for cell in row] for row in rows])
            prose = []
        else:
            prose += run
    yield from _prose(prose, width)


def _rows(lines: list[str]) -> list[list[str]]:
    """Return rows of one length, or none. A row with an empty cell has its others where the longest row has."""
    rows = list(map(_cells, lines))
    if len(set(map(len, rows))) < 2:
        return rows
    starts = [{0, *(gap.end() for gap in COLUMN_GAP.finditer(line, 1))} for line in lines]
    columns = sorted(set().union(*starts))
    is_aligned = len(columns) == max(map(len, starts))
    return [[line[a:b] for a, b in pairwise([*columns, len(line)])] for line in lines] if is_aligned else []


def _cells(line: str) -> list[str]:
    cells = COLUMN_GAP.split(line.strip().strip("|").strip())
    is_item = ITEM.fullmatch(f"{cells[0]} x") or PAGE_LEADER.search(line[-20:])
    return [line] if is_item else cells


def _prose(lines: list[str], width: int) -> Iterator[Block]:
    paragraph: list[str] = []
    for line, below in pairwise([*lines, ""]):
        if RULE.fullmatch(line):
            continue
        is_underlined = bool(RULE.fullmatch(below)) and len(line) <= LONGEST_HEADING and not line.endswith(".")
        if paragraph and (is_underlined or not _runs_on(paragraph[-1], tidy(line), width)):
            yield _block(paragraph)
            paragraph = []
        if is_underlined:
            yield Block("heading", tidy(line), 1 if "=" in below else 2)
        else:
            paragraph.append(line)
    if paragraph:
        yield _block(paragraph)


def _runs_on(above: str, line: str, width: int) -> bool:
    if line[:1].isdigit() and not line[0].isdecimal():  # a note, under its raised number
        return False
    if ITEM.match(line) and not line[0].isdigit():
        return False
    if HASHES.match(above) or HASHES.match(line) or PAGE_LEADER.search(above[-20:]) or CONTENTS_TITLE.fullmatch(above):
        return False
    is_full = bool(width) and len(above) + len(line.partition(" ")[0]) >= 0.9 * width
    is_finished = above.endswith((".", ":", "?", "!"))
    if ITEM.match(line) or NUMBER.match(line):  # a wrapped line may start "1.5 days"
        return is_full and not is_finished and line.partition(" ")[2][:1].islower()
    if above.isupper() != line.isupper() and (is_finished or above.isupper()):
        return False
    return is_full or (line[:1].islower() and not is_finished)


def _block(lines: list[str]) -> Block:
    text = tidy(" ".join(lines))
    if heading := HASHES.fullmatch(text):
        return Block("heading", heading[2], len(heading[1]))
    if item := ITEM.fullmatch(text):
        return Block("item", item[2], 1, item[1] if len(item[1]) > 1 else BULLET)
    return Block("paragraph", text)
