"""A question beside many approved answers, and a very long question. Local models are off, as they hide the rest."""

import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median

from agent.desk import Session
from agent.request import MAX_QUESTION_CHARS, Request
from bench.documents import PEOPLE, TOPICS, questions
from bench.local import local_session
from bench.report import Figure

FEW, MANY = 10, 1000
ASKED = 30
LONG_ASKED = 5


def measure(documents: Path) -> Iterator[Figure]:
    os.environ["POLICYDESK_LOCAL_MODELS"] = "off"
    few, many = (_with_answers(count) for count in (FEW, MANY))
    one, other = _medians([(few, question), (many, question)] for question in questions(ASKED))
    name = f"A question at {MANY:,} approved answers, against {FEW}"
    yield Figure(name, other / one, "x", "1.5 or less", f"{one:.0f} ms")
    session, sizes = local_session(docs=documents), (MAX_QUESTION_CHARS // 10, MAX_QUESTION_CHARS)
    for kind, piece in (("sentences full of figures", _sentence), ("bare figures", "{} ".format)):
        one, other = _medians([(session, _long(piece, size, seed)) for size in sizes] for seed in range(LONG_ASKED))
        name = f"A question of {kind}: {sizes[1]:,} characters against {sizes[0]}"
        yield Figure(name, other / one, "x", "10 or less", f"{one:.0f} ms")


def _long(piece: Callable[[int], str], characters: int, seed: int) -> str:
    """No two are alike, so that nothing is remembered of one."""
    chance, text, ending = random.Random(characters + seed), "", "How many days of annual leave do I have left?"
    while len(longer := text + piece(chance.randrange(1000))) <= characters - len(ending):
        text = longer
    return text + ending


def _sentence(n: int) -> str:
    day, topic = f"{n % 28 + 1} March {2000 + n % 25}", TOPICS[n % len(TOPICS)]
    return f"On {day} I took {n % 40 + 1} days of {topic} and was paid {n * 37:,} baht, or {n % 90 + 5}% of it. "


def _with_answers(count: int) -> Session:
    """On the sample, where approving so many takes seconds. Each rests on sections, as a real one does."""
    session = local_session(home=Path(f"approved-{count}").absolute())
    session.approved.confirm_import(session.approved.preview_import("answers.csv", spreadsheet(count).encode()))
    return session


def spreadsheet(answers: int) -> str:
    rows = ["Question,Answer"]
    for n in range(answers):
        topic, people = TOPICS[n % len(TOPICS)], PEOPLE[n // len(TOPICS) % len(PEOPLE)].lower()
        rows.append(f"Is there a form for {topic} for {people} at site {n}?,Use form {n} for {topic}.")
    return "\n".join(rows)


def _medians(rounds: Iterator[Sequence[tuple[Session, str]]]) -> list[float]:
    """Processor milliseconds. The cases take turns, so that a busy spell slows them alike."""
    return list(map(median, zip(*([_question_ms(*case) for case in cases] for cases in rounds), strict=True)))


def _question_ms(session: Session, question: str) -> float:
    began = time.process_time()
    if (run := session.ask(Request(question))).outcome == "failed":
        raise SystemExit(f"A question failed: {run.error}")
    return (time.process_time() - began) * 1000
