"""Hand out the local models, each loaded once a process."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rag.models.catalogue import (
    ENGLISH,
    JUDGE,
    LARGE,
    LARGE_READER,
    MULTILINGUAL,
    READER,
    RERANKER,
    Model,
    ModelUnavailable,
)
from rag.models.engine import load_engine
from rag.models.files import converted, is_at_hand
from rag.progress import OnProgress, Progress, Task, Unavailable

if TYPE_CHECKING:
    from rag.models.runtime import Embedder, Reader, Reranker

_tasks: dict[tuple[Path | None, Model], Task[Any]] = {}


class LocalModels:
    """`setting` is "on", "small", "off" or a folder. A model is None when it is not in use or unavailable.

    Without `wait`, it is None while it downloads too.
    """

    def __init__(self, setting: str = "on", wait: bool = True, report: OnProgress | None = None) -> None:
        self.enabled = setting != "off"
        self.wait = wait
        self.report = report
        self._folder = None if setting in ("on", "small", "off") else Path(setting)
        self._large = [
            model for model in LARGE if setting == "on" or (self._folder and is_at_hand(model, self._folder))
        ]
        self._problems_told: set[str] = set()

    def embedder(self, multilingual: bool = False) -> "Embedder | None":
        return self.loaded(MULTILINGUAL if multilingual else ENGLISH)

    def reranker(self) -> "Reranker | None":
        return self.loaded(RERANKER)

    def judge(self) -> "Reranker | None":
        return self.loaded(JUDGE)

    def reader(self) -> "Reader | None":
        return self.loaded(READER)

    def best_reader(self) -> "Reader | None":
        return self.loaded(LARGE_READER) or self.reader()

    def prepare_reader(self) -> None:
        """Get the best one ready, for a check that is about to be asked for."""
        self.get(LARGE_READER if self.uses(LARGE_READER) else READER)

    def uses(self, model: Model) -> bool:
        """A folder gives whichever of the larger models it holds."""
        return self.enabled and (model not in LARGE or model in self._large)

    def get(self, model: Model) -> Any:
        return self.outcome(self.task(model)) if self.uses(model) else None

    def loaded(self, model: Model) -> Any:
        """For a question, which waits the few seconds that a model on disk takes, but not for a download."""
        if self.uses(model) and is_at_hand(model, self._folder):
            self.task(model).get(wait=True, report=self.report)
        return self.get(model)

    def task(self, model: Model) -> Task[Any]:
        return _tasks.setdefault((self._folder, model), Task(partial(_load, model, self._folder)))

    def outcome(self, task: Task[Any]) -> Any:
        """The task's result, with its progress reported on the way and its failure reported once."""
        result = task.get(self.wait, self.report)
        if self.report and task.problem and task.problem not in self._problems_told:
            self._problems_told.add(task.problem)
            self.report(Progress(task.problem))
        return result


def _load(model: Model, folder: Path | None, report: OnProgress) -> Any:
    unavailable = f"{model.title.capitalize()} is not available:"
    try:
        load_engine()  # first, so that nothing is downloaded in vain
        files = converted(model, folder, report)
    except (ModelUnavailable, OSError) as error:
        raise Unavailable(f"{unavailable} {error}") from error
    from rag.models.runtime import Embedder, Reader, Reranker  # slow to import

    kinds = {RERANKER.repo: Reranker, JUDGE.repo: Reranker, READER.repo: Reader, LARGE_READER.repo: Reader}
    try:
        return kinds.get(model.repo, Embedder)(files, model)
    except Exception as error:  # each library has its own error for a bad file
        advice = "Copy that folder again." if folder and folder in files.parents else "Delete that folder."
        raise Unavailable(f"{unavailable} {files} is damaged ({error}). {advice}") from error
