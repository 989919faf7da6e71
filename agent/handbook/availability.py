"""Which documents were in use and cannot be read at present, and what an employee is told when none can."""

import json
import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from agent.errors import SettingsError
from agent.handbook.files import PolicyFile
from agent.handbook.readings import content_id
from agent.handbook.sources import DocumentSource, Entry
from agent.viewer import Viewer

log = logging.getLogger(__name__)

NO_DOCUMENTS = "The policy documents are unavailable at the moment. Try again later, or ask HR."


def listed_for(viewer: Viewer, source: DocumentSource, at_a_glance: bool) -> list[Entry]:
    """Why a folder cannot be used names its path, which is for HR alone."""
    try:
        return source.entries(at_a_glance)
    except SettingsError as error:
        if viewer.is_hr:
            raise
        log.warning("%s", error)
        raise SettingsError(NO_DOCUMENTS) from None


class Availability:
    """Remembers which files have been read, on disk too, so that a restart does not hide a loss."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._once_read: dict[str, dict[str, str]] = {}  # by place and name: the front matter's label
        self._lock = threading.Lock()

    def lost(self, place: str, files: Sequence[PolicyFile]) -> dict[str, str]:
        """Each with the label that it gave itself. A file never read is no loss, and a deleted one was withdrawn."""
        readable = {file.name: file.applies_to for file in files if file.passages}
        unreadable = {file.name for file in files} - readable.keys()
        # A folder that cannot be listed stands on the shelf in place of its files, as "name/" or ".".
        closed = tuple("" if name == "." else name for name in unreadable if name == "." or name.endswith("/"))
        with self._lock:
            before = self._once_read[place] if place in self._once_read else self._load(place)
            missing = sorted(before.keys() - readable.keys())
            lost = {name: before[name] for name in missing if name in unreadable or name.startswith(closed)}
            self._once_read[place] = readable | lost
            if self._once_read[place] != before:
                self._save(place)
        return lost

    def _load(self, place: str) -> dict[str, str]:
        with suppress(OSError, ValueError):
            return dict(json.loads(self._path(place).read_bytes()))
        return {}

    def _save(self, place: str) -> None:
        with suppress(OSError):  # a full disk must not stop a question
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._path(place).write_text(json.dumps(self._once_read[place]), "ascii")

    def _path(self, place: str) -> Path:
        return self._folder / f"{content_id(place.encode(errors='replace'))}.json"
