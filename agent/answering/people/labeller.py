"""A logistic regression over a text's wording, which needs no local model, and its embedding where there is one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL, Model
from rag.tokens import term, words

if TYPE_CHECKING:
    import numpy as np

    from rag.models.runtime import Embedder

WEIGHTS = Path(__file__).parent / "weights"
LETTER_RUNS = (3, 4)  # these carry a word's meaning over to its other forms, and to its misspellings

Features = Mapping[str, float]


@dataclass(frozen=True)
class Labeller:
    labels: list[str]
    weights: dict[str, "np.ndarray"]  # for each feature, a weight a label
    bias: "np.ndarray"
    vocabulary: frozenset[str]  # the words of small talk, or those around a subject

    def chances(self, features: Features) -> dict[str, float]:
        scores = sum((self.weights[name] * size for name, size in features.items() if name in self.weights), self.bias)
        odds = [math.exp(score) for score in scores - scores.max()]
        return {label: each / sum(odds) for label, each in zip(self.labels, odds, strict=True)}


def chances_for(name: str, text: str, models: LocalModels | None) -> dict[str, float]:
    model = model_for(text)
    embedder = models.get(model) if models else None
    return labeller(weights_name(name, model if embedder else None)).chances(features_of([text], embedder)[0])


def model_for(text: str) -> Model:
    """The one that search needs for the text, so that nothing more is downloaded."""
    return ENGLISH if is_english(text) else MULTILINGUAL


def weights_name(name: str, model: Model | None) -> str:
    return f"{name}-{model.name}" if model else name


@cache
def labeller(name: str) -> Labeller:
    import numpy as np

    with np.load(WEIGHTS / f"{name}.npz") as saved:
        weights = dict(zip(saved["features"].tolist(), saved["weights"].astype(float), strict=True))
        return Labeller(saved["labels"].tolist(), weights, saved["bias"], frozenset(saved["vocabulary"].tolist()))


class WordOrMarks(NamedTuple):
    """A word, or the marks between two words."""

    key: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        return any(map(str.isalnum, self.key))


def pieces(text: str) -> list[WordOrMarks]:
    """A space is a piece only after a word that is not spelt in Latin letters: in Thai it does a comma's work."""
    found, at = [], 0
    for word in [*words(text), ""]:
        start = text.find(word, at) if word else len(text)
        if start < 0:  # Thai typed in a way that `words` tidies stays with the marks
            continue
        between = text[at:start]
        if between.strip(" ") or (between and word and min(text[at - 1], word[0]) > "ɏ"):
            spaced = between[-1].isspace() or not word
            found.append(WordOrMarks(_key(between.replace(" ", "")) + " " * spaced, at, start))
        if word:
            found.append(WordOrMarks(_key(word), start, at := start + len(word)))
    return found


def words_in(text: str) -> set[str]:
    """As stems, where they have one."""
    return {term(piece.key) or piece.key for piece in pieces(text) if piece.is_word}


def features_of(texts: Sequence[str], embedder: "Embedder | None") -> list[Features]:
    vectors = embedder.queries(texts).tolist() if embedder else [[] for _ in texts]
    return [
        {**_wording(text), **{f"#{n}": size for n, size in enumerate(vector)}}
        for text, vector in zip(texts, vectors, strict=True)
    ]


def _wording(text: str) -> Features:
    """Its words and marks, their pairs, and the runs of letters in its words."""
    found = pieces(text)
    keys = ["^", *(piece.key for piece in found), "$"]
    spelt = [f"<{piece.key}>" for piece in found if piece.is_word]
    runs = (f"~{word[at : at + size]}" for word in spelt for size in LETTER_RUNS for at in range(len(word) - size + 1))
    return {**evenly([*keys, *map("|".join, pairwise(keys))]), **evenly(runs)}


def evenly(names: Iterable[str]) -> dict[str, float]:
    """Sized so that a long text weighs as much as a short one."""
    distinct = dict.fromkeys(names)
    return {name: len(distinct) ** -0.5 for name in distinct}


def _key(spelt: str) -> str:
    """Without case, apostrophes or repeated letters, so that "Hellooo" is "hello"."""
    return "".join(letter for letter, _ in groupby(spelt.casefold().replace("’", "").replace("'", "")))
