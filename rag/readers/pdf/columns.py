"""Put a page's rows in reading order: down each column, and past whatever spans the columns."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, pairwise
from statistics import median

from rag.readers.pdf.layout import GAP, Box, PrintedRow, parts_of, rows_of

MOST_SPLITS = 3
SECTION_GAP = 2.5  # in font sizes
SHORTEST_PROSE = 26  # characters a line

Rows = list[PrintedRow]


def columns_of(rows: Rows) -> Iterator[Rows]:
    """A word processor draws one column after the other, which shows where a stretch of columns starts and ends."""
    if len(rows) > 3 and rows[0][0].order > max(row[-1].order for row in rows[1:-1]):  # a browser's page header
        yield rows[:1]
        rows = rows[1:]
    latest = list(accumulate((max(word.order for word in row) for row in rows), max))
    earliest = list(accumulate((min(word.order for word in row) for row in reversed(rows)), min))[::-1]
    cuts = [index for index in range(1, len(rows)) if latest[index - 1] < earliest[index]]
    cuts = [index for index in cuts if not rows[index][0].text[:1].islower()]  # a sentence may outrun a box beside it
    done = 0
    for start, end in pairwise([0, *cuts, len(rows)]):
        columns = list(_columns(rows[start:end])) if end - start > 1 else []
        # So are the cells of a table's row, but those have others above or below.
        around = rows[max(start - 1, 0) : start] + rows[end : end + 1]
        beside = [part[0].left for row in around for part in parts_of(row)[1:]]
        if len(columns) > 1 and not any(abs(left - columns[1][0][0].left) < 2 for left in beside):
            yield from _columns(rows[done:start])
            yield from columns
            done = end
    yield from _columns(rows[done:])


def _columns(rows: Rows, splits: int = MOST_SPLITS) -> Iterator[Rows]:
    """Of several gutters, the one that parts most rows: an indent or a stretched space may part a few."""
    if not rows:
        return
    gutters = _gutters(rows) if splits else []
    ways = [[(run, _sides(run, x) if clear else None) for clear, run in _runs(rows, x)] for x in gutters]
    best = max(ways, key=lambda way: sum(len(run) for run, sides in way if sides), default=[])
    if not any(sides for _, sides in best):
        yield rows
        return
    spanning: Rows = []
    for run, sides in best:
        if sides is None:
            spanning += run
            continue
        for column in (spanning, sides[0], sides[1]):
            yield from _columns(column, splits - 1)
        spanning = sides[2]
    yield from _columns(spanning, splits - 1)


def _gutters(rows: Rows) -> list[int]:
    """Where text often starts, or a table does, well to the right of the margin."""
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    starts = Counter(int(part[0].left) for row in rows for part in parts_of(row))
    starts.update({int(word.left): len(rows) for row in rows for word in row if word.table})
    inner = [x for x, _ in starts.most_common() if 0.22 < (x - left) / max(right - left, 1) < 0.85]
    return sorted(inner[:4])


def _runs(rows: Rows, x: float) -> Iterator[tuple[bool, Rows]]:
    """Stretches that leave the gutter clear, or do not. A table above columns may leave it clear too."""
    for clear, group in groupby(rows, key=lambda row: _is_clear(row, x)):
        run = list(group)
        cuts = [index for index in range(1, len(run)) if _gap(run[index - 1], run[index]) > SECTION_GAP]
        if not clear or _sides(run, x):
            cuts = []
        for start, end in pairwise([0, *cuts, len(run)]):
            yield clear, run[start:end]


def _is_clear(row: PrintedRow, x: float) -> bool:
    return not any(word.left < x - 1 and word.right > x - GAP * word.size for word in row)


def _sides(run: Rows, x: float) -> tuple[Rows, Rows, Rows] | None:
    """The left column, the right one and what follows both, or None if these rows are no columns."""
    # What follows the columns may not cross the gutter either, but it is drawn after them or stands apart.
    end = max((index + 1 for index, row in enumerate(run) if row[-1].left >= x - 1), default=0)
    last_drawn = max((row[-1].order for row in run[:end]), default=0)
    while 0 < end < len(run) and (run[end][0].order < last_drawn or _gap(run[end - 1], run[end]) < 0.5):
        end += 1
    if len(run) < 2 and not any(word.table for word in run[0]):
        return None
    words = [word for row in run[:end] for word in row]
    left, right = (rows_of(word for word in words if (word.left < x - 1) == side) for side in (True, False))
    if not left or not right or right[0][0].top > _bottom(left[-1]):
        return None
    drawn = [word.left < x - 1 for word in sorted(words, key=lambda word: word.order)]
    turns = sum(a != b for a, b in pairwise(drawn))
    in_turn = words[0].order > 0 and (turns <= 2 if len(left) > 7 else turns == 1 and min(len(left), len(right)) > 1)
    shortest = 12 if len(left) > 7 else SHORTEST_PROSE / 1.5 if len(left) > 2 else SHORTEST_PROSE
    are_columns = in_turn and min(_length(left), _length(right)) >= shortest
    are_columns |= in_turn and any(_is_running_text(side) for side in (left, right))
    are_tables = all(any(word.table for row in side for word in row) for side in (left, right))
    are_tables |= in_turn and all(not _is_whole(side) and _is_drawn_by_row(side) for side in (left, right))
    return (left, right, run[end:]) if are_columns or are_tables or _are_prose(left, right) else None


def _bottom(row: PrintedRow) -> float:
    return max(word.table.box.bottom if word.table else word.bottom for word in row)


def _gap(above: PrintedRow, below: PrintedRow) -> float:
    return (below[0].top - _bottom(above)) / above[0].size


def _length(rows: Rows) -> float:
    return median(sum(SHORTEST_PROSE if word.table else len(word.text) + 1 for word in row) for row in rows)


def _is_whole(rows: Rows) -> bool:
    return sum(len(parts_of(row)) > 1 for row in rows) < 0.5 * len(rows)


def _is_running_text(rows: Rows) -> bool:
    return len(rows) > 7 and _length(rows) > 20 and 2 * sum(row[0].text[:1].islower() for row in rows) > len(rows)


def _is_drawn_by_row(rows: Rows) -> bool:
    return all(above[-1].order < below[0].order for above, below in pairwise(rows))


def _are_prose(left: Rows, right: Rows) -> bool:
    """Long lines that fill columns of like width, as a table's cells seldom do."""
    widths = []
    for rows in (left, right):
        box = Box.around(chain(*rows))
        widths.append(box.width)
        full = sum(row[-1].right - box.left > 0.75 * box.width for row in rows)
        if len(rows) < 4 or _length(rows) < SHORTEST_PROSE or full < 0.55 * len(rows) or not _is_whole(rows):
            return False
    return min(widths) > 0.7 * max(widths)
