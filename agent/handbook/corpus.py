"""Every passage of the documents, whatever its dates, searched with whichever models suit the query and are ready."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rag.documents import Passage
from rag.language import is_english
from rag.models import LocalModels, catalogue
from rag.models.catalogue import LARGE_SEARCH, MULTILINGUAL, RERANKER, SEARCH, Model
from rag.progress import OnProgress, Task

if TYPE_CHECKING:  # NumPy is slow to import
    from rag.search import Hit, Index
    from rag.vectors import Vectors

REAL_SHARE = 0.05  # of the passages; a stray line in another language is not worth a second model
GRACE_SECONDS = 3
WORDS_ONLY = "Search matches words only, not meaning."


@dataclass(frozen=True)
class Found:
    hits: "list[Hit]"
    query: str  # as searched, with its spelling corrected
    corrections: dict[str, str]  # as typed -> as searched
    by_meaning: bool


@dataclass(frozen=True)
class SearchStatus:
    ready: bool  # nothing is being prepared, so there is nothing to wait for
    by_meaning: bool
    message: str = ""  # what is under way or what is missing; empty when all is well
    fraction: float | None = None  # of the download or indexing under way


class Corpus:
    """Never changes, and is safe to share between threads. It is indexed on first use.

    Without models, BM25 searches it; without a folder, no vectors are kept.
    """

    def __init__(
        self, passages: Sequence[Passage], models: LocalModels | None = None, index_folder: Path | None = None
    ) -> None:
        self.passages = list(passages)
        self.labels = {passage.label for passage in passages}  # an empty one for the files that are for everyone
        self.models = models or LocalModels("off")
        self.index_folder = index_folder
        self._parts: dict[str | tuple[str, str], list[Passage]] = {}  # by file, and by file and heading
        for passage in passages:
            self._parts.setdefault(passage.file, []).append(passage)
            self._parts.setdefault((passage.file, passage.heading), []).append(passage)
        # Not a method: a corpus in a reference cycle would keep its background work going after it is dropped.
        embed = partial(_embed, self.passages, self.models, index_folder)
        self._embedding = {model: Task(partial(embed, model)) for model in (SEARCH, LARGE_SEARCH, MULTILINGUAL)}
        self._worth_waiting_until: dict[Model, float] = {}
        self._index: Index | None = None
        self._lock = threading.Lock()

    def section(self, file: str, heading: str) -> list[Passage]:
        return self._parts.get((file, heading), [])

    def file(self, name: str) -> list[Passage]:
        return self._parts.get(name, [])

    def index(self) -> "Index":
        from rag.search import Index

        with self._lock:
            self._index = self._index or Index(self.passages)
            return self._index

    @property
    def has_english(self) -> bool:
        return self._english_share() >= REAL_SHARE

    def find(
        self, query: str, top: int = 5, rerank: bool = True, allow: Callable[[Passage], bool] | None = None
    ) -> Found:
        index, needed = self.index(), self._needed(is_english(query))
        correction = index.speller.correct(query)
        english = self._english_vectors(self._ready) if SEARCH in needed else None
        multilingual = self._ready(MULTILINGUAL) if MULTILINGUAL in needed else None
        reranker = self.models.reranker() if rerank and english else None
        hits = index.search(
            correction.text, top, english=english, multilingual=multilingual, reranker=reranker, allow=allow
        )
        return Found(hits, correction.text, correction.changes, bool(english or multilingual))

    def prepare(self, questions: Iterable[str] = ()) -> None:
        """Get ready the models and vectors that these questions need, or else one in the handbook's own language.

        That is done in the background if the models do not wait.
        """
        in_english = {is_english(question) for question in questions} or {self.has_english}
        for model in dict.fromkeys(model for english in in_english for model in self._needed(english)):
            if model != SEARCH:
                self._vectors(model)
            elif self._english_vectors(self._vectors):
                self.models.get(RERANKER)

    def status(self) -> SearchStatus:
        if not self.models.enabled:
            return SearchStatus(True, False, f"{WORDS_ONLY} Local models are turned off (POLICYDESK_LOCAL_MODELS).")
        if not self.models.wait:
            self.prepare()  # takes the next step, or tries a failed one again
        judges = (catalogue.JUDGE, catalogue.LARGE_JUDGE, catalogue.READER, catalogue.LARGE_READER)
        tasks = [*self._embedding.values(), *map(self.models.task, (*self._embedding, RERANKER, *judges))]
        by_meaning = any(task.result for task in self._embedding.values())
        if running := [task for task in tasks if task.running]:
            progress = next((task.progress for task in running if task.progress), None)
            doing = progress.message if progress else "Getting the local models ready."
            meanwhile = "Answers will improve." if by_meaning else "Until then, search matches words only."
            return SearchStatus(False, by_meaning, f"{doing} {meanwhile}", progress.fraction if progress else None)
        problem = next((task.problem for task in tasks if task.problem), "")
        return SearchStatus(True, by_meaning, f"{WORDS_ONLY} {problem}" if problem and not by_meaning else problem)

    def _english_share(self) -> float:
        index = self.index()
        return float(index.english.mean()) if self.models.enabled else 1.0

    def _needed(self, english_query: bool) -> list[Model]:
        if not (self.has_english and english_query):
            return [MULTILINGUAL]
        return [SEARCH] if self._english_share() > 1 - REAL_SHARE else [SEARCH, MULTILINGUAL]

    def _english_vectors(self, get: "Callable[[Model], Vectors | None]") -> "Vectors | None":
        """The larger model's take six times as long, so one who cannot wait has the small one's meanwhile."""
        if self.models.wait:
            return get(LARGE_SEARCH) or get(SEARCH)
        return (small := get(SEARCH)) and (get(LARGE_SEARCH) or small)

    def _vectors(self, model: Model) -> "Vectors | None":
        return self.models.outcome(self._embedding[model]) if self.models.uses(model) else None

    def _ready(self, model: Model) -> "Vectors | None":
        """After a start or a small edit the vectors take a moment, which is worth more than a poorer search."""
        task = self._embedding[model]
        if not self._vectors(model) and self.models.loaded(model):
            until = self._worth_waiting_until.setdefault(model, time.monotonic() + GRACE_SECONDS)
            task.join(max(0.0, until - time.monotonic()))
        return task.result


def _embed(
    passages: Sequence[Passage], models: LocalModels, folder: Path | None, model: Model, report: OnProgress
) -> "Vectors":
    from rag.vectors import embed

    return embed([passage.with_heading for passage in passages], models.task(model).require(report), folder, report)
