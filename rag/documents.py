"""What search works on: a document is read into blocks, and blocks are gathered into passages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

HEADING_SEPARATOR = " > "


@dataclass(frozen=True)
class Document:
    """Bytes and a name rather than a path, since a document need not come from a folder."""

    name: str
    content: bytes
    metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Block:
    """One line of plain text, whatever the format that it came from."""

    kind: Literal["heading", "paragraph", "item", "row"]
    text: str
    level: int = 0  # a heading's rank, or how deeply a list item is nested
    marker: str = ""  # a list item's bullet or number


@dataclass(frozen=True)
class Passage:
    file: str
    heading: str  # a path, such as "Leave > Sick leave"
    text: str  # one block a line


class UnreadableDocument(Exception):
    """The message gives the cause and the next step."""
