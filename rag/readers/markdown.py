"""Read Markdown into blocks of plain text."""

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rag.documents import Block, Document
from rag.readers.text import decode

BULLET = "•"
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:)(.*?)\n---[ \t]*$", re.DOTALL | re.MULTILINE)
TITLE = re.compile(r"^title:(.+)$", re.MULTILINE)
TAG = re.compile(r"<[^<>]*>")
# Site generators (Jekyll, Eleventy, Hugo) leave these in a handbook's source.
TEMPLATE_TAG = re.compile(r"\{%[^{}]*%\}|\{\{[<%][^{}]*[>%]\}\}")
TEMPLATE_ADDRESS = re.compile(r"\]\(\s*(?:\{%[^{}]*%\}|\{\{[^{}]*\}\})")
QUOTED = re.compile(r'"([^"]*)"')


def read_markdown(document: Document) -> list[Block]:
    text = decode(document.content).replace("\xa0", " ")  # a no-break space after "##" would hide the heading
    blocks = []
    if front := FRONT_MATTER.match(text):
        text = text[front.end() :]
        if title := TITLE.search(front[1]):
            blocks.append(Block("heading", html.unescape(title[1].strip().strip("\"'"))))
    parser = MarkdownIt("commonmark").enable("table")
    blocks.extend(_blocks(iter(parser.parse(_without_templates(text)))))
    return [block for block in blocks if block.text]


def _without_templates(text: str) -> str:
    """A tag as a link's address would keep the link from being read as one. Elsewhere, a tag leaves its label."""

    def label(tag: re.Match[str]) -> str:
        return next((words for words in reversed(QUOTED.findall(tag[0])) if "/" not in words), "")

    return TEMPLATE_TAG.sub(label, TEMPLATE_ADDRESS.sub("](#", text))


def _blocks(tokens: Iterator[Token]) -> Iterator[Block]:
    numbers: list[int | None] = []  # for each open list: its next number, or None for bullets
    marker = ""
    for token in tokens:
        match token.type:
            case "heading_open":
                yield Block("heading", _plain(next(tokens)), level=int(token.tag[1:]))
            case "bullet_list_open":
                numbers.append(None)
            case "ordered_list_open":
                numbers.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                numbers.pop()
                marker = ""
            case "list_item_open":
                number = numbers[-1]
                marker = BULLET if number is None else f"{number}."
                numbers[-1] = None if number is None else number + 1
            case "table_open":
                yield from _rows(tokens)
            case "inline" | "fence" | "code_block" | "html_block":
                yield Block("item" if numbers else "paragraph", _plain(token), len(numbers), marker)
                marker = ""


def _rows(tokens: Iterator[Token]) -> Iterator[Block]:
    """Each cell keeps its column's label, so that a row makes sense alone."""
    rows: list[list[str]] = []
    for token in tokens:
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_plain(token))
    labels, *body = rows
    if not body:
        yield Block("row", "; ".join(filter(None, labels)))
    for row in body:
        cells = [f"{label}: {cell}" if label else cell for label, cell in zip(labels, row, strict=False) if cell]
        yield Block("row", "; ".join(cells))


def _plain(token: Token) -> str:
    if token.type == "html_block":
        text = html.unescape(TAG.sub(" ", _without_comments(token.content)))
    elif token.type == "inline":
        text = "".join(map(_inline, token.children or []))
    else:
        text = token.content
    return " ".join(text.split())


def _inline(token: Token) -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    is_break = token.type in ("softbreak", "hardbreak") or token.content.lower().startswith("<br")
    return " " if is_break else ""


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(part.partition("-->")[2] for part in rest)
