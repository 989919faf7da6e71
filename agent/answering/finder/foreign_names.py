"""Find the handbook's name for a word in another language. The model knows "vacaciones" only as "vacation"."""

from functools import cache
from typing import TYPE_CHECKING

from agent.answering.finder.key_words import NAMES, name_in_use
from rag.tokens import words

if TYPE_CHECKING:
    import numpy as np

    from rag.models.runtime import Embedder
    from rag.search import Index

SAME_WORD = 0.8  # cosine
CLEAR_OF_BLANK = 0.2  # a word that the model does not know lands beside the empty text, and beside other such words
KNOWN = [name for group in NAMES for name in group]


def handbook_names(question: str, index: "Index", embedder: "Embedder") -> tuple[str, ...]:
    if not (spelt := words(question)):
        return ()
    cosines = embedder.queries(spelt) @ _vectors(embedder).T
    named = (KNOWN[row[1:].argmax()] for row in cosines if row[1:].max() >= max(SAME_WORD, row[0] + CLEAR_OF_BLANK))
    return tuple(dict.fromkeys(filter(None, (name_in_use(name, index) for name in named))))


@cache
def _vectors(embedder: "Embedder") -> "np.ndarray":
    return embedder.queries(["", *KNOWN])
