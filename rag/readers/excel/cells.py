"""The text of each cell on a sheet, with its number format, its link and the look of its letters applied."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.styles import Font
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.worksheet._reader import WorkSheetParser

from rag.readers.excel.display import display
from rag.readers.excel.format_codes import BUILT_IN, section_for
from rag.readers.excel.layout import Layout
from rag.readers.excel.moments import is_moment
from rag.readers.limits import check_cells
from rag.readers.spans import Shift
from rag.readers.styled_text import StyledSpan

Place = tuple[int, int]  # row and column, from 1

SHIFTS: dict[str, Shift] = {"superscript": "raised", "subscript": "lowered"}
LAST_SERIAL = 2_950_000  # of a day before the year 10000, in either epoch
ESCAPED_BREAK = re.compile(r"_x000[9AD]_")


def sheet_cells(sheet: ReadOnlyWorksheet) -> Iterator[tuple[Place, list[StyledSpan]]]:
    for place, value, style_id in _values(sheet):
        yield place, list(_spans(value, style_id, sheet.parent))


def date_cells(sheet: ReadOnlyWorksheet) -> Iterator[tuple[Place, date]]:
    """Yield the day that each date cell holds, however it is shown."""
    book = sheet.parent
    for place, value, style_id in _values(sheet):
        if isinstance(value, int | float) and 1 <= value < LAST_SERIAL and not isinstance(value, bool):
            section, _ = section_for(value, _number_format(style_id, book) or "General")
            value = from_excel(value, book.epoch) if is_moment(section) else value
        if isinstance(value, date):
            yield place, date(value.year, value.month, value.day)


def _values(sheet: ReadOnlyWorksheet) -> Iterator[tuple[Place, object, int]]:
    with sheet._get_source() as source:
        # The sheet's own rows have numbers already made into dates, by a guess that misses regional formats.
        for _, row in WorkSheetParser(source, sheet._shared_strings, data_only=True, rich_text=True).parse():
            for cell in row:
                if cell["value"] is not None:
                    yield (cell["row"], cell["column"]), cell["value"], cell["style_id"] or 0


def linked_cells(sheet: ReadOnlyWorksheet, layout: Layout, links: Mapping[str, str]) -> dict[Place, list[StyledSpan]]:
    cells = dict(sheet_cells(sheet))
    for place, address in dict(_addresses(cells, layout, links)).items():
        if place in cells:
            cells[place] = [span._replace(link=address) for span in cells[place]]
    return cells


def _spans(value: object, style_id: int, book: Workbook) -> Iterator[StyledSpan]:
    style = book._cell_styles[style_id]
    font = book._fonts[style.fontId]
    look = _look(font, font.name)
    if isinstance(value, CellRichText):
        for run in value:  # a run's font replaces the cell's
            own = _look(run.font, run.font.rFont) if isinstance(run, TextBlock) else look
            yield own._replace(text=ESCAPED_BREAK.sub(" ", str(run)))
        return
    shown = display(value, _number_format(style_id, book), book.epoch)
    yield look._replace(text=ESCAPED_BREAK.sub(" ", shown)) if shown else StyledSpan(str(value), hidden=True)


def _number_format(style_id: int, book: Workbook) -> str | None:
    format_id = book._cell_styles[style_id].numFmtId
    custom = format_id - BUILTIN_FORMATS_MAX_SIZE
    return (book._number_formats[custom] if 0 <= custom < len(book._number_formats) else None) or BUILT_IN.get(
        format_id
    )


def _look(font: Font, name: str | None) -> StyledSpan:
    return StyledSpan(
        struck=bool(font.strike), shift=SHIFTS.get(font.vertAlign, ""), font=name or "", bold=bool(font.b)
    )


def _addresses(
    cells: Mapping[Place, list[StyledSpan]], layout: Layout, links: Mapping[str, str]
) -> Iterator[tuple[Place, str]]:
    yield from layout.addresses.items()
    for place, other in layout.address_cells.items():
        yield place, "".join(span.text for span in cells.get(other, []))
    count = 0
    for reference, relationship, location in layout.links:
        if address := links.get(relationship):
            left, top, right, bottom = range_boundaries(reference)
            check_cells(count := count + (right - left + 1) * (bottom - top + 1))
            for row in range(top, bottom + 1):
                for column in range(left, right + 1):
                    yield (row, column), f"{address}#{location}" if location else address
