"""Turn a grid of cells into rows. A cell is labelled only where the file marks a header or leaves no doubt."""

import re
from collections.abc import Container, Iterator
from itertools import accumulate, groupby, pairwise
from typing import Literal

from rag.documents import Block, Row, without_addresses
from rag.readers.limits import check_cells, check_text_size

Cells = list[str]
Kind = Literal["", "none", "year", "date", "number", "amount", "words"]

LONGEST_LABEL = 100
HEADER_LEVELS = 3
YEAR = re.compile(r"(?:19|20|25)\d\d(?:[-/–]\d{2,4})?")  # Thai years are in the 2500s
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DATE = re.compile(rf"\b(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|{MONTH} \d\d?(?!\d)|\d\d? {MONTH})", re.IGNORECASE)
NO_FIGURE = re.compile(r"none|nil|n/?a|unlimited|no limit|tb[acd]|yes|no|varies|\W+|ไม่มี|ไม่จำกัด", re.IGNORECASE)
UNIT = re.compile(r"[(\[]\D+[)\]]")
NUMBER = re.compile(r"[-+–<>\d.,/ ]+")
AMOUNT = re.compile(r"(?:[A-Z]{3}|\W)? ?\d")
FIGURES = {"year", "date", "number", "amount"}


def table_blocks(
    rows: list[Cells],
    *,
    sheet: str = "",
    has_header: bool = False,
    header_is_usual: bool = False,
    bold: Container[str] = (),
) -> list[Block]:
    """Return a table's titles as paragraphs, and its rows. A merged cell's text stands in each place that it covers.

    `has_header`: the file marks the first row as a header. `header_is_usual`: the format has one by custom, so the
    first row is one unless it looks like data. `bold` has the texts of the cells that stand out, by weight or shade.
    """
    blocks, size = [], 0
    tables = (
        (part, is_new or i > 0)
        for table, is_new in _tables(_trimmed(rows), bold)
        for i, part in enumerate(_cut_at_headers(table, bold))
    )
    width = max(map(len, map(_values, rows)), default=0)
    for number, (table, is_plainly_new) in enumerate(tables):
        # A header by custom is in doubt above a wider table, and on a sheet, where it could have been bold.
        may_be_terms = (bool(sheet) or (width > 2 and not number)) and _is_two_columns_of_words(table)
        is_usual = header_is_usual and is_plainly_new and not may_be_terms
        for part in _parts(_trimmed(table), has_header and not number, is_usual, bold):
            row, text = (part, part.line) if isinstance(part, Row) else (None, part)
            check_text_size(size := size + len(text))
            blocks.append(Block("row" if row else "paragraph", text, sheet=sheet, row=row))
    return blocks


def _is_two_columns_of_words(rows: list[Cells]) -> bool:
    full = [values for values in map(_values, rows) if len(values) > 1]
    worded = sum(_kind(values[1]) == "words" for values in full[1:])
    return all(len(values) == 2 for values in full) and 2 * worded >= len(full) - 1


def _trimmed(rows: list[Cells]) -> list[Cells]:
    """Return rows of one length, without the columns that are empty or only repeat their neighbour."""
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell.strip()})
    check_cells(len(used) * len(rows))
    columns = [[" ".join(row[column].split()) if column < len(row) else "" for row in rows] for column in used]
    return [list(row) for row in zip(*(column for column, _ in groupby(columns)), strict=True)]


def _tables(rows: list[Cells], bold: Container[str]) -> Iterator[tuple[list[Cells], bool]]:
    """Yield each table, and whether it is plainly a new one. An empty row is spacing if the rows after it fit in."""
    table: list[Cells] = []
    above: list[Cells] = []  # its full rows
    is_plainly_new, has_sections = True, False
    for part in (list(group) for filled, group in groupby(rows, key=any) if filled):
        full = [row for row in part if len(_values(row)) > 1]
        # One term and its value, such as "Owner | HR", over a wider table.
        is_detail = len(above) == 1 and len(full) > 1 and above[0][0] and len(_values(above[0])) == 2
        if is_detail and all(full[0]) and not all(above[0]) and set(map(_kind, full[0])) <= {"words", "year"}:
            yield table, False
            table, above = [], []
        elif len(above) > 1 and len(full) > 1 and full[0] != above[0]:
            known = [*above[:HEADER_LEVELS], *above[-HEADER_LEVELS:]]
            is_wider = any(cell and not any(row[i] for row in known) for i, cell in enumerate(full[0]))
            typed = [i for i in range(len(full[0])) if all(_kind(row[i]) in FIGURES for row in above[1:][-2:])]
            is_new = is_wider and all(_kind(cell) in ("", "words") for cell in full[0])
            is_new |= _stands_out(full, bold) or any(_kind(full[0][i]) == "words" for i in typed)
            has_title = len(_values(part[0] if part[0] != full[0] else table[-1])) == 1
            if is_new or (has_title and not has_sections and not typed):
                titles = [table.pop()] if len(_values(table[-1])) == 1 else []
                yield table, is_plainly_new
                table, above, is_plainly_new, has_sections = titles, [], is_wider or (is_new and has_title), False
        for row in part:
            is_among_rows = bool(above) and row is not part[0] and row is not part[-1]
            has_sections |= _is_alone(row) and (len(above) == 1 or is_among_rows)
            above += [row] if len(_values(row)) > 1 else []
        table += part
    if table:
        yield table, is_plainly_new


def _cut_at_headers(rows: list[Cells], bold: Container[str]) -> Iterator[list[Cells]]:
    """A second header shows two of three signs: it stands out, starts as the first did, and stands over figures."""
    full = [i for i, row in enumerate(rows) if len(_values(row)) > 1]
    head, start = [rows[i] for i in full[:HEADER_LEVELS]], 0
    first_whole = next((i for i in full if all(rows[i])), None)
    for before, i, after, further in zip(full[1:], full[2:], full[3:], [*full[4:], None], strict=False):
        row, above = rows[i], rows[before]
        if row in head[:2] and not start:
            continue
        is_alike = row[0] == head[0][0] != above[0]
        stands_out = _stands_out([row, rows[after]], bold) and _stands_out([row, above], bold)
        # So does the first row to fill every column, under narrower ones such as a policy's details.
        stands_out |= i == first_whole and not any(rows[j][-1] for j in full if j < i) and not _continues(above, row)
        if not (is_alike or stands_out) or any(_kind(cell) not in ("", "words", "year") for cell in row):
            continue
        # One figure makes no column: a row may be bold only for emphasis.
        below = [rows[after]] if is_alike else [rows[after], rows[further or before]]
        if (is_alike and stands_out) or _contrasts(row, below):
            yield rows[start : before + 1]
            start = before + 1
    yield rows[start:]


def _parts(rows: list[Cells], is_marked: bool, is_usual: bool, bold: Container[str]) -> Iterator[Row | str]:
    width = max(len(_values(row)) for row in rows)
    start = 0
    while start < len(rows) and _is_title(rows[start], rows[start + 1 : start + 3], width):
        start += 1
    titles, rows = rows[:start], rows[start:]
    if rows and not is_marked and _holds_pairs(rows, bold):
        rows, is_usual = [row[i : i + 2] for row in rows for i in range(0, len(row), 2) if row[i]], False
    header = _header(rows, is_marked and not titles, is_usual or is_marked, bold) if len(rows) > 1 else []
    if rows and not header and titles and _is_alone(titles[-1]) and any(map(_is_alone, rows[:-1])):
        rows.insert(0, titles.pop())  # the first of the table's sections
    yield from (" ".join(_values(row)) for row in titles)
    if not rows:
        return
    linked_labels = _labels(header) if header else [""] * len(rows[0])
    labels = tuple(map(without_addresses, linked_labels))
    body = [row for row in rows[len(header) :] if row not in header]  # it is repeated after a page break
    yield from _rows(body, labels, bold) if body else (" ".join(_values(row)) for row in header)
    # A label's link is given once, rather than in every row.
    yield from (label for label in dict.fromkeys(linked_labels) if label not in labels)


def _rows(body: list[Cells], labels: tuple[str, ...], bold: Container[str]) -> Iterator[Row | str]:
    """A section's name becomes a first cell, with no label, of each row under it."""
    is_divided = _is_alone(body[0]) and any(map(_is_alone, body[1:]))
    names = {
        i
        for i, (row, below) in enumerate(pairwise(body))
        if _is_alone(row) and not _is_alone(below) and len(row[0]) <= LONGEST_LABEL and not row[0].endswith(".")
        # Otherwise it may be a row whose other cells are blank.
        if is_divided or row[-1] or (row[0] in bold and below[0] not in bold)
    }
    section = ""
    for i, row in enumerate(body):
        if i in names:
            section = row[0].rstrip(": ")
        elif _is_alone(row):
            section = "" if row[-1] else section
            yield row[0]
        else:
            yield Row((section, *row), ("", *labels)) if names else Row(tuple(row), labels)


def _holds_pairs(rows: list[Cells], bold: Container[str]) -> bool:
    """Whether each row is terms and their values in turn, as in the box of details at the head of a policy."""
    if len(rows[0]) < 4 or len(rows[0]) % 2:
        return False
    pairs = [(row[i], row[i + 1]) for row in rows for i in range(0, len(row), 2) if row[i] or row[i + 1]]
    return all(
        term.endswith(":") or (term and term in bold and (not value or value not in bold)) for term, value in pairs
    )


def _is_title(row: Cells, following: list[Cells], width: int) -> bool:
    if width == 1:
        return True
    if len(_values(row)) == 1:
        labels_a_group = not row[0] and following and (width == 2 or _continues(row, following[0]))
        return not labels_a_group
    if row[0].endswith(":") and len(_values(row)) == 2 < width:  # "Updated:", and a date
        return True
    is_band = len(_values(row)) < width and all(": " in cell for cell in _values(row))  # "Owner: HR", merged
    if is_band or not following or _continues(row, following[0]):
        return is_band
    is_sparse = 2 * sum(map(bool, row)) <= width < 2 * len(_values(following[0]))
    is_above_header = not row[-1] and all(following[0]) and bool(_contrasts(following[0], following[1:]))
    return is_sparse or is_above_header


def _is_alone(row: Cells) -> bool:
    """Whether it is a name across the whole row. The same figure in every column is a coincidence."""
    is_name = any(map(str.isalpha, row[0])) or bool(YEAR.fullmatch(row[0]))
    return is_name and set(row[1:]) in ({""}, {row[0]})


def _header(rows: list[Cells], is_marked: bool, is_usual: bool, bold: Container[str]) -> list[Cells]:
    count = 1
    while count < min(HEADER_LEVELS, len(rows) - 1) and _continues(rows[count - 1], rows[count]):
        count += 1
    if count == 1 and _names_columns_under_groups(rows) and not _stands_out(rows, bold):
        count = 2
    top, body = rows[0], [row for row in rows[1:] if not _is_alone(row) and row != rows[0]] or rows[1:]
    has_bold_terms = len(top) == 2 and all(row[0] in bold for row in body)  # and the first value may be bold too
    is_bold = _stands_out([top, *body[:1]], bold) and not has_bold_terms and not any(map(_is_prose, top))
    is_bold &= len(top[0].rstrip(".:")) > 1 or not top[-1].endswith("?")  # "Q", and a question
    if is_marked or count > 1 or not top[0] or is_bold:
        return rows[:count]
    if _is_data(top, body, bold):
        return []
    contrasts = _contrasts(top, body)
    if len(top) == 2:  # often terms and their values, of which the first may be in words: "Hotel | At cost"
        is_certain = len(contrasts) == 2 or "number" in contrasts or _kind(top[1]) == "year"
    else:
        is_certain = bool(contrasts)
    return rows[:1] if is_certain or is_usual or top in rows[2:] else []


def _names_columns_under_groups(rows: list[Cells]) -> bool:
    """Whether the first row has merged cells, and the second is all words above columns of figures."""
    is_merged = len(_values(rows[0])) < sum(map(bool, rows[0]))
    return is_merged and set(map(_kind, rows[1])) == {"words"} and len(_contrasts(rows[1], rows[2:])) > 1


def _stands_out(rows: list[Cells], bold: Container[str]) -> bool:
    first, *others = (all(cell in bold for cell in _values(row)) for row in rows[:2])
    return first and not any(others)


def _is_prose(cell: str) -> bool:
    cell = without_addresses(cell)
    return len(cell) > LONGEST_LABEL or (cell.endswith(".") and cell.count(" ") > 2)


def _is_data(top: Cells, body: list[Cells], bold: Container[str]) -> bool:
    """Whether the first row is like those under it, or could label nothing."""
    if any(map(_is_prose, top)):
        return True
    if len(top) == 2 and (top[0].endswith(":") or (top[0] in bold and top[1] not in bold)):
        return True
    terms = [row[0] for row in (top, *body)]
    are_codes = all(term.isupper() and " " not in term for term in terms) and not top[-1].isupper()
    if len(top) == 2 and (are_codes or all(term.endswith("?") for term in terms)):
        return True
    columns = [(_kind(cell), {_kind(row[i]) for row in body} - {""}) for i, cell in enumerate(top)]
    if len(top) == 2:
        return any(below and kind in ("date", "number", "amount", "none") for kind, below in columns)
    return any(kind in below if kind in FIGURES else kind == "none" and below for kind, below in columns)


def _contrasts(top: Cells, body: list[Cells]) -> list[Kind]:
    """Return the kind of each column that holds only figures, or only yes and no, under a cell of another kind."""
    found: list[Kind] = []
    for i, cell in enumerate(top):
        kinds = {_kind(row[i]) for row in body} - {""}
        figures = kinds - {"none"}
        if cell and kinds and figures <= FIGURES and _kind(cell) not in (*kinds, "none"):
            found.append(min(figures or kinds))
    return found


def _kind(cell: str) -> Kind:
    cell = without_addresses(cell)
    if not cell:
        return ""
    if NO_FIGURE.fullmatch(cell):
        return "none"
    if YEAR.fullmatch(cell):
        return "year"
    if DATE.search(cell[:30]):
        return "date"
    return "number" if NUMBER.fullmatch(cell) else "amount" if AMOUNT.match(cell) else "words"


def _continues(upper: Cells, lower: Cells) -> bool:
    """Whether `lower` divides the groups that `upper` names, and leaves its other columns alone, or gives units."""
    if not lower[0] and any(lower) and all(UNIT.fullmatch(cell) for cell in lower if cell):
        return True
    spread = _spread(upper)
    grouped = {i + side for i, (a, b) in enumerate(pairwise(spread)) if a and a == b for side in (0, 1)}
    divided = any(i + 1 in grouped and lower[i] and lower[i + 1] not in ("", lower[i]) for i in grouped)
    others = [i for i, cell in enumerate(upper) if i not in grouped and cell]
    is_merged = any(a and a == b for a, b in pairwise(upper))
    is_grouping = bool(others) or is_merged or not upper[0] or len(_values(upper)) > 1
    return divided and is_grouping and all(lower[i] in ("", upper[i]) for i in others)


def _labels(header: list[Cells]) -> Cells:
    levels = [*map(_spread, header[:-1]), header[-1]]
    return [", ".join(dict.fromkeys(filter(None, column))) for column in zip(*levels, strict=True)]


def _spread(row: Cells) -> Cells:
    """A group's name, written once, holds for the empty cells to its right."""
    spread: Iterator[str] = accumulate(row, lambda before, cell: cell or before)
    return list(spread)


def _values(row: Cells) -> Cells:
    return [cell for cell, _ in groupby(row) if cell]
