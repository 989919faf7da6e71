"""Compare each passage with the others when the documents change, and keep the result for every process.

A subprocess at the lowest priority writes a line of JSON for each passage. A line holds the numbers of passages and
sentences, and no text. Until a passage has its line, a question compares it itself.
"""

import json
import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, Generic, TypeVar

from filelock import FileLock

from agent.handbook.files import PROJECT, code_version, content_id
from rag.documents import Passage
from rag.progress import Task

WORTH_STORING = 150  # passages; fewer are compared sooner than a subprocess starts
FILES_KEPT = 30  # each office and role has its own passages


class Comparer:
    """For one snapshot of the passages."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.places = {passage: i for i, passage in enumerate(passages)}
        self.lines: list[bytes] = []  # of the first passages
        self.path: Path | None = None  # where they are kept

    def to_store(self, passage: Passage) -> object:
        raise NotImplementedError

    def stored(self, passage: Passage) -> Any:
        """What `to_store` gave, or None until the passage has its line."""
        place = self.places.get(passage, len(self.passages))
        return json.loads(self.lines[place]) if place < len(self.lines) else None


Made = TypeVar("Made", bound=Comparer)


class Stored(Generic[Made]):
    """A comparer with its stored lines, made when first needed. No fault of the folder is an error."""

    def __init__(self, kind: type[Made], passages: Sequence[Passage], index_folder: Path | None) -> None:
        self._building = building = Task(lambda report: _build(kind(passages), index_folder))
        wanted = weakref.ref(self)
        self.storing = Task(lambda report: _store(building.require(report), wanted))

    def get(self) -> Made:
        return self._building.require(lambda progress: None)


def _build(comparer: Made, index_folder: Path | None) -> Made:
    if index_folder and len(comparer.passages) >= WORTH_STORING:
        key = code_version("agent/handbook", "agent/language", "rag"), type(comparer), comparer.passages
        comparer.path = index_folder / "look-alikes" / content_id(ascii(key).encode())
        _load(comparer, comparer.path)
    return comparer


def _load(comparer: Comparer, path: Path) -> bool:
    """Return whether every passage has its line."""
    with suppress(OSError):
        if (content := path.read_bytes()).count(b"\n") == len(comparer.passages):
            comparer.lines = content.splitlines(keepends=True)
    return len(comparer.lines) == len(comparer.passages)


def _store(comparer: Comparer, wanted: Callable[[], object]) -> bool:
    if not (path := comparer.path):
        return True
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(f"{path.parent}.lock"):  # one subprocess at a time, whose result may be the one wanted here
            if wanted() and not _load(comparer, path):
                for line in takewhile(lambda line: wanted() and line.endswith(b"\n"), _lines_of(comparer)):
                    comparer.lines.append(line)
                path.write_bytes(b"".join(comparer.lines))
                for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-FILES_KEPT]:
                    old.unlink()
    return True


def _lines_of(comparer: Comparer) -> Iterator[bytes]:
    """The subprocess ends as soon as nobody reads it."""
    command, pipe = [sys.executable, "-c", f"from {__name__} import work; work()"], subprocess.PIPE
    with subprocess.Popen(command, cwd=PROJECT, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as worker:
        if worker.stdin and worker.stdout:
            with worker.stdin:
                pickle.dump((type(comparer), comparer.passages), worker.stdin)
            yield from worker.stdout


def work() -> None:
    import psutil

    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    kind, passages = pickle.load(sys.stdin.buffer)  # from the process that started this one
    for found in map(kind(passages).to_store, passages):
        print(json.dumps(found), flush=True)
