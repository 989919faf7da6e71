"""Score passages by the words that they share with a query (BM25)."""

import math
import sys
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rank_bm25 import BM25Plus

from rag.documents import Passage
from rag.tokens import terms

HEADING_WEIGHT = 0.3
PHRASE_WEIGHT = 0.3


class Keywords:
    def __init__(self, passages: Sequence[Passage]) -> None:
        headings = [terms(passage.heading) for passage in passages]
        whole = [heading + terms(passage.text) for heading, passage in zip(headings, passages, strict=True)]
        self._words = _Field(whole)
        self._headings = _Field(headings)
        self._phrases = _Field([_pairs(stems) for stems in whole])

    def scores(self, stems: list[str]) -> dict[str, np.ndarray]:
        return {
            "words": self._words.scores(stems),
            "heading": HEADING_WEIGHT * self._headings.scores(stems),
            "phrases": PHRASE_WEIGHT * self._phrases.scores(_pairs(stems)),
        }

    def full_match(self, stems: list[str]) -> float:
        """What an ordinary passage with each of the terms would score. A term that none has counts as the rarest."""
        rarest = math.log(self._words.size + 1)
        return sum(self.rarity(stem) or rarest for stem in set(stems)) or 1.0

    def rarity(self, stem: str) -> float:
        return self._words.rarity.get(stem, 0.0)


class _Field:
    """BM25 over one list of terms for each passage."""

    def __init__(self, corpus: list[list[str]]) -> None:
        self.size = len(corpus)
        # Okapi scores a match at zero or below in a tiny handbook. Plus does not, and delta=0 keeps a miss at zero.
        self._bm25 = BM25Plus(corpus, k1=1.2, delta=0) if any(corpus) else None
        self.rarity: dict[str, float] = self._bm25.idf if self._bm25 else {}

    def scores(self, query: list[str]) -> np.ndarray:
        known = [stem for stem in dict.fromkeys(query) if stem in self.rarity]  # each costs a pass over all passages
        return self._bm25.get_scores(known) if self._bm25 else np.zeros(self.size)


def _pairs(stems: list[str]) -> list[str]:
    return [sys.intern(f"{first} {second}") for first, second in pairwise(stems)]
