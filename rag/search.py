"""Rank passages for a query: by words (BM25), by meaning, and then the best few by a reranker."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np
from rank_bm25 import BM25Plus

from rag.documents import Passage
from rag.language import is_english
from rag.spelling import Speller
from rag.tokens import term, terms, words
from rag.vectors import Vectors

if TYPE_CHECKING:
    from rag.models.runtime import Reranker

HEADING_WEIGHT = 0.3
PHRASE_WEIGHT = 0.3
# Meaning is counted in standard deviations above the handbook's average; these weights are on that scale.
KEYWORD_WEIGHT = 2.0
FOREIGN_KEYWORD_WEIGHT = 4.0  # the multilingual model is the weaker one, so words count for more beside it
RERANKER_WEIGHT = 0.3
RERANK_DEPTH = 10


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    signals: dict[str, float]  # each signal's part in the score
    searched: str  # the text that was found, even once an amendment has taken the passage's place
    stems: Sequence[str]  # of the query
    cosine: float | None = None  # on the embedding model's own scale
    relevance: float | None = None  # the reranker's own score, if it read this passage

    @cached_property
    def words(self) -> list[str]:
        """The matching words, as the passage spells them."""
        return list(dict.fromkeys(word for word in words(self.searched) if term(word) in self.stems))


class Index:
    """A snapshot of the passages, which never changes. For other passages, build another."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = list(passages)
        self.speller = Speller(passage.with_heading for passage in self.passages)
        terms_of = cache(terms)  # editions repeat most of their text
        headings = [terms_of(passage.heading) for passage in passages]
        whole = [[*terms_of(passage.heading), *terms_of(passage.text)] for passage in passages]
        self._words, self._headings, self._phrases = _Field(whole), _Field(headings), _Field(list(map(_pairs, whole)))

    @cached_property
    def english(self) -> np.ndarray:
        """Which passages are in English. Only the models need to know."""
        return np.array(list(map(cache(is_english), (passage.text for passage in self.passages))), bool)

    @cached_property
    def lower_case_text(self) -> str:
        return "\n".join(passage.with_heading for passage in self.passages).lower()

    def rarity(self, stem: str) -> float:
        """How much a term tells passages apart (its inverse document frequency); 0 if none has it."""
        return self._words.rarity.get(stem, 0.0)

    def search(
        self,
        query: str,
        top: int = 5,
        *,
        english: Vectors | None = None,
        multilingual: Vectors | None = None,
        reranker: "Reranker | None" = None,
        allow: Callable[[Passage], bool] | None = None,
    ) -> list[Hit]:
        """The best passages first. Without vectors, one that shares no word with the query is never returned."""
        if not self.passages or not words(query):
            return []
        stems = terms(query)
        signals = {
            "words": self._words.scores(stems),
            "heading": HEADING_WEIGHT * self._headings.scores(stems),
            "phrases": PHRASE_WEIGHT * self._phrases.scores(_pairs(stems)),
        }
        total = np.sum(list(signals.values()), axis=0)
        wanted = total > 0
        cosines = None
        if english or multilingual:
            cosines, meaning = self._meaning(query, english, multilingual)
            # Against a full match, not the best one: a single stray word must not outweigh meaning.
            # That is what an ordinary passage with each term would score. A term that none has counts as the rarest.
            full_match = sum(self.rarity(stem) or math.log(len(self.passages) + 1) for stem in set(stems)) or 1.0
            scale = (KEYWORD_WEIGHT if english else FOREIGN_KEYWORD_WEIGHT) / full_match
            signals = {name: scale * part for name, part in signals.items()} | {"meaning": meaning}
            total, wanted = scale * total + meaning, np.ones_like(wanted)
        order = np.argsort(-total, kind="stable")
        allowed = (i for i in order[wanted[order]] if not allow or allow(self.passages[i]))
        order = np.fromiter(islice(allowed, max(top, RERANK_DEPTH)), int)

        relevance: dict[int, float] = {}
        if reranker:
            best = order[:RERANK_DEPTH]
            relevance, signals["reranker"] = self._rerank(query, best, reranker)
            total = total + signals["reranker"]
            order[:RERANK_DEPTH] = best[np.argsort(-total[best], kind="stable")]
        return [
            Hit(
                self.passages[i],
                float(total[i]),
                {name: float(part[i]) for name, part in signals.items()},
                self.passages[i].with_heading,
                stems,
                None if cosines is None else float(cosines[i]),
                relevance.get(i),
            )
            for i in order[: max(top, 0)]
        ]

    def _meaning(
        self, query: str, english: Vectors | None, multilingual: Vectors | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Cosines, raw and standardised."""
        cosines, *more = [vectors.cosines(query) for vectors in (multilingual, english) if vectors]
        standard = (cosines - cosines.mean()) / (cosines.std() or 1)
        if more:
            # Only the multilingual model can compare languages. The English one, which is the better,
            # deals the English passages' scores out again in its own order.
            rows = np.flatnonzero(self.english)
            standard[rows[np.argsort(more[0][rows])]] = np.sort(standard[rows])
            cosines = np.where(self.english, more[0], cosines)
        return cosines, standard

    def _rerank(self, query: str, best: np.ndarray, reranker: "Reranker") -> tuple[dict[int, float], np.ndarray]:
        """Raw scores, and each one's part. No part is negative, so the passages below `best` stay below."""
        parts = np.zeros(len(self.passages))
        readable = best[self.english[best]]
        if not len(readable):
            return {}, parts
        scores = reranker.scores(query, [self.passages[i].with_heading for i in readable])
        parts[readable] = RERANKER_WEIGHT * (scores - scores.min())
        # It reads only English. Another passage takes the part of an English one of the same standing.
        others = np.flatnonzero(~self.english[best])
        parts[best[others]] = np.sort(parts[readable])[::-1][others * len(readable) // len(best)]
        return dict(zip(readable.tolist(), scores.tolist(), strict=True)), parts


class _Field:
    """BM25 over one list of terms for each passage."""

    def __init__(self, corpus: Sequence[Sequence[str]]) -> None:
        self.size = len(corpus)
        self.rarity: dict[str, float] = {}
        self._having: dict[str, list[int]] = {}  # so that a term costs no pass over all passages
        self._scores: dict[str, tuple[np.ndarray, np.ndarray]] = {}  # of the terms asked for so far, with their places
        if any(corpus):
            # Okapi scores a match at zero or below in a tiny handbook. Plus does not, and delta=0 keeps a miss at zero.
            self._bm25 = BM25Plus(corpus, k1=1.2, delta=0)
            self.rarity = self._bm25.idf
            self._bm25.doc_len = np.array(self._bm25.doc_len)  # which it would convert for every term
            for place, stems in enumerate(self._bm25.doc_freqs):
                for stem in stems:
                    self._having.setdefault(stem, []).append(place)

    def scores(self, query: Sequence[str]) -> np.ndarray:
        total = np.zeros(self.size)
        for stem in dict.fromkeys(query):
            if having := self._having.get(stem):
                if stem not in self._scores:
                    self._scores[stem] = np.array(having), np.array(self._bm25.get_batch_scores([stem], having))
                places, scores = self._scores[stem]
                total[places] += scores
        return total


def _pairs(stems: Sequence[str]) -> list[str]:
    return [sys.intern(f"{first} {second}") for first, second in pairwise(stems)]
