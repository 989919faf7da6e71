"""Load the made-up clauses in fitting/clauses, with the questions that each does and does not answer."""

import hashlib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "clauses"
ANSWERED = ("plain", "paraphrase", "idiom", "story", "yes_no", "follow_up")
NEAR_MISSES = ("absent", "neighbour", "other_group", "follow_up_miss")
BETWEEN_TURNS = " || "
HELD_OUT_ONE_IN = 5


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


def is_held_out(topic: str) -> bool:
    """Say whether a topic is kept for scoring. Its name alone decides, so adding data moves no topic across."""
    return int.from_bytes(hashlib.sha256(topic.encode()).digest()) % HELD_OUT_ONE_IN == 0


def split(folder: Path = FOLDER) -> tuple[list[Pair], list[Pair]]:
    """Return the pairs to train on, and those held out for scoring."""
    training: list[Pair] = []
    held_out: list[Pair] = []
    for pair in pairs(folder):
        (held_out if is_held_out(pair.clause.topic) else training).append(pair)
    return training, held_out
