"""Rank passages for a query with BM25."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rank_bm25 import BM25Plus

from rag.documents import Passage
from rag.tokens import term, terms, words

HEADING_WEIGHT = 0.3
PHRASE_WEIGHT = 0.3


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    signals: dict[str, float]  # each signal's part in the score
    words: list[str]  # the matching words, as the passage spells them


class Index:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = list(passages)
        headings = [terms(passage.heading) for passage in passages]
        whole = [heading + terms(passage.text) for heading, passage in zip(headings, passages, strict=True)]
        self._words = _Field(whole)
        self._headings = _Field(headings)
        self._phrases = _Field([_pairs(stems) for stems in whole])

    def search(self, query: str, top: int = 5) -> list[Hit]:
        """The best passages first. One that shares no word with the query is never returned."""
        stems = terms(query)
        signals = {
            "words": self._words.scores(stems),
            "heading": HEADING_WEIGHT * self._headings.scores(stems),
            "phrases": PHRASE_WEIGHT * self._phrases.scores(_pairs(stems)),
        }
        total = np.sum(list(signals.values()), axis=0)
        return [
            Hit(
                self.passages[i],
                float(total[i]),
                {name: float(scores[i]) for name, scores in signals.items()},
                _matching(self.passages[i], set(stems)),
            )
            for i in np.argsort(-total, kind="stable")[: max(top, 0)]
            if total[i] > 0
        ]

    def rarity(self, stem: str) -> float:
        """How much a term tells passages apart (its inverse document frequency); 0 if none has it."""
        return self._words.rarity.get(stem, 0.0)


class _Field:
    """BM25 over one list of terms for each passage."""

    def __init__(self, corpus: list[list[str]]) -> None:
        self._size = len(corpus)
        # Okapi scores a match at zero or below in a tiny handbook. Plus does not, and delta=0 keeps a miss at zero.
        self._bm25 = BM25Plus(corpus, k1=1.2, delta=0) if any(corpus) else None
        self.rarity: dict[str, float] = self._bm25.idf if self._bm25 else {}

    def scores(self, query: list[str]) -> np.ndarray:
        known = [stem for stem in dict.fromkeys(query) if stem in self.rarity]  # each costs a pass over all passages
        return self._bm25.get_scores(known) if self._bm25 else np.zeros(self._size)


def _pairs(stems: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(stems)]


def _matching(passage: Passage, stems: set[str]) -> list[str]:
    return list(dict.fromkeys(word for word in words(f"{passage.heading} {passage.text}") if term(word) in stems))
