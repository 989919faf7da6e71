"""Gather a document's blocks into passages that never cross a heading."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile, zip_longest
from pathlib import PurePosixPath

from rag.documents import HEADING_SEPARATOR, KEPT_ADDRESS, RULE, Block, Passage, Row, text_length, without_addresses
from rag.tokens import sentences

PASSAGE_CHARS = 600
LONGEST_SENTENCE = 2 * PASSAGE_CHARS  # only a longer one is cut in the middle
OVERLAP = PASSAGE_CHARS // 5
LONGEST_LEAD_IN = PASSAGE_CHARS // 2


def split_passages(file: str, blocks: Sequence[Block]) -> list[Passage]:
    return [
        Passage(file, heading or untitled(file), text, *place, rows=rows)
        for heading, body in _sections(blocks)
        for place, part in groupby(_led_in_on_each_page(body), key=lambda block: (block.page, block.sheet, block.ocr))
        for text, rows in _with_rows(part)
    ]


def untitled(file: str) -> str:
    """Return the heading of the text that stands under none."""
    return PurePosixPath(file).stem.replace("-", " ").replace("_", " ")


def with_paths(blocks: Iterable[Block]) -> Iterator[tuple[Block, tuple[str, ...]]]:
    """Yield each block with the headings that it stands under. A heading stands under itself."""
    above: list[Block] = []
    path: tuple[str, ...] = ()
    for block in blocks:
        if block.kind == "heading":
            above = [*(heading for heading in above if heading.level < block.level), block]
            path = tuple(dict.fromkeys(without_addresses(heading.text) for heading in above))
        yield block, path


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[str, list[Block]]]:
    """Yield each heading path with its text. A heading is also text if it is a link, or no passage would carry it."""
    heading, body = "", list[Block]()
    for (block, path), after in zip_longest(with_paths(blocks), blocks[1:]):
        if block.kind == "heading":
            yield heading, body
            is_carried = after and (after.kind != "heading" or after.level > block.level or after.text == block.text)
            heading = HEADING_SEPARATOR.join(path)
            body = [] if is_carried and not KEPT_ADDRESS.search(block.text) else [replace(block, kind="item")]
        else:
            body.append(block)
    yield heading, body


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
    return last if text_length(last) <= LONGEST_LEAD_IN else ""


def _with_rows(body: Iterable[Block]) -> Iterator[tuple[str, tuple[Row, ...]]]:
    """Yield each passage's text, and the rows among its lines."""
    # A rule that was typed as text would be taken for a table's, once the passage is a source.
    blocks = [part for block in body if not RULE.fullmatch(block.text) for part in _short_rows(block)]
    rows = {block.text: block.row for block in blocks if block.row}
    for text in _pack(blocks):
        yield text, tuple(rows[line] for line in text.split("\n") if line in rows)


def _short_rows(block: Block) -> Iterator[Block]:
    """A long row becomes several, each with the first cells, which say what it is about."""
    if not block.row or text_length(block.text) <= PASSAGE_CHARS:
        yield block
        return
    cells, header = block.row.cells, block.row.header
    is_key = takewhile(lambda i: text_length("".join(cells[: i + 1])) <= OVERLAP, range(min(2, len(cells) - 1)))
    key = {i: cells[i] for i in is_key}
    parts = [dict(key)]
    for i in range(len(key), len(cells)):
        for piece in _pieces(cells[i]):
            held = sum(text_length(header[j] + cell) for j, cell in parts[-1].items())
            if parts[-1] != key and (i in parts[-1] or held + text_length(piece) > PASSAGE_CHARS):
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
            if lines and lines != [lead_in] and sum(map(text_length, lines)) + text_length(piece) > PASSAGE_CHARS:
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
    if text_length(line) <= PASSAGE_CHARS:
        yield line
        return
    piece = before = ""
    for sentence in sentences(line):
        for part in _cut(sentence):
            if piece and text_length(piece) + text_length(part) >= PASSAGE_CHARS:
                yield piece
                # An end with no full stop was guessed, so the rule may go on: the next piece repeats its start.
                guessed = before and unicodedata.category(before[-1])[0] != "P"
                piece = before if guessed and text_length(before) + text_length(part) < PASSAGE_CHARS else ""
            piece = f"{piece} {part}".lstrip()
            before = part if text_length(part) <= LONGEST_LEAD_IN else ""
    yield piece


def _cut(sentence: str) -> Iterator[str]:
    """A cut may fall inside a rule, so the next part repeats the words before it."""
    if text_length(sentence) <= LONGEST_SENTENCE:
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
