"""Rank passages for a query: by words (BM25), by meaning, and then the best few by a reranker."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from rank_bm25 import BM25Plus

from rag.documents import Passage
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import LARGE_SEARCH, MULTILINGUAL, RERANKER, SEARCH, Model
from rag.progress import OnProgress, Task
from rag.spelling import Speller
from rag.tokens import term, terms, words
from rag.vectors import Vectors, embed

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
    searched: str  # the text that was found, even once an amendment has taken the passage's place
    stems: list[str]  # of the query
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
        self._keywords = Keywords(passages)
        self.speller = Speller(passage.with_heading for passage in self.passages)

    @cached_property
    def english(self) -> np.ndarray:
        """Which passages are in English. Only the models need to know."""
        return np.array(list(map(cache(is_english), (passage.text for passage in self.passages))), bool)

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


REAL_SHARE = 0.05  # of the passages; a stray line in another language is not worth a second model
GRACE_SECONDS = 3


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    query: str  # as searched, with its spelling corrected
    corrections: dict[str, str] = field(default_factory=dict)  # as typed -> as searched
    by_meaning: bool = False


class Search:
    def __init__(self, index: Index, models: LocalModels, folder: Path | None = None) -> None:
        """`folder` keeps the vectors between starts."""
        self.index = index
        self._models = models
        self._folder = folder
        self._tasks = {model: Task(partial(self._embed, model)) for model in (SEARCH, LARGE_SEARCH, MULTILINGUAL)}
        self._worth_waiting_until: dict[Model, float] = {}
        self._english_share = float(index.english.mean()) if models.enabled else 1.0

    def find(
        self, query: str, top: int = 5, rerank: bool = True, allow: Callable[[Passage], bool] | None = None
    ) -> Found:
        correction = self.index.speller.correct(query)
        needed = self._needed(is_english(query))
        english = self._english_vectors() if SEARCH in needed else None
        multilingual = self._ready(MULTILINGUAL) if MULTILINGUAL in needed else None
        reranker = self._models.reranker() if rerank and english else None
        hits = self.index.search(
            correction.text, top, english=english, multilingual=multilingual, reranker=reranker, allow=allow
        )
        return Found(hits, correction.text, correction.changes, by_meaning=bool(english or multilingual))

    def prepare(self, questions: Iterable[str] = ()) -> None:
        """Get ready what these questions need; with none, what one in the handbook's own language would."""
        in_english = {is_english(question) for question in questions} or {self._english_share >= REAL_SHARE}
        for model in dict.fromkeys(model for english in in_english for model in self._needed(english)):
            if model != SEARCH:
                self._vectors(model)
            elif self._english_vectors(soon=False):
                self._models.get(RERANKER)

    def tasks(self) -> list[Task]:
        """All the preparation that search may have asked for."""
        return [*self._tasks.values(), *map(self._models.task, (*self._tasks, RERANKER))]

    @property
    def by_meaning(self) -> bool:
        return any(task.result for task in self._tasks.values())

    def _needed(self, english_query: bool) -> list[Model]:
        if not english_query or self._english_share < REAL_SHARE:
            return [MULTILINGUAL]
        return [SEARCH] if self._english_share > 1 - REAL_SHARE else [SEARCH, MULTILINGUAL]

    def _english_vectors(self, soon: bool = True) -> Vectors | None:
        """The larger model's take six times as long, so one who cannot wait has the small one's meanwhile."""
        get = self._ready if soon else self._vectors
        if self._models.wait:
            return get(LARGE_SEARCH) or get(SEARCH)
        return (small := get(SEARCH)) and (get(LARGE_SEARCH) or small)

    def _vectors(self, model: Model) -> Vectors | None:
        return self._models.outcome(self._tasks[model]) if self._models.uses(model) else None

    def _ready(self, model: Model) -> Vectors | None:
        """After a start or a small edit the vectors take a moment, which is worth more than a poorer search."""
        task = self._tasks[model]
        if not self._vectors(model) and self._models.loaded(model):
            self._worth_waiting_until.setdefault(model, time.monotonic() + GRACE_SECONDS)
            task.join(max(0.0, self._worth_waiting_until[model] - time.monotonic()))
        return task.result

    def _embed(self, model: Model, report: OnProgress) -> Vectors:
        embedder = self._models.task(model).require(report)
        return embed([passage.with_heading for passage in self.index.passages], embedder, self._folder, report)
