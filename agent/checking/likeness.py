"""Sort a text into kinds by its likeness to the model-labelled examples in examples/."""

import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rag.tokens import words

if TYPE_CHECKING:
    from rag.models.runtime import Embedder

EXAMPLES = Path(__file__).with_name("examples")
RIDGE = 0.5
Wording = tuple[str, ...]


class KindClassifier:
    """Ridge regression on the examples' embeddings and words. With no embedder, on their words alone."""

    def __init__(self, kinds: Sequence[str], embedder: "Embedder | None") -> None:
        texts = [text for kind in kinds for text in examples()[kind]]
        wanted = np.array([[float(kind == own) for kind in kinds] for own in kinds for _ in examples()[own]])
        self._kinds, self._embedder = kinds, embedder
        self._places = {wording: place for place, wording in enumerate(sorted(set().union(*map(_wordings, texts))))}
        known = self._features(texts)
        self._weights = known.T @ np.linalg.solve(known @ known.T + RIDGE * np.eye(len(texts)), wanted)

    def scores(self, text: str) -> dict[str, float]:
        """About 1 for its kind and 0 for the others. A text like no example has about 0 for all."""
        # einsum, as the threads of NumPy's matrix product would fight the models' for the cores
        scores = np.einsum("j,jk->k", self._features([text])[0], self._weights)
        return dict(zip(self._kinds, scores.tolist(), strict=True))

    def _features(self, texts: Sequence[str]) -> np.ndarray:
        used = np.zeros((len(texts), len(self._places)))
        for row, found in zip(used, map(_wordings, texts), strict=True):
            row[[self._places[each] for each in found if each in self._places]] = len(found) ** -0.5
        return np.hstack([used, self._embedder.queries(texts)]) if self._embedder else used


@lru_cache(maxsize=12)
def classifier(kinds: tuple[str, ...], embedder: "Embedder | None" = None) -> KindClassifier:
    return KindClassifier(kinds, embedder)


def lead(text: str, kind: str, other: str, embedder: "Embedder | None" = None) -> float:
    """About 1 for a text of the one kind, -1 for one of the other, and 0 for one like neither."""
    scores = classifier((kind, other), embedder).scores(text)
    return scores[kind] - scores[other]


@cache
def examples() -> dict[str, list[str]]:
    files = [tomllib.loads(path.read_text("utf-8")) for path in sorted(EXAMPLES.glob("*.toml"))]
    return {kind: lines.splitlines() for file in files for kind, lines in file.items()}


def _wordings(text: str) -> set[Wording]:
    """Small words and pairs too: an embedding hears the topic, and little of "have used" against "may use"."""
    said = ["0" if word[0].isdigit() else word for word in words(text.lower().replace("’", "'"))]
    return {(word,) for word in said} | set(pairwise(["^", *said, "$"]))
