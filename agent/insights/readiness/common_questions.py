"""The questions that every company gets, each with what an employee would be told today."""

import csv
import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from agent.records import CITATION, Run

QUESTIONS = Path(__file__).resolve().parents[3] / "data" / "common-questions.csv"
QuestionState = Literal["found", "not_found", "approved", "dismissed", "not_asked"]


@dataclass(frozen=True)
class CommonQuestion:
    topic: str
    question: str
    label: str = ""  # the office or group that it is asked for
    state: QuestionState = "not_asked"
    run: Run | None = None

    @property
    def key(self) -> str:
        """What its dismissal is kept under."""
        return hashlib.sha256(ascii((self.question, self.label)).encode()).hexdigest()[:32]

    @property
    def answer(self) -> str:
        return own_words(self.run) if self.run and self.run.outcome == "answered" else ""

    @property
    def can_be_approved(self) -> bool:
        """Where the documents disagree, HR must first say which is right."""
        return bool(self.answer and self.run and not self.run.conflicts)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("topic", "question", "state", "answer")}


@cache
def common_questions() -> list[CommonQuestion]:
    with QUESTIONS.open(encoding="utf-8", newline="") as file:
        return [CommonQuestion(row["topic"], row["question"]) for row in csv.DictReader(file)]


def own_words(run: Run) -> str:
    """Return its answer as HR would approve it: without citations, notes or the reporting route."""
    said = "\n".join(part.written for part in run.parts if part.kind != "note" and part.role != "route")
    return "\n".join(line.rstrip() for line in CITATION.sub("", said).replace(" .", ".").splitlines())
