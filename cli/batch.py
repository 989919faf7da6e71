"""Work through a JSON Lines file, one row at a time."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from agent.errors import InputError, SettingsError
from agent.request import checked_question
from cli.options import read_file
from cli.output import print_json, say
from rag.decoding import UNMARKED_UTF16, decode
from rag.documents import UnreadableDocument

MAX_MEGABYTES = 50
T = TypeVar("T")


@dataclass(frozen=True)
class Shape(Generic[T]):
    """What the rows of a file hold."""

    name: str  # in the plural
    hint: str  # how to write one
    read: Callable[[dict[str, Any]], T]  # raises InputError


@dataclass(frozen=True)
class QuestionRow:
    question: str
    history: list[str]


def run_rows(path: Path, shape: Shape[T], work: Callable[[T], dict[str, Any]], refused: dict[str, Any]) -> int:
    """Print a line for each row. A bad row gets `refused` and its error, and the rest go on."""
    status = 0
    for number, line in _lines(path, shape):
        fields: dict[str, Any] = {}
        try:
            fields = _fields(line, shape.hint)
            result = work(shape.read(fields))
        except (InputError, SettingsError) as error:  # the folder may vanish, and come back
            message = f"{path}, line {number}: {error}"
            say(message)
            result, status = {**refused, "error": message}, 2
        if result.get("outcome") == "failed":
            status = max(status, 1)
        print_json({**result, "id": fields.get("id", number)})
    return status


def _lines(path: Path, shape: Shape[T]) -> list[tuple[int, str]]:
    content = read_file(path, MAX_MEGABYTES)
    try:
        text = decode(content, UNMARKED_UTF16)
    except UnreadableDocument as error:
        raise InputError(f"{path} cannot be read. {error}") from None
    # Not splitlines, which also splits at characters that a JSON string may hold.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    rows = [(number, row) for number, line in enumerate(lines, 1) if (row := line.lstrip("\ufeff").strip())]
    if not rows:
        raise InputError(f"{path} holds no {shape.name}. {shape.hint}")
    return rows


def _fields(line: str, hint: str) -> dict[str, Any]:
    try:
        fields = json.loads(line, parse_constant=str)
    except (ValueError, RecursionError):
        raise InputError(f"This is not JSON. {hint}") from None
    if not isinstance(fields, dict):
        raise InputError(f"This is not a JSON object. {hint}")
    return fields


def _row(fields: dict[str, Any]) -> QuestionRow:
    question, history = fields.get("question"), fields.get("history") or []
    if not isinstance(question, str):
        raise InputError(f'There is no "question" in quotation marks. {QUESTIONS.hint}')
    if not isinstance(history, list) or not all(isinstance(earlier, str) for earlier in history):
        raise InputError('"history" must be a list of earlier questions, such as ["How much leave do I get?"].')
    return QuestionRow(checked_question(question), [checked_question(earlier) for earlier in history])


QUESTIONS = Shape("questions", 'Write each line as {"id": "1", "question": "..."}.', _row)
