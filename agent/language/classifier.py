"""Classify short texts with a multinomial logistic regression over n-grams and, where one is loaded, an embedding.

`fitting.classifier` fits the weights to the examples in fitting/messages, which also define the labels.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL, Model
from rag.once import loaded_once
from rag.tokens import words

if TYPE_CHECKING:
    import numpy as np

Task = Literal["harm", "after_account", "message", "sentence", "statement", "stub"]

WEIGHTS = Path(__file__).with_name("weights")
WORDS_ONLY = "words"
# These carry a word's weight over to its other forms and its misspellings. A Chinese or Korean character is a syllable.
CHARACTER_NGRAMS, SYLLABLE_NGRAMS = (3, 4, 5), (1, 2, 3)


class Classifier:
    def __init__(self, task: Task, variant: str) -> None:
        """`variant` is an embedder's name or WORDS_ONLY."""
        import numpy as np

        with np.load(WEIGHTS / f"{task}.npz") as saved:
            names = saved[f"{variant}.features"].tobytes().decode().split("\n")
            self.rows = {name: row for row, name in enumerate(names)}  # in `weights`; the embedding's rows follow
            self.labels, self.bias = saved["labels"].tolist(), saved[f"{variant}.bias"]
            self.weights = saved[f"{variant}.weights"].T.astype(np.float32)

    def probabilities(self, text: str, embedding: "np.ndarray | None") -> dict[str, float]:
        import numpy as np

        known = {self.rows[name]: value for name, value in features(text).items() if name in self.rows}
        # einsum, as the threads of NumPy's matrix product would fight the models' for the cores
        scores = self.bias + np.einsum("i,ij->j", list(known.values()), self.weights[list(known)])
        if embedding is not None:
            scores += np.einsum("i,ij->j", embedding, self.weights[len(self.rows) :])
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


load = loaded_once(Classifier)


def probabilities(task: Task, texts: Sequence[str], models: LocalModels | None = None) -> list[dict[str, float]]:
    """For each text, the probability of each of the task's labels. Without an embedder it uses the n-grams alone."""
    found: dict[str, dict[str, float]] = {}
    needed = {text: model_for(text) for text in texts} if models and models.enabled else {}
    for model in dict.fromkeys(needed.values()):
        if models and (embedder := models.loaded(model)):
            batch = [text for text in needed if needed[text] == model]
            for text, embedding in zip(batch, embedder.queries(batch), strict=True):
                found[text] = load(task, model.name).probabilities(text, embedding)
    return [found.get(text) or load(task, WORDS_ONLY).probabilities(text, None) for text in texts]


def model_for(text: str) -> Model:
    """The embedder that search needs for the text, so that nothing more is downloaded."""
    return ENGLISH if is_english(text) else MULTILINGUAL


def features(text: str) -> dict[str, float]:
    """Its words, word pairs and character n-grams."""
    text = unicodedata.normalize("NFC", text).strip()
    spelt = [_normalised(word) for word in words(text)]
    tokens = ["^", *spelt, "?" if text.endswith(("?", "？")) else "$"]
    ngrams = (
        f"~{word[start : start + size]}"
        for word in map("<{}>".format, spelt)
        for size in (SYLLABLE_NGRAMS if unicodedata.east_asian_width(word[1]) == "W" else CHARACTER_NGRAMS)
        for start in range(len(word) - size + 1)
    )
    return _unit_length([*tokens[1:], *map(" ".join, pairwise(tokens))]) | _unit_length(ngrams)


def _unit_length(names: Iterable[str]) -> dict[str, float]:
    """Scaled so that a long text weighs as much as a short one."""
    distinct = dict.fromkeys(names)
    return {name: len(distinct) ** -0.5 for name in distinct}


def _normalised(word: str) -> str:
    """Without case, apostrophes or repeated letters, so that "Hellooo" is "hello". All numbers are alike."""
    if word[0].isdigit():
        return "0"
    return "".join(letter for letter, _ in groupby(word.casefold().replace("’", "").replace("'", "")))
