"""Read each visible sheet of an Excel file as tables under the sheet's name."""

import re
from bisect import bisect_left, bisect_right
from contextlib import closing
from dataclasses import replace
from itertools import islice, pairwise
from warnings import filterwarnings

from openpyxl import load_workbook
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from rag.documents import Block, Document, Reading
from rag.readers.excel.cells import Place, linked_cells, sheet_cells
from rag.readers.excel.layout import Layout, read_layout
from rag.readers.excel.overlays import Overlays
from rag.readers.grids import sheet_blocks
from rag.readers.limits import MAX_CELLS, check_cells
from rag.readers.styled_text import STRUCK_CELL, Omissions, joined, named
from rag.readers.xml_parts import transitional

UNNAMED = re.compile(r"(?:Sheet|แผ่นงาน) ?\d*")

filterwarnings("ignore", module="openpyxl")  # of features that saving would lose, and nothing is saved


def read_excel(document: Document) -> Reading:
    blocks: list[Block] = []
    omissions, cells = Omissions(), 0
    file = transitional(document.content)
    with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                _leave_out(sheet, omissions)
                continue
            with sheet._get_source() as source:
                layout = read_layout(source)
            check_cells(cells := cells + len(layout.rows) * len(layout.columns))
            if body := _sheet_blocks(sheet, layout, omissions):
                # With no heading, a passage is named after its file, which says more than "Sheet1".
                name = "" if UNNAMED.fullmatch(sheet.title) else sheet.title
                if name or blocks:
                    blocks.append(Block("heading", name or sheet.title, 1, sheet=sheet.title))
                blocks += body
    return omissions.reading(blocks)


def _leave_out(sheet: ReadOnlyWorksheet, omissions: Omissions) -> None:
    omissions.warnings.append(f"The hidden sheet “{sheet.title}” was left out. Unhide it to have it read.")
    omissions.leave_out(sheet.title)
    # It counts towards no limit, so no more of it is looked at than a workbook may have.
    for _, spans in islice(sheet_cells(sheet), MAX_CELLS):
        omissions.leave_out("".join(span.text for span in spans))


def _sheet_blocks(sheet: ReadOnlyWorksheet, layout: Layout, omissions: Omissions) -> list[Block]:
    overlays = Overlays(sheet.parent._archive, sheet._worksheet_path, sheet.title, omissions)
    texts: dict[Place, str] = {}
    bold, merged = set(), {(top, left) for left, top, _, _ in layout.merged}
    for place, spans in linked_cells(sheet, layout, overlays.links).items():
        if place[0] in layout.hidden_rows or place[1] in layout.hidden_columns:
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
    _report(sheet, layout, omissions)
    overlays.report_the_rest()
    tables = sheet_blocks(_rows(texts, layout), omissions, sheet=sheet.title, bold=bold)
    return tables + [replace(block, sheet=sheet.title) for block in overlays.text_boxes()]


def _rows(texts: dict[Place, str], layout: Layout) -> list[list[str]]:
    numbers = sorted(layout.rows | {row for row, _ in texts})
    columns = sorted(layout.columns | {column for _, column in texts})
    check_cells(len(numbers) * len(columns))
    merged_columns: set[int] = set()
    for left, top, right, bottom in layout.merged:
        covered = columns[bisect_left(columns, left) : bisect_right(columns, right)]
        text = texts.get((top, left), "")
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            texts.update({(number, column): text for column in covered})
        if len(covered) == 1:
            merged_columns.add(right)
    # A gap may part two tables, unless merged cells or hidden columns fill it.
    gaps = {column - 1 for column in columns} - set(columns) - merged_columns
    shown = sorted({*columns, *gaps} - layout.hidden_columns)
    rows: list[list[str]] = []
    for before, number in pairwise([0, *numbers]):
        if number - before > 1:
            rows.append([])
        if number not in layout.hidden_rows:
            rows.append([texts.get((number, column), "") for column in shown])
    return rows


def _report(sheet: ReadOnlyWorksheet, layout: Layout, omissions: Omissions) -> None:
    where = f"the sheet “{sheet.title}”"
    if layout.rows & layout.hidden_rows or layout.columns & layout.hidden_columns:
        omissions.warnings.append(f"Hidden rows or columns of {where} were left out. Unhide them to have them read.")
    if layout.uncalculated:
        omissions.warnings.append(
            f"Formulas on {where} have no saved result ({named(layout.uncalculated)}). "
            "Open the file in Excel and save it again."
        )
    if layout.built_links:
        omissions.warnings.append(
            f"Links that a formula puts together on {where} were read without their addresses "
            f"({named(layout.built_links)})."
        )
    looks = sheet.parent._differential_styles.styles
    if ruled := [cells for cells, look in layout.rules if look < len(looks) and _changes_meaning(looks[look])]:
        omissions.unread.append(
            f"Conditional formatting on {where} may strike out or reword cells ({named(ruled)}), and was not applied. "
            "Format those cells directly, and remove the rule."
        )


def _changes_meaning(look: DifferentialStyle) -> bool:
    code = look.numFmt.formatCode if look.numFmt else ""
    return bool(look.font and look.font.strike) or bool(re.search(r'"[^"]*\w[^"]*"|%|;;;', code))
