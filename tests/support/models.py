"""The real local models, for the tests that need them, and a stand-in for the rest."""

import numpy as np
import pytest

from rag.models import LocalModels
from rag.models.catalogue import LARGE, RERANKER, SEARCH


def real_models(*needed):
    """Skips, giving the reason, unless each needed catalogue entry (by default, those of English search) loads."""
    models = LocalModels("on" if set(needed) & set(LARGE) else "small")
    for model in needed or (SEARCH, RERANKER):
        if models.get(model) is None:
            pytest.skip(models.task(model).problem)
    return models


class LetterEmbedder:
    """Embeds a text as its letter counts, and remembers the passages that it was given."""

    def __init__(self, name="letters"):
        self.name = name
        self.seen = []

    def queries(self, texts):
        counts = np.array([np.bincount([ord(letter) % 32 for letter in text], minlength=32) for text in texts])
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)

    def passages(self, texts):
        self.seen += texts
        return self.queries(texts)
