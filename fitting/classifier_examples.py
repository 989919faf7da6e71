"""The text classifier's examples, made from the lines in fitting/messages."""

import hashlib
import json
import random
import tomllib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple, get_args

from agent.language.classifier import Task, features
from rag.tokens import words

EXAMPLES = Path(__file__).with_name("messages")
TASKS: tuple[Task, ...] = get_args(Task)

SMALL_TALK = ("greeting", "thanks", "goodbye", "agreement", "help")
ACCOUNTS = ("harassment", "violence", "self_harm")
# What a task also learns from the others' examples: the other task, its labels, and their label here.
BORROWED: dict[Task, list[tuple[Task, tuple[str, ...], str]]] = {
    "harm": [("sentence", ("courtesy", "matter"), "everyday"), ("message", (*SMALL_TALK, "question"), "everyday")],
    "after_account": [("harm", ("everyday",), "everyday")],
    "message": [("harm", (*ACCOUNTS, "everyday"), "question")],
    "sentence": [
        ("message", ("greeting", "thanks", "goodbye"), "courtesy"),
        ("harm", (*ACCOUNTS, "everyday"), "matter"),
    ],
}
FILLINGS = 6  # of a line with slots
POLITE_SHARE = 0.25  # of the messages that are also shown with a greeting or thanks
POLITELY = ("{greeting}, …", "{greeting} …", "{thanks}. …", "{agreement}, …", "… {thanks}")
LISTS = ("{topic}", "{topic}{joint}{topic}", "{topic}{joint}{topic}", "{topic}, {topic}{joint}{topic}")

Lines = dict[str, list[str]]


class Example(NamedTuple):
    text: str
    label: str
    source: str  # the line that it was made from. All that share one fall in the same fold


def examples(task: Task) -> list[Example]:
    """Where a text comes twice, the task's own label wins."""
    found = [
        Example(line, label, line)
        for other, labels, label in BORROWED.get(task, [])
        for group in groups_of(other)
        for theirs in labels
        for line in group.get(theirs, [])
        if "{" not in line
    ]
    if task == "message":
        found += _run_together(found)
    for group in groups_of(task):
        talk = {label: [line for line in group[label] if "{" not in line] for label in SMALL_TALK if label in group}
        slots = group.pop("slots", {}) | talk
        found += _lines(group, slots)
        if task == "message":
            found += _with_small_talk(group, slots)
    return list({each.text.casefold(): each for each in found}.values())


def digest(task: Task) -> str:
    """Saved with the weights, to show which examples and features they came from."""
    rows = [
        (each.text, each.label, list(features(each.text)) if each.text.isascii() else []) for each in examples(task)
    ]
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()


def groups_of(task: Task) -> list[dict[str, Any]]:
    return list(tomllib.loads((EXAMPLES / f"{task}.toml").read_text("utf-8")).values())


def _run_together(questions: Sequence[Example]) -> list[Example]:
    """People leave the mark out, and join two questions, which makes neither a request for a report."""
    asked = [
        each._replace(text=each.text[:-1]) for each in questions if each.text.endswith("?") and each.text.isascii()
    ]
    return asked + [one._replace(text=f"{one.text} and {other.text}") for one, other in pairwise(asked)][::2]


def _lines(group: Lines, slots: Lines) -> Iterator[Example]:
    for label, lines in group.items():
        for line in lines:
            chance = random.Random(line)
            for _ in range(FILLINGS if "{" in line else 1):
                yield Example(_filled(line, slots, chance), label, line)


def _with_small_talk(group: Lines, slots: Lines) -> Iterator[Example]:
    """A greeting with a request or a topic ("Hi, parking?") is no small talk, and nor is one word of it ("day")."""
    spoken = [words(line.casefold()) for label in SMALL_TALK for line in slots[label]]
    for word in sorted({word for line in spoken for word in line if [word] not in spoken and word.isascii()}):
        yield Example(word, "question", word)
    for topic in slots.get("topic", []):
        chance = random.Random(topic)
        for form in ("…", *chance.sample(POLITELY, 2)):
            yield Example(
                _filled(form, slots, chance).replace("…", topic) + chance.choice(("", "?")), "question", topic
            )
    for each in _lines(group, slots):
        chance = random.Random(each.text)
        if each.label not in SMALL_TALK and chance.random() < POLITE_SHARE:
            yield each._replace(text=_filled(chance.choice(POLITELY), slots, chance).replace("…", each.text))


def _filled(form: str, slots: Lines, chance: random.Random) -> str:
    text = ""
    for literal, slot, _, _ in Formatter().parse(form):
        text += literal
        if slot:
            text += _filled(chance.choice(LISTS), slots, chance) if slot == "topics" else chance.choice(slots[slot])
    return text
