"""Fit the clause finder's weights on labelled handbooks, and score them on each handbook left out in turn.

    python -m fitting.finder english HANDBOOK [HANDBOOK ...]

A handbook is a folder with docs/ and questions.jsonl. Each row has "question", perhaps "history", and "evidence":
a list of {"quote"}, which is empty when the documents hold no answer. Those in fitting/handbooks are always used too.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from agent.answering.finder.scorer import ANSWERS_FROM, WEIGHTS, Features, Regression, Weights
from fitting.finder_examples import OWN_HANDBOOKS, Example, examples_of
from rag.models import LocalModels
from rag.progress import print_progress

SETTINGS = {"english": "on", "multilingual": "small", "words": "off"}  # the local models that each is for
SHRINKAGE = 3.0
NEWTON_STEPS = 20
OF_CONVERSATION = ("odds", "off_topic", "off_question", "off_fragment", "leans_back", "own_length")


def fit(examples: Sequence[Example]) -> Weights:
    """Fit a logistic regression for a question alone, and those that correct it, for which there are examples."""
    rows = [row for each in examples for row in zip(each.features, each.holds, strict=True)]
    passage = regression([(_without(each, "judged_again"), holds) for each, holds in rows if "off_topic" not in each])
    read_again = [(each, holds) for each, holds in rows if "judged_again" in each]
    following = [
        ({name: (each | {"odds": passage.odds(each)})[name] for name in OF_CONVERSATION}, holds)
        for each, holds in rows
        if "off_topic" in each
    ]
    return Weights(
        passage=passage,
        following=regression(following) if following else None,
        second_opinion=regression(read_again) if read_again else None,
    )


def _without(features: Features, name: str) -> Features:
    return {key: value for key, value in features.items() if key != name}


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
    probability, holds = max(zip(map(weights.probability, example.features), example.holds, strict=True))
    return holds if probability >= ANSWERS_FROM else None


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
    parser.add_argument("name", choices=SETTINGS, help="of the weights")
    parser.add_argument("handbooks", metavar="HANDBOOK", type=Path, nargs="*")
    args = parser.parse_args()
    models = LocalModels(SETTINGS[args.name], report=print_progress)
    found = {each.name: list(examples_of(each, models, args.name)) for each in [*OWN_HANDBOOKS, *args.handbooks]}
    if not (handbooks := {name: examples for name, examples in found.items() if examples}):
        raise SystemExit("The local models are not available.")
    figures = {key: round(value, 2) for key, value in scores(handbooks, left_out(handbooks)).items()}
    print(f"The passage chosen, on handbooks left out: {figures}")
    weights = fit([each for examples in handbooks.values() for each in examples])
    (WEIGHTS / f"{args.name}.json").write_text(weights.model_dump_json(indent=2, exclude_none=True) + "\n", "utf-8")


if __name__ == "__main__":
    main()
