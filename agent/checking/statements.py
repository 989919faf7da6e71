"""Split a Markdown answer into statements: its sentences, list items and table rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from agent.language.wording import one_line, unmarked
from agent.records import CITATION, cited_numbers
from rag.tokens import sentences

RULED = " \t|:=*_-"  # all that a line across the page, or under a table's heads, holds
SHORTEST_CLAUSE = 3  # words
_PAUSE = re.compile(r"(?<=[,;:–—]) ")


@dataclass(frozen=True)
class Statement:
    text: str  # exactly as the answer has it
    start: int = 0  # in the answer
    cites: tuple[int, ...] = ()  # its own citations, or else those that cover it
    lead_in: str = ""  # the sentence that introduces its list
    columns: tuple[str, ...] = ()  # of a table's row

    @property
    def words(self) -> str:
        """Its own words without citations and emphasis, and with a table's cells named."""
        if not self.columns:
            return one_line(self.text)
        return "; ".join(f"{name}: {cell}" for name, cell in zip(self.columns, _cells(self.text), strict=False) if cell)

    @property
    def in_full(self) -> str:
        """Its words after its list's lead-in."""
        return f"{self.lead_in} {self.words}".strip()

    @property
    def clauses(self) -> list[str]:
        """Its words, cut at punctuation. A row stays whole, and a short fragment stays with its neighbour."""
        found: list[str] = []
        for piece in [self.words] if self.columns else _PAUSE.split(self.words):
            if found and min(len(piece.split()), len(found[-1].split())) < SHORTEST_CLAUSE:
                found[-1] += f" {piece}"
            else:
                found.append(piece)
        return found


def statements_in(answer: str) -> list[Statement]:
    """A citation covers what precedes it in its paragraph or list, and a lead-in's covers its list."""
    found: list[Statement] = []
    for paragraph in _paragraphs(answer):
        cites: tuple[int, ...] = ()
        covered = []
        for statement in reversed(paragraph):
            cites = statement.cites or cites
            covered.append(replace(statement, cites=cites))
        found += [statement for statement in reversed(covered) if any(map(str.isalnum, statement.words))]
    return found


def _paragraphs(answer: str) -> Iterator[list[Statement]]:
    written = answer.splitlines(keepends=True)
    lines = zip(accumulate(map(len, written), initial=0), map(str.rstrip, written), strict=False)  # with their starts
    lead = Statement("")
    for has_text, group in groupby(lines, key=lambda placed: bool(placed[1])):
        paragraph: list[Statement] = []
        columns: tuple[str, ...] = ()
        for (start, line), (_, following) in pairwise([*group, (0, "")] if has_text else []):
            text = unmarked(line).lstrip(" \t>#")
            start += len(line) - len(text)
            if not text.strip(RULED):
                continue
            if "|" in text and "|" in following and not following.strip(RULED):
                columns = tuple(_cells(text))
                paragraph.append(Statement(text, start, cited_numbers(text)))  # a head can hold a claim too
            elif columns and "|" in text:
                paragraph.append(Statement(text, start, cited_numbers(text) or lead.cites, columns=columns))
            elif unmarked(line) != line:
                cites = cited_numbers(text) or lead.cites
                items = _sentences(text, start)
                paragraph += [replace(item, cites=item.cites or cites, lead_in=lead.words) for item in items]
            else:
                paragraph += _sentences(text, start)
                lead = paragraph[-1] if paragraph[-1].words.endswith(":") else Statement("")
        yield paragraph


def _sentences(line: str, offset: int) -> Iterator[Statement]:
    """Citations and emphasis are blanked out to find the ends, and then go with the sentence before them."""
    blanked = CITATION.sub(lambda found: " " * len(found[0]), line).replace("**", "  ")
    starts, at = [], 0
    for sentence in filter(None, map(str.strip, sentences(blanked))):
        at = blanked.index(sentence, at)
        starts.append(at - 2 if line[:at].endswith(" **") else at)
        at += len(sentence)
    for start, end in pairwise([0, *starts[1:], len(line)]):
        text = line[start:end].rstrip()
        yield Statement(text, offset + start, cited_numbers(text))


def _cells(row: str) -> list[str]:
    return [one_line(cell) for cell in row.strip().strip("|").split("|")]
