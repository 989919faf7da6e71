"""The labelled messages that the weights for reading a message are fitted on."""

import hashlib
import json
import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from string import Formatter

from agent.answering.people.kinds import QUESTION, SMALL_TALK
from agent.answering.people.labeller import WEIGHTS
from agent.answering.people.subjects import FRAME, SUBJECT, Subject
from rag.tokens import words

FOLDER = WEIGHTS.parent
SUBJECT_SLOTS = ("topic", "listed", "leave", "item", "fact", "request")
POLITE_SHARE = 0.25  # of the messages that are also shown with a greeting or thanks
POLITELY = ("{greeting}, …", "{greeting} …", "{thanks}. …", "{agreement}, …", "… {thanks}")
LISTS = ("{topic}", "{topic}{joint}{topic}", "{topic}{joint}{topic}", "{topic}, {topic}{joint}{topic}")

Slots = dict[str, list[str]]


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    source: str  # the line that it was made from. All that share one are left out together
    subjects: tuple[Subject, ...] = ()

    def label_at(self, place: int) -> str:
        return SUBJECT if any(subject.start <= place < subject.end for subject in self.subjects) else FRAME


def harm_examples(english_only: bool = False) -> list[Example]:
    return [each for each in _listed(english_only) if each.label != "more"]


def route_examples() -> list[Example]:
    """After an account, an everyday message that is also listed under "more" counts as that."""
    return list(
        {each.text: each for label in ("everyday", "more") for each in _listed() if each.label == label}.values()
    )


def kind_examples(fillings: int = 6) -> list[Example]:
    """A line with slots is filled in that many times."""
    found = [Example(each.text, QUESTION, each.source) for each in harm_examples()]
    # People leave the marks out, and run two questions together, which makes neither a request for a report.
    asked = [each for each in found if each.text.endswith("?") and each.text.isascii()]
    found += [Example(each.text[:-1], QUESTION, each.source) for each in asked]
    found += [Example(f"{one.text[:-1]} and {other.text[:-1]}", QUESTION, one.source) for one, other in pairwise(asked)]
    for language in tomllib.loads((FOLDER / "kinds.toml").read_text("utf-8")).values():
        messages = language["messages"]
        talk = {kind: [line for line in messages[kind] if "{" not in line] for kind in SMALL_TALK}
        slots = language.get("slots", {}) | talk
        for kind, lines in messages.items():
            for line in lines:
                chance = random.Random(line)
                for _ in range(fillings if "{" in line else 1):
                    forms = [line]
                    if kind not in SMALL_TALK and chance.random() < POLITE_SHARE:
                        forms.append(chance.choice(POLITELY).replace("…", line))
                    found += [_filled(form, kind, line, slots, chance) for form in forms]
        # One word of a pleasantry ("day", "work") is no pleasantry.
        spoken = [words(line.casefold()) for lines in talk.values() for line in lines]
        alone = {word for line in spoken for word in line if [word] not in spoken and word.isascii()}
        found += [Example(word, QUESTION, word) for word in sorted(alone)]
    return found


def digest(examples: list[Example]) -> str:
    """Saved with the weights, to show which examples they came from."""
    return hashlib.sha256(json.dumps([(each.text, each.label) for each in examples]).encode()).hexdigest()


def _listed(english_only: bool = False) -> list[Example]:
    groups = tomllib.loads((FOLDER / "examples.toml").read_text("utf-8"))
    chosen = [groups["english"]] if english_only else groups.values()
    return [Example(text, label, text) for group in chosen for label, texts in group.items() for text in texts]


def _filled(form: str, kind: str, source: str, slots: Slots, chance: random.Random) -> Example:
    text, subjects = "", []
    for slot, part in _parts(form, slots, chance):
        if slot in SUBJECT_SLOTS:
            subjects.append(Subject(len(text), len(text) + len(part)))
        text += part
    return Example(text, kind, source, tuple(subjects))


def _parts(form: str, slots: Slots, chance: random.Random) -> Iterator[tuple[str, str]]:
    for literal, slot, _, _ in Formatter().parse(form):
        yield "", literal
        if slot == "topics":
            yield from _parts(chance.choice(LISTS), slots, chance)
        elif slot:
            yield slot, chance.choice(slots[slot])
