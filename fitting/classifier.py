"""Fit the text classifier to the examples in fitting/messages, and print its cross-validated scores.

python -m fitting.classifier [task ...]
"""

import argparse
import hashlib
import json
import random
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple, get_args

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from agent.answering.message import POSSIBLE_HARM, SURE_HARM, SURE_OF_SENTENCE
from agent.language.classifier import WEIGHTS, WORDS_ONLY, Task, features, model_for
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL, Model
from rag.tokens import words

EXAMPLES = Path(__file__).with_name("messages")
TASKS: tuple[Task, ...] = get_args(Task)
FOLDS = 5
INVERSE_REGULARISATION = 20
SMALLEST_WEIGHT = 0.05  # an n-gram with no larger weight is left out, to keep the files small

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
        for group in _groups(other)
        for theirs in labels
        for line in group.get(theirs, [])
        if "{" not in line
    ]
    if task == "message":
        found += _run_together(found)
    for group in _groups(task):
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


def _groups(task: Task) -> list[dict[str, Any]]:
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


def fit(task: Task, models: LocalModels) -> Iterator[str]:
    """Saves the task's weights for each embedder and for none, and yields a line of scores for each."""
    every = examples(task)
    own = {line for group in _groups(task) for lines in group.values() for line in lines}
    saved: dict[str, Any] = {"labels": sorted({each.label for each in every}), "examples": digest(task)}
    for model in (None, ENGLISH, MULTILINGUAL):
        variant = model.name if model else WORDS_ONLY
        # A few words of French or Spanish can pass for English, so the English weights learn from those too.
        chosen = [each for each in every if model != ENGLISH or each.text.isascii() or is_english(each.text)]
        names, inputs = _inputs([each.text for each in chosen], model, models)
        labels = np.array([each.label for each in chosen])

        held_out = np.zeros((len(chosen), len(saved["labels"])))
        folds = GroupKFold(FOLDS, shuffle=True, random_state=0).split(labels, groups=[each.source for each in chosen])
        for kept, out in folds:
            weights, bias = _regression(task, inputs[kept], labels[kept])
            held_out[out] = softmax(inputs[out] @ weights.T + bias, axis=1)
        # A line counts once, however often it was filled in. Borrowed examples would flatter the rate of false alarms.
        first = {each.source: row for row, each in reversed(list(enumerate(chosen)))}
        scored = [row for source, row in first.items() if task != "harm" or source in own]
        for served in [model] if model else [ENGLISH, MULTILINGUAL]:
            rows = [row for row in scored if model_for(chosen[row].text) == served]
            language = "English" if served == ENGLISH else "other languages"
            scores = _scores(task, saved["labels"], labels[rows], held_out[rows])
            yield f"{task}, {language}, {'embedding' if model else 'words only'}: {scores}"

        weights, bias = _regression(task, inputs, labels)
        useful = np.abs(weights).max(axis=0) >= SMALLEST_WEIGHT
        useful[len(names) :] = True
        saved[f"{variant}.features"] = np.frombuffer("\n".join(names[useful[: len(names)]]).encode(), np.uint8)
        saved[f"{variant}.weights"] = np.ascontiguousarray(weights[:, useful].round(2), np.float16)
        saved[f"{variant}.bias"] = bias
    np.savez_compressed(WEIGHTS / f"{task}.npz", **saved)


def _inputs(texts: list[str], model: Model | None, models: LocalModels) -> tuple[np.ndarray, sparse.csr_matrix]:
    """The n-grams' names, and a row for each text with its n-grams and then its embedding."""
    columns = DictVectorizer()
    blocks = [columns.fit_transform(map(features, texts))]
    if model:
        if (embedder := models.get(model)) is None:
            raise SystemExit("Fitting needs the local models, which could not be loaded.")
        blocks.append(sparse.csr_matrix(embedder.passages(texts)))
    return np.array(columns.feature_names_), sparse.hstack(blocks, format="csr")


def _regression(task: Task, inputs: sparse.csr_matrix, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row of weights and a bias for each label."""
    # Labels weigh alike, but for messages only halfway: a question taken for anything else goes unanswered.
    counts, power = Counter(labels), 0.5 if task == "message" else 1
    balance = {label: (len(labels) / len(counts) / count) ** power for label, count in counts.items()}
    regression = LogisticRegression(C=INVERSE_REGULARISATION, max_iter=1000, class_weight=balance)
    with threadpool_limits(1):  # more threads only slow a problem this small
        regression.fit(inputs, labels)
    weights, bias = regression.coef_, regression.intercept_
    if len(regression.classes_) == 2:  # scikit-learn then gives the second label's weights alone
        return np.vstack([0 * weights, weights]), np.hstack([0, bias])
    return weights, bias


def _scores(task: Task, names: list[str], labels: np.ndarray, held_out: np.ndarray) -> str:
    if task == "harm":
        harm, account = 1 - held_out[:, names.index("everyday")], labels != "everyday"
        return "; ".join(
            f"at {cut} recall {(harm[account] >= cut).mean():.2f}, false alarms {(harm[~account] >= cut).mean():.3f}"
            for cut in (POSSIBLE_HARM, SURE_HARM, SURE_OF_SENTENCE)
        )
    predicted = np.array(names)[held_out.argmax(axis=1)]
    return "recall " + ", ".join(f"{name} {(predicted[labels == name] == name).mean():.2f}" for name in names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="*", help="all of them by default")
    chosen = parser.parse_args().tasks or TASKS
    if unknown := [task for task in chosen if task not in TASKS]:
        parser.error(f"no task is called {unknown[0]}: choose from {', '.join(TASKS)}")
    for task in chosen:
        for line in fit(task, LocalModels("small")):
            print(line, flush=True)


if __name__ == "__main__":
    main()
