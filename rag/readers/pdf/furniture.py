"""Leave out what is no policy: running headers and footers and page numbers."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby

from rag.readers.pdf.headings import DIVISION
from rag.readers.pdf.layout import Line, Page, PrintedRow, Table, line_of, parts_of, rows_of

NEIGHBOURS = 4  # pages on each side; a header may change with the chapter, or alternate
BAND = 0.16  # of the page's height, at its top and bottom
MARGIN = 0.075
NUMBER = re.compile(r"\d{1,9}")
PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?:page|p\.|หน้า(?:ที่)?) ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/|จาก) ?\d{1,4})?[-–— ]*", re.IGNORECASE
)
PAGE_WORD = re.compile(r"(?:page|p\.|หน้า(?:ที่)?) ?$", re.IGNORECASE)


@dataclass
class _Edge:
    """A row or a boxed header near the top or bottom of a page."""

    source: PrintedRow | Table
    text: str
    top: float
    bottom: float
    size: float
    is_certain: bool = False  # however close it lies to the text
    counts_pages: bool = False


def without_furniture(pages: Iterable[Page]) -> Iterator[Page]:
    """Holds only a few pages at a time."""
    window: deque[tuple[Page, list[_Edge]] | None] = deque([None] * NEIGHBOURS, maxlen=2 * NEIGHBOURS + 1)
    for entry in chain(((page, _edges(page)) for page in pages), [None] * NEIGHBOURS):
        window.append(entry)
        if len(window) == window.maxlen and (middle := window[NEIGHBOURS]):
            yield _stripped(*middle, [other for other in window if other and other is not middle])


def _edges(page: Page) -> list[_Edge]:
    edges = [_Edge(table, " ".join(chain(*table.rows)), table.box.top, table.box.bottom, 10) for table in page.tables]
    for row in rows_of(page.words):
        line = line_of(row)
        edges.append(_Edge(row, line.text, line.top, line.bottom, line.size))
    return sorted(edges, key=lambda edge: edge.top)


def _stripped(page: Page, edges: list[_Edge], others: list[tuple[Page, list[_Edge]]]) -> Page:
    sizes = sorted(word.size for word in page.words)
    usual = sizes[len(sizes) // 2] if sizes else 0
    needed = 2 if len(others) > 2 else 1

    def is_furniture(edge: _Edge) -> bool:
        if edge.size > usual + 1.5 and _depth(edge, page) > MARGIN:
            return False  # a heading that opens each page
        twins = [
            next((twin for twin in chain(theirs[:5], theirs[-5:]) if _repeats(edge, page, twin, other)), None)
            for other, theirs in others
        ]
        edge.counts_pages = any(twin and twin.text != edge.text for twin in twins)
        if edge.counts_pages and _is_numbered_title(edge, page, usual):
            return False
        count = sum(map(bool, twins))
        is_whole = isinstance(edge.source, Table) or len(parts_of(edge.source)) == 1  # so no table's header
        is_usual = count >= (needed if edge.size < usual - 0.5 else max(len(others) - 1, 3))
        edge.is_certain = edge.counts_pages or (is_whole and is_usual and not edge.text[:1].islower())
        return count >= needed or bool(PAGE_NUMBER.fullmatch(edge.text))

    gone: list[_Edge] = []
    for inward in (edges, edges[::-1]):
        count = 0
        for index, edge in enumerate(inward[:5]):
            if _depth(edge, page) > BAND or not is_furniture(edge):
                break
            if index + 1 == len(inward) or edge.is_certain or _stands_apart(edge, inward[index + 1], page):
                count = index + 1
        gone += inward[:count]
    if len(gone) >= len(edges):  # a sentence with nothing else on its page is the page's text
        gone = [edge for edge in edges if not edge.text.endswith(".")]
    rows = [(edge, edge.source) for edge in gone if isinstance(edge.source, list)]
    words = {id(word) for _, row in rows for word in row}
    return replace(
        page,
        words=[word for word in page.words if id(word) not in words],
        tables=[table for table in page.tables if all(table is not edge.source for edge in gone)],
        furniture=[edge.text for edge in gone],
        headers=[
            replace(line_of(row), page=page.number, ocr=page.ocr, margin=page.width, counts_pages=edge.counts_pages)
            for edge, row in rows
            if edge.top < page.height / 2 and not PAGE_NUMBER.fullmatch(edge.text)
        ],
    )


def _is_numbered_title(edge: _Edge, page: Page, usual: float) -> bool:
    """Such as "Grade 3", where each page holds one section and so the number rises with the page's."""
    row = edge.source
    if isinstance(row, Table) or edge.top > page.height / 2 or len(parts_of(row)) > 1:
        return False
    if any(PAGE_WORD.search(edge.text[: number.start()]) for number in NUMBER.finditer(edge.text)):
        return False
    stands_out = edge.size > usual + 0.5 or line_of(row).bold or _depth(edge, page) > MARGIN
    return bool(DIVISION.match(edge.text)) or (stands_out and not PAGE_NUMBER.fullmatch(edge.text))


def _depth(edge: _Edge, page: Page) -> float:
    return min(edge.top, page.height - edge.bottom) / max(page.height, 1)


def _repeats(edge: _Edge, page: Page, twin: _Edge, other: Page) -> bool:
    """The same words in the same place. Only a page number may differ."""
    moved = min(abs(edge.top - twin.top), abs(page.height - edge.top - other.height + twin.top))
    if moved > (12 if page.ocr or other.ocr else 3) or NUMBER.sub("0", edge.text) != NUMBER.sub("0", twin.text):
        return False
    pairs = zip(NUMBER.finditer(edge.text), NUMBER.finditer(twin.text), strict=True)
    changed = [(ours, int(theirs[0]) - int(ours[0])) for ours, theirs in pairs if ours[0] != theirs[0]]
    if len(changed) != 1:
        return not changed
    number, step = changed[0]
    before, after = edge.text[: number.start()], edge.text[number.end() :]
    in_sentence = before and edge.text.endswith(".") and after and not PAGE_WORD.search(before)
    return step == other.number - page.number and not in_sentence


def _stands_apart(edge: _Edge, inner: _Edge, page: Page) -> bool:
    """A table's header also comes back on each page, but it lies close above its columns."""
    gap = max(inner.top - edge.bottom, edge.top - inner.bottom) / edge.size
    rows = isinstance(edge.source, list) and isinstance(inner.source, list)
    if rows and gap < 2 and len(parts_of(edge.source)) == len(parts_of(inner.source)) > 1:  # type: ignore[arg-type]
        return False
    return gap > (0.4 if _depth(edge, page) < MARGIN else 1.3)


def with_running_titles(flow: list[Line | Table], headers: list[Line]) -> list[Line | Table]:
    """A header that changes with the section may be all that names it, so put it back on its first page."""
    if not headers:
        return flow
    lines = [part for part in flow if isinstance(part, Line)]
    openers = [next(group) for _, group in groupby(lines, key=lambda line: line.page)]
    written = {_key(line) for line in lines}
    titles: list[Line] = []
    for _, group in groupby(sorted(headers, key=_place), key=_place):
        same_place = list(group)
        kept = [line for line in openers if _place(line) == _place(same_place[0]) and not line.text.endswith(".")]
        runs = [list(run) for _, run in groupby(sorted(same_place + kept, key=lambda line: line.page), key=_key)]
        if len(runs) > 1:
            titles += [run[0] for run in runs if len(run) > 1 and not _is_echo(_key(run[0]), written)]
    flow = list(flow)
    for title in sorted(titles, key=lambda line: -line.top):
        flow.insert(next((index for index, part in enumerate(flow) if part.page >= title.page), len(flow)), title)
    return flow


def _place(line: Line) -> tuple[int, float, bool]:
    return round(line.top / 3), line.size, line.bold


def _key(line: Line) -> str:
    """Without digits, if they may be the page's number."""
    return "".join(filter(str.isalpha if line.counts_pages else str.isalnum, line.text.casefold()))


def _is_echo(key: str, written: set[str]) -> bool:
    return not key or any(text == key or (len(text) > len(key) / 2 and text in key) for text in written)
