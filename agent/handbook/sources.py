"""Where documents come from: a folder, which is only ever read, the uploads, a synced copy or the sample."""

import math
import os
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache, partial
from pathlib import Path

from agent import clock
from agent.errors import SettingsError
from agent.language.wording import storable
from agent.store.document_store import SAMPLE_PLACE, SYNCED, UPLOADS, DocumentStore, FileOptions, Upload, parsed_options
from rag.documents import UnreadableDocument
from rag.readers import is_document
from rag.readers.limits import MAX_FILE_MB, MAX_FILES

SAMPLE = Path(__file__).resolve().parents[2] / "data" / "handbook"
NOT_SYNCED = "No documents have been synced yet. Press Sync now on the Documents page, or run: policydesk sync"
CHOOSE = "Set POLICYDESK_DOCS (or --docs) to the folder that holds your policies."
TOO_LARGE = f"It is larger than {MAX_FILE_MB} MB. Split it into smaller files."
CANNOT_OPEN = "It cannot be opened ({}). Check its permissions, and close any program that has it open."
# A page is drawn from a recent listing of a large folder. A question always has a new one.
MANY_FILES, GLANCE_SECONDS = 200, 60

Listed = tuple[str, str, tuple[object, ...]]  # a name, its path and its stamp; or no path, and why

_is_document = lru_cache(maxsize=2 * MAX_FILES)(is_document)


@dataclass(frozen=True)
class Entry:
    """A file on a shelf. Two entries are equal while the file has not changed."""

    name: str
    stamp: tuple[object, ...]
    content: Callable[[], bytes] = field(compare=False)  # raises UnreadableDocument
    upload_id: str = ""
    arrived: datetime | None = None
    version_of: str = ""  # of an upload: the name that its document has now
    options: FileOptions | None = None  # of an upload that is not its document's latest

    @property
    def uploaded(self) -> date | None:
        return clock.local(self.arrived).date() if self.arrived else None


class Folder:
    """Safe to share between threads."""

    def __init__(self, path: Path, place: str = "") -> None:
        self._path, self._place = path, place
        self._refused: set[str] = set()
        self._reopened = Counter[str]()
        self._listing: list[Listed] = []
        self._entries: list[Entry] = []
        self._listed_at = -math.inf
        self._lock = threading.Lock()

    @property
    def place(self) -> str:
        """HR's choices for its files are kept under this name."""
        return self._place or str(self._path.resolve())

    def entries(self, at_a_glance: bool = False) -> list[Entry]:
        """Its files as they are now or, `at_a_glance`, lately. While nothing changes, it is the very same list.

        Raises SettingsError when the folder cannot be used.
        """
        asked_at = time.monotonic()
        if at_a_glance and len(self._entries) > MANY_FILES and asked_at < self._listed_at + GLANCE_SECONDS:
            return self._entries
        with self._lock:
            if self._listed_at <= asked_at:  # otherwise someone else has looked meanwhile
                began, self._listed_at = time.monotonic(), -math.inf
                if (listing := _listing(self._path)) != self._listing or self._refused:
                    entries = sorted((self._entry(*each) for each in listing), key=lambda entry: entry.name)
                    self._refused &= {entry.name for entry in entries}
                    self._listing, self._entries = listing, self._entries if entries == self._entries else entries
                self._listed_at = began
            return self._entries

    def _entry(self, name: str, path: str, stamp: tuple[object, ...]) -> Entry:
        """A lock or a network fault ends without changing the file, so opening again counts as a change."""
        name = storable(name)
        if name in self._refused:
            with suppress(UnreadableDocument):
                self._read(name, path, stamp)
                self._refused.discard(name)
                self._reopened[name] += 1
        return Entry(name, (*stamp, self._reopened[name]), partial(self._read, name, path, stamp))

    def _read(self, name: str, path: str, stamp: tuple[object, ...]) -> bytes:
        try:
            if path and Path(path).stat().st_size <= MAX_FILE_MB * 1_000_000:
                return Path(path).read_bytes()
            why = TOO_LARGE if path else CANNOT_OPEN.format(stamp[0])
        except OSError as error:
            why = CANNOT_OPEN.format(error.strerror)
        self._refused.add(name)
        raise UnreadableDocument(why)


class Uploads:
    """The files that the database holds: HR's uploads, or the synced copy. Safe to share between threads."""

    def __init__(self, store: DocumentStore, place: str = UPLOADS) -> None:
        self._store, self.place = store, place
        self._last: tuple[object, list[Entry]] = None, []

    def entries(self, at_a_glance: bool = False) -> list[Entry]:
        """A file's versions come together in the order of upload, except that the stored latest is last.

        While nothing changes, it is the very same list.
        """
        uploads, (last_uploads, entries) = self._store.uploads(self.place), self._last
        if uploads != last_uploads:
            entries = list(map(self._entry, sorted(uploads, key=lambda upload: (upload.name, not upload.own_name))))
            self._last = uploads, entries
        if self.place == SYNCED and not entries:
            raise SettingsError(NOT_SYNCED)
        return entries

    def _entry(self, upload: Upload) -> Entry:
        name, content = upload.own_name or upload.name, partial(self._read, upload.id)
        options = parsed_options(upload.own_options) if upload.own_name else None
        return Entry(name, (upload.id,), content, upload.id, upload.uploaded_at, upload.name, options)

    def _read(self, upload_id: str) -> bytes:
        if (content := self._store.content(upload_id)) is None:
            raise UnreadableDocument("It was removed a moment ago. Reload the page.")
        return content


def sample_folder() -> Folder:
    return Folder(SAMPLE, SAMPLE_PLACE)


def _listing(folder: Path) -> list[Listed]:
    try:
        if not folder.exists():
            raise SettingsError(f"The documents folder {folder} does not exist. {CHOOSE}")
    except OSError as error:  # as when a network drive is away
        raise SettingsError(f"The documents folder {folder} cannot be reached ({error.strerror}).") from None
    if not folder.is_dir():
        raise SettingsError(f"{folder} is a file, not a folder. {CHOOSE}")
    listing: list[Listed] = []
    _walk(real := os.path.realpath(folder), "", {real}, listing)
    if len(listing) > MAX_FILES:
        raise SettingsError(f"The folder {folder} has more than {MAX_FILES:,} documents. {CHOOSE}")
    if not listing:
        raise SettingsError(f"The documents folder {folder} has no documents. {CHOOSE}")
    return listing


def _walk(folder: str, prefix: str, seen: set[str], listing: list[Listed]) -> None:
    """Add to `listing` until it is past the limit. Every question waits for this, and a generator is slower."""
    try:
        items = [item for item in os.scandir(folder) if item.name[0] != "."]
    except OSError as error:
        listing.append((prefix or ".", "", (error.strerror,)))
        return
    for item in items:
        if len(listing) > MAX_FILES:
            return
        name = prefix + item.name
        try:
            if item.is_dir():
                may_be_a_link = item.is_symlink() or os.name == "nt"  # where a junction does not count as one
                if (real := os.path.realpath(item) if may_be_a_link else item.path) not in seen:  # it may lead back up
                    seen.add(real)
                    _walk(real, f"{name}/", seen, listing)
            elif _is_document(name) and (item.is_file() or item.is_symlink()):
                facts = item.stat()
                # ctime too: a copy can keep the old file's size and modification time.
                listing.append((name, item.path, (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)))
        except OSError as error:
            listing.append((name, "", (error.strerror,)))
