"""Every passage of the documents, whatever its dates. They are indexed on first use, and never change."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rag.documents import Passage
from rag.models import LocalModels
from rag.models.catalogue import JUDGE, LARGE_JUDGE, LARGE_READER, READER

if TYPE_CHECKING:
    from rag.search import Found, Index, Search

WORDS_ONLY = "Search matches words only, not meaning."


@dataclass(frozen=True)
class SearchStatus:
    ready: bool  # nothing is being prepared, so there is nothing to wait for
    by_meaning: bool
    message: str = ""  # what is under way or what is missing; empty when all is well
    fraction: float | None = None  # of the download or indexing under way


class Corpus:
    """Safe to share between threads. Without models, BM25 searches it; without a folder, no vectors are kept."""

    def __init__(
        self, passages: Sequence[Passage], models: LocalModels | None = None, index_folder: Path | None = None
    ) -> None:
        self.passages = list(passages)
        self.labels = {passage.label for passage in passages}  # an empty one for the files that are for everyone
        self.models = models or LocalModels("off")
        self.index_folder = index_folder
        self._search: Search | None = None
        self._lock = threading.Lock()

    def section(self, file: str, heading: str) -> list[Passage]:
        return self._sections.get((file, heading), [])

    def file(self, name: str) -> list[Passage]:
        return self._files.get(name, [])

    @cached_property
    def _files(self) -> dict[str, list[Passage]]:
        files: dict[str, list[Passage]] = {}
        for passage in self.passages:
            files.setdefault(passage.file, []).append(passage)
        return files

    @cached_property
    def _sections(self) -> dict[tuple[str, str], list[Passage]]:
        sections: dict[tuple[str, str], list[Passage]] = {}
        for passage in self.passages:
            sections.setdefault((passage.file, passage.heading), []).append(passage)
        return sections

    def index(self) -> "Index":
        return self._loaded().index

    def prepare(self, questions: Iterable[str] = ()) -> None:
        """Get ready the models and vectors that these questions need, in the background if the models do not wait."""
        self._loaded().prepare(questions)

    def find(
        self, query: str, top: int = 5, rerank: bool = True, allow: Callable[[Passage], bool] | None = None
    ) -> "Found":
        return self._loaded().find(query, top, rerank, allow)

    def status(self) -> SearchStatus:
        search = self._loaded()
        if not self.models.enabled:
            return SearchStatus(True, False, f"{WORDS_ONLY} Local models are turned off (POLICYDESK_LOCAL_MODELS).")
        if not self.models.wait:
            search.prepare()  # takes the next step, or tries a failed one again
        tasks = [*search.tasks(), *map(self.models.task, (JUDGE, LARGE_JUDGE, READER, LARGE_READER))]
        by_meaning = search.by_meaning
        if running := [task for task in tasks if task.running]:
            progress = next((task.progress for task in running if task.progress), None)
            doing = progress.message if progress else "Getting the local models ready."
            message = (
                f"{doing} Answers will improve." if by_meaning else f"{doing} Until then, search matches words only."
            )
            return SearchStatus(False, by_meaning, message, progress.fraction if progress else None)
        problem = next((task.problem for task in tasks if task.problem), "")
        return SearchStatus(True, by_meaning, f"{WORDS_ONLY} {problem}" if problem and not by_meaning else problem)

    def _loaded(self) -> "Search":
        from rag.search import (
            Index,  # NumPy is slow to import
            Search,
        )

        with self._lock:
            if self._search is None:
                self._search = Search(Index(self.passages), self.models, self.index_folder)
            return self._search
