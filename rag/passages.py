"""Gather a document's blocks into passages that never cross a heading."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, takewhile
from pathlib import PurePosixPath

from rag.documents import HEADING_SEPARATOR, KEPT_ADDRESS, RULE, Block, Passage, Row, without_addresses
from rag.tokens import sentences

PASSAGE_CHARS = 600
LONGEST_SENTENCE = 2 * PASSAGE_CHARS  # only a longer one is cut in the middle
OVERLAP = PASSAGE_CHARS // 5
LONGEST_LEAD_IN = PASSAGE_CHARS // 2


def split_passages(file: str, blocks: Iterable[Block]) -> list[Passage]:
    return [
        Passage(file, heading or untitled(file), text, *place, rows=rows)
        for heading, body in _sections(blocks)
        for place, part in groupby(_led_in_on_each_page(body), key=lambda block: (block.page, block.sheet, block.ocr))
        for text, rows in _with_rows(part)
    ]


def untitled(file: str) -> str:
    """Return the heading of the text that stands under none."""
    return PurePosixPath(file).stem.replace("-", " ").replace("_", " ")


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[str, list[Block]]]:
    path: list[Block] = []
    body: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            yield _section(path, body, block)
            path, body = [*(above for above in path if above.level < block.level), block], []
        else:
            body.append(block)
    yield _section(path, body, None)


def _section(path: list[Block], body: list[Block], following: Block | None) -> tuple[str, list[Block]]:
    """Return its heading path and text. A heading is also text if it is a link, or if no passage would carry it."""
    if path:
        heading = path[-1]
        is_carried = body or (following and (following.level > heading.level or following.text == heading.text))
        if not is_carried or KEPT_ADDRESS.search(heading.text):
            body = [replace(heading, kind="item"), *body]
    return HEADING_SEPARATOR.join(dict.fromkeys(without_addresses(block.text) for block in path)), body


def _length(text: str) -> int:
    return len(without_addresses(text))


def _led_in_on_each_page(body: list[Block]) -> Iterator[Block]:
    """A list or table that runs over onto a new page takes its lead-in along."""
    lead_in, page = "", 0
    for block in body:
        if block.kind == "paragraph":
            lead_in = block.text
        elif lead_in and block.page != page and (last := _lead_in(lead_in)):
            yield replace(block, kind="paragraph", text=last, marker="", row=None)
        page = block.page
        yield block


def _lead_in(paragraph: str) -> str:
    last = sentences(paragraph)[-1]
    return last if _length(last) <= LONGEST_LEAD_IN else ""


def _with_rows(body: Iterable[Block]) -> Iterator[tuple[str, tuple[Row, ...]]]:
    """Yield each passage's text, and the rows among its lines."""
    # A rule that was typed as text would be taken for a table's, once the passage is a source.
    blocks = [part for block in body if not RULE.fullmatch(block.text) for part in _short_rows(block)]
    rows = {block.text: block.row for block in blocks if block.row}
    for text in _pack(blocks):
        yield text, tuple(rows[line] for line in text.split("\n") if line in rows)


def _short_rows(block: Block) -> Iterator[Block]:
    """A long row becomes several, each with the first cells, which say what it is about."""
    if not block.row or _length(block.text) <= PASSAGE_CHARS:
        yield block
        return
    cells, header = block.row.cells, block.row.header
    is_key = takewhile(lambda i: _length("".join(cells[: i + 1])) <= OVERLAP, range(min(2, len(cells) - 1)))
    key = {i: cells[i] for i in is_key}
    parts = [dict(key)]
    for i in range(len(key), len(cells)):
        for piece in _pieces(cells[i]):
            held = sum(_length(header[j] + cell) for j, cell in parts[-1].items())
            if parts[-1] != key and (i in parts[-1] or held + _length(piece) > PASSAGE_CHARS):
                parts.append(dict(key))
            parts[-1] |= {i: piece} if piece else {}
    for part in parts:
        row = Row(tuple(part.get(i, "") for i in range(len(cells))), header)
        yield replace(block, text=row.line, row=row)


def _pack(body: list[Block]) -> Iterator[str]:
    """A list or table that runs over into a new passage takes its lead-in along."""
    lines: list[str] = []
    lead_in = ""
    for block in body:
        if block.kind == "paragraph":
            lead_in = ""
        for piece in [block.text] if block.row else _pieces(f"{block.marker} {block.text}".strip()):
            if lines and lines != [lead_in] and sum(map(_length, lines)) + _length(piece) > PASSAGE_CHARS:
                if lines[-1] == lead_in:
                    lines.pop()
                yield "\n".join(lines)
                lines = [lead_in] if lead_in else []
            lines.append(piece)
        if block.kind == "paragraph":
            lead_in = _lead_in(lines[-1])
    if lines:
        yield "\n".join(lines)


def _pieces(line: str) -> Iterator[str]:
    if _length(line) <= PASSAGE_CHARS:
        yield line
        return
    piece = before = ""
    for sentence in sentences(line):
        for part in _cut(sentence):
            if piece and _length(piece) + _length(part) >= PASSAGE_CHARS:
                yield piece
                # An end with no full stop was guessed, so the rule may go on: the next piece repeats its start.
                guessed = before and unicodedata.category(before[-1])[0] != "P"
                piece = before if guessed and _length(before) + _length(part) < PASSAGE_CHARS else ""
            piece = f"{piece} {part}".lstrip()
            before = part if _length(part) <= LONGEST_LEAD_IN else ""
    yield piece


def _cut(sentence: str) -> Iterator[str]:
    """A cut may fall inside a rule, so the next part repeats the words before it."""
    if _length(sentence) <= LONGEST_SENTENCE:
        yield sentence
        return
    start, links = 0, list(KEPT_ADDRESS.finditer(sentence))
    while len(sentence) - start > PASSAGE_CHARS:
        space = sentence.rfind(" ", start + PASSAGE_CHARS // 2, start + PASSAGE_CHARS)
        end = space if space > 0 else start + PASSAGE_CHARS
        end = next((link.end() for link in links if link.start() <= end < link.end()), end)
        yield sentence[start:end].strip()
        space = sentence.find(" ", end - OVERLAP, end)
        start = space if space > 0 and not KEPT_ADDRESS.match(sentence, space) else end
    if rest := sentence[start:].strip():
        yield rest
