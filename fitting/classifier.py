"""Fit the text classifier to the examples in fitting/messages, and print its cross-validated scores.

python -m fitting.classifier [task ...]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from agent.answering.message import POSSIBLE_HARM, SURE_HARM, SURE_OF_SENTENCE
from agent.language.classifier import WEIGHTS, WORDS_ONLY, Task, features, model_for
from fitting.classifier_examples import TASKS, digest, examples, groups_of
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL, Model

FOLDS = 5
INVERSE_REGULARISATION = 20
SMALLEST_WEIGHT = 0.05  # an n-gram with no larger weight is left out, to keep the files small


def fit(task: Task, models: LocalModels) -> Iterator[str]:
    """Saves the task's weights for each embedder and for none, and yields a line of scores for each."""
    every = examples(task)
    own = {line for group in groups_of(task) for lines in group.values() for line in lines}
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
