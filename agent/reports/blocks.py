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
# Any other Markdown is text. Lists are left to `_line`, as Markdown would run the line after one into its last item.
_markdown = MarkdownIt("zero").enable(["heading", "table"])


@dataclass(frozen=True)
class ReportBlock:
    kind: Literal["heading", "bullet", "paragraph", "table"]
    text: str = ""  # only **bold** means anything in it, or in a cell
    level: int = 0  # of a heading
    rows: Sequence[Sequence[str]] = ()  # of a table, its header first


def blocks(report: str) -> list[ReportBlock]:
    return [block for node, lines in _nodes(report) for block in _blocks(node, lines)]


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


def _blocks(node: SyntaxTreeNode, lines: list[str]) -> list[ReportBlock]:
    if node.type == "heading" and node.children[0].content:
        return [ReportBlock("heading", node.children[0].content, len(node.markup))]
    if node.type == "table":
        rows = [[cell.children[0].content for cell in row.children] for part in node.children for row in part.children]
        # Markdown drops the cells of a row that is longer than the header.
        if _letters([cell for row in rows for cell in row]) == _letters(lines):
            return [ReportBlock("table", rows=rows)]
    return list(map(_line, lines))


def _line(line: str) -> ReportBlock:
    mark, *text = line.split(maxsplit=1)
    return ReportBlock("bullet", text[0]) if text and mark in ("-", "*", "•") else ReportBlock("paragraph", line)


def _letters(texts: list[str]) -> list[str]:
    return [letter for text in texts for letter in text if letter.isalnum()]
