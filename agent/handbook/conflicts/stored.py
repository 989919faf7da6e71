"""Compare every rule with its look-alikes when the documents change, and keep the result for every process.

The comparing is done in a subprocess at the lowest priority, which writes a line of JSON for each passage. A line holds
the numbers of passages and sentences, and no text. Until a passage has its line, a question compares it itself.
"""

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock

from agent.handbook.conflicts.candidates import Candidates
from agent.handbook.files import PROJECT, code_version, content_id
from rag.documents import Passage
from rag.progress import Task

WORTH_STORING = 150  # passages; fewer are compared sooner than a subprocess starts
FILES_KEPT = 30  # each office and role has its own passages


class LookAlikes:
    """The candidates among some passages, made when first needed. No fault of the folder is an error."""

    def __init__(self, passages: Callable[[], Sequence[Passage]], index_folder: Path | None) -> None:
        self._building = building = Task(lambda report: _build(passages(), index_folder))
        wanted = weakref.ref(self)
        self._storing = Task(lambda report: _store(*building.require(report), wanted))

    @property
    def candidates(self) -> Candidates:
        return self._building.require(lambda progress: None)[0]

    def store(self, wait: bool) -> None:
        self._storing.get(wait)


def _build(passages: Sequence[Passage], index_folder: Path | None) -> tuple[Candidates, Path | None]:
    candidates = Candidates(passages)
    if not index_folder or len(passages) < WORTH_STORING:
        return candidates, None
    version = code_version("agent/handbook/conflicts", "agent/language", "rag")
    path = index_folder / "look-alikes" / content_id(ascii((version, passages)).encode())
    _load(candidates, path)
    return candidates, path


def _load(candidates: Candidates, path: Path) -> bool:
    """Return whether every passage has its line."""
    with suppress(OSError):
        if (content := path.read_bytes()).count(b"\n") == len(candidates.passages):
            candidates.stored = content.splitlines(keepends=True)
    return len(candidates.stored) == len(candidates.passages)


def _store(candidates: Candidates, path: Path | None, wanted: Callable[[], object]) -> bool:
    if not path:
        return True
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(f"{path.parent}.lock"):  # one subprocess at a time, whose result may be the one wanted here
            if wanted() and not _load(candidates, path):
                for line in takewhile(lambda line: wanted() and line.endswith(b"\n"), _lines_of(candidates.passages)):
                    candidates.stored.append(line)
                path.write_bytes(b"".join(candidates.stored))
                for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-FILES_KEPT]:
                    old.unlink()
    return True


def _lines_of(passages: Sequence[Passage]) -> Iterator[bytes]:
    """The subprocess ends as soon as nobody reads it."""
    command, pipe = [sys.executable, "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, cwd=PROJECT, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as worker:
        if worker.stdin and worker.stdout:
            with worker.stdin:
                pickle.dump(passages, worker.stdin)
            yield from worker.stdout


def _work() -> None:
    import psutil

    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    passages = pickle.load(sys.stdin.buffer)  # from the process that started this one
    for line in map(Candidates(passages).line_to_store, passages):
        print(line, flush=True)


if __name__ == "__main__":
    _work()
