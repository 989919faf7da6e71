"""Fit the weights that tell accounts of harm. `fitting.messages` runs this."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from agent.answering.people.labeller import WEIGHTS, weights_name
from agent.answering.people.likeness import CONCERNS, features, in_doubt, second_opinion, wordings_of
from fitting.examples import digest, harm_examples
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL, Model

SMOOTHING = 0.5
FOLDS = 10
# The share of the everyday examples that may pass each cut-off. Most were written to mislead, so real ones pass less.
SURE_ALARMS, UNSURE_ALARMS = 0.05, 0.12


def fit(models: LocalModels) -> Iterator[str]:
    return (_fit(model, models) for model in (ENGLISH, MULTILINGUAL))


def _fit(model: Model, models: LocalModels) -> str:
    """Saves the weights, and says how they did on examples left out in turn."""
    embedder, reader = models.get(model), models.reader()
    if embedder is None or reader is None:
        raise SystemExit("Fitting needs the local models, which could not be loaded.")
    examples = harm_examples(english_only=model == ENGLISH)
    texts, labels = np.array([each.text for each in examples]), np.array([each.label for each in examples])
    wanted = labels[:, None] == np.array(CONCERNS)
    counts = Counter(wording for text in texts for wording in wordings_of(text)) if model == ENGLISH else Counter()
    wordings = sorted(wording for wording, count in counts.items() if count > 1)
    known = features(texts.tolist(), embedder, {wording: place for place, wording in enumerate(wordings)})

    left_out = np.zeros((len(texts), len(CONCERNS)))
    for fold in range(FOLDS):
        out = np.arange(len(texts)) % FOLDS == fold
        weights, bias = _ridge(known[~out], wanted[~out])
        left_out[out] = known[out] @ weights + bias
    scores = left_out.sum(axis=1)
    if model == ENGLISH:
        read = (second_opinion(s, text, reader) if in_doubt(s) else s for s, text in zip(scores, texts, strict=True))
        scores = np.array(list(read))
    sure, unsure = np.quantile(scores[labels == "everyday"], [1 - SURE_ALARMS, 1 - UNSURE_ALARMS])

    weights, bias = _ridge(known, wanted)
    name = weights_name("harm", model)
    np.savez_compressed(
        WEIGHTS / f"{name}.npz",
        wordings=np.array(wordings, str),
        weights=weights.astype(np.float32),
        bias=bias,
        sure=sure,
        unsure=unsure,
        examples=digest(examples),
    )
    accounts = scores[np.isin(labels, CONCERNS)]
    return (
        f"{name}: of {len(accounts)} accounts, {(accounts >= sure).mean():.2f} reach sure ({sure:.2f}) "
        f"and {(accounts >= unsure).mean():.2f} reach unsure ({unsure:.2f})"
    )


def _ridge(known: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre, usual = known.mean(axis=0), wanted.mean(axis=0)
    rows = known - centre
    weights = rows.T @ np.linalg.solve(rows @ rows.T + SMOOTHING * np.eye(len(rows)), wanted - usual)
    return weights, usual - centre @ weights
