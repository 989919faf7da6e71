"""Leave out tables of contents."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from rag.addresses import without_addresses
from rag.readers.pdf.layout import Line, Table
from rag.readers.pdf.text import letters_of

TITLE = re.compile(r"(?:table of )?contents?:?|index|สารบัญ|mục lục|目录|目錄|목차", re.IGNORECASE)
ENTRY_END = re.compile(r"(?:(?P<leader>(?:[.·_] ?){4}|… ?)| )(?P<page>\d{1,4}|[ivx]{1,5})(?: ?[-–] ?\d{1,4})?$")
LONGEST_ENTRY = 3  # lines


@dataclass
class _Entry:
    index: int
    page: int  # where it stands
    title: str
    number: int
    has_leader: bool


def without_contents(flow: list[Line | Table], left_out: list[str]) -> list[Line | Table]:
    """Entries end in page numbers. They have a title, or dot leaders, or name what stands on those pages."""
    lines = [
        (place, row, part.page, without_addresses(text))
        for place, part in enumerate(flow)
        for row, text in enumerate([part.text] if isinstance(part, Line) else map(_row_text, part.rows))
    ]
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
        first, last = (led or run)[0].index, (led or run)[-1].index
        title = next((index for index in range(max(first - 3, 0), first) if TITLE.fullmatch(lines[index][3])), None)
        is_led = len(led) > 2 and all(a.number <= b.number <= flow[-1].page for a, b in pairwise(led))
        # Printed page numbers may start after the first pages.
        offsets = Counter(page - entry.number for entry in run for page in pages[entry.title] if page > entry.page)
        is_index = max((offsets[offset] for offset in range(15)), default=0) >= max(3, len(run) / 2)
        if (title is not None and len(run) > 1) or is_led or is_index:
            for place, row, _, text in lines[first if title is None else title : last + 1]:
                gone[place].add(row)
                left_out.append(text)
    kept = [
        replace(part, rows=[row for i, row in enumerate(part.rows) if i not in gone[place]])
        if isinstance(part, Table)
        else part
        for place, part in enumerate(flow)
        if isinstance(part, Table) or not gone[place]
    ]
    return [part for part in kept if isinstance(part, Line) or part.rows]


def _row_text(row: list[str]) -> str:
    return " ".join(filter(None, row))


def _follows(last: _Entry, entry: _Entry) -> bool:
    is_near = entry.index - last.index <= LONGEST_ENTRY and entry.page <= last.page + 1
    return is_near and (last.number <= entry.number or (entry.has_leader and entry.page == last.page))
