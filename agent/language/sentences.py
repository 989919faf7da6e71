"""The sentences and table rows of a passage."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from agent.language.wording import uncited, unmarked
from agent.records import CITATION, Source, cited_numbers
from rag.documents import as_lines, barred
from rag.tokens import sentences

BARRED_ROW = re.compile(r"[^|]*\|[^|]*\|")  # as Markdown writes one
# As readers spell one: "Grade: A; Days: 20". A section's name, or a cell with no label, may come first.
_ROW = re.compile(r"(?!\d+\. )(((?:[^:;]{1,80}; )?[^:;]{1,80}): [^;]*); [^:;]{1,80}: ")
# Lists keep their marks when they are pasted onto one line. A dash between two numbers is a range.
_ITEM = re.compile(r"(?<=\S) [-*•] (?=[A-Z*])|(?<=[^\s\d%])(?<![\d ][ap]m) [-*•] (?=[\d$])")

Cells = dict[str, str]  # by their column's label
LONGEST_UNLABELLED = 40  # characters


class Sentence(NamedTuple):
    text: str
    line: int


@lru_cache(maxsize=2000)
def split(text: str) -> tuple[Sentence, ...]:
    """A table row stays whole, as its cells are its labels."""
    return tuple(
        Sentence(sentence, number)
        for number, line in enumerate(as_lines(text).split("\n"))
        for sentence in ([line] if first_cell(line) or BARRED_ROW.match(line) else sentences(line))
    )


def source_sentences(text: str) -> list[str]:
    return [sentence.text.strip() for sentence in split(text) if sentence.text.strip()]


def statements(line: str) -> list[str]:
    """Its sentences, and the items of a list within it."""
    items = [line] if BARRED_ROW.match(line) else _ITEM.split(line)
    return [sentence for item in items for sentence in source_sentences(item)]


def first_cell(line: str) -> str:
    """With its label and its section. Empty unless the line is a row of labelled cells."""
    row = _ROW.match(line)
    return row[1] if row and len(sentences(row[2])) == 1 else ""


def with_tables(answer: str, sources: Iterable[Source]) -> str:
    """In Markdown. Only cells under a source's own columns are taken for a row; its citation follows the table."""
    lines = (uncited(line) for source in sources for line in source.plain.split("\n") if _is_row(line))
    rows = {line: list(_cells(line)) for line in sorted(lines, key=len, reverse=True)}
    pieces = [piece for line in answer.split("\n") for piece in _pieces(line, rows)]
    written: list[str] = []
    for columns, group in groupby(pieces, key=lambda piece: list(piece[0])):
        cells, texts = zip(*group, strict=True)
        if not columns:
            written += texts
            continue
        written += [""] * bool(written and written[-1])
        written += [*barred([columns, *(list(each.values()) for each in cells)]), ""]
        if numbers := sorted(cited_numbers("".join(texts))):
            written += [" ".join(f"[{n}]" for n in numbers), ""]
    return "\n".join(written).rstrip("\n")


def _is_row(line: str) -> bool:
    """The first column may have no label."""
    first, _, rest = line.partition("; ")
    return bool(first_cell(line) or (len(first) <= LONGEST_UNLABELLED and first_cell(rest)))


def _pieces(line: str, rows: dict[str, list[str]]) -> Iterator[tuple[Cells, str]]:
    """Words with no cells, or a row's cells with its citations. The words around a row are pieces of their own."""
    rest = line
    while found := _first_row(rest, rows):
        start, row, columns = found
        if any(map(str.isalnum, unmarked(rest[:start]))):
            yield {}, rest[:start].rstrip()
        rest, citations = rest[start + len(row) :].lstrip(" .,;"), ""
        while citation := CITATION.match(rest):
            rest, citations = rest[citation.end() :].lstrip(" .,;"), citations + citation[0]
        yield _cells(row, columns), citations
    if rest or not line:
        yield {}, rest


def _first_row(line: str, rows: dict[str, list[str]]) -> tuple[int, str, list[str]] | None:
    """Where it starts, its text and its table's columns. One that was cut short or reworded runs to its citation."""
    if "; " not in line:
        return None
    found = [(line.index(row), row, columns) for row, columns in rows.items() if row in line]
    for columns in rows.values():
        for start in (line.index(f"{column}: ") for column in columns if column and f"{column}: " in line):
            row = CITATION.split(line[start:])[0].rstrip()
            if len(_cells(row, columns)) > 1 and not any(at <= start < at + len(text) for at, text, _ in found):
                found.append((start, row, columns))
    return min(found, key=lambda each: each[0], default=None)


def _cells(row: str, columns: Collection[str] = ()) -> Cells:
    cells: Cells = {}
    column = ""
    for piece in row.split("; "):
        label, colon, value = piece.partition(": ")
        if colon and label not in cells and (not columns or label in columns):
            column, cells[label] = label, value
        else:  # a semicolon within a cell
            cells[column] = f"{cells[column]}; {piece}" if cells else piece
    return cells
