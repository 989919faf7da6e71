"""Read a spreadsheet of questions and their approved answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from agent.errors import InputError
from agent.insights.evaluation.questions import HEADER_WITHIN, QUESTION_HEADER, column_name
from agent.language.dates import read_date
from agent.store import ApprovedAnswer
from rag.documents import Document, UnreadableDocument
from rag.readers.rows import rows_of

MOST_ROWS = 1000
HEADERS = {
    "question": QUESTION_HEADER,
    "answer": re.compile(r"(?:the|approved|hrs?|our)?(?:answers?|reply|response)|a|คำตอบ.*"),
    "label": re.compile(r"appliesto|office|location|label"),
    "since": re.compile(r"(?:valid|effective)?(?:from|since)|effective|start(?:date)?"),
    "until": re.compile(r"(?:valid)?(?:until|to)|expires|expiry(?:date)?|end(?:date)?"),
}
SHAPE = 'Give it a header row with the columns "question" and "answer".'


@dataclass(frozen=True)
class Spreadsheet:
    answers: dict[str, ApprovedAnswer]  # by where each stands, such as "Row 3"; as typed, and yet to be checked
    ignored: list[str]  # the other columns' headers


def read_answers(name: str, content: bytes) -> Spreadsheet:
    try:
        sheets = rows_of(Document(name, content))
    except UnreadableDocument as error:
        raise InputError(str(error)) from None
    tables = {sheet: (rows, top) for sheet, rows in sheets.items() if (top := _header_in(rows)) is not None}
    if not tables:
        raise InputError(f"No header was found. {SHAPE}")
    found, ignored = {}, []
    for sheet, (rows, top) in tables.items():
        columns, width = _columns(rows[top]), max(i for i, cell in enumerate(rows[top], 1) if cell)
        ignored += [cell for i, cell in enumerate(rows[top]) if cell and i not in columns.values()]
        for number, row in enumerate(rows[top + 1 :], top + 2):
            place = f"Row {number} of “{sheet}”" if len(tables) > 1 else f"Row {number}"
            cells = {field: "".join(row[i : i + 1]) for field, i in columns.items()}
            if any(row[width:]) and not sheet:
                raise InputError(f"{place} has more cells than headers. Put quotation marks around text with a comma.")
            if (cells["question"] or cells["answer"]) and not _columns(row):
                days = {field: _day(cells.pop(field, ""), field == "until", place) for field in ("since", "until")}
                found[place] = ApprovedAnswer.model_validate(cells | days)
            if len(found) > MOST_ROWS:
                raise InputError(f"It has more than {MOST_ROWS:,} questions. Split it into smaller files.")
    if not found:
        raise InputError("It holds no questions. Add one to each row.")
    return Spreadsheet(found, list(dict.fromkeys(ignored)))


def _header_in(rows: Sequence[Sequence[str]]) -> int | None:
    return next((number for number, row in enumerate(rows[:HEADER_WITHIN]) if _columns(row)), None)


def _columns(row: Sequence[str]) -> dict[str, int]:
    """Where each field is, if this row is a header."""
    names = list(map(column_name, row))
    places = {field: [i for i, name in enumerate(names) if header.fullmatch(name)] for field, header in HEADERS.items()}
    if not (places["question"] and places["answer"]):
        return {}
    if twice := next((found for found in places.values() if found[1:]), None):
        raise InputError(f"The columns “{row[twice[0]]}” and “{row[twice[1]]}” mean the same. Rename or remove one.")
    return {field: found[0] for field, found in places.items() if found}


def _day(text: str, is_end: bool, place: str) -> date | None:
    if text and (read := read_date(text, is_end)).day is None:
        raise InputError(f"{place}: {read.problem} Write it like 2026-03-01.")
    return read.day if text else None
