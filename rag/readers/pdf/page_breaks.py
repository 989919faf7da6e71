"""Join the parts of a table that a page break divides: further rows, or further columns as a spreadsheet prints."""

from itertools import pairwise, takewhile

from rag.readers.pdf.layout import SENTENCE_END, Box, Flow, Line, Page, Span, Table, join_lines
from rag.readers.pdf.tables import FIGURE
from rag.readers.tables import DATE

SLACK = 3  # points
FOOT = 0.75  # of a page's height; a table that ends below it was cut off
SHORTEST_PROSE = 30  # characters


def join_rows(flow: Flow) -> Flow:
    joined: Flow = []
    for part in flow:
        earlier = [p for p in joined[-8:] if isinstance(p, Table) or p.page == part.page or p.size >= part.size]
        above = earlier[-1] if earlier else None  # footnotes may lie between
        if not (isinstance(above, Table) and isinstance(part, Table) and _append(above, part)):
            joined.append(part)
    return joined


def _append(table: Table, more: Table) -> bool:
    """Add the rows of the next page or column, if they are in the same columns."""
    is_next_column = more.page == table.last_page and table.foot > FOOT and more.box.top < table.box.top - SLACK
    if more.page != table.last_page + 1 and not is_next_column:
        return False
    columns = max(table.columns, more.columns, key=len)
    shift = more.columns[0][0] - table.columns[0][0]  # facing pages may have different margins
    if more.rows[0] == table.rows[0]:
        old, new = table.rows, more.rows
    elif len(columns) == len(table.columns):
        old, new = table.rows, _fitted(more, columns, 0) or _fitted(more, columns, -shift)
    else:
        old, new = _fitted(table, columns, shift), more.rows
    if not old or not new:
        return False
    repeated = list(takewhile(lambda row: row in old[:1] or (row in old[:3] and len(set(row) - {""}) > 1), new))
    table.bold |= more.bold | {cell for row in repeated for cell in row if cell}
    new = new[len(repeated) :]
    is_header = bool(new) and not repeated and len(cells := set(new[0]) - {""}) > 1 and cells <= more.bold
    if new and not is_header and _is_rest(old, new):
        old[-1] = [join_lines((cell, False) for cell in pair if cell) for pair in zip(old[-1], new.pop(0), strict=True)]
    elif len(old) > 1 and (is_header or (new and new[0][0] and not repeated and table.foot < FOOT)):
        new.insert(0, [""] * len(columns))  # the rows after it may have a header of their own
    # A merged cell has its text on one page only.
    for row in takewhile(lambda row: any(row) and not row[0], new if len(old) > 1 else []):
        row[0] = old[-1][0]
    for row in takewhile(lambda row: not row[0], reversed(old[1:] if new else [])):
        row[0] = new[0][0]
    table.rows, table.breaks = old + new, table.breaks + [len(old)] * (more.page - table.page - len(table.breaks))
    table.columns, table.box, table.foot, table.last_page = columns, more.box, more.foot, more.last_page
    return True


def _fitted(table: Table, columns: list[Span], shift: float) -> list[list[str]]:
    """Return its rows in the columns of another part, which may have more; or none if they do not fit."""
    own = [(left + shift, right + shift) for left, right in table.columns]
    under = [[i for i, span in enumerate(own) if _overlaps(span, column)] for column in columns]
    # Ruled columns touch each other, and keep their edges from page to page.
    are_ruled = all(a[1] == b[0] for spans in (own, columns) for a, b in pairwise(spans))
    has_moved = are_ruled and any(all(abs(left - edge) > 2 * SLACK for edge, _ in columns) for left, _ in own)
    if has_moved or max(map(len, under)) > 1 or len({i for found in under for i in found}) < len(own):
        return []
    return [[row[found[0]] if found else "" for found in under] for row in table.rows]


def _overlaps(a: Span, b: Span) -> bool:
    return min(a[1], b[1]) - max(a[0], b[0]) > 0.3 * min(a[1] - a[0], b[1] - b[0])


def _is_rest(old: list[list[str]], new: list[list[str]]) -> bool:
    """Whether a page's first row finishes the last row of the page before."""
    pairs = [(above, cell) for above, cell in zip(old[-1], new[0], strict=True) if cell]
    if not new[0][0] and all(len(above) > SHORTEST_PROSE or cell[0].islower() for above, cell in pairs):
        return True
    # Either a name goes on, or a sentence does.
    return any(
        cell[:1].islower() and not SENTENCE_END.search(above) and not any(other[:1].islower() for other in others)
        for column, (cell, above, *others) in enumerate(zip(new[0], old[-1], *old[-4:], *new[1:4], strict=True))
        if len(above) > (SHORTEST_PROSE if column else 0)
    )


def with_lone_column(parts: Flow, flow: Flow, page: Page) -> Flow:
    """A page that holds nothing but a line beside each row on one page of the table before it."""
    lines = [part for part in parts if isinstance(part, Line)]
    if not len(parts) == len(lines) > 2 or any(line.text.endswith(".") for line in lines):
        return parts
    first, last = lines[0], lines[-1]
    for table in reversed(flow):
        if not isinstance(table, Table):
            break
        moved = max(abs(first.top - table.box.top), abs(last.bottom - table.box.bottom))
        if len(table.rows) == len(lines) and moved <= first.size:
            box = Box(first.left, table.box.top, max(line.right for line in lines), table.box.bottom)
            bold = {line.text for line in lines if line.bold}
            return [Table([[line.text] for line in lines], box, [(box.left, box.right)], first.size, bold, page)]
    return parts


def join_columns(flow: Flow) -> tuple[Flow, list[int], list[int]]:
    """Also return the pages whose columns were joined, and those that may hold further columns but were not."""
    flow, joined, doubtful = list(flow), [], []
    index = 1
    while index < len(flow):
        pairs = _pairs(flow, index)
        pages = [right.page for _, right in pairs]
        if pairs and _lacks_labels(pairs[0][1]) and _has_header(pairs[0][1]):
            for left, right in pairs:
                left.rows = [a + b for a, b in zip(left.rows, right.rows, strict=True)]
                left.columns = [*left.columns, *((left.page_width + a, left.page_width + b) for a, b in right.columns)]
                left.bold, left.last_page = left.bold | right.bold, right.page
            del flow[index : index + len(pairs)]
            joined += pages
            continue
        if pairs and (_lacks_labels(pairs[0][1]) or _had_no_room(*pairs[0])):
            doubtful += pages
        index += len(pairs) or 1
    return flow, joined, doubtful


def _pairs(flow: Flow, index: int) -> list[tuple[Table, Table]]:
    """The pages of the table that ends here, each with a page of the same rows from the table that starts here."""
    last, first = flow[index - 1], flow[index]
    if not isinstance(last, Table) or not isinstance(first, Table):
        return []
    if first.page != last.last_page + 1 or _runs_on(last, first):
        return []
    lefts = [last]
    while index > len(lefts) and isinstance(part := flow[index - len(lefts) - 1], Table) and _runs_on(part, lefts[0]):
        lefts.insert(0, part)
    rights = [part for part in flow[index : index + len(lefts)] if isinstance(part, Table)]
    if len(rights) < len(lefts) or lefts[0].rows[0][0] == first.rows[0][0]:  # repeated labels make it whole
        return []
    pairs = list(zip(lefts, rights, strict=True))
    is_level = all(abs(a.box.height - b.box.height) < SLACK and len(a.rows) == len(b.rows) for a, b in pairs)
    return pairs if is_level and len(first.rows) > 1 else []


def _runs_on(table: Table, more: Table) -> bool:
    is_cut_off = table.foot > FOOT and not set(more.rows[0]) <= more.bold
    fits = len(more.columns) == len(table.columns) and bool(_fitted(more, table.columns, 0))
    goes_on = fits and (is_cut_off or not _has_header(more))
    return more.page > table.page and (goes_on or more.rows[0] == table.rows[0])


def _has_header(table: Table) -> bool:
    """A bold row, or words alone above a column of figures."""
    top, *body = ([any(map(str.isdigit, cell)) for cell in row] for row in table.rows)
    above_figures = bool(body) and not any(top) and all(table.rows[0]) and any(map(all, zip(*body, strict=True)))
    return above_figures or set(table.rows[0]) <= table.bold


def _lacks_labels(table: Table) -> bool:
    """Its first column cannot name its rows."""
    firsts = [row[0] for row in table.rows[1:]]
    are_figures = all(FIGURE.match(cell) or DATE.search(cell) or not cell for cell in firsts)
    return len(table.columns) == 1 or are_figures or len(set(firsts)) < len(firsts)


def _had_no_room(left: Table, right: Table) -> bool:
    return left.box.right + right.columns[1][0] - right.columns[0][0] > left.page_width - left.box.left
