"""Read each visible sheet of an Excel file as tables under the sheet's name."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import date
from itertools import groupby, islice, pairwise, product
from typing import Any
from warnings import filterwarnings

from lxml import etree
from openpyxl import load_workbook
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from rag.documents import Block, Document, Reading
from rag.readers import limits
from rag.readers.grids import sheet_blocks
from rag.readers.limits import check_cells
from rag.readers.number_formats import BUILT_IN, display, is_moment, section_for
from rag.readers.outline import OutlineLine
from rag.readers.rows import Cell, Sheet, tidy_lines
from rag.readers.shapes import ShapeText, plain_paragraphs
from rag.readers.styled_text import SHIFTS, STRUCK_CELL, Omissions, StyledSpan, joined, named, text_of
from rag.readers.symbols import tick
from rag.readers.text import tidy, with_address
from rag.readers.xml_parts import ON, Element, Package, transitional

Place = tuple[int, int]  # row and column, from 1

UNNAMED = re.compile(r"(?:Sheet|แผ่นงาน) ?\d*")
LAST_COLUMN = 16384
LAST_SERIAL = 2_950_000  # of a day before the year 10000, in either epoch
ESCAPED_BREAK = re.compile(r"_x000[9AD]_")
HYPERLINK = re.compile(r'\s*HYPERLINK\(\s*(?:"((?:[^"]|"")*)"|\$?([A-Z]{1,3})\$?(\d+))\s*[,)]', re.IGNORECASE)
FILTERED = "It is hidden by a filter. Clear the filter, and delete the rows that you do not want."

filterwarnings("ignore", module="openpyxl")  # of features that saving would lose, and nothing is saved


def read_excel(document: Document) -> Reading:
    blocks: list[Block] = []
    omissions, count = Omissions(), 0
    for sheet in _worksheets(document.content):
        if sheet.sheet_state != "visible":
            omissions.warnings.append(f"The hidden sheet “{sheet.title}” was left out. Unhide it to have it read.")
            # It counts towards no limit, so no more of it is looked at than a workbook may have.
            parser = _Parser(sheet)
            filled = islice((cell for cell in parser.cells() if cell["value"] is not None), limits.MAX_CELLS)
            omissions.leave_out(sheet.title, *(text_of(parser.shown(cell)[0]) for cell in filled))
            continue
        cells = _Cells(sheet)
        check_cells(count := count + len(cells.rows) * len(cells.columns))
        if body := _SheetReader(sheet, cells, omissions).blocks():
            # With no heading, a passage is named after its file, which says more than "Sheet1".
            if blocks or not UNNAMED.fullmatch(sheet.title):
                blocks.append(Block("heading", sheet.title, 1, sheet=sheet.title))
            blocks += body
    return omissions.reading(blocks)


def bare_sheets(content: bytes) -> dict[str, Sheet]:
    return {sheet.title: _Cells(sheet).bare() for sheet in _worksheets(content) if sheet.sheet_state == "visible"}


def _worksheets(content: bytes) -> Iterator[ReadOnlyWorksheet]:
    file = transitional(content)
    with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)) as book:
        yield from book.worksheets


class _Parser(WorkSheetParser):
    """The sheet's own rows have numbers already made into dates, by a guess that misses regional formats."""

    def __init__(self, sheet: ReadOnlyWorksheet) -> None:
        super().__init__(sheet._get_source(), sheet._shared_strings, data_only=True, rich_text=True)
        self.book = sheet.parent
        self.formats = BUILT_IN | dict(enumerate(self.book._number_formats, BUILTIN_FORMATS_MAX_SIZE))

    def parse_cell(self, element: Element) -> dict[str, Any]:
        return {**super().parse_cell(element), "formula": element.findtext(FORMULA_TAG)}

    def cells(self) -> Iterator[dict[str, Any]]:
        with self.source:
            yield from (cell for _, row in self.parse() for cell in row)

    def shown(self, cell: dict[str, Any]) -> tuple[list[StyledSpan], date | None]:
        """Return its text, and the day that it holds if it is a date."""
        value, style = cell["value"], self.book._cell_styles[cell["style_id"] or 0]
        font, number_format = self.book._fonts[style.fontId], self.formats.get(style.numFmtId) or "General"
        if isinstance(value, CellRichText):  # a run's font replaces the cell's
            return [_span(str(run), run.font if isinstance(run, TextBlock) else font) for run in value], None
        text = display(value, number_format, self.book.epoch)
        spans = [_span(text, font) if text else StyledSpan(str(value), hidden=True)]
        is_serial = isinstance(value, int | float) and 1 <= value < LAST_SERIAL and not isinstance(value, bool)
        if is_serial and is_moment(section_for(value, number_format)[0]):
            value = from_excel(value, self.book.epoch)
        return spans, date(value.year, value.month, value.day) if isinstance(value, date) else None


class _Cells:
    """A sheet's cells as they are shown. openpyxl's full mode would build every cell of a merged range."""

    def __init__(self, sheet: ReadOnlyWorksheet) -> None:
        self.spans: dict[Place, list[StyledSpan]] = {}
        self.days: dict[Place, date | None] = {}  # that date cells hold, however they are shown
        self.rows: set[int] = set()  # those that hold a value
        self.columns: set[int] = set()
        self.uncalculated: list[str] = []  # cells with a formula but no saved result
        self.built_links: list[str] = []  # cells whose formula puts an address together
        self._link_formulas: dict[Place, re.Match[str]] = {}
        for cell in (parser := _Parser(sheet)).cells():
            self._add(cell, parser)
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
        addresses = dict(self._addresses(sheet, parser))
        for place in addresses.keys() & self.spans.keys():
            self.spans[place] = [span._replace(link=addresses[place]) for span in self.spans[place]]

    def bare(self) -> Sheet:
        cells = {}
        for place, spans in self.spans.items():
            kept = groupby((span for span in spans if not (span.struck or span.hidden)), key=lambda span: span.link)
            text = tidy_lines("".join(with_address(text_of(run), link) for link, run in kept))
            problem = f"A cell shows the error {text}. Correct its formula." if text in ERROR_CODES else ""
            cells[place] = Cell(text, self.days[place] if text else None, problem)
        for name in self.uncalculated:
            problem = f"The formula in {name} has no saved result. Open the file in Excel and save it again."
            cells[coordinate_to_tuple(name)] = Cell(problem=problem)
        height, width = (max((place[axis] for place in cells), default=0) for axis in (0, 1))
        check_cells(height * width)
        covered = 0
        for left, top, right, bottom in self.merged:
            rows, columns = range(top, min(bottom, height) + 1), range(left, min(right, width) + 1)
            check_cells(covered := covered + len(rows) * len(columns))
            cells |= dict.fromkeys(product(rows, columns[:1]), cells.get((top, left), Cell()))
        return Sheet(
            [[cells.get((row + 1, column + 1), Cell()) for column in range(width)] for row in range(height)],
            {row - 1: FILTERED for row in self.filtered_rows & self.rows},
            {row - 1 for row in self.hidden_rows},
            {column - 1 for column in self.hidden_columns},
        )

    def _add(self, cell: dict[str, Any], parser: _Parser) -> None:
        value, formula = cell["value"], cell["formula"]
        row, column = place = cell["row"], cell["column"]
        if link := HYPERLINK.match(formula or ""):
            self._link_formulas[place] = link
        elif "HYPERLINK(" in (formula or "").upper():
            self.built_links.append(f"{get_column_letter(column)}{row}")
        if value is not None:
            self.rows.add(row)
            self.columns.add(column)
            check_cells(len(self.rows) * len(self.columns))
            self.spans[place], self.days[place] = parser.shown(cell)
        elif formula is not None and cell["data_type"] != "str":
            self.uncalculated.append(f"{get_column_letter(column)}{row}")

    def _addresses(self, sheet: ReadOnlyWorksheet, parser: _Parser) -> Iterator[tuple[Place, str]]:
        for place, found in self._link_formulas.items():
            other = self.spans.get(coordinate_to_tuple(found[2] + found[3]), []) if found[2] else []
            yield place, (found[1] or "").replace('""', '"') + text_of(other)
        targets, count = Package(sheet.parent._archive).addresses(sheet._worksheet_path), 0
        for link in parser.hyperlinks.hyperlink:
            if address := targets.get(link.id):
                left, top, right, bottom = range_boundaries(link.ref)
                check_cells(count := count + (right - left + 1) * (bottom - top + 1))
                for place in product(range(top, bottom + 1), range(left, right + 1)):
                    yield place, f"{address}#{link.location}" if link.location else address


def _span(text: str, font: Font) -> StyledSpan:
    name, shift = font.rFont if isinstance(font, InlineFont) else font.name, SHIFTS.get(font.vertAlign, "")
    return StyledSpan(ESCAPED_BREAK.sub(" ", text), bool(font.strike), shift=shift, font=name or "", bold=bool(font.b))


class _SheetReader:
    """Reads a sheet's cells, and what lies on top of them: text boxes, SmartArt, tick boxes and comments."""

    def __init__(self, sheet: ReadOnlyWorksheet, cells: _Cells, omissions: Omissions) -> None:
        self.sheet, self.cells, self.omissions = sheet, cells, omissions
        self.package, self.part = Package(sheet.parent._archive), sheet._worksheet_path
        self.where = f"the sheet “{sheet.title}”"
        self.not_read = f"A form control or embedded file on {self.where} was not read. Put what it says in a cell."

    def blocks(self) -> list[Block]:
        cells, omissions, title = self.cells, self.omissions, self.sheet.title
        texts: dict[Place, str] = {}
        bold, merged = set(), {(top, left) for left, top, _, _ in cells.merged}
        for place, spans in cells.spans.items():
            if place[0] in cells.hidden_rows or place[1] in cells.hidden_columns:
                omissions.leave_out(text_of(spans))
                if place not in merged:  # which may reach into rows and columns that show
                    continue
            struck = omissions.struck
            texts[place] = joined(spans, omissions) or (STRUCK_CELL if omissions.struck > struck else "")
            if all(span.bold for span in spans):
                bold.add(texts[place])
        for place, box in self._tick_boxes():
            beside = texts.get(place, "")
            texts[place] = box if beside in ("", "TRUE", "FALSE") else f"{box} {beside}"
        omissions.warnings += self._warnings()
        omissions.unread += self._unread()
        tables = sheet_blocks(_rows(texts, cells), omissions, sheet=title, bold=bold)
        return tables + [replace(line.block, sheet=title) for line in self._text_boxes()]

    def _text_boxes(self) -> Iterator[OutlineLine]:
        for drawing in self.package.related(self.part, "drawing"):
            text, root = ShapeText(self.omissions, self.package.addresses(drawing)), self.package.part(drawing)
            etree.strip_elements(root, "{*}Fallback")  # it repeats a shape for older versions
            for shape in root.iter("{*}sp"):
                if shape.find("*/{*}cNvPr[@hidden='1']") is None:
                    yield from text.lines(shape, link=text.link_of(shape))
                else:
                    self.omissions.leave_out(*plain_paragraphs(shape))
            for name in self.package.related(drawing, "diagramData"):
                yield from ShapeText(self.omissions, self.package.addresses(name)).diagram(self.package.part(name))

    def _tick_boxes(self) -> Iterator[tuple[Place, str]]:
        for drawing in self.package.related(self.part, "vmlDrawing"):
            # Excel writes these parts with HTML's unclosed tags.
            root = etree.fromstring(self.package.read(drawing), etree.XMLParser(recover=True, resolve_entities=False))
            for control in [] if root is None else root.iter("{*}ClientData"):
                kind, anchor = control.get("ObjectType", "").lower(), control.findtext("{*}Anchor")
                if kind in ("checkbox", "radio") and anchor:
                    left, _, top, _, _, _, bottom, _ = map(int, anchor.split(","))
                    mark = tick((control.findtext("{*}Checked") or "").strip() == "1")
                    label = "".join(text for box in control.getparent().iter("{*}textbox") for text in box.itertext())
                    # A box is taller than a row, so it often starts in the row above its own.
                    yield ((top + bottom) // 2 + 1, left + 1), tidy(mark + label)
                elif kind in ("drop", "list"):
                    self.omissions.unread.append(self.not_read)

    def _warnings(self) -> Iterator[str]:
        cells, where = self.cells, self.where
        if cells.rows & cells.hidden_rows or cells.columns & cells.hidden_columns:
            yield f"Hidden rows or columns of {where} were left out. Unhide them to have them read."
        if places := named(cells.uncalculated):
            yield f"Formulas on {where} have no saved result ({places}). Open the file in Excel and save it again."
        if places := named(cells.built_links):
            yield f"Links that a formula puts together on {where} were read without their addresses ({places})."
        parts = map(self.package.part, self.package.related(self.part, "comments"))
        comments = [comment for part in parts for comment in part.iter("{*}comment")]
        self.omissions.leave_out(*("".join(comment.itertext()) for comment in comments))
        if places := named([comment.get("ref") for comment in comments]):
            yield f"Comments and notes on {where} were left out ({places}). If one states a rule, put it in a cell."

    def _unread(self) -> Iterator[str]:
        looks = {i for i, look in enumerate(self.sheet.parent._differential_styles.styles) if _changes_meaning(look)}
        if ruled := named([places for places, look in self.cells.rules if look in looks]):
            yield (
                f"Conditional formatting on {self.where} may strike out or reword cells ({ruled}), "
                "and was not applied. Format those cells directly, and remove the rule."
            )
        if any(self.package.related(self.part, kind) for kind in ("control", "oleObject", "package")):
            yield self.not_read


def _rows(texts: dict[Place, str], cells: _Cells) -> list[list[str]]:
    numbers = sorted(cells.rows | {row for row, _ in texts})
    columns = sorted(cells.columns | {column for _, column in texts})
    check_cells(len(numbers) * len(columns))
    merged_columns: set[int] = set()
    for left, top, right, bottom in cells.merged:
        covered = columns[bisect_left(columns, left) : bisect_right(columns, right)]
        text = texts.get((top, left), "")
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            texts.update({(number, column): text for column in covered})
        if len(covered) == 1:
            merged_columns.add(right)
    # A gap may part two tables, unless merged cells or hidden columns fill it.
    gaps = {column - 1 for column in columns} - set(columns) - merged_columns
    shown = sorted({*columns, *gaps} - cells.hidden_columns)
    rows: list[list[str]] = []
    for before, number in pairwise([0, *numbers]):
        if number - before > 1:
            rows.append([])
        if number not in cells.hidden_rows:
            rows.append([texts.get((number, column), "") for column in shown])
    return rows


def _changes_meaning(look: DifferentialStyle) -> bool:
    code = look.numFmt.formatCode if look.numFmt else ""
    return bool(look.font and look.font.strike) or bool(re.search(r'"[^"]*\w[^"]*"|%|;;;', code))
