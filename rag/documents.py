"""What search works on: a document is read into blocks, and blocks are gathered into passages."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath
from typing import Literal

from rag.addresses import without_addresses
from rag.tables import Row

HEADING_SEPARATOR = " > "


@dataclass(frozen=True)
class Document:
    """Bytes and a name rather than a path, since a document need not come from a folder."""

    name: str
    content: bytes

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@dataclass(frozen=True)
class Block:
    """One line of plain text, whatever the format that it came from."""

    kind: Literal["heading", "paragraph", "item", "row"]
    text: str
    level: int = 0  # a heading's rank, or how deeply a list item is nested
    marker: str = ""  # a list item's bullet or number
    page: int = 0  # of a PDF, from 1
    sheet: str = ""
    ocr: bool = False
    row: Row | None = None  # of which the text is the line


@dataclass(frozen=True)
class Reading:
    """What a reader made of a document."""

    blocks: list[Block]
    unread: str = ""  # what could not be read and what to do about it; the file is then only partly in use
    warnings: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # text that is not policy: struck out, hidden, page numbers
    front_matter: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class DatedClause:
    """A sentence with dates of its own: "From 1 March 2026, the allowance is $50."."""

    text: str
    effective: date | None
    expires: date | None


@dataclass(frozen=True)
class Passage:
    file: str
    heading: str  # a path, such as "Leave > Sick leave"
    text: str  # one block a line
    page: int = 0
    sheet: str = ""
    ocr: bool = False
    label: str = ""  # whom the document applies to
    document_id: str = ""  # tells versions of a file apart, and finds the original
    effective: date | None = None
    expires: date | None = None  # its last day in force
    since: date | None = None  # when its version of the file took an earlier one's place
    amends: bool = False  # its document says that it amends or replaces others
    clauses: tuple[DatedClause, ...] = ()
    unconfirmed: bool = False  # its document reads as an amendment, and retires no other's rule until HR agrees
    challengers: tuple[str, ...] = ()  # the ids of such documents that name this one as replaced
    rows: tuple[Row, ...] = ()  # the lines that come from tables

    def __hash__(self) -> int:
        """A string remembers its hash, so this is far quicker than one of every field."""
        return hash(self.text) ^ hash(self.file)

    @property
    def with_heading(self) -> str:
        """What the models read."""
        return f"{self.heading}\n{without_addresses(self.text)}"


class UnreadableDocument(Exception):
    """The message gives the cause and the next step."""
