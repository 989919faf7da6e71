"""Leave out what is no policy: running headers and footers, page numbers and tables of contents."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise
from statistics import median
from typing import NamedTuple

from rag.documents import without_addresses
from rag.readers.outline import NUMBER as NUMBERED
from rag.readers.pdf.layout import Flow, Line, Page, PrintedRow, Table, letters_of, parts_of, rows_of, without_struck

NEIGHBOURS = 4  # pages on each side; a header may change with the chapter, or alternate
BAND = 0.16  # of the page's height, at its top and bottom
MARGIN = 0.075
NUMBER = re.compile(r"\d{1,9}")
PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?:page|p\.|หน้า(?:ที่)?) ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/|จาก) ?\d{1,4})?[-–— ]*", re.IGNORECASE
)
PAGE_WORD = re.compile(r"(?:page|p\.|หน้า(?:ที่)?) ?$", re.IGNORECASE)
TITLE = re.compile(r"(?:table of )?contents?:?|index|สารบัญ|mục lục|目录|目錄|목차", re.IGNORECASE)
ENTRY_END = re.compile(r"(?:(?P<leader>(?:[.·_] ?){4}|… ?)| )(?P<page>\d{1,4}|[ivx]{1,5})(?: ?[-–] ?\d{1,4})?$")
LONGEST_ENTRY = 3  # lines


class Edge(Line):
    """A line that may be a header or a footer."""

    def __init__(self, row: PrintedRow, page: Page) -> None:
        super().__init__(row, page, page.width)
        self.words, self.from_foot, self.is_high = row, page.height - self.top, self.top < page.height / 2
        self.depth = min(self.top, page.height - self.bottom) / max(page.height, 1)


def without_furniture(pages: Iterable[Page]) -> Iterator[Page]:
    """Holds only a few pages at a time."""
    window: deque[tuple[Page, list[Edge]] | None] = deque([None] * NEIGHBOURS, maxlen=2 * NEIGHBOURS + 1)
    edged = ((page, [Edge(row, page) for row in rows_of(page.words)]) for page in pages)
    for entry in chain(edged, [None] * NEIGHBOURS):
        window.append(entry)
        if len(window) == window.maxlen and (middle := window[NEIGHBOURS]):
            _strip(*middle, [other[1][:5] + other[1][-5:] for other in window if other and other is not middle])
            yield middle[0]


def _strip(page: Page, edges: list[Edge], others: list[list[Edge]]) -> None:
    usual = median([word.size for word in page.words] or [0])
    needed = 2 if len(others) > 2 else 1
    gone: list[Edge] = []
    for inward in (edges, edges[::-1]):
        count = 0
        for index, line in enumerate(inward[:5]):
            if line.depth > (MARGIN if line.size > usual + 1.5 else BAND):  # a heading may open each page
                break
            twins = {twin.page: twin.text for twin in chain(*others) if _repeats(line, twin)}
            line.counts_pages = any(text != line.text for text in twins.values())
            is_whole = len(parts_of(line.words)) == 1  # so no table's header
            if len(twins) < needed and not PAGE_NUMBER.fullmatch(line.text):
                break
            if line.counts_pages and is_whole and not line.words[0].table and _is_numbered_title(line, usual):
                break
            is_usual = len(twins) >= (needed if line.size < usual - 0.5 else max(len(others) - 1, 3))
            is_certain = line.counts_pages or (is_whole and is_usual and not line.text[0].islower())
            if is_certain or index + 1 == len(inward) or _stands_apart(line, inward[index + 1]):
                count = index + 1
        gone += inward[:count]
    if len(gone) >= len(edges):  # a sentence with nothing else on its page is the page's text
        gone = [line for line in edges if not line.text.endswith(".")]
    for line in gone:
        page.remove(line.words)
        page.left_out.append(without_struck(line.text))
        if line.is_high and not line.words[0].table and not PAGE_NUMBER.fullmatch(line.text):
            page.headers.append(line)


def _is_numbered_title(line: Edge, usual: float) -> bool:
    """Such as "Grade 3", where each page holds one section and so the number rises with the page's."""
    is_page = any(PAGE_WORD.search(line.text[: number.start()]) for number in NUMBER.finditer(line.text))
    stands_out = line.size > usual + 0.5 or line.bold or line.depth > MARGIN or NUMBERED.match(line.text)
    return line.is_high and not is_page and bool(stands_out) and not PAGE_NUMBER.fullmatch(line.text)


def _repeats(edge: Edge, twin: Edge) -> bool:
    """The same words in the same place. Only a page number may differ."""
    moved = min(abs(edge.top - twin.top), abs(edge.from_foot - twin.from_foot))
    if moved > (12 if edge.ocr or twin.ocr else 3) or NUMBER.sub("0", edge.text) != NUMBER.sub("0", twin.text):
        return False
    pairs = zip(NUMBER.finditer(edge.text), NUMBER.finditer(twin.text), strict=True)
    changed = [(ours, int(theirs[0]) - int(ours[0])) for ours, theirs in pairs if ours[0] != theirs[0]]
    if len(changed) != 1:
        return not changed
    number, step = changed[0]
    before, after = edge.text[: number.start()], edge.text[number.end() :]
    in_sentence = before and edge.text.endswith(".") and after and not PAGE_WORD.search(before)
    return step == twin.page - edge.page and not in_sentence


def _stands_apart(edge: Edge, inner: Edge) -> bool:
    """A table's header also comes back on each page, but it lies close above its columns."""
    gap = max(inner.top - edge.bottom, edge.top - inner.bottom) / edge.size
    if gap < 2 and len(parts_of(edge.words)) == len(parts_of(inner.words)) > 1:
        return False
    return gap > (0.4 if edge.depth < MARGIN else 1.3)


def with_running_titles(flow: Flow, headers: list[Line]) -> Flow:
    """A header that changes with the section may be all that names it, so put it back on its first page."""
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


class _Entry(NamedTuple):
    line: int
    page: int  # where it stands
    title: str
    number: int
    has_leader: bool


def without_contents(flow: Flow, left_out: list[str]) -> Flow:
    """Entries end in page numbers. They have a title, or dot leaders, or name what stands on those pages."""
    lines: list[tuple[int, int, int, str]] = []
    for place, part in enumerate(flow):
        texts = [part.text] if isinstance(part, Line) else [" ".join(row).strip() for row in part.rows]
        lines += [(place, row, part.page, without_addresses(text)) for row, text in enumerate(texts)]
    runs: list[list[_Entry]] = []
    pages = defaultdict(set)
    for index, (*_, page, text) in enumerate(lines):
        if not (end := ENTRY_END.search(text[-20:])):
            pages[letters_of(text)].add(page)
            continue
        number = int(end["page"]) if end["page"].isdigit() else 0
        entry = _Entry(index, page, letters_of(text[: -len(end[0])]), number, bool(end["leader"]))
        if not runs or not _follows(runs[-1][-1], entry):
            runs.append([])
        runs[-1].append(entry)
    gone: dict[int, set[int]] = defaultdict(set)
    for run in runs:
        led = [entry for entry in run if entry.has_leader]
        first, last = (led or run)[0].line, (led or run)[-1].line
        title = next((index for index in range(max(first - 3, 0), first) if TITLE.fullmatch(lines[index][3])), None)
        is_led = len(led) > 2 and all(a.number <= b.number <= flow[-1].page for a, b in pairwise(led))
        # Printed page numbers may start after the first pages.
        offsets = Counter(page - entry.number for entry in run for page in pages[entry.title] if page > entry.page)
        is_index = max((offsets[offset] for offset in range(15)), default=0) >= max(3, len(run) / 2)
        if (title is not None and len(run) > 1) or is_led or is_index:
            for place, row, _, text in lines[first if title is None else title : last + 1]:
                gone[place].add(row)
                left_out.append(text)
    for place, part in enumerate(flow):
        if isinstance(part, Table):
            part.rows = [row for i, row in enumerate(part.rows) if i not in gone[place]]
    return [part for place, part in enumerate(flow) if (part.rows if isinstance(part, Table) else not gone[place])]


def _follows(last: _Entry, entry: _Entry) -> bool:
    is_near = entry.line - last.line <= LONGEST_ENTRY and entry.page <= last.page + 1
    return is_near and (last.number <= entry.number or (entry.has_leader and entry.page == last.page))
