"""Tables that only alignment shows, with or without lines between their rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

from rag.readers.pdf.layout import Line, Page, PrintedRow, Span, Table, Word, box_of, line_of, parts_of
from rag.readers.pdf.tables import FIGURE, Cells, table_of

WIDEST_ROW_GAP = 2.5  # in font sizes


def lines_and_tables(rows: list[PrintedRow], page: Page, margin: float, before: Table | None) -> Iterator[Line | Table]:
    """`before` is a table that ended the page before, which one line may then finish."""
    # In a table with no padding, a column's widest cell is no further from the next than a space would put it.
    starts = [[part[0].left for part in parts_of(row)[1:]] for row in rows]
    near = (list(chain(*starts[max(index - 6, 0) : index + 7])) for index in range(len(rows)))
    parts = [[row] if _is_justified(row, margin) else parts_of(row, xs) for row, xs in zip(rows, near, strict=True)]
    # A cell that is centred beside a taller one has lines of its own, between the other's.
    overlaps = [False, *(b[0].top < a[0].bottom - 1 for a, b in pairwise(rows)), False]
    split = [len(row) > 1 or overlaps[index] or overlaps[index + 1] for index, row in enumerate(parts)]
    start = 0
    while start < len(rows):
        above = before.columns if before and not start and _fits(before, parts[0]) else []
        is_rest = any(abs(rows[start][0].left - left) < 2 for left, _ in above[1:])  # of a row, with no first cell
        end, spans = _extent(parts, split, start, above if is_rest else []) if is_rest or split[start] else (start, [])
        needed = 2 if len(spans) > 2 or _is_bold(parts[start]) or (spans and _ruled(rows[start:end], page)) else 3
        needed -= end == len(rows) and rows[-1][0].top > 0.8 * page.height  # the next page may have more
        if len(spans) > 1 and (is_rest or sum(split[start:end]) >= (1 if above else needed)):
            yield (table := _table(parts[start:end], spans, page))
            if _starts_afresh(table):
                page.doubt("what was read as one table may be two, side by side")
            start = end
        else:
            yield replace(line_of(rows[start]), margin=margin)
            start += 1


def _starts_afresh(table: Table) -> bool:
    """Names and figures, a far wider gap than the others, and then names and figures again."""
    gaps = [after[0] - before[1] for before, after in pairwise(table.columns)]
    figures = [all(map(FIGURE.match, cells)) for cells in zip(*table.rows[1:], strict=True)]
    widest = gaps.index(max(gaps))
    return figures[widest : widest + 3] == [True, False, True] and widest > 0 and gaps.pop(widest) > 2 * max(gaps)


def _fits(table: Table, parts: list[PrintedRow]) -> bool:
    return len(_covered(table.columns, parts)) >= len(table.columns) and parts[0][0].size < 1.1 * table.size


def _is_justified(row: PrintedRow, margin: float) -> bool:
    """In a narrow column, stretched spaces can be as wide as the gaps between cells."""
    gaps = [after.left - word.right for word, after in pairwise(row)]
    even = bool(gaps) and max(gaps) - min(gaps) < 1.5 and all(word.spaced for word in row[:-1])
    return even and margin - row[-1].right < 2 and any(word.text[0].islower() for word in row)


def _extent(parts: list[list[PrintedRow]], split: list[bool], start: int, known: list[Span]) -> tuple[int, list[Span]]:
    """Where the rows that share the first one's columns end, and those columns."""
    spans = _covered(known, parts[start])
    end, columns, fewest = start + 1, spans, len(spans)
    for index in range(start + 1, len(parts)):
        above, first = parts[index - 1][0][0], parts[index][0][0]
        gap = (first.top - above.bottom) / first.size
        wider = _covered(spans, parts[index])
        if gap > WIDEST_ROW_GAP or len(wider) < fewest or parts[index][0][-1].size > 1.15 * above.size:
            break
        fewest = max(fewest, len(parts[index]), min(len(wider), 2))
        if split[index]:
            if index > end and gap > 0.7 and _is_bold(parts[index]):
                break  # the header of the next table
            end, columns = index + 1, wider
        elif index == end and gap < 0.5 and (first.left > spans[0][1] or first.text[0].islower()):
            end, columns = index + 1, wider
        elif index == end and 0 < first.order < parts[index - 1][-1][-1].order and gap < 0.5:
            end, columns = index + 1, wider  # drawn before the cells beside the line above
        elif first.left < spans[0][1] and gap > 1.2 and end > start + 1 and not _is_bold(parts[start]):
            break  # only under a header may it name a section of the table
        spans = wider
    return end, columns


def _is_bold(parts: list[PrintedRow]) -> bool:
    return all(word.bold for part in parts for word in part)


def _covered(spans: list[Span], parts: list[PrintedRow]) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*spans, *((part[0].left, part[-1].right) for part in parts)]):
        if merged and left < merged[-1][1] + 3:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _ruled(rows: list[PrintedRow], page: Page) -> bool:
    """Whether lines run across, between the first row and the last."""
    between = [rule for rule in page.rules if rows[0][0].middle < rule.top <= rule.bottom < rows[-1][0].middle]
    return sum(rule.width for rule in between) > 0.9 * box_of([word for row in rows for word in row]).width


def _table(parts: list[list[PrintedRow]], spans: list[Span], page: Page) -> Table:
    rows = [[word for part in row for word in part] for row in parts]
    # A title or a group's name may span the columns that most rows have.
    usual, count = Counter(map(len, parts)).most_common(1)[0]
    if usual > len(spans) and count > 1:
        spans = max(spans, _covered([], [part for row in parts if len(row) >= usual for part in row]), key=len)
    elif 1 < len(parts[0]) == len(body := _covered([], [part for row in parts[1:] for part in row])) < len(spans):
        # A centred label may stand beside its column's short values, and not above them.
        spans = [(min(a, top[0].left), max(b, top[-1].right)) for (a, b), top in zip(body, parts[0], strict=True)]
    lines: list[Cells] = [[[] for _ in spans] for _ in rows]
    for cells, row in zip(lines, parts, strict=True):
        for part in row:
            apart = [max(abs(left - part[0].left), abs(right - part[-1].right)) for left, right in spans]
            under = [i for i, (left, right) in enumerate(spans) if left < part[-1].right and part[0].left < right]
            for column in under or [apart.index(min(apart))]:
                cells[column] += part
    gaps = [0.0, *(below[0].top - above[0].bottom for above, below in pairwise(rows))]
    ruled = [False, *(_ruled(list(pair), page) for pair in pairwise(rows))]
    words = sorted((word for row in rows for word in row), key=lambda word: word.order)
    # A word processor draws cell by cell, so it goes back up for the next cell, and back left for the next row.
    goes_up = any(b.middle < a.middle - a.size / 2 for a, b in pairwise(words))
    goes_left = any(b.left < spans[0][1] < a.left for a, b in pairwise(words))
    follows = {id(b): a for a, b in pairwise(words)} if goes_up and goes_left else {}
    grid: list[Cells] = []
    underlines = []
    for cells, gap, is_ruled in zip(lines, gaps, ruled, strict=True):
        if grid and not is_ruled and (_goes_on(grid[-1], cells, follows) if follows else _wraps(cells, gap, gaps[2:])):
            grid[-1] = [cell + more for cell, more in zip(grid[-1], cells, strict=True)]
        else:
            grid.append(cells)
            underlines.append(is_ruled)
    for above, below in pairwise(grid[1:]):
        below[0] = below[0] or above[0]  # a label that stands once for several rows
    return table_of(grid, spans, box_of(words), page, is_underlined=underlines[1:3] == [True, False])


def _goes_on(row: Cells, line: Cells, follows: dict[int, Word]) -> bool:
    """Whether a line carries on a row, in a table that is drawn cell by cell."""
    filled = [(above, cell) for above, cell in zip(row, line, strict=True) if cell]
    last = max(word.order for cell in row for word in cell)
    is_unbroken = all(follows.get(id(cell[0])) is above[-1] for above, cell in filled if above)
    # A cell that is centred between its neighbours' lines is drawn before one of them, or after one that ends lower.
    return is_unbroken and any(
        above or cell[0].order < last or follows.get(id(cell[0]), cell[0]).top > cell[0].top + 2
        for above, cell in filled
    )


def _wraps(cells: Cells, gap: float, body_gaps: list[float]) -> bool:
    """Whether a line carries on the cells above it, by its look."""
    firsts = [cell[0] for cell in cells if cell]
    if gap > 0.6 * firsts[0].size:
        return False
    lower = [word.text[0].islower() for word in firsts]
    if len(firsts) == len(cells):
        return all(lower) and gap + 1.5 < max(body_gaps, default=0)
    if cells[0] and len(firsts) == 1 and firsts[0].bold and not lower[0]:
        return False  # a title over the next rows
    return all(lower) or (not cells[0] and len(firsts) == 1) or gap + 1.5 < max(body_gaps, default=0)
