"""Read each visible sheet of an Excel file as tables under the sheet's name."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import date
from itertools import islice, pairwise, product
from typing import Any
from warnings import filterwarnings

from lxml import etree
from openpyxl import Workbook, load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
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
from rag.readers.shapes import ShapeText, plain_paragraphs
from rag.readers.styled_text import STRUCK_CELL, Omissions, Shift, StyledSpan, joined, named
from rag.readers.symbols import TICKED, UNTICKED
from rag.readers.text import tidy
from rag.readers.xml_parts import ON, Element, Package, transitional

UNNAMED = re.compile(r"(?:Sheet|แผ่นงาน) ?\d*")

UNREAD_CONTROLS = ("drop", "list")


Place = tuple[int, int]  # row and column, from 1

SHIFTS: dict[str, Shift] = {"superscript": "raised", "subscript": "lowered"}
LAST_COLUMN = 16384
LAST_SERIAL = 2_950_000  # of a day before the year 10000, in either epoch
ESCAPED_BREAK = re.compile(r"_x000[9AD]_")
HYPERLINK = re.compile(r'\s*HYPERLINK\(\s*(?:"((?:[^"]|"")*)"|\$?([A-Z]{1,3})\$?(\d+))\s*[,)]', re.IGNORECASE)

filterwarnings("ignore", module="openpyxl")  # of features that saving would lose, and nothing is saved


def read_excel(document: Document) -> Reading:
    blocks: list[Block] = []
    omissions, count = Omissions(), 0
    for sheet in worksheets(document.content):
        if sheet.sheet_state != "visible":
            omissions.warnings.append(f"The hidden sheet “{sheet.title}” was left out. Unhide it to have it read.")
            omissions.leave_out(sheet.title, *hidden_texts(sheet))
            continue
        cells = SheetCells(sheet)
        check_cells(count := count + len(cells.rows) * len(cells.columns))
        if body := _sheet_blocks(sheet, cells, omissions):
            # With no heading, a passage is named after its file, which says more than "Sheet1".
            if blocks or not UNNAMED.fullmatch(sheet.title):
                blocks.append(Block("heading", sheet.title, 1, sheet=sheet.title))
            blocks += body
    return omissions.reading(blocks)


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
    for cell in islice((cell for cell in _Parser(sheet).cells() if cell["value"] is not None), limits.MAX_CELLS):
        yield "".join(span.text for span in _spans(cell["value"], cell["style_id"] or 0, sheet.parent))


class SheetCells:
    """A sheet's cells as they are shown. openpyxl's full mode would build every cell of a merged range."""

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


def _sheet_blocks(sheet: ReadOnlyWorksheet, cells: SheetCells, omissions: Omissions) -> list[Block]:
    overlays = _Overlays(sheet, omissions)
    texts: dict[Place, str] = {}
    bold, merged = set(), {(top, left) for left, top, _, _ in cells.merged}
    for place, spans in cells.spans.items():
        if place[0] in cells.hidden_rows or place[1] in cells.hidden_columns:
            omissions.leave_out("".join(span.text for span in spans))
            if place not in merged:  # which may reach into rows and columns that show
                continue
        struck = omissions.struck
        texts[place] = joined(spans, omissions) or (STRUCK_CELL if omissions.struck > struck else "")
        if all(span.bold for span in spans):
            bold.add(texts[place])
    for place, box in overlays.tick_boxes():
        beside = texts.get(place, "")
        texts[place] = box if beside in ("", "TRUE", "FALSE") else f"{box} {beside}"
    _report(sheet, cells, omissions)
    overlays.report_the_rest()
    tables = sheet_blocks(_rows(texts, cells), omissions, sheet=sheet.title, bold=bold)
    return tables + [replace(block, sheet=sheet.title) for block in overlays.text_boxes()]


def _rows(texts: dict[Place, str], cells: SheetCells) -> list[list[str]]:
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


def _report(sheet: ReadOnlyWorksheet, cells: SheetCells, omissions: Omissions) -> None:
    where = f"the sheet “{sheet.title}”"
    if cells.rows & cells.hidden_rows or cells.columns & cells.hidden_columns:
        omissions.warnings.append(f"Hidden rows or columns of {where} were left out. Unhide them to have them read.")
    if cells.uncalculated:
        omissions.warnings.append(
            f"Formulas on {where} have no saved result ({named(cells.uncalculated)}). "
            "Open the file in Excel and save it again."
        )
    if cells.built_links:
        omissions.warnings.append(
            f"Links that a formula puts together on {where} were read without their addresses "
            f"({named(cells.built_links)})."
        )
    looks = {i for i, look in enumerate(sheet.parent._differential_styles.styles) if _changes_meaning(look)}
    if ruled := [places for places, look in cells.rules if look in looks]:
        omissions.unread.append(
            f"Conditional formatting on {where} may strike out or reword cells ({named(ruled)}), and was not applied. "
            "Format those cells directly, and remove the rule."
        )


def _changes_meaning(look: DifferentialStyle) -> bool:
    code = look.numFmt.formatCode if look.numFmt else ""
    return bool(look.font and look.font.strike) or bool(re.search(r'"[^"]*\w[^"]*"|%|;;;', code))


class _Overlays:
    """What lies on top of a sheet's cells: text boxes, SmartArt, tick boxes and comments."""

    def __init__(self, sheet: ReadOnlyWorksheet, omissions: Omissions) -> None:
        self._package, self._part = Package(sheet.parent._archive), sheet._worksheet_path
        self._omissions, self._place = omissions, f"on the sheet “{sheet.title}”"

    def text_boxes(self) -> Iterator[Block]:
        for drawing in self._package.related(self._part, "drawing"):
            text = ShapeText(self._omissions, self._package.addresses(drawing))
            root = self._package.part(drawing)
            etree.strip_elements(root, "{*}Fallback")  # it repeats a shape for older versions
            for shape in root.iter("{*}sp"):
                if shape.find("*/{*}cNvPr[@hidden='1']") is None:
                    yield from (line.block for line in text.lines(shape.find("{*}txBody"), link=text.link_of(shape)))
                else:
                    self._omissions.leave_out(*plain_paragraphs(shape))
            for diagram in self._package.related(drawing, "diagramData"):
                yield from (line.block for line in text.diagram(self._package.part(diagram)))

    def tick_boxes(self) -> Iterator[tuple[tuple[int, int], str]]:
        """Each with the row and column of the cell that it lies on."""
        for drawing in self._package.related(self._part, "vmlDrawing"):
            # Excel writes these parts with HTML's unclosed tags.
            root = etree.fromstring(self._package.read(drawing), etree.XMLParser(recover=True, resolve_entities=False))
            for control in [] if root is None else root.iter("{*}ClientData"):
                kind, anchor = control.get("ObjectType", "").lower(), control.findtext("{*}Anchor")
                if kind in ("checkbox", "radio") and anchor:
                    left, _, top, _, _, _, bottom, _ = map(int, anchor.split(","))
                    mark = TICKED if (control.findtext("{*}Checked") or "").strip() == "1" else UNTICKED
                    label = "".join(text for box in control.getparent().iter("{*}textbox") for text in box.itertext())
                    # A box is taller than a row, so it often starts in the row above its own.
                    yield ((top + bottom) // 2 + 1, left + 1), tidy(f"{mark} {label}")
                elif kind in UNREAD_CONTROLS:
                    self._not_read()

    def report_the_rest(self) -> None:
        if any(self._package.related(self._part, kind) for kind in ("control", "oleObject", "package")):
            self._not_read()
        places = []
        for part in self._package.related(self._part, "comments"):
            for comment in self._package.part(part).iter("{*}comment"):
                places.append(comment.get("ref"))
                self._omissions.leave_out("".join(comment.itertext()))
        if places:
            self._omissions.warnings.append(
                f"Comments and notes {self._place} were left out ({named(places)}). "
                "If one states a rule, put it in a cell."
            )

    def _not_read(self) -> None:
        self._omissions.unread.append(
            f"A form control or embedded file {self._place} was not read. Put what it says in a cell."
        )


def worksheets(content: bytes) -> Iterator[ReadOnlyWorksheet]:
    file = transitional(content)
    with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)) as book:
        yield from book.worksheets
