"""Read a spreadsheet of questions and their approved answers."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from agent.errors import InputError
from agent.insights.evaluation import QUESTION_HEADER, column_name
from agent.language.columns import IGNORE, ImportPreview, ListKind, Order, days_in, order_of, read_list
from agent.store import ApprovedAnswer
from rag.readers.rows import Cell

MOST_ROWS = 1000
HEADERS = {
    "question": QUESTION_HEADER,
    "answer": re.compile(r"(?:the|approved|hrs?|our)?(?:answers?|reply|response)|a|คำตอบ.*"),
    "applies-to": re.compile(r"appliesto|office|location|label"),
    "from": re.compile(r"(?:valid|effective)?(?:from|since)|effective|start(?:date)?"),
    "until": re.compile(r"(?:valid)?(?:until|to)|expires|expiry(?:date)?|end(?:date)?"),
}
ROLES = (*HEADERS, IGNORE)


def read_answers(preview: ImportPreview, content: bytes, roles: Mapping[str, str]) -> dict[str, ApprovedAnswer]:
    """Return the answers by place, yet to be checked. What cannot be read for certain is named in the preview."""
    required = {"question": "questions", "answer": "answers"}
    kind = ListKind(required, lambda header, _: _role_of(header), _is_header, lambda text: text.endswith(("?", "？")))
    answers = {}
    for rows in read_list(preview, content, kind, roles):
        order = order_of(row.cell(role) for row in rows for role in ("from", "until"))
        for row in rows:
            question, answer, label = (row.cell(role).text for role in ("question", "answer", "applies-to"))
            if not (question or answer):
                continue
            try:
                since, until = _period(row.cell("from"), row.cell("until"), order)
            except InputError as error:
                preview.problems.append(f"{row.place}: {error}")
                continue
            answers[row.place] = ApprovedAnswer(question=question, answer=answer, label=label, since=since, until=until)
    if len(answers) > MOST_ROWS:
        raise InputError(f"{preview.file} was not imported. It has more than {MOST_ROWS:,} questions. Split it up.")
    if not (answers or preview.problems):
        preview.problems.append("It holds no questions. Add one to each row.")
    return answers


def _role_of(header: str) -> str:
    return next((role for role, pattern in HEADERS.items() if pattern.fullmatch(column_name(header))), "")


def _is_header(row: Sequence[Cell]) -> bool:
    return {"question", "answer"} <= {_role_of(cell.text) for cell in row}


def _period(first: Cell, last: Cell, order: Order) -> tuple[date | None, date | None]:
    """Either cell may hold both days."""
    starts, ends = days_in(first, order), days_in(last, order, is_end=True)
    since, until = {*starts[:1], *ends[:-1]}, {*starts[1:], *ends[-1:]}
    if len(since) > 1 or len(until) > 1:
        raise InputError(f"“{first.text}” and “{last.text}” give different days. Correct one of them.")
    return next(iter(since), None), next(iter(until), None)
