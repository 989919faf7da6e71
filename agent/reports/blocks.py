"""A report's lines as blocks. The page, the Markdown file and the Word file all draw these, so they agree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)([^*\n]{1,200})\*\*")
# What XML cannot hold, and the marks that reverse the text after them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
# Any other Markdown is text. Lists are read by hand, as Markdown would run the line after one into its last item.
_markdown = MarkdownIt("zero").enable(["heading", "table"])


@dataclass(frozen=True)
class ReportBlock:
    kind: Literal["heading", "bullet", "paragraph", "table"]
    text: str = ""  # only **bold** means anything in it, or in a cell
    level: int = 0  # of a heading
    rows: Sequence[Sequence[str]] = ()  # of a table, its header first


def blocks(report: str) -> list[ReportBlock]:
    found = []
    for node, lines in _nodes(report):
        if node.type == "heading" and node.children[0].content:
            found.append(ReportBlock("heading", node.children[0].content, len(node.markup)))
        elif node.type == "table" and (rows := _rows(node, lines)):
            found.append(ReportBlock("table", rows=rows))
        else:
            for line in lines:
                mark, *text = line.split(maxsplit=1)
                is_bullet = text and mark in ("-", "*", "•")
                found.append(ReportBlock("bullet", text[0]) if is_bullet else ReportBlock("paragraph", line))
    return found


def without_headings(text: str) -> str:
    """Each becomes a bold line."""
    lines = text.splitlines()
    for node, _ in _nodes(text):
        if node.type == "heading" and node.map:
            heading = node.children[0].content.lstrip("# ")
            lines[node.map[0]] = f"**{heading}**" if heading else ""
    return "\n".join(lines)


def _nodes(text: str) -> Iterator[tuple[SyntaxTreeNode, list[str]]]:
    lines = [_CONTROL.sub("", line).strip() for line in text.splitlines()]
    for node in SyntaxTreeNode(_markdown.parse("\n".join(lines))).children:
        yield node, lines[slice(*node.map or (0, 0))]


def _rows(table: SyntaxTreeNode, lines: list[str]) -> list[list[str]]:
    """Return none if a letter is lost: Markdown drops the cells of a row that is longer than the header."""
    rows = [[cell.children[0].content for cell in row.children] for part in table.children for row in part.children]
    read, written = (list(filter(str.isalnum, "".join(texts))) for texts in (map("".join, rows), lines))
    return rows if read == written else []
