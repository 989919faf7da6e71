"""Gather a document's blocks into passages that never cross a heading."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePosixPath

from rag.documents import HEADING_SEPARATOR, Block, Passage
from rag.sentences import sentences

PASSAGE_CHARS = 600
LONGEST_SENTENCE = 2 * PASSAGE_CHARS  # only a longer one is cut in the middle
OVERLAP = PASSAGE_CHARS // 5
LONGEST_LEAD_IN = PASSAGE_CHARS // 2


def split_passages(file: str, blocks: Iterable[Block]) -> list[Passage]:
    untitled = PurePosixPath(file).stem.replace("-", " ").replace("_", " ")
    return [
        Passage(file, heading or untitled, text, *place)
        for heading, body in _sections(blocks)
        for place, part in groupby(body, key=lambda block: (block.page, block.sheet, block.ocr))
        for text in _pack(list(part))
    ]


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[str, list[Block]]]:
    path: list[Block] = []
    body: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            yield _heading(path), body
            path, body = [*(above for above in path if above.level < block.level), block], []
        else:
            body.append(block)
    yield _heading(path), body


def _heading(path: list[Block]) -> str:
    return HEADING_SEPARATOR.join(dict.fromkeys(block.text for block in path))


def _pack(body: list[Block]) -> Iterator[str]:
    """A list or table that runs over into a new passage takes its lead-in along."""
    lines: list[str] = []
    lead_in = ""
    for block in body:
        if block.kind == "paragraph":
            lead_in = ""
        for piece in _pieces(f"{block.marker} {block.text}".strip()):
            if lines and lines != [lead_in] and sum(map(len, lines)) + len(piece) > PASSAGE_CHARS:
                if lines[-1] == lead_in:
                    lines.pop()
                yield "\n".join(lines)
                lines = [lead_in] if lead_in else []
            lines.append(piece)
        if block.kind == "paragraph":
            last = sentences(lines[-1])[-1]
            lead_in = last if len(last) <= LONGEST_LEAD_IN else ""
    if lines:
        yield "\n".join(lines)


def _pieces(line: str) -> Iterator[str]:
    if len(line) <= PASSAGE_CHARS:
        yield line
        return
    piece = before = ""
    for sentence in sentences(line):
        for part in _cut(sentence):
            if piece and len(piece) + len(part) >= PASSAGE_CHARS:
                yield piece
                # An end with no full stop was guessed, so the rule may go on: the next piece repeats its start.
                guessed = before and unicodedata.category(before[-1])[0] != "P"
                piece = before if guessed and len(before) + len(part) < PASSAGE_CHARS else ""
            piece = f"{piece} {part}".lstrip()
            before = part if len(part) <= LONGEST_LEAD_IN else ""
    yield piece


def _cut(sentence: str) -> Iterator[str]:
    """A cut may fall inside a rule, so the next part repeats the words before it."""
    if len(sentence) <= LONGEST_SENTENCE:
        yield sentence
        return
    start = 0
    while len(sentence) - start > PASSAGE_CHARS:
        space = sentence.rfind(" ", start + PASSAGE_CHARS // 2, start + PASSAGE_CHARS)
        end = space if space > 0 else start + PASSAGE_CHARS
        yield sentence[start:end].strip()
        space = sentence.find(" ", end - OVERLAP, end)
        start = space if space > 0 else end
    yield sentence[start:].strip()
