"""Read the sheet of employees that an HR system exports."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial

from agent.insights.evaluation.questions import column_name
from agent.language.columns import IGNORE, KEEP, ImportPreview, ListKind, ListRow, read_list
from agent.store.people_store import ADDRESS, OFFICE, Person
from rag.readers.rows import Cell

PEOPLE_ROLES = (ADDRESS, OFFICE, KEEP, IGNORE)
HEADERS = {
    ADDRESS: re.compile(r"(?:work|business|company|employee|staff)?e?mail(?:ad+resse?)?(?:(?:primary)?work)?|อีเมล์?"),
    OFFICE: re.compile(r"(?:work)?(?:office|location)|officelocation"),
}
# Alone, or after a name as mail programs write it.
EMAIL = re.compile(r"(?:[^<>@]*<)?(?:mailto:)?([^\s@<>,;:\"]+@[\w.-]+\w)>?", re.IGNORECASE)
LONGEST_VALUE = 500  # characters
ONE_ROW_EACH = "Give each person one row."


def read_people(
    preview: ImportPreview[Person],
    content: bytes,
    as_of: date,
    roles: Mapping[str, str],
    earlier: Mapping[str, str],
    new_role: str = "",
) -> None:
    """Fill the preview. A column has the role in `roles`, else in `earlier`, else `new_role`, else its likeliest."""
    earlier = {header.casefold(): role for header, role in earlier.items()}
    kind = ListKind({ADDRESS: "e-mail addresses"}, partial(_role_of, earlier, new_role), _is_header, _is_address)
    places: dict[str, str] = {}  # by address
    for rows in read_list(preview, content, kind, roles):
        for row in rows:
            if "@" not in row.cell(ADDRESS).text:  # a total, or someone with no mailbox
                preview.warnings.append(f"{row.place} has no address, so it was left out.")
            elif problem := _problem_of(row):
                preview.problems.append(f"{row.place}: {problem}")
            else:
                person = _person(row, as_of)
                if (first := places.setdefault(person.email, row.place)) == row.place:
                    preview.rows[row.place] = person
                elif preview.rows[first] != person:
                    preview.problems.append(f"{first} and {row.place.lower()} have the same address. {ONE_ROW_EACH}")
    if any(_is_address(column.header) for column in preview.columns):  # everyone would be shown that person's row
        preview.problems.insert(0, "No header was found. Put the columns' names in a row above the first person.")
    if not (preview.rows or preview.problems):
        preview.problems.append("It holds nobody. Give each person a row, with their e-mail address.")


def _role_of(earlier: Mapping[str, str], new_role: str, header: str, texts: Sequence[str]) -> str:
    """Addresses under another header may be a manager's, who must not get the row, so only HR can make them the key."""
    is_key = column_name(header) == "address" and any(map(_is_address, texts))
    return earlier.get(header.casefold()) or new_role or (ADDRESS if is_key else _known_role(header)) or KEEP


def _known_role(header: str) -> str:
    return next((role for role, pattern in HEADERS.items() if pattern.fullmatch(column_name(header))), "")


def _is_header(row: Sequence[Cell]) -> bool:
    has_an_address = any(_is_address(cell.text) for cell in row)
    return not has_an_address and any(_known_role(cell.text) == ADDRESS for cell in row)


def _is_address(text: str) -> bool:
    return bool(EMAIL.fullmatch(text))


def _problem_of(row: ListRow) -> str:
    if long := next((column for column, cell in row.cells.items() if len(cell.text) > LONGEST_VALUE), None):
        return f"“{long.header}” has more than {LONGEST_VALUE} characters. Shorten it, or ignore that column."
    return "" if _is_address(row.cell(ADDRESS).text) else "Its address is not one e-mail address. Correct it."


def _person(row: ListRow, as_of: date) -> Person:
    """A date cell gives its value, as 03/04/2026 on its face could be either of two days."""
    fields = {
        column.header: cell.day.isoformat() if cell.day else " ".join(cell.text.split())
        for column, cell in row.cells.items()
        if column.role != ADDRESS
    }
    office = next((column.header for column in row.cells if column.role == OFFICE), "")
    return Person(EMAIL.sub(r"\1", row.cell(ADDRESS).text).lower(), fields, office, as_of)
