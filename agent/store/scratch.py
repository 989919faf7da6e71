"""Temporary folders for private files. What a killed process leaves is removed when the next folder is made."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PREFIX = ".policydesk-"


@contextmanager
def scratch_folder(home: Path, parent: Path | None = None) -> Iterator[Path]:
    """Yield a folder that only its owner can read, in `parent` or else in the home."""
    notes = home / "scratch"
    folder = (parent or notes).absolute() / f"{PREFIX}{uuid.uuid4().hex[:12]}"
    if parent:
        parent.stat()  # or the lock would create it
    _remove_abandoned(notes, folder.parent)
    with suppress(OSError):  # a backup to another disk must work when the home's is full
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        notes.mkdir(exist_ok=True, mode=0o700)
        _note(notes, folder).write_bytes(os.fsencode(folder.parent))
    try:
        with FileLock(_lock(folder)):  # the system releases it when the process dies
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        _remove(notes, folder)


def _remove_abandoned(notes: Path, parent: Path) -> None:
    folders = {each for place in (notes, parent) for each in place.glob(f"{PREFIX}*") if not each.suffix}
    for note in notes.glob(f"{PREFIX}*.place"):
        with suppress(OSError):
            folders.add(Path(os.fsdecode(note.read_bytes())) / note.stem)
    for folder in folders:
        with suppress(OSError):  # it is in use, or another user's
            if folder.is_dir():
                with FileLock(_lock(folder), timeout=0):
                    pass
                _remove(notes, folder)


def _remove(notes: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        if not folder.exists():
            _lock(folder).unlink(missing_ok=True)
            _note(notes, folder).unlink(missing_ok=True)


def _lock(folder: Path) -> Path:
    return folder.with_suffix(".lock")


def _note(notes: Path, folder: Path) -> Path:
    """The file that says where the folder is, as the next backup may go somewhere else."""
    return notes / f"{folder.name}.place"
