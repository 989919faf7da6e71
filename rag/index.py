"""Rank passages for a query: by words, by meaning, and then the best few by a reranker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from rag.documents import Passage
from rag.keywords import Keywords
from rag.language import is_english
from rag.spelling import Speller
from rag.tokens import term, terms, words
from rag.vectors import Vectors

if TYPE_CHECKING:
    from rag.models.runtime import Reranker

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
    words: list[str]  # the matching words, as the passage spells them
    cosine: float | None = None  # on the embedding model's own scale
    relevance: float | None = None  # the reranker's own score, if it read this passage


class Index:
    """A snapshot of the passages, which never changes. For other passages, build another."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = list(passages)
        self.english = np.array(list(map(cache(is_english), (passage.text for passage in passages))), bool)
        self._keywords = Keywords(passages)
        self.speller = Speller(passage.with_heading for passage in self.passages)

    def rarity(self, stem: str) -> float:
        """How much a term tells passages apart (its inverse document frequency); 0 if none has it."""
        return self._keywords.rarity(stem)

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
        signals = self._keywords.scores(stems)
        total = np.sum(list(signals.values()), axis=0)
        wanted = total > 0
        cosines = None
        if english or multilingual:
            cosines, meaning = self._meaning(query, english, multilingual)
            # Against a full match, not the best one: a single stray word must not outweigh meaning.
            scale = (KEYWORD_WEIGHT if english else FOREIGN_KEYWORD_WEIGHT) / self._keywords.full_match(stems)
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
                _matching(self.passages[i], set(stems)),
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


def _matching(passage: Passage, stems: set[str]) -> list[str]:
    return list(dict.fromkeys(word for word in words(passage.with_heading) if term(word) in stems))
