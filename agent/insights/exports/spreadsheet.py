"""CSV that a spreadsheet opens with its text intact and runs none of."""

import csv
from collections.abc import Iterable, Iterator
from io import StringIO

# Excel's limit. It spills a longer cell into rows of its own, where the rest could be read as a formula.
MAX_CELL = 32_767
CUT_SHORT = " [cut short]"
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    # Without the byte-order mark, Excel reads UTF-8 as the computer's old code page.
    yield "\ufeff" + _line(header, quote_all=False)
    for row in rows:
        yield _line(row, quote_all=True)


def _line(cells: Iterable[object], quote_all: bool) -> str:
    line = StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.replace("\0", "")
    if text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_SIGNS):
        text = "'" + text
    units = text.encode("utf-16-le", "replace")  # as Excel counts
    if len(units) > 2 * MAX_CELL:
        return units[: 2 * (MAX_CELL - len(CUT_SHORT))].decode("utf-16-le", "ignore") + CUT_SHORT
    return text
