"""Score passages by the words that they share with a query (BM25)."""

import math
import sys
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from rank_bm25 import BM25Plus

from rag.documents import Passage
from rag.tokens import terms

HEADING_WEIGHT = 0.3
PHRASE_WEIGHT = 0.3


class Keywords:
    def __init__(self, passages: Sequence[Passage]) -> None:
        terms_of = cache(terms)  # editions repeat most of their text
        headings = [terms_of(passage.heading) for passage in passages]
        whole = [heading + terms_of(passage.text) for heading, passage in zip(headings, passages, strict=True)]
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
        if self._bm25:
            self._bm25.doc_len = np.array(self._bm25.doc_len)  # which it would convert for every term
        self._having: dict[str, list[int]] = {}  # so that a term costs no pass over all passages
        for place, stems in enumerate(self._bm25.doc_freqs if self._bm25 else ()):
            for stem in stems:
                self._having.setdefault(stem, []).append(place)
        self._scores: dict[str, tuple[np.ndarray, np.ndarray]] = {}  # of the terms asked for so far, with their places

    def scores(self, query: list[str]) -> np.ndarray:
        total = np.zeros(self.size)
        for stem in dict.fromkeys(query):
            if self._bm25 and (having := self._having.get(stem)):
                if stem not in self._scores:
                    self._scores[stem] = np.array(having), np.array(self._bm25.get_batch_scores([stem], having))
                places, scores = self._scores[stem]
                total[places] += scores
        return total


def _pairs(stems: list[str]) -> list[str]:
    return [sys.intern(f"{first} {second}") for first, second in pairwise(stems)]
