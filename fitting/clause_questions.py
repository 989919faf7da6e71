"""Load the made-up clauses in fitting/clauses, with the questions that each does and does not answer."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent.answering.finder.question import BETWEEN_TURNS

FOLDER = Path(__file__).parent / "clauses"
ANSWERED = ("plain", "paraphrase", "idiom", "story", "yes_no", "follow_up")
NEAR_MISSES = ("absent", "neighbour", "other_group", "follow_up_miss")


class Clause(NamedTuple):
    topic: str
    heading: str
    text: str


class Pair(NamedTuple):
    history: tuple[str, ...]  # the conversation's earlier questions, oldest first
    question: str
    clause: Clause
    answers: bool
    kind: str


def pairs(folder: Path = FOLDER) -> Iterator[Pair]:
    """Yield each question with its clause, in a stable order."""
    for path in sorted(folder.glob("*.toml")):
        for table in tomllib.loads(path.read_text(encoding="utf-8"))["clause"]:
            clause = Clause(table.pop("topic"), table.pop("heading"), table.pop("text"))
            for kind, conversations in table.items():
                if kind not in ANSWERED + NEAR_MISSES:
                    raise ValueError(f"{path.name}: '{clause.heading}' has an unknown kind of question, '{kind}'")
                for conversation in conversations:
                    *history, question = conversation.split(BETWEEN_TURNS)
                    yield Pair(tuple(history), question, clause, kind in ANSWERED, kind)
