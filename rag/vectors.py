"""Passages as vectors, kept on disk by content so that only new text is ever embedded."""

import hashlib
import logging
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rag.progress import OnProgress, Progress

if TYPE_CHECKING:
    from rag.models.runtime import Embedder

log = logging.getLogger(__name__)
SAVE_EVERY = 128  # passages; an interrupted build goes on from there
KEEP_DAYS = 60
SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER, used_day INTEGER)"


@dataclass(frozen=True, eq=False)
class Vectors:
    embedder: "Embedder"
    rows: np.ndarray

    def cosines(self, query: str) -> np.ndarray:
        # einsum, as the threads of NumPy's matrix product would fight the models' for the cores
        return np.einsum("ij,j->i", self.rows, self.embedder.queries([query])[0])


def embed(texts: Sequence[str], embedder: "Embedder", folder: Path | None, report: OnProgress) -> Vectors:
    """With no folder, nothing is kept."""
    cache = _Cache(folder / f"{embedder.name}.db" if folder else None)
    keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts]
    known = cache.read(set(keys))
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    order = sorted(missing, key=lambda key: len(missing[key]))
    size, done = sum(map(len, missing.values())) or 1, 0
    for start in range(0, len(order), SAVE_EVERY):
        report(Progress(f"Indexing the handbook: {done / size:.0%} of {len(order):,} passages.", done / size))
        batch = {key: missing[key] for key in order[start : start + SAVE_EVERY]}
        rows = embedder.passages(list(batch.values())).astype("<f2")
        new = {key: row.tobytes() for key, row in zip(batch, rows, strict=True)}
        cache.write(new)
        known |= new
        done += sum(map(len, batch.values()))
    rows = np.frombuffer(b"".join(known[key] for key in keys), "<f2").reshape(len(keys), -1)
    return Vectors(embedder, rows.astype(np.float32))


class _Cache:
    """One model's vectors in SQLite, which processes can share. It only saves time, so no fault of it is fatal."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._today = int(time.time() // 86_400)

    def read(self, keys: set[bytes]) -> dict[bytes, bytes]:
        found = {}
        with self._forgiving(), self._open() as database:
            for key, vector, checksum in database.execute("SELECT key, vector, checksum FROM vectors"):
                if key in keys and isinstance(vector, bytes) and zlib.crc32(vector) == checksum:
                    found[key] = vector
            used = ({"day": self._today, "key": key} for key in found)
            database.executemany("UPDATE vectors SET used_day = :day WHERE key = :key AND used_day < :day", used)
            database.execute("DELETE FROM vectors WHERE used_day < ?", [self._today - KEEP_DAYS])
        return found

    def write(self, vectors: dict[bytes, bytes]) -> None:
        rows = [(key, vector, zlib.crc32(vector), self._today) for key, vector in vectors.items()]
        with self._forgiving(), self._open() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        if self._path:
            self._path.parent.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # the home is private
            self._path.parent.mkdir(exist_ok=True, mode=0o700)
        with closing(sqlite3.connect(self._path or ":memory:", timeout=30)) as database, database:
            database.execute(SCHEMA)
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:  # locked, read-only or full
            log.warning("The index cannot be kept in %s (%s), so the next start builds it again.", self._path, error)
            self._path = None
        except sqlite3.DatabaseError:  # damaged
            if self._path:
                with suppress(OSError):
                    self._path.unlink()
