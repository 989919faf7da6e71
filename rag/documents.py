"""What search works on: a document is read into blocks, and blocks are gathered into passages."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import groupby
from pathlib import PurePosixPath
from typing import Literal

HEADING_SEPARATOR = " > "
# A link's address stays in the text, as in "this form (https://…)". It is there to be followed, and is not wording.
SCHEME = r"(?:https?://|mailto:)"
KEPT_ADDRESS = re.compile(rf" \({SCHEME}[^\s()]+\)")
# Also one that was typed out, which the punctuation of its sentence may follow.
ADDRESS = re.compile(
    rf"(?<=\(){SCHEME}[^\s()<>\"]+(?=\))|{SCHEME}(?:[^\s()<>\"“”]|\([^\s()]*\))+(?<![.,;:!?'’*\]。])", re.IGNORECASE
)
RULE = re.compile(r"\|(?: --- \|)+")  # under a Markdown table's header


@dataclass(frozen=True)
class Document:
    """Bytes and a name rather than a path, since a document need not come from a folder."""

    name: str
    content: bytes

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@dataclass(frozen=True)
class Row:
    """A table has two spellings: a line for each row, which is searched and checked, and Markdown, which is shown."""

    cells: tuple[str, ...]
    header: tuple[str, ...]  # a label for each cell; all are empty where the table has no certain header

    @property
    def line(self) -> str:
        """Return the row so that it makes sense alone: "Grade: A; Days: 20"."""
        pairs: list[tuple[str, str]] = []
        for (label, cell), merged in groupby(zip(self.header, self.cells, strict=True)):
            is_figure = not label and any(map(str.isdigit, cell[:4]))  # two equal ones are seldom one merged cell
            pairs += [] if not cell else merged if is_figure else [(label, cell)]
        if len(pairs) == 2 and not any(self.header):  # a term and its value
            pairs = [(pairs[0][1], pairs[1][1])]
        return "; ".join(f"{label.rstrip(': ')}: {cell}" if label else cell for label, cell in pairs)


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


def without_addresses(text: str) -> str:
    return KEPT_ADDRESS.sub("", text)


def text_length(text: str) -> int:
    return len(without_addresses(text))


def blank_addresses(text: str) -> str:
    """Spaces take their place, so that the words stay where they were."""
    return KEPT_ADDRESS.sub(lambda address: " " * len(address[0]), text)


def span_with_addresses(text: str, start: int, end: int) -> tuple[int, int]:
    """Where a stretch of `without_addresses(text)` stands in the text."""
    for address in KEPT_ADDRESS.finditer(text):
        start += len(address[0]) * (start >= address.start())
        end += len(address[0]) * (end > address.start())
    return start, max(start, end)


def barred(table: Sequence[Sequence[str]]) -> list[str]:
    """Return the lines of a Markdown table, whose first row is its header."""
    rows = [table[0], ["---"] * len(table[0]), *table[1:]]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]


def as_markdown(text: str, rows: Iterable[Row]) -> str:
    """Set those lines of the text that are rows as tables, with an empty line before and after each."""
    if not (known := {row.line: row for row in rows}):
        return text
    parts = []
    for header, group in groupby(text.split("\n"), key=lambda line: known[line].header if line in known else None):
        lines = list(group)
        parts.append("\n".join(barred([header, *(known[line].cells for line in lines)]) if header else lines))
    return "\n\n".join(parts)


@lru_cache(maxsize=2000)
def as_lines(text: str) -> str:
    """Undo `as_markdown`."""
    if "| --- |" not in text:
        return text
    lines, kept = text.split("\n"), []
    header: tuple[str, ...] = ()
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        is_barred = line.startswith("| ") and line.endswith(" |")
        cells = tuple(cell.replace("\\|", "|") for cell in line[2:-2].split(" | ")) if is_barred else ()
        if cells and RULE.fullmatch(below):
            header = cells
        elif not cells or len(cells) != len(header):
            header = ()
            kept += [line] if line else []
        elif not RULE.fullmatch(line):
            kept.append(Row(cells, header).line)
    return "\n".join(kept)
