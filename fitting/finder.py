"""Fit the clause finder's weights on labelled handbooks, and score them on each handbook left out in turn.

    python -m fitting.finder --models on HANDBOOK [HANDBOOK ...]

A handbook is a folder with docs/ and questions.jsonl. Each row has "question", perhaps "history", and "evidence":
a list of {"quote"}, which is empty when the documents hold no answer. Those in fitting/handbooks are always used too.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from agent.answering.finder.weights import ANSWERS_FROM, FOLDER, Features, Regression, Weights, probabilities_of
from fitting.finder_examples import OWN_HANDBOOKS, Example, examples_of
from rag.models import LocalModels
from rag.progress import print_progress

SHRINKAGE = 3.0
NEWTON_STEPS = 20
OF_CONVERSATION = ("odds", "off_topic", "off_question", "off_fragment", "leans_back", "own_length")


def fit(examples: Sequence[Example]) -> Weights:
    """Fit two logistic regressions: one for a question alone, and a correction for a follow-up."""
    alone = [each for each in examples if not each.follows]
    passage = regression([pair for each in alone for pair in zip(each.features, each.holds, strict=True)])
    following = regression(
        [
            ({name: (features | {"odds": passage.odds(features)})[name] for name in OF_CONVERSATION}, holds)
            for each in examples
            if each.follows
            for features, holds in zip(each.features, each.holds, strict=True)
        ]
    )
    return Weights(passage=passage, following=following)


def regression(passages: Sequence[tuple[Features, bool]]) -> Regression:
    names = list(passages[0][0])
    raw = np.array([[features[name] for name in names] for features, _ in passages])
    wanted = np.array([holds for _, holds in passages], float)
    mean, spread = raw.mean(axis=0), raw.std(axis=0) + 1e-9
    rows = np.column_stack([(raw - mean) / spread, np.ones(len(raw))])
    penalty, fitted = np.diag([SHRINKAGE] * len(names) + [1e-6]), np.zeros(len(names) + 1)
    for _ in range(NEWTON_STEPS):
        probability = 1 / (1 + np.exp(-rows @ fitted))
        curvature = rows.T * (probability * (1 - probability)) @ rows + penalty
        fitted += np.linalg.solve(curvature, rows.T @ (wanted - probability) - penalty @ fitted)
    of = fitted[:-1] / spread
    return Regression(bias=round(fitted[-1] - of @ mean, 4), of=dict(zip(names, of.round(4).tolist(), strict=True)))


def judged(example: Example, weights: Weights) -> bool | None:
    """Whether the passage given holds the answer; None if none is given."""
    read = probabilities_of(example.features, example.features.__getitem__, weights)
    best = max(read, key=read.__getitem__, default=None)
    return None if best is None or read[best] < ANSWERS_FROM else example.holds[best]


def left_out(handbooks: dict[str, list[Example]]) -> dict[str, Weights]:
    """For each handbook, the weights fitted on the others."""
    return {
        name: fit([each for other in handbooks if other != name for each in handbooks[other]]) for name in handbooks
    }


def scores(handbooks: dict[str, list[Example]], weights: dict[str, Weights]) -> dict[str, float]:
    results = [(each.answerable, judged(each, weights[name])) for name in handbooks for each in handbooks[name]]
    return {
        "right": float(np.mean([bool(result) for answerable, result in results if answerable])),
        "declined": float(np.mean([result is None for answerable, result in results if not answerable])),
        "trust": float(np.mean([result for _, result in results if result is not None])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("handbooks", metavar="HANDBOOK", type=Path, nargs="*")
    parser.add_argument("--models", choices=["on", "small", "off"], required=True)
    parser.add_argument("--left-out", metavar="DIR", type=Path, help="also keep the weights fitted without each one")
    args = parser.parse_args()
    models = LocalModels(args.models, report=print_progress)
    found = {folder.name: list(examples_of(folder, models)) for folder in [*OWN_HANDBOOKS, *args.handbooks]}
    for name in {"on": ["large"], "small": ["small", "multilingual"], "off": ["words"]}[args.models]:
        handbooks = {key: kept for key in found if (kept := [each for each in found[key] if each.models == name])}
        if not handbooks:
            raise SystemExit("The local models are not available.")
        without = left_out(handbooks)
        figures = {key: round(value, 2) for key, value in scores(handbooks, without).items()}
        print(f"{name}: the passage chosen, on handbooks left out: {figures}")
        _save(fit([each for examples in handbooks.values() for each in examples]), FOLDER / f"{name}.json")
        for handbook, weights in without.items() if args.left_out else ():
            _save(weights, args.left_out / handbook / f"{name}.json")


def _save(weights: Weights, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(weights.model_dump_json(indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
