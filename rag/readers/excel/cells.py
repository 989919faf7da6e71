"""A sheet's cells as they are shown. openpyxl's full mode is not used, as it builds every cell of a merged range."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from itertools import islice, product
from typing import Any
from warnings import filterwarnings

from openpyxl import Workbook, load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.styles import Font
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from rag.readers.excel.display import BUILT_IN, display, is_moment, section_for
from rag.readers.limits import MAX_CELLS, check_cells
from rag.readers.styled_text import Shift, StyledSpan
from rag.readers.xml_parts import ON, Element, Package, transitional

Place = tuple[int, int]  # row and column, from 1

SHIFTS: dict[str, Shift] = {"superscript": "raised", "subscript": "lowered"}
LAST_COLUMN = 16384
LAST_SERIAL = 2_950_000  # of a day before the year 10000, in either epoch
ESCAPED_BREAK = re.compile(r"_x000[9AD]_")
HYPERLINK = re.compile(r'\s*HYPERLINK\(\s*(?:"((?:[^"]|"")*)"|\$?([A-Z]{1,3})\$?(\d+))\s*[,)]', re.IGNORECASE)

filterwarnings("ignore", module="openpyxl")  # of features that saving would lose, and nothing is saved


def worksheets(content: bytes) -> Iterator[ReadOnlyWorksheet]:
    file = transitional(content)
    with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)) as book:
        yield from book.worksheets


class _Parser(WorkSheetParser):
    """The sheet's own rows have numbers already made into dates, by a guess that misses regional formats."""

    def __init__(self, sheet: ReadOnlyWorksheet) -> None:
        super().__init__(sheet._get_source(), sheet._shared_strings, data_only=True, rich_text=True)

    def parse_cell(self, element: Element) -> dict[str, Any]:
        return {**super().parse_cell(element), "formula": element.findtext(FORMULA_TAG)}

    def cells(self) -> Iterator[dict[str, Any]]:
        with self.source:
            yield from (cell for _, row in self.parse() for cell in row)


def hidden_texts(sheet: ReadOnlyWorksheet) -> Iterator[str]:
    """A hidden sheet counts towards no limit, so no more of it is looked at than a workbook may have."""
    for cell in islice((cell for cell in _Parser(sheet).cells() if cell["value"] is not None), MAX_CELLS):
        yield "".join(span.text for span in _spans(cell["value"], cell["style_id"] or 0, sheet.parent))


class SheetCells:
    def __init__(self, sheet: ReadOnlyWorksheet) -> None:
        self.spans: dict[Place, list[StyledSpan]] = {}
        self.days: dict[Place, date] = {}  # that date cells hold, however they are shown
        self.rows: set[int] = set()  # those that hold a value
        self.columns: set[int] = set()
        self.uncalculated: list[str] = []  # cells with a formula but no saved result
        self.built_links: list[str] = []  # cells whose formula puts an address together
        self._link_formulas: dict[Place, re.Match[str]] = {}
        for cell in (parser := _Parser(sheet)).cells():
            self._add(cell, sheet.parent)
        hidden = {int(row) for row, own in parser.row_dimensions.items() if own.get("hidden") in ON}
        is_filtered = hasattr(parser, "auto_filter") and parser.auto_filter.filterColumn
        # A filter left on hides rows that are still policy.
        self.filtered_rows: set[int] = hidden if is_filtered else set()
        self.hidden_rows = hidden - self.filtered_rows
        ranges = (own for own in parser.column_dimensions.values() if own.get("hidden") in ON)
        self.hidden_columns = {
            i for own in ranges for i in range(int(own["min"]), min(int(own["max"]), LAST_COLUMN) + 1)
        }
        # Each by its left, top, right and bottom.
        self.merged = [cells.bounds for cells in parser.merged_cells.mergeCell] if parser.merged_cells else []
        self.rules = [(str(each.sqref), rule.dxfId) for each in parser.formatting for rule in each.rules]
        for place, address in dict(self._addresses(sheet, parser)).items():
            if place in self.spans:
                self.spans[place] = [span._replace(link=address) for span in self.spans[place]]

    def _add(self, cell: dict[str, Any], book: Workbook) -> None:
        value, formula, style_id = cell["value"], cell["formula"], cell["style_id"] or 0
        row, column = place = cell["row"], cell["column"]
        if link := HYPERLINK.match(formula or ""):
            self._link_formulas[place] = link
        elif "HYPERLINK(" in (formula or "").upper():
            self.built_links.append(f"{get_column_letter(column)}{row}")
        if value is not None:
            self.rows.add(row)
            self.columns.add(column)
            check_cells(len(self.rows) * len(self.columns))
            self.spans[place] = list(_spans(value, style_id, book))
            if day := _day(value, style_id, book):
                self.days[place] = day
        elif formula is not None and cell["data_type"] != "str":
            self.uncalculated.append(f"{get_column_letter(column)}{row}")

    def _addresses(self, sheet: ReadOnlyWorksheet, parser: _Parser) -> Iterator[tuple[Place, str]]:
        for place, found in self._link_formulas.items():
            other = self.spans.get(coordinate_to_tuple(found[2] + found[3]), []) if found[2] else []
            yield place, (found[1] or "").replace('""', '"') + "".join(span.text for span in other)
        targets, count = Package(sheet.parent._archive).addresses(sheet._worksheet_path), 0
        for link in parser.hyperlinks.hyperlink:
            if address := targets.get(link.id):
                left, top, right, bottom = range_boundaries(link.ref)
                check_cells(count := count + (right - left + 1) * (bottom - top + 1))
                for place in product(range(top, bottom + 1), range(left, right + 1)):
                    yield place, f"{address}#{link.location}" if link.location else address


def _day(value: object, style_id: int, book: Workbook) -> date | None:
    if isinstance(value, int | float) and 1 <= value < LAST_SERIAL and not isinstance(value, bool):
        section, _ = section_for(value, _number_format(style_id, book) or "General")
        value = from_excel(value, book.epoch) if is_moment(section) else value
    return date(value.year, value.month, value.day) if isinstance(value, date) else None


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
    own = book._number_formats[custom] if 0 <= custom < len(book._number_formats) else None
    return own or BUILT_IN.get(format_id)


def _look(font: Font, name: str | None) -> StyledSpan:
    return StyledSpan(
        struck=bool(font.strike), shift=SHIFTS.get(font.vertAlign, ""), font=name or "", bold=bool(font.b)
    )
