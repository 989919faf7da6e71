"""Read a spreadsheet of questions and their approved answers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from agent.errors import InputError
from agent.insights.evaluation.questions import HEADER_WITHIN, QUESTION_HEADER, column_name
from agent.language.date_cells import Order, days_in, order_of
from agent.store import ApprovedAnswer
from rag.documents import Document, UnreadableDocument
from rag.readers.rows import STRAY_QUOTE, Cell, Sheet, sheets_of

MOST_ROWS = 1000
IGNORE = "ignore"
HEADERS = {
    "question": QUESTION_HEADER,
    "answer": re.compile(r"(?:the|approved|hrs?|our)?(?:answers?|reply|response)|a|คำตอบ.*"),
    "applies-to": re.compile(r"appliesto|office|location|label"),
    "from": re.compile(r"(?:valid|effective)?(?:from|since)|effective|start(?:date)?"),
    "until": re.compile(r"(?:valid)?(?:until|to)|expires|expiry(?:date)?|end(?:date)?"),
}
ROLES = (*HEADERS, IGNORE)


@dataclass(frozen=True)
class Column:
    header: str
    role: str  # one of ROLES, or empty until HR has said what it holds
    example: str


@dataclass
class Spreadsheet:
    columns: list[Column] = field(default_factory=list)
    answers: dict[str, ApprovedAnswer] = field(default_factory=dict)  # by place, such as "Row 3"; yet to be checked
    problems: list[str] = field(default_factory=list)  # with any, nothing may be imported
    notes: list[str] = field(default_factory=list)  # what was left out


def read_answers(name: str, content: bytes, roles: Mapping[str, str]) -> Spreadsheet:
    """Read every row that can be read for certain, and name the rest. `roles` is what HR says each header means."""
    try:
        sheets = sheets_of(Document(name, content))
    except UnreadableDocument as error:
        raise InputError(str(error)) from None
    roles = {header.casefold(): role for header, role in roles.items()}
    tops = {title: top for title, sheet in sheets.items() if (top := _header_in(sheet)) is not None}
    tops = tops or {title: top for title, sheet in sheets.items() if (top := _widest_row(sheet)) is not None}
    if not tops:
        raise InputError('No header was found. Give it a header row with the columns "question" and "answer".')
    read = Spreadsheet()
    for title, sheet in sheets.items():
        if title in tops:
            _read_table(read, sheet, tops[title], roles, f" of “{title}”" if len(tops) > 1 else "")
        elif sheet.rows:
            read.notes.append(f"The sheet “{title}” was left out, as it has no question and answer columns.")
    if unknown := roles.keys() - {column.header.casefold() for column in read.columns}:
        read.problems.append(f"It has no column “{min(unknown)}”.")
    if len(read.answers) > MOST_ROWS:
        raise InputError(f"It has more than {MOST_ROWS:,} questions. Split it into smaller files.")
    if not (read.answers or read.problems):
        read.problems.append("It holds no questions. Add one to each row.")
    return read


def _role_of(header: str) -> str:
    return next((role for role, pattern in HEADERS.items() if pattern.fullmatch(column_name(header))), "")


def _is_header(row: Sequence[Cell]) -> bool:
    return {"question", "answer"} <= {_role_of(cell.text) for cell in row}


def _header_in(sheet: Sheet) -> int | None:
    return next((number for number, row in enumerate(sheet.rows[:HEADER_WITHIN]) if _is_header(row)), None)


def _widest_row(sheet: Sheet) -> int | None:
    """Where no header is known, the likeliest, whose columns HR can then match."""
    widths = [sum(bool(cell.text) for cell in row) for row in sheet.rows[:HEADER_WITHIN]]
    return widths.index(max(widths)) if max(widths, default=0) > 1 else None


def _read_table(read: Spreadsheet, sheet: Sheet, top: int, roles: Mapping[str, str], where: str) -> None:
    if (places := _match_columns(read, sheet, top, roles)) is None:
        return
    header, width = [cell.text for cell in sheet.rows[top]], _width(sheet, top)
    dated = [places[role] for role in ("from", "until") if role in places]
    order = order_of(row[i] for row in sheet.rows[top + 1 :] for i in dated if i < len(row))
    for number, row in enumerate(sheet.rows[top + 1 :], top + 1):
        place = f"Row {number + 1}{where}"
        cells = dict.fromkeys(HEADERS, Cell()) | {role: row[i] for role, i in places.items() if i < len(row)}
        problem = sheet.problems.get(number) or next((cell.problem for cell in cells.values() if cell.problem), "")
        is_empty = not (cells["question"].text or cells["answer"].text or problem)
        if is_empty or _is_header(row) or [cell.text for cell in row] == header:
            continue
        if number in sheet.hidden_rows:
            read.notes.append(f"{place} is hidden, so it was left out.")
            continue
        if sheet.separator and any(cell.text for cell in row[width:]):
            problem = "It has more cells than headers. Put quotation marks around text with a comma."
        if sheet.separator and _holds_other_rows(row, sheet.separator, places["question"]):
            problem = STRAY_QUOTE
        try:
            if problem:
                raise InputError(problem)
            since, until = _period(cells["from"], cells["until"], order)
        except InputError as error:
            read.problems.append(f"{place}: {error}")
            continue
        question, answer, label = (cells[role].text for role in ("question", "answer", "applies-to"))
        read.answers[place] = ApprovedAnswer(question=question, answer=answer, label=label, since=since, until=until)


def _width(sheet: Sheet, top: int) -> int:
    """In a CSV file, a cell beyond the last header more likely comes from a comma than from a column."""
    header = sheet.rows[top]
    return max(i for i, cell in enumerate(header, 1) if cell.text) if sheet.separator else len(header)


def _match_columns(read: Spreadsheet, sheet: Sheet, top: int, roles: Mapping[str, str]) -> dict[str, int] | None:
    """Return where each role's column is, or None while HR has yet to say."""
    places: dict[str, int] = {}
    problems, headers = [], []
    for i, cell in enumerate(sheet.rows[top][: _width(sheet, top)]):
        header = " ".join(cell.text.split())
        header = header if header and header not in headers else f"{header} column {i + 1}".strip()
        headers.append(header)
        example = next((row[i].text for row in sheet.rows[top + 1 :] if row[i:] and row[i].text), "")
        known = "" if i in sheet.hidden_columns else _role_of(cell.text)
        role = roles.get(header.casefold(), known)
        if not (role or example):
            continue
        if all(header != column.header for column in read.columns):
            read.columns.append(Column(header, role, example))
        if not role:
            hidden = "hidden " if i in sheet.hidden_columns else ""
            problems.append(f"Say what the {hidden}column “{header}” holds, or that it is to be ignored.")
        elif role != IGNORE and places.setdefault(role, i) != i:
            problems.append(f"The columns “{headers[places[role]]}” and “{header}” mean the same. Ignore one.")
    problems += [f"No header was found for the {role}s." for role in ("question", "answer") if role not in places]
    read.problems += [each for each in problems if each not in read.problems]
    return None if problems else places


def _holds_other_rows(row: Sequence[Cell], separator: str, question_at: int) -> bool:
    """Whether two stray quotation marks have made one cell of the rows between them."""
    later = [line.split(separator) for cell in row for line in cell.text.split("\n")[1:]]
    asks = any(len(line) > max(question_at, 1) and line[question_at].rstrip().endswith(("?", "？")) for line in later)
    # In prose, a space follows a comma.
    are_rows = len(later) > 1 and all(len(line) == len(row) > 1 and not line[1].startswith(" ") for line in later)
    return asks or are_rows or (len(row) > 2 and any(len(line) == len(row) and "" in line[:-1] for line in later))


def _period(first: Cell, last: Cell, order: Order) -> tuple[date | None, date | None]:
    """Either cell may hold both days."""
    starts, ends = days_in(first, order), days_in(last, order, is_end=True)
    since, until = {*starts[:1], *ends[:-1]}, {*starts[1:], *ends[-1:]}
    if len(since) > 1 or len(until) > 1:
        raise InputError(f"“{first.text}” and “{last.text}” give different days. Correct one of them.")
    return next(iter(since), None), next(iter(until), None)
