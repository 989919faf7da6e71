"""Fit the weights that match a question to an approved answer, and score them on answers that were not fitted on."""

import argparse
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from agent.answering.finder.scorer import Regression
from agent.approved.matching import FOLDER, Matcher, MatchWeights, match_weights
from agent.store import ApprovedAnswer
from rag.models import LocalModels

EXAMPLES = Path(__file__).parent / "approved"
KINDS = {"same": True, "other": False, "same_abroad": True, "other_abroad": False}
NEIGHBOURS_GIVEN = 0.02  # the share of the neighbours that may pass the cut-off for giving an answer
NEIGHBOURS_OFFERED = 0.3
PARAPHRASES_UNREAD = 0.01
FOLDS = 10
Row = tuple[int, bool, float, dict[str, float]]  # its answer's place, whether it is the same, its nearness, its signals


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fitting.approved_answers", description=__doc__)
    parser.add_argument("--models", choices=["on", "small", "off"], default="on")
    parser.add_argument("--score", action="store_true", help="fit nothing: score the shipped weights on held-out.toml")
    args = parser.parse_args()
    if args.models == "off" and not args.score:
        parser.error("without models there are no weights to fit")
    matcher = Matcher(LocalModels(args.models))
    for line in score(matcher, _read("held-out")) if args.score else fit(_rows(matcher, _read("fitted"))):
        print(line, flush=True)


def _read(name: str) -> list[dict[str, Any]]:
    return tomllib.loads((EXAMPLES / f"{name}.toml").read_text("utf-8"))["answers"]


def _rows(matcher: Matcher, examples: Sequence[dict[str, Any]]) -> dict[str, list[Row]]:
    """By the name of their weights."""
    rows = defaultdict(list)
    for place, example in enumerate(examples):
        wording = example["question"]
        for question, is_same in ((question, KINDS[kind]) for kind in KINDS for question in example[kind]):
            likeness = matcher.likeness(question, [wording])
            signals = likeness.signals(wording, example["answer"])
            rows[likeness.name].append((place, is_same, likeness.nearness([wording])[0], signals))
    return rows


def fit(rows: dict[str, list[Row]]) -> Iterator[str]:
    """The cut-offs come from each answer's chances with that answer left out."""
    for name, own in rows.items():
        places, is_same, nearness = (np.array(column) for column in list(zip(*own, strict=True))[:3])
        names = list(own[0][3])
        known = np.array([[signals[each] for each in names] for *_, signals in own])
        model = make_pipeline(scaler := StandardScaler(), regression := LogisticRegression(C=0.3))
        left_out = cross_val_predict(model, known, is_same, groups=places, cv=GroupKFold(FOLDS), method="predict_proba")
        chances = left_out[:, 1]
        given, offered = np.quantile(chances[~is_same], [1 - NEIGHBOURS_GIVEN, 1 - NEIGHBOURS_OFFERED], method="higher")
        model.fit(known, is_same)
        slopes = regression.coef_[0] / scaler.scale_
        same = Regression(
            bias=regression.intercept_[0] - slopes @ scaler.mean_, of=dict(zip(names, slopes, strict=True))
        )
        near = np.quantile(nearness[is_same & (chances >= offered)], PARAPHRASES_UNREAD)
        weights = MatchWeights(same=same, near=near, offered=offered, given=given)
        (FOLDER / f"{name}.json").write_text(weights.model_dump_json(indent=1) + "\n", "utf-8")
        match_weights.cache_clear()
        served, shown = ((chances[is_same] >= bar).mean() for bar in (given, offered))
        yield f"{name}: of {is_same.sum()} paraphrases, {served:.2f} given and {shown:.2f} given or offered"


def score(matcher: Matcher, examples: Sequence[dict[str, Any]]) -> Iterator[str]:
    """With all the answers approved at once. A neighbour counts against it whichever answer it is given."""
    answers = [ApprovedAnswer(question=each["question"], answer=each["answer"]) for each in examples]
    for kind, is_same in KINDS.items():
        asked = [(answer, question) for answer, each in zip(answers, examples, strict=True) for question in each[kind]]
        found = [(answer, matcher.best(question, answers)) for answer, question in asked]
        counted = [match if match and (match.answer is answer or not is_same) else None for answer, match in found]
        given, shown = mean(bool(match and match.is_sure) for match in counted), mean(map(bool, counted))
        another = sum(bool(match and match.is_sure and match.answer is not answer) for answer, match in found)
        yield f"{kind}: of {len(asked)}, {given:.3f} given ({another} another's answer), {shown:.3f} or offered"


if __name__ == "__main__":
    main()
