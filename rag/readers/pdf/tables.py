"""Make a table of the words in its cells, and find the tables that are drawn as a grid."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from rag.readers.pdf.layout import (
    Box,
    Page,
    PrintedRow,
    Span,
    Table,
    Word,
    box_of,
    is_upright,
    join_lines,
    line_of,
    parts_of,
    rows_of,
    text_of,
)
from rag.spelling import english_words

FIGURE = re.compile(r"(?:[A-Z]{3} ?|[^\w\s•☐☒☑]{1,2} ?)?\d")
ADDRESS = re.compile(r"\S+(?:@|://)\S*")
ADDRESS_END = re.compile(r"(?!www\.)[a-z.][a-z\d./-]*")
LONGEST_FIGURE = 4  # words

Cells = list[list[Word]]

SNAP = 3  # points within which two lines are one
MOST_CROSSINGS = 20_000  # more is a chart or a map
LARGEST_LABEL = 16  # larger slanted text is a watermark


def _cell_text(words: list[Word]) -> str:
    lines: list[tuple[str, bool]] = []
    for row in rows_of(words):
        text = text_of(row)
        # A narrow cell breaks an address anywhere.
        is_open = lines and not lines[-1][1] and ADDRESS.fullmatch(lines[-1][0])
        if is_open and ADDRESS_END.fullmatch(text) and (len(text) < 2 or text.rstrip(".") not in english_words()):
            text = lines.pop()[0] + text
        lines.append((text, row[-1].spaced))
    return join_lines(lines)


def table_of(rows: list[Cells], columns: list[Span], box: Box, page: Page, is_underlined: bool = False) -> Table:
    """`is_underlined` says that a line runs under the first row alone."""
    filled = [cell for row in rows for cell in row if cell]
    bold = [cell for cell in filled if all(word.bold for word in cell if any(map(str.isalnum, word.text)))]
    # A header may stand out by its font or its shade alone.
    first, *others = ({(cell[0].font, page.shade_at(cell[0])) for cell in row[1:] if cell} for row in rows[:4])
    if is_underlined or (len(first) == 1 and len(others) > 1 and not any(first & looks for looks in others)):
        bold += rows[0]
    texts = [[_cell_text(cell) for cell in row] for row in rows]
    return Table(texts, box, columns, line_of(max(filled, key=len)).size, set(map(_cell_text, bold)) - {""})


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
        if is_at_top := beside[0][0] is names[0]:
            cuts = [line[0].top for line in lines[1:]]
        else:
            cuts = [line[0].bottom for line in lines[:-1]]
        if is_at_top and any(found[0][0].text[0].islower() > names[0][0].text[0].islower() for found in beside):
            continue
        return [
            [[w for w in cell if bisect_right(cuts, w.middle) == row] for cell in cells] for row in range(len(lines))
        ]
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
            tops = {
                (a, b): top if any(rule.left < (a + b) / 2 < rule.right for rule in roofs) else tops.get((a, b), top)
                for a, b in pairwise(edges)
            }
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
                    label = replace(
                        words[0], text=_cell_text(words), left=x, top=y - half, right=x + 1, bottom=y + half
                    )
                    held.setdefault(cell, []).append(label)
                    other.remove(words)
            table, order = _table(grid, held, side), min(words[0].order for words in held.values())
            box, text = table.box._replace(bottom=table.box.top + table.size), " ".join(chain(*table.rows))
            side.words.append(Word(text, *box, table.size, order=order, table=table))
    for side in sides:
        side.askew = [_turned(word, other, side) for other in sides if other is not side for word in other.words]
        side.askew += [(word.left, word.bottom) for word in side.slanted if word.size <= LARGEST_LABEL]


def _is_table(grid: Grid, held: dict[Box, list[Word]], page: Page) -> bool:
    """A frame around text is none, but the rest of one cell from the page before is."""
    if held and grid.ys[0] < 0.2 * page.height and all(cell.left > grid.xs[0] for cell in held) and len(grid.ys) == 2:
        return True
    is_frame = len(held) < 4 and any(box_of(words).height > 0.6 * page.height for words in held.values())
    return len(held) > 1 and not is_frame


def _table(grid: Grid, held: dict[Box, list[Word]], page: Page) -> Table:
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
    down = [_flipped(rule) for rule in _joined([_flipped(rule) for rule in rules if is_upright(rule)])]
    across = _joined([rule for rule in rules if not is_upright(rule)]) if down else []
    if len(down) * len(across) > MOST_CROSSINGS:
        return
    groups: list[set[Box]] = []
    for rule in down:
        met = {
            line
            for line in across
            if rule.top - SNAP <= line.top <= rule.bottom + SNAP and line.left - SNAP <= rule.left <= line.right + SNAP
        }
        linked = [group for group in groups if group & met]
        groups = [*(group for group in groups if not group & met), met.union([rule], *linked)] if met else groups
    for group in sorted(groups, key=min):
        yield Grid([rule for rule in group if not is_upright(rule)], [rule for rule in group if is_upright(rule)])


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
