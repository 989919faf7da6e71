"""What openpyxl's streaming mode leaves out of a sheet. Its full mode builds every cell of a merged range."""

import re
from dataclasses import dataclass, field
from typing import IO

from lxml import etree
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries

from rag.readers.limits import check_cells
from rag.readers.shapes import RELATION

LAST_COLUMN = 16384
TAGS = [f"{{*}}{tag}" for tag in ("row", "col", "mergeCell", "filterColumn", "hyperlink", "conditionalFormatting")]
HYPERLINK = re.compile(r'\s*HYPERLINK\(\s*(?:"((?:[^"]|"")*)"|\$?([A-Z]{1,3})\$?(\d+))\s*[,)]', re.IGNORECASE)


@dataclass
class Layout:
    """Rows and columns count from 1."""

    rows: set[int] = field(default_factory=set)  # those that hold a value
    columns: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    filtered_rows: set[int] = field(default_factory=set)  # out of sight while a filter is on
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)  # left, top, right, bottom
    uncalculated: list[str] = field(default_factory=list)  # cells with a formula but no saved result
    links: list[tuple[str, str, str]] = field(default_factory=list)  # cells, relationship, place on the linked page
    addresses: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column, from HYPERLINK formulas
    address_cells: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)  # where another cell has it
    built_links: list[str] = field(default_factory=list)  # cells whose formula puts an address together
    rules: list[tuple[str, int]] = field(default_factory=list)  # conditional formatting: cells, and the look's number


def read_layout(source: IO[bytes]) -> Layout:
    layout, row = Layout(), 0
    for _, element in etree.iterparse(source, tag=TAGS, resolve_entities=False, no_network=True):
        is_hidden = element.get("hidden") in ("1", "true")
        match etree.QName(element).localname:
            case "row":
                row = int(element.get("r", row + 1))
                _add_row(layout, element, row)
                if is_hidden:
                    layout.hidden_rows.add(row)
            case "col" if is_hidden:
                layout.hidden_columns.update(
                    range(int(element.get("min")), min(int(element.get("max")), LAST_COLUMN) + 1)
                )
            case "mergeCell":
                layout.merged.append(range_boundaries(element.get("ref")))
            case "hyperlink":
                layout.links.append((element.get("ref"), element.get(RELATION + "id", ""), element.get("location", "")))
            case "conditionalFormatting":
                layout.rules += [
                    (element.get("sqref"), int(rule.get("dxfId"))) for rule in element if rule.get("dxfId")
                ]
            case "filterColumn":  # a filter left on hides rows that are still policy
                layout.filtered_rows |= layout.hidden_rows
                layout.hidden_rows.clear()
        element.clear()
    return layout


def _add_row(layout: Layout, cells: etree._Element, row: int) -> None:
    column = 0
    for cell in cells:
        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
        parts = {part.tag.rpartition("}")[2]: part.text for part in cell}
        if "HYPERLINK(" in (formula := parts.get("f") or "").upper():
            _add_link(layout, formula, row, column)
        if parts.get("v") or "is" in parts:
            layout.rows.add(row)
            layout.columns.add(column)
        elif "f" in parts and cell.get("t") != "str":
            layout.uncalculated.append(f"{get_column_letter(column)}{row}")
    check_cells(len(layout.rows) * len(layout.columns))


def _add_link(layout: Layout, formula: str, row: int, column: int) -> None:
    link = HYPERLINK.match(formula)
    if link and link[2]:
        layout.address_cells[row, column] = coordinate_to_tuple(link[2] + link[3])
    elif link:
        layout.addresses[row, column] = link[1].replace('""', '"')
    else:
        layout.built_links.append(f"{get_column_letter(column)}{row}")
