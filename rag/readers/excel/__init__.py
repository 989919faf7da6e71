"""Read each visible sheet of an Excel file as tables under the sheet's name."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from lxml import etree
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from rag.documents import Block, Document, Reading
from rag.readers.excel.cells import Place, SheetCells, hidden_texts, worksheets
from rag.readers.form_marks import TICKED, UNTICKED
from rag.readers.grids import sheet_blocks
from rag.readers.limits import check_cells
from rag.readers.shapes import ShapeText, plain_paragraphs
from rag.readers.styled_text import STRUCK_CELL, Omissions, joined, named
from rag.readers.text import tidy
from rag.readers.xml_parts import Package

UNNAMED = re.compile(r"(?:Sheet|แผ่นงาน) ?\d*")

UNREAD_CONTROLS = ("drop", "list")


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
