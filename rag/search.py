"""Search one snapshot of the passages with whichever models suit the query and are ready."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rag.documents import Passage
from rag.index import Hit, Index
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import LARGE_SEARCH, MULTILINGUAL, RERANKER, SEARCH, Model
from rag.progress import OnProgress, Task
from rag.vectors import Vectors, embed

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
        self._english_share = float(index.english.mean())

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
