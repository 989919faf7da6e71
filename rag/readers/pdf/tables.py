"""Find tables: those that are drawn as a grid, and those that only alignment shows."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from rag.readers.pdf.layout import Box, Line, Page, PrintedRow, Span, Table, Word, cell_text, parts_of, rows_of, text_of

FIGURE = re.compile(r"(?:[A-Z]{3} ?|[^\w\s•☐☒☑]{1,2} ?)?\d")
LONGEST_FIGURE = 4  # words

Cells = list[list[Word]]

SNAP = 3  # points within which two lines are one
MOST_CROSSINGS = 20_000  # more is a chart or a map
LARGEST_LABEL = 16  # larger slanted text is a watermark

WIDEST_ROW_GAP = 2.5  # in font sizes


def table_of(rows: list[Cells], columns: list[Span], box: Box, page: Page, is_underlined: bool = False) -> Table:
    """`is_underlined` says that a line runs under the first row alone."""
    filled = [cell for row in rows for cell in row if cell]
    bold = [cell for cell in filled if all(word.bold for word in cell if any(map(str.isalnum, word.text)))]
    # A header may stand out by its font or its shade alone.
    first, *others = ({(cell[0].font, page.shade_at(cell[0])) for cell in row[1:] if cell} for row in rows[:4])
    if is_underlined or (len(first) == 1 and len(others) > 1 and not any(first & looks for looks in others)):
        bold += rows[0]
    texts = [[cell_text(cell) for cell in row] for row in rows]
    return Table(texts, box, columns, Line(max(filled, key=len), page).size, set(map(cell_text, bold)) - {""}, page)


def _unstacked(cells: Cells) -> list[Cells]:
    """Split a row that is several with no lines between: names, and level with each a figure on a line of its own."""
    names, *columns = map(rows_of, [cell for cell in cells if cell])
    for lines in columns if len(names) > 1 else []:
        are_figures = all(len(line) <= LONGEST_FIGURE and FIGURE.match(text_of(line)) for line in lines)
        levels = [line[0].middle for line in lines]
        beside = [[name for name in names if abs(name[0].middle - level) < 2] for level in levels]
        if len(lines) < 2 or not are_figures or not all(beside) or lines == names:
            continue
        # A name of several lines has its figure beside the first, or beside the last.
        is_at_top = beside[0][0] is names[0]
        cuts = [below[0].top if is_at_top else above[0].bottom for above, below in pairwise(lines)]
        if is_at_top and any(found[0][0].text[0].islower() > names[0][0].text[0].islower() for found in beside):
            continue
        return [[[w for w in cell if bisect_right(cuts, w.middle) == n] for cell in cells] for n in range(len(lines))]
    return [cells]


class Grid:
    """Lines that meet. Their ends close it, as a table may have no sides, or be cut off by the end of a page."""

    def __init__(self, across: list[Box], down: list[Box]) -> None:
        self._across, self._down = across, down
        self.xs = _edges([rule.left for rule in down], [x for rule in across for x in (rule.left, rule.right)])
        self.ys = _edges([rule.top for rule in across], [y for rule in down for y in (rule.top, rule.bottom)])

    def cells(self) -> Iterator[list[Box]]:
        """Yield each row's cells. A merged cell stands in each place that it covers."""
        tops: dict[tuple[float, float], float] = {}
        for top, bottom in pairwise(self.ys):
            walls = {rule.left for rule in self._down if rule.top < (top + bottom) / 2 < rule.bottom}
            roofs = [rule for rule in self._across if abs(rule.top - top) <= SNAP]
            edges = [x for x in self.xs if x in walls or x in (self.xs[0], self.xs[-1])]
            roofed = {(a, b): any(rule.left < (a + b) / 2 < rule.right for rule in roofs) for a, b in pairwise(edges)}
            tops = {span: top if has_roof else tops.get(span, top) for span, has_roof in roofed.items()}
            # It is known by its top, as its bottom is yet to come.
            yield [Box(a, y, b, y) for (a, b), y in tops.items() for x in self.xs if a <= x < b]

    def sort(self, words: Iterable[tuple[Word, float, float]]) -> dict[Box, list[Word]]:
        """Return the words that lie in each cell, given a point of each."""
        cells, held = list(self.cells()), defaultdict(list)
        for word, x, y in words:
            if self.xs[0] < x < self.xs[-1] and self.ys[0] < y < self.ys[-1]:
                held[cells[bisect_right(self.ys, y) - 1][bisect_right(self.xs, x) - 1]].append(word)
        return dict(held)


def take_ruled_tables(sides: list[Page]) -> None:
    """Put one wide word, which stands for its table, in place of the words inside each grid.

    A table reads in the direction that fills most of its cells.
    """
    for side in sides:
        others = [other for other in sides if other is not side]
        for grid in _grids(side.rules):
            # A page's border may be one grid with a boxed header, and then has the page's text as a cell.
            tall = [Box(grid.xs[0], a, grid.xs[-1], a) for a, b in pairwise(grid.ys) if b - a > side.height / 2]
            held = {cell: words for cell, words in grid.sort(_anchored(side.words)).items() if cell not in tall}
            turned = [grid.sort((word, *_turned(word, other, side)) for word in other.words) for other in others]
            if len(grid.xs) < 3 or any(len(cells) > len(held) for cells in turned) or not _is_table(grid, held, side):
                continue
            for other, cells in zip(others, turned, strict=True):
                for cell, words in cells.items():
                    x, y, half = cell.left + 2, cell.top + 2, words[0].size / 2
                    label = replace(words[0], left=x, top=y - half, right=x + 1, bottom=y + half)
                    held.setdefault(cell, []).append(replace(label, text=cell_text(words)))
                    other.remove(words)
            table, order = _ruled_table(grid, held, side), min(words[0].order for words in held.values())
            box, text = table.box._replace(bottom=table.box.top + table.size), " ".join(chain(*table.rows))
            side.words.append(Word(text, *box, table.size, order=order, table=table))
    for side in sides:
        side.askew = [_turned(word, other, side) for other in sides if other is not side for word in other.words]
        side.askew += [(word.left, word.bottom) for word in side.slanted if word.size <= LARGEST_LABEL]


def _is_table(grid: Grid, held: dict[Box, list[Word]], page: Page) -> bool:
    """A frame around text is none, but the rest of one cell from the page before is."""
    if held and grid.ys[0] < 0.2 * page.height and all(cell.left > grid.xs[0] for cell in held) and len(grid.ys) == 2:
        return True
    is_frame = len(held) < 4 and any(Box.around(words).height > 0.6 * page.height for words in held.values())
    return len(held) > 1 and not is_frame


def _ruled_table(grid: Grid, held: dict[Box, list[Word]], page: Page) -> Table:
    xs, top = grid.xs, grid.ys[0]
    page.remove([word for words in held.values() for word in words])
    rows = []
    # A header may be shaded instead of ruled, and then lies just above the grid.
    near = [word for word in page.words if top - 1.5 * word.size < word.middle < top and not word.table]
    for line in rows_of(near)[-1:]:
        labels = [word for part in parts_of(line) if part[0].left < xs[-1] and part[-1].right > xs[0] for word in part]
        if labels and len(_columns_filled(labels, xs)) >= max(len(xs) - 2, 2):
            rows.append([[word for word in labels if a <= word.left + 1 < b] for a, b in pairwise(xs)])
            top = labels[0].top
            page.remove(labels)
    places = list(grid.cells())
    heights = Counter(cell for cells in places for cell in set(cells))
    # Names may stand beside a grid's rows with no lines between them.
    lists = {cell for cell, words in held.items() if heights[cell] > 2 and _is_list(words, heights[cell], grid.ys)}
    for cells, above, (upper, lower) in zip(places, [[], *places], pairwise(grid.ys), strict=False):
        row = [[w for w in held.get(cell, []) if cell not in lists or upper <= w.middle < lower] for cell in cells]
        for column, (left, right) in enumerate(pairwise(xs)):
            if cells.count(cells[column]) > 1 and _lacks_lines(row[column], xs):
                row[column] = [word for word in row[column] if left <= word.left + 1 < right]
        rows += _unstacked(row) if any(row) and (cells != above or lists & {*cells}) else []
    return table_of(rows, list(pairwise(xs)), Box(xs[0], top, xs[-1], grid.ys[-1]), page)


def _anchored(words: list[Word]) -> Iterator[tuple[Word, float, float]]:
    """Text that overflows its cell belongs where its phrase begins."""
    last, x = None, 0.0
    for word in words:
        is_in_phrase = last and last.spaced and word.run == last.run and 0 < word.left - last.right < 0.4 * word.size
        if not (is_in_phrase and word.run):
            x = min((word.left + word.right) / 2, word.left + word.size)
        last = word
        yield word, x, word.middle


def _turned(word: Word, source: Page, target: Page) -> tuple[float, float]:
    x, y, width, height = (word.left + word.right) / 2, word.middle, source.width, source.height
    for _ in range((target.angle - source.angle) % 360 // 90):
        x, y, width, height = height - y, x, height, width
    return x, y


def _is_list(words: list[Word], height: int, ys: list[float]) -> bool:
    lines = rows_of(words)
    rows = {bisect_right(ys, line[0].middle) for line in lines if not line[0].text[0].islower()}
    return len(rows) > max(0.8 * height, 0.8 * len(lines), 3)


def _lacks_lines(words: list[Word], xs: list[float]) -> bool:
    """Banded tables leave out the lines of every other row, which is no merged cell."""
    filled = [len(_columns_filled(row, xs)) for row in rows_of(words)]
    return bool(filled) and min(filled) > 0 and max(filled) > 1


def _columns_filled(row: PrintedRow, xs: list[float]) -> set[int]:
    """None at all if some text crosses a column's edge."""
    spans = [(bisect_right(xs, part[0].left + 1), bisect_right(xs, part[-1].right - 1)) for part in parts_of(row)]
    return {first for first, _ in spans} if all(0 < first == last < len(xs) for first, last in spans) else set()


def _grids(rules: list[Box]) -> Iterator[Grid]:
    down = [_flipped(rule) for rule in _joined([_flipped(rule) for rule in rules if rule.is_upright])]
    across = _joined([rule for rule in rules if not rule.is_upright]) if down else []
    if len(down) * len(across) > MOST_CROSSINGS:
        return
    groups: list[set[Box]] = []
    for rule in down:
        level = (line for line in across if rule.top - SNAP <= line.top <= rule.bottom + SNAP)
        met = {line for line in level if line.left - SNAP <= rule.left <= line.right + SNAP}
        linked = [group for group in groups if group & met]
        groups = [*(group for group in groups if not group & met), met.union([rule], *linked)] if met else groups
    for group in sorted(groups, key=min):
        yield Grid([rule for rule in group if not rule.is_upright], [rule for rule in group if rule.is_upright])


def _joined(rules: list[Box]) -> list[Box]:
    """Make one line of level ones that nearly touch: a border is often drawn cell by cell."""
    level, levelled = -1e9, []
    for rule in sorted(rules, key=lambda rule: rule.middle):
        level = level if rule.middle - level <= SNAP else rule.middle
        levelled.append((level, rule.left, rule.right))
    lines: list[Box] = []
    for y, left, right in sorted(levelled):
        if lines and lines[-1].top == y and left <= lines[-1].right + SNAP:
            lines[-1] = lines[-1]._replace(right=max(right, lines[-1].right))
        else:
            lines.append(Box(left, y, right, y))
    return lines


def _flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _edges(lines: list[float], ends: list[float]) -> list[float]:
    outer = [end for end in (min(ends), max(ends)) if not min(lines) - 2 * SNAP < end < max(lines) + 2 * SNAP]
    return sorted({*lines, *outer})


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
            yield (table := _aligned_table(parts[start:end], spans, page))
            if _starts_afresh(table):
                page.doubt("what was read as one table may be two, side by side")
            start = end
        else:
            yield Line(rows[start], page, margin)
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
        is_drawn_first = 0 < first.order < parts[index - 1][-1][-1].order  # before the cells beside the line above
        if split[index]:
            if index > end and gap > 0.7 and _is_bold(parts[index]):
                break  # the header of the next table
            end, columns = index + 1, wider
        elif index == end and gap < 0.5 and (first.left > spans[0][1] or first.text[0].islower() or is_drawn_first):
            end, columns = index + 1, wider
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
    return sum(rule.width for rule in between) > 0.9 * Box.around(chain(*rows)).width


def _aligned_table(parts: list[list[PrintedRow]], spans: list[Span], page: Page) -> Table:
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
    return table_of(grid, spans, Box.around(words), page, is_underlined=underlines[1:3] == [True, False])


def _goes_on(row: Cells, line: Cells, follows: dict[int, Word]) -> bool:
    """Whether a line carries on a row, in a table that is drawn cell by cell."""
    filled = [(above, cell) for above, cell in zip(row, line, strict=True) if cell]
    last = max(word.order for cell in row for word in cell)
    is_unbroken = all(follows.get(id(cell[0])) is above[-1] for above, cell in filled if above)
    # A cell that is centred between its neighbours' lines is drawn before one of them, or after one that ends lower.
    centred = (cell[0].order < last or follows.get(id(cell[0]), cell[0]).top > cell[0].top + 2 for _, cell in filled)
    return is_unbroken and (any(above for above, _ in filled) or any(centred))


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
