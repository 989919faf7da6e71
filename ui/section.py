"""A section's text drawn as a document: paragraphs, lists and tables, with given sentences marked.

Nothing in the text becomes HTML or fetches anything. Only an address that is written out becomes a link.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from urllib.parse import urlencode, urlsplit

from agent.insights.exports import ReportBlock, blocks, with_tables
from agent.records import Source
from rag.documents import ADDRESS
from ui.text import Markup, div, join

_NUMBERED = re.compile(r"(\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{2,4})[.)]) +(.+)")
_BULLET = re.compile(r"^[-*•] +")
_TABLE_END = re.compile(r"^(\|.*\n)(?!\|)", re.MULTILINE)
_LINK = Markup('<a class="pd-address" href="{0}" title="{0}" target="_blank" rel="noopener noreferrer">{1}</a>')


@lru_cache(maxsize=500)  # each rerun draws a conversation's sources again
def section_html(text: str, *marked: str) -> Markup:
    """Draw a section's or a passage's text. `marked` are sentences, table rows or words, as the text spells them."""
    pieces = [_BULLET.sub("", line.strip()) for each in marked for line in each.split("\n") if line.strip()]
    text = _TABLE_END.sub("\\1\n", text)  # Markdown would take the next line for one more row
    parts: list[str] = []
    for is_item, group in groupby(blocks(with_tables(text, [Source(text=text)])), _is_item):
        if is_item:
            parts.append(Markup('<ul dir="auto">{}</ul>').format(join(_item(block, pieces) for block in group)))
        else:
            parts += (_block(block, pieces) for block in group)
    return div("pd-document", *parts)


def _is_item(block: ReportBlock) -> bool:
    return block.kind == "bullet" or (block.kind == "paragraph" and bool(_NUMBERED.fullmatch(block.text)))


def _item(block: ReportBlock, pieces: Sequence[str]) -> Markup:
    """A numbered item keeps the document's own number, by which other clauses refer to it."""
    if block.kind == "bullet" or not (numbered := _NUMBERED.fullmatch(block.text)):
        return Markup("<li>{}</li>").format(_line(block.text, pieces))
    number, words = numbered.groups()
    own = [piece.removeprefix(f"{number} ") for piece in pieces]
    return Markup('<li class="pd-numbered"><span>{}</span> <div>{}</div></li>').format(number, _line(words, own))


def _block(block: ReportBlock, pieces: Sequence[str]) -> Markup:
    if block.kind == "table":
        return _table(block.rows, pieces)
    tag = "h4" if block.kind == "heading" else "p"
    return Markup('<{0} dir="auto">{1}</{0}>').format(tag, _line(block.text, pieces))


def _table(rows: Sequence[Sequence[str]], pieces: Sequence[str]) -> Markup:
    """A row is marked whole, whether it is given with bars or with its columns' labels."""
    header, *body = rows
    wanted = {_letters([piece]) for piece in pieces} - {""}

    def row(cells: Sequence[str]) -> Markup:
        labelled = (label + cell for label, cell in zip(header, cells, strict=True) if cell)
        is_marked = not wanted.isdisjoint([_letters(cells), _letters(labelled)])
        drawn = (Markup('<td dir="auto">{}</td>').format(_line(cell, () if is_marked else pieces)) for cell in cells)
        return Markup('<tr class="{}">{}</tr>').format("pd-marked" if is_marked else "", join(drawn))

    head = join(Markup('<th dir="auto">{}</th>').format(_line(cell, ())) for cell in header)
    head = Markup("<tr>{}</tr>").format(head) if any(header) else Markup()
    return div("pd-scroll", Markup('<table class="pd-table">{}{}</table>').format(head, join(map(row, body))))


def _letters(texts: Iterable[str]) -> str:
    return "".join(letter for text in texts for letter in text if letter.isalnum())


def _line(text: str, pieces: Sequence[str]) -> Markup:
    addresses = {found.start(): found.end() for found in ADDRESS.finditer(text)}
    is_marked = bytearray(len(text))
    for start, end in _places(text, pieces):
        is_marked[start:end] = b"\1" * (end - start)
    for start, end in addresses.items():  # an address is never cut
        is_marked[start:end] = bytes([all(is_marked[start:end])]) * (end - start)
    cuts = {0, len(text), *addresses, *addresses.values()}
    cuts.update(at for marked in re.finditer(b"\1+", is_marked) for at in marked.span())
    drawn = []
    for mark, spans in groupby(pairwise(sorted(cuts)), lambda span: is_marked[span[0]]):
        words = join(address_link(text, *span) if span[0] in addresses else text[slice(*span)] for span in spans)
        drawn.append(Markup("<mark>{}</mark>").format(words) if mark else words)
    return join(drawn)


def _places(text: str, pieces: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where the pieces stand, each with the space before the next one. Only Latin letters and digits bound a word."""
    found = sorted(
        match.span()
        for piece in pieces
        if piece in text
        for match in re.finditer(f"(?<![A-Za-z0-9]){re.escape(piece)}(?![A-Za-z0-9])", text)
    )
    starts = {start for start, _ in found}
    return ((start, end + (end + 1 in starts and text[end] == " ")) for start, end in found)


def address_link(text: str, start: int, end: int) -> Markup:
    """An address in brackets stood behind the words before it, so its host is enough."""
    address = text[start:end]
    try:
        host = urlsplit(address).hostname if text[start - 1 : start] == "(" else None
    except ValueError:
        host = None
    return _LINK.format(address, host or address.removeprefix("mailto:"))


def link(content: str, style: str = "", is_current: bool = False, **query: str) -> Markup:
    """Link to a place on the Handbook page. open_page.js follows it without a reload."""
    address = urlencode({name: value for name, value in query.items() if value})
    anchor = Markup('<a class="pd-go {}" href="handbook?{}" aria-current="{}" dir="auto">{}</a>')
    return anchor.format(style, address, str(is_current).lower(), content)
