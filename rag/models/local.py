"""Hand out the local models, each found or installed, and loaded, once a process."""

import hashlib
import importlib
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_path

from rag.models.catalogue import (
    CONVERTED_FILES,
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
from rag.progress import OnProgress, Progress, Task, Unavailable

if TYPE_CHECKING:
    from rag.models.runtime import Embedder, Reader, Reranker

PROJECT = Path(__file__).resolve().parents[2]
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
        self._large = [model for model in LARGE if setting == "on" or (self._folder and _find(model, self._folder))]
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
        if self.uses(model) and _is_on_disk(model, self._folder):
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
        _load_engine()  # first, so that nothing is downloaded in vain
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


def _load_engine() -> None:
    # OpenMP's idle threads spin for long by default, which is several times slower beside any busy program.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    try:
        for library in ("ctranslate2", "tokenizers"):
            importlib.import_module(library)
    except (ImportError, OSError) as error:
        # Windows names the library that it was loading, never the one that is missing.
        if "dll" in str(error).lower() or (sys.platform == "win32" and isinstance(error, OSError)):
            raise ModelUnavailable(
                "the Microsoft Visual C++ runtime is missing or too old. Install the latest "
                f"“Visual C++ Redistributable” from Microsoft, and start again. Windows said: {error}"
            ) from error
        raise ModelUnavailable(f"{library} cannot be loaded ({error}). Install Policy Desk again.") from error


def cache_folder() -> Path:
    return user_cache_path("policydesk", appauthor=False) / "models"


def converted(model: Model, folder: Path | None, report: OnProgress) -> Path:
    """With a folder of the user's, the hub is never asked, and nothing is written into that folder."""
    source, target = None, cache_folder() / model.name
    if folder:
        if not (source := _find(model, folder)):
            advice = f"Put {', '.join(model.hub_files)} from {model.repo} there."
            raise ModelUnavailable(f"{folder / model.hub_name} is missing or incomplete. {advice}")
        if _is_converted(model, source):
            return source
        weights = (source / "model.safetensors").stat()
        version = hashlib.sha256(repr((source, weights.st_size, weights.st_mtime_ns)).encode()).hexdigest()[:12]
        target = target.with_name(f"{model.name}-{version}")
    if not target.exists():
        _install(model, target, source, report)
    return target


def _is_on_disk(model: Model, folder: Path | None) -> bool:
    return bool(_find(model, folder)) if folder else (cache_folder() / model.name).exists()


def _find(model: Model, folder: Path) -> Path | None:
    snapshots = sorted(folder.glob(f"models--{model.repo.replace('/', '--')}/snapshots/*"))
    places = (folder / model.name, folder / model.hub_name, folder / model.repo, *snapshots)
    return next((place for place in places if _is_converted(model, place) or _holds(place, model.hub_files)), None)


def _is_converted(model: Model, place: Path) -> bool:
    """An adapter is merged in, so only the folder's name shows that it is there."""
    return place.name == model.name and _holds(place, CONVERTED_FILES)


def _holds(place: Path, names: tuple[str, ...]) -> bool:
    return all((place / name).is_file() for name in names)


def _install(model: Model, target: Path, source: Path | None, report: OnProgress) -> None:
    command = [sys.executable, "-m", "rag.models.worker", model.name, str(target), str(source or "")]
    environment = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"}
    problem = "preparing it stopped early, perhaps for lack of memory. Close other programs and start again."
    report(Progress(f"Getting {model.title} ({model.megabytes} MB), once only."))
    with subprocess.Popen(
        command, cwd=PROJECT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as worker:
        for line in worker.stdout or ():
            news = json.loads(line) if line.startswith("{") else {}
            problem = news.get("error", problem)
            if news.get("stage") == "downloading":
                done = min(news["bytes"] / 1e6, model.megabytes)
                message = f"Downloading {model.title}, once only: {done:.0f} of {model.megabytes} MB."
                report(Progress(message, done / model.megabytes))
            elif news.get("stage") == "converting":
                report(Progress(f"Preparing {model.title} for this computer, once only."))
    if not target.exists():
        raise ModelUnavailable(problem)
