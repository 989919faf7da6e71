"""A table's two spellings: a line for each row, which is searched and checked, and Markdown, which is shown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

RULE = re.compile(r"\|(?: --- \|)+")


@dataclass(frozen=True)
class Row:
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


def as_lines(text: str) -> str:
    """Undo `as_markdown`."""
    if "| --- |" not in text:
        return text
    return "\n".join(row.line if row else line for line, row in _parsed(text) if line)


def _parsed(text: str) -> Iterator[tuple[str, Row | None]]:
    """Yield each line with its row, if it is one, and skip the tables' heads."""
    lines = text.split("\n")
    header: tuple[str, ...] = ()
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        is_barred = line.startswith("| ") and line.endswith(" |")
        cells = tuple(cell.replace("\\|", "|") for cell in line[2:-2].split(" | ")) if is_barred else ()
        if cells and RULE.fullmatch(below):
            header = cells
        elif not cells or len(cells) != len(header):
            header = ()
            yield line, None
        elif not RULE.fullmatch(line):
            yield line, Row(cells, header)
