"""Parse a long XML part a piece at a time. Its whole tree would take over ten times its size."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

CHUNK_BYTES = 2**18


def pieces_of(xml: bytes, **options: Any) -> Iterator[etree._Element]:
    """Each child of the body or, with no body, the root. A piece's next sibling is there to be looked at."""
    parser, body = etree.XMLPullParser(["start"], tag="{*}body", resolve_entities=False, **options), None
    for start in range(0, len(xml), CHUNK_BYTES):
        parser.feed(xml[start : start + CHUNK_BYTES])
        for _, element in parser.read_events():
            body = element if body is None else body
        for piece in () if body is None else body[:-2]:  # the last may be unfinished
            yield piece
            piece.getparent().remove(piece)
    root = parser.close()
    yield from [root] if body is None else list(body)
