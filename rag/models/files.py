"""Find a model's converted files, having them made first if need be."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from rag.models.catalogue import CONVERTED_FILES, Model, ModelUnavailable
from rag.progress import Progress

PROJECT = Path(__file__).resolve().parents[2]


def cache_folder() -> Path:
    return user_cache_path("policydesk", appauthor=False) / "models"


def converted(model: Model, folder: Path | None, report: Callable[[Progress], None]) -> Path:
    """With a folder of the user's, the hub is never asked, and nothing is written into that folder."""
    source, target = None, cache_folder() / model.name
    if folder:
        source = _find(model, folder)
        if _is_converted(model, source):
            return source
        weights = (source / "model.safetensors").stat()
        version = hashlib.sha256(repr((source, weights.st_size, weights.st_mtime_ns)).encode()).hexdigest()[:12]
        target = target.with_name(f"{model.name}-{version}")
    if not target.exists():
        _install(model, target, source, report)
    return target


def is_at_hand(model: Model, folder: Path | None) -> bool:
    """Whether it is on this computer, so that nothing need be downloaded."""
    try:
        return bool(_find(model, folder)) if folder else (cache_folder() / model.name).exists()
    except ModelUnavailable:
        return False


def _find(model: Model, folder: Path) -> Path:
    snapshots = sorted(folder.glob(f"models--{model.repo.replace('/', '--')}/snapshots/*"))
    for place in (folder / model.name, folder / model.hub_name, folder / model.repo, *snapshots):
        if _is_converted(model, place) or _holds(place, model.hub_files):
            return place
    files = ", ".join(model.hub_files)
    raise ModelUnavailable(f"{folder / model.hub_name} is missing or incomplete. Put {files} from {model.repo} there.")


def _is_converted(model: Model, place: Path) -> bool:
    """An adapter is merged in, so only the folder's name shows that it is there."""
    return place.name == model.name and _holds(place, CONVERTED_FILES)


def _holds(place: Path, names: tuple[str, ...]) -> bool:
    return all((place / name).is_file() for name in names)


def _install(model: Model, target: Path, source: Path | None, report: Callable[[Progress], None]) -> None:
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
