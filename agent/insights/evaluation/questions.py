"""Read a list of questions and expected facts, as a spreadsheet or an editor saved it."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from agent.errors import InputError
from agent.language.dates import FIRST_DAY, LAST_DAY
from agent.request import checked_question
from rag.documents import UnreadableDocument
from rag.readers.text import file_text

SAMPLE_QUESTIONS = Path(__file__).resolve().parents[3] / "data" / "sample-questions.csv"
MAX_MEGABYTES = 5
HEADER_WITHIN = 30  # rows
QUESTION_HEADER = re.compile(r"(?:the|test|employee|user)?(?:questions?(?:text)?|query|q|prompt)|คำถาม")
FACT_HEADER = re.compile(r"expected|(?:expected|correct|right)?(?:facts?|answers?)(?:any)?|a|คำตอบ.*|ข้อเท็จจริง.*")
NO_FACT = {"", *"-–—", "n/a", "not covered", "not_covered", "unanswerable", "decline", "declined", "ไม่มีในคู่มือ"}
CSV_SHAPE = 'Give it a header row with the columns "question" and "expected".'
JSON_SHAPE = 'Write each line as {"question": "...", "expected": "..."}.'


@dataclass(frozen=True)
class ListedQuestion:
    question: str
    facts: list[list[str]]  # each must be stated, in any one of its wordings; none: the question should be declined
    history: list[str] = field(default_factory=list)
    label: str = ""
    as_of: date | None = None


def read_cases(name: str, content: bytes) -> list[ListedQuestion]:
    """One bad row refuses the list, as a score that skipped it would mislead."""
    try:
        if len(content) > MAX_MEGABYTES * 2**20:
            raise InputError(f"It is larger than {MAX_MEGABYTES} MB. Split it into smaller files.")
        text = _text(content)
        cases = list(_from_json_lines(text) if "".join(text.split()).startswith(("{", "[{")) else _from_csv(text))
        if not cases:
            raise InputError("It holds no questions. Add one to each row.")
    except (InputError, UnreadableDocument) as error:
        raise InputError(f"{name} cannot be used. {error}") from None
    return cases


def _text(content: bytes) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("It is a workbook. Save it as CSV UTF-8.")
    text = file_text(content).replace("\xa0", " ")
    # A list pasted from a chat has a fence around it.
    return "\n".join("" if line.startswith("```") else line for line in text.split("\n"))


def _from_csv(text: str) -> Iterator[ListedQuestion]:
    delimiter = _delimiter(text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        header = next(row for row in reader if _columns(row))
        asked, expected = _columns(header)
        width = max(i for i, name in enumerate(header) if name.strip()) + 1
        line = reader.line_num + 1
        for row in reader:
            cells = [cell.strip() for cell in row] + [""] * width
            if any(cells[width:]):
                raise InputError(
                    f"There are more cells than headers. Put quotation marks around text with “{delimiter}”."
                )
            if (cells[asked] or cells[expected]) and not _columns(row):
                scope = _scope(dict(zip(header, cells, strict=False)))
                yield ListedQuestion(checked_question(cells[asked]), _facts(cells[expected]), [], *scope)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"Line {line}: A quotation mark is out of place or never closed. Correct it.") from None
    except InputError as error:
        raise InputError(f"Line {line}: {error}") from None


def _delimiter(text: str) -> str:
    """The one that shows a header."""
    for delimiter in ",;\t|":
        try:
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            if any(map(_columns, islice(rows, HEADER_WITHIN))):
                return delimiter
        except csv.Error:
            continue
    raise InputError(f"No header was found. {CSV_SHAPE}")


def _columns(row: list[str]) -> tuple[int, ...]:
    """Where the question and the fact are, if this row is a header."""
    names = list(map(column_name, row))
    asked = [i for i, name in enumerate(names) if QUESTION_HEADER.fullmatch(name)]
    facts = [i for i, name in enumerate(names) if FACT_HEADER.fullmatch(name)]
    facts = [i for i in facts if names[i].startswith("expected")] or facts
    if asked and facts and len(asked) + len(facts) > 2:
        raise InputError("Two columns could hold the question or the expected fact. Rename or remove one.")
    return (asked[0], facts[0]) if asked and facts else ()


def column_name(cell: str) -> str:
    return re.sub(r"\([^()]*\)|[^a-zก-๎]", "", cell[:80].lower())


def _from_json_lines(text: str) -> Iterator[ListedQuestion]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield _case(json.loads(line, parse_int=str, parse_float=str))
        except (ValueError, RecursionError):
            raise InputError(f"Line {number}: This is not JSON. {JSON_SHAPE}") from None
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None


def _case(row: Any) -> ListedQuestion:
    columns = _columns(list(row)) if isinstance(row, dict) else ()
    if not columns:
        raise InputError(f'It needs a "question" and an "expected". {JSON_SHAPE}')
    question, expected = (list(row.values())[i] for i in columns)
    history = row.get("history") or []
    if not _are_texts([question]) or not _are_texts(history):
        raise InputError('"question" must be a text, and "history" a list of earlier questions.')
    return ListedQuestion(
        checked_question(question), _json_facts(expected), [checked_question(text) for text in history], *_scope(row)
    )


def _scope(row: dict[str, Any]) -> tuple[str, date | None]:
    """The office or group, and the day, that a row is asked for."""
    cells = {column_name(name): value for name, value in row.items()}
    label, day = cells.get("appliesto") or "", cells.get("asof") or ""
    if not _are_texts([label, day]):
        raise InputError('"applies_to" and "as_of" must be texts.')
    if not day:
        return label, None
    with suppress(ValueError):
        if FIRST_DAY <= (as_of := date.fromisoformat(day)) <= LAST_DAY:
            return label, as_of
    raise InputError(f'Write "as_of" as a day such as 2026-03-01, from {FIRST_DAY.year} to {LAST_DAY.year}.')


def _json_facts(expected: Any) -> list[list[str]]:
    if expected is None or isinstance(expected, str):
        return _facts(expected or "")
    if _are_texts(expected):
        return [expected] if any(expected) else []
    if isinstance(expected, list) and all(_are_texts(fact) and fact for fact in expected):
        return expected
    raise InputError("The expected fact must be a text, a list of its wordings, or a list of such lists.")


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _facts(cell: str) -> list[list[str]]:
    if cell.strip().lower() in NO_FACT:
        return []
    facts = [[" ".join(text.split()) for text in fact.split("|") if text.strip()] for fact in cell.split("&&")]
    return [fact for fact in facts if fact]
