"""Run an HR team's own questions, and compare the answers with the facts that they expect."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

from agent.errors import InputError, UnknownLabel
from agent.language.columns import HEADER_WITHIN, Order, days_in, order_of
from agent.language.labels import covers
from agent.language.numbers import BELOW_HUNDRED, DIGITS, value_of
from agent.language.wording import plain_text
from agent.records import CITATION, Run, cited_numbers
from agent.request import Ask, Request, checked_question
from agent.store import EvalQuestion
from rag.documents import Document, UnreadableDocument
from rag.readers.delimited import sheets_of
from rag.readers.rows import OVERFULL, Cell, Sheet
from rag.readers.text import file_text

SAMPLE_QUESTIONS = Path(__file__).resolve().parents[2] / "data" / "sample-questions.csv"
QUESTION_HEADER = re.compile(r"(?:the|test|employee|user)?(?:questions?(?:text)?|query|q|prompt)|คำถาม")
FACT_HEADER = re.compile(r"expected|(?:expected|correct|right)?(?:facts?|answers?)(?:any)?|a|คำตอบ.*|ข้อเท็จจริง.*")
NO_FACT = {"", *"-–—", "n/a", "not covered", "not_covered", "unanswerable", "decline", "declined", "ไม่มีในคู่มือ"}
SCOPE = ("appliesto", "asof")
WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
NO_HEADER = 'No header was found. Give it a header row with the columns "question" and "expected".'
JSON_SHAPE = 'Write each line as {"question": "...", "expected": "..."}.'

Grade = Literal["right", "wrong", "declined", "failed"]
UP_TO_CITATIONS = re.compile(r".+?(?:(?:\s*\[\d{1,3}\])+|$)", re.DOTALL)

# A time or a clause's number, a number, a Latin word, or one letter of a script that has no spaces.
TOKEN = re.compile(
    rf"(?P<parts>\d+(?::\d+)+|\d+(?:\.\d+){{2,}})|(?P<number>(?=\d)(?:{DIGITS})|\b{BELOW_HUNDRED})"
    r"|[a-z\u00df-\u024f\u1e00-\u1eff]+|[\w\u0e31-\u0e4e%$€£฿]"
)


@dataclass(frozen=True)
class ListedQuestion:
    question: str
    facts: list[list[str]]  # each must be stated, in any one of its wordings; none: the question should be declined
    history: list[str] = field(default_factory=list)
    label: str = ""
    as_of: date | None = None


_Row = tuple[str, ListedQuestion, Cell]  # its place, its question, and its day as it is written


@dataclass(frozen=True)
class Mark:
    case: ListedQuestion
    run: Run

    @property
    def grade(self) -> Grade:
        """Declining is right where no fact is expected. Asking back gives no answer, so it counts as declining."""
        if self.run.outcome in ("failed", "interrupted"):
            return "failed"
        if not self.case.facts:
            return "right" if self.run.outcome == "not_covered" else "wrong"
        if self.run.outcome in ("not_covered", "needs_detail"):
            return "declined"
        stated = all(any(_gives(self.run, wording) for wording in fact) for fact in self.case.facts)
        return "right" if stated else "wrong"


def mark_each(ask: Ask, cases: Iterable[ListedQuestion]) -> Iterator[Mark]:
    for case in cases:
        request = Request(case.question, label=case.label, as_of=case.as_of)
        try:
            for earlier in case.history:
                ask(replace(request, question=earlier))
            run = ask(request)
        except UnknownLabel as error:  # the other questions are still worth asking
            run = Run(question=case.question, outcome="failed", error=str(error), label=case.label)
        yield Mark(case, run)


def as_listed(saved: EvalQuestion) -> ListedQuestion:
    """Read a question of the test list as `policydesk eval` would, so that a fact means the same in both."""
    return ListedQuestion(saved.question, _facts(saved.expected), label=saved.label, as_of=saved.as_of)


def states(answer: str, fact: str) -> bool:
    """Whole words and numbers only, so "5 days" is in neither "15 days" nor "7.5 days"."""
    wanted = _tokens(fact)
    return bool(wanted) and f" {wanted} " in f" {_tokens(CITATION.sub(' ', answer))} "


def _gives(run: Run, fact: str) -> bool:
    """Whether the answer gives this asker the fact: as their own rule, and undisputed."""
    if any(len({states(side, fact) for side in conflict.quotes}) > 1 for conflict in run.conflicts):
        return False
    by_label = _said_by_label(run)
    theirs = [
        states(text, fact) for label, text in by_label.items() if not label or (run.label and covers(label, run.label))
    ]
    if run.label or any(theirs):
        return any(theirs)
    # With no office given, the fact must hold whichever is theirs.
    has_general_rule = bool(cited_numbers(by_label[""]))
    offices = [states(text, fact) for label, text in by_label.items() if label]
    return bool(offices) and all(offices) and not has_general_rule


def _said_by_label(run: Run) -> dict[str, str]:
    """The answer's words, by the label of the source that they cite. Those that cite none are for everyone."""
    disputed = {n for conflict in run.conflicts for n in conflict.sources}
    # Another time's rule and the sides of a conflict are quoted beside the answer, and are no part of it.
    notes = (part for part in run.parts if part.kind == "note")
    beside = [part for part in notes if part.role == "other_time" or disputed & set(cited_numbers(part.text))]
    texts = [part.written for part in run.parts if part not in beside] if run.parts else [run.answer]
    said = {"": ""}
    for text in texts:
        for stretch in UP_TO_CITATIONS.findall(text):
            labels = {source.label for n in cited_numbers(stretch) if (source := run.source(n))}
            for label in labels or {""}:
                said[label] = f"{said.get(label, '')} {stretch}"
    return said


def _tokens(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
    tokens: list[str] = []
    for found in TOKEN.finditer(text):
        if found["number"]:
            number = str(value_of(found[0]))
            repeats = tokens[-1:] == [number] and text[found.start() - 1] == "("  # "fifteen (15) days"
            tokens += [] if repeats else [number]
        elif found["parts"]:
            tokens.append(plain_text(found[0]).removeprefix("0"))
        else:
            tokens.append(found[0].removesuffix("s") if len(found[0]) > 3 else found[0])
    return f" {' '.join(tokens)} ".replace(" per cent ", " % ").replace(" percent ", " % ").strip()


def read_cases(name: str, content: bytes) -> list[ListedQuestion]:
    """Read a list as a spreadsheet or an editor saved it. One bad row refuses it, lest its score mislead."""
    try:
        rows = _from_sheets(Document("list.xlsx", content)) if content.startswith(WORKBOOK) else _from_text(content)
        if not (found := list(rows)):
            raise InputError("It holds no questions. Add one to each row.")
        order = order_of(day for _, _, day in found)
        return [replace(case, as_of=_day(place, day, order)) for place, case, day in found]
    except (InputError, UnreadableDocument) as error:
        raise InputError(f"{name} cannot be used. {error}") from None


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _day(place: str, cell: Cell, order: Order) -> date | None:
    with _at(place):
        if len(days := days_in(cell, order)) > 1:
            raise InputError(f"“{cell.text}” is a period. Give the one day that the question is asked for.")
    return days[0] if days else None


def _from_text(content: bytes) -> Iterator[_Row]:
    lines = file_text(content).replace("\xa0", " ").split("\n")
    text = "\n".join("" if line.startswith("```") else line for line in lines)  # the fence of a list pasted from a chat
    if "".join(text.split()).startswith(("{", "[{")):
        return _from_json_lines(text)
    # The separator is the one that shows a header. The commonest may be the | between a fact's wordings.
    for separator in ",;\t|":
        if any(map(_columns, csv.reader(lines[:HEADER_WITHIN], delimiter=separator, skipinitialspace=True))):
            return _from_sheets(Document("list.csv", f"sep={separator}\n{text}".encode()))
    raise InputError(NO_HEADER)


def _from_sheets(document: Document) -> Iterator[_Row]:
    sheets = sheets_of(document)
    tops = {title: top for title, sheet in sheets.items() if (top := _header_in(sheet)) is not None}
    if not tops:
        raise InputError(NO_HEADER)
    for title, top in tops.items():
        sheet = sheets[title]
        header = [cell.text for cell in sheet.rows[top]]
        width = max(i for i, name in enumerate(header) if name) + 1
        for number, row in enumerate(sheet.rows[top + 1 :], top + 1):
            with _at(place := f"Row {number + 1}" + (f" of “{title}”" if title else "")):
                if number in sheet.problems:
                    raise InputError(sheet.problems[number])
                if sheet.separator and any(cell.text for cell in row[width:]):
                    raise InputError(OVERFULL)
                if number not in sheet.hidden_rows:
                    yield from _from_row(place, header, row + [Cell()] * width)


def _header_in(sheet: Sheet) -> int | None:
    return next((i for i, row in enumerate(sheet.rows[:HEADER_WITHIN]) if _columns([cell.text for cell in row])), None)


def _from_row(place: str, header: list[str], row: list[Cell]) -> Iterator[_Row]:
    """Yield its question, unless it is empty or repeats the header."""
    question, expected = (row[i] for i in _columns(header))
    cells = dict(zip(map(column_name, header), row, strict=False))
    label, day = (cells.get(name, Cell()) for name in SCOPE)
    if problem := question.problem or expected.problem or label.problem or day.problem:
        raise InputError(problem)
    if (question.text or expected.text) and not _columns([cell.text for cell in row]):
        yield place, ListedQuestion(checked_question(question.text), _facts(expected.text), label=label.text), day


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


def _from_json_lines(text: str) -> Iterator[_Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            with _at(place := f"Line {number}"):
                yield place, *_from_json(line)


def _from_json(line: str) -> tuple[ListedQuestion, Cell]:
    try:
        row = json.loads(line, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        raise InputError(f"This is not JSON. {JSON_SHAPE}") from None
    columns = _columns(list(row)) if isinstance(row, dict) else ()
    if not columns:
        raise InputError(f'It needs a "question" and an "expected". {JSON_SHAPE}')
    question, expected = (list(row.values())[i] for i in columns)
    history = row.get("history") or []
    if not _are_texts([question]) or not _are_texts(history):
        raise InputError('"question" must be a text, and "history" a list of earlier questions.')
    cells = {column_name(name): value for name, value in row.items()}
    label, day = (cells.get(name) or "" for name in SCOPE)
    if not _are_texts([label, day]):
        raise InputError('"applies_to" and "as_of" must be texts.')
    earlier = [checked_question(text) for text in history]
    return ListedQuestion(checked_question(question), _json_facts(expected), earlier, label), Cell(day.strip())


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
