"""The sentences and table rows of a passage."""

import re
from dataclasses import dataclass

from rag.documents import as_lines
from rag.tokens import sentences

BARRED_ROW = re.compile(r"[^|]*\|[^|]*\|")  # as Markdown writes one
# As readers spell one: "Grade: A; Days: 20". A section's name, or a cell with no label, may come first.
_ROW = re.compile(r"(?!\d+\. )(((?:[^:;]{1,80}; )?[^:;]{1,80}): [^;]*); [^:;]{1,80}: ")
# Lists keep their marks when they are pasted onto one line. A dash between two numbers is a range.
_ITEM = re.compile(r"(?<=\S) [-*•] (?=[A-Z*])|(?<=[^\s\d%])(?<![\d ][ap]m) [-*•] (?=[\d$])")


@dataclass(frozen=True)
class Sentence:
    text: str
    line: int


def split(text: str) -> list[Sentence]:
    """A table row stays whole, as its cells are its labels."""
    return [
        Sentence(sentence, number)
        for number, line in enumerate(as_lines(text).split("\n"))
        for sentence in ([line] if first_cell(line) or BARRED_ROW.match(line) else sentences(line))
    ]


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
