"""Where documents come from: a folder, which is only ever read, the uploads, a synced copy or the sample."""

import math
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Protocol

from agent import clock
from agent.errors import SettingsError
from agent.language.wording import storable
from agent.store.document_store import SYNCED, UPLOADS, DocumentStore
from rag.documents import UnreadableDocument
from rag.readers import is_document
from rag.readers.limits import MAX_FILE_MB, MAX_FILES

SAMPLE = Path(__file__).resolve().parents[2] / "data" / "handbook"
NOT_SYNCED = "No documents have been synced yet. Press Sync now on the Documents page, or run: policydesk sync"
CHOOSE = "Set POLICYDESK_DOCS (or --docs) to the folder that holds your policies."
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
    version_of: str = field(default="", compare=False)  # of a replaced upload: the name that the file has now

    @property
    def uploaded(self) -> date | None:
        return clock.local(self.arrived).date() if self.arrived else None


class DocumentSource(Protocol):
    @property
    def place(self) -> str:
        """HR's choices for its files are kept under this name."""

    def entries(self, at_a_glance: bool = False) -> list[Entry]:
        """Its files as they are now or, `at_a_glance`, lately. Raises SettingsError when it cannot be used."""


class Folder:
    """Safe to share between threads. While nothing changes, it gives the very same list."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._refused: set[str] = set()
        self._reopened = Counter[str]()
        self._listing: list[Listed] = []
        self._entries: list[Entry] = []
        self._listed_at = -math.inf
        self._lock = threading.Lock()

    @property
    def place(self) -> str:
        return str(self.path.resolve())

    def entries(self, at_a_glance: bool = False) -> list[Entry]:
        asked_at = time.monotonic()
        if at_a_glance and len(self._entries) > MANY_FILES and asked_at < self._listed_at + GLANCE_SECONDS:
            return self._entries
        with self._lock:
            if self._listed_at <= asked_at:  # otherwise someone else has looked meanwhile
                began, self._listed_at = time.monotonic(), -math.inf
                self._look()
                self._listed_at = began
            return self._entries

    def _look(self) -> None:
        folder = self.path
        try:
            exists = folder.exists()
        except OSError as error:  # as when a network drive is away
            raise SettingsError(f"The documents folder {folder} cannot be reached ({error.strerror}).") from None
        if not exists:
            raise SettingsError(f"The documents folder {folder} does not exist. {CHOOSE}")
        if not folder.is_dir():
            raise SettingsError(f"{folder} is a file, not a folder. {CHOOSE}")
        listing = list(islice(_walk(real := os.path.realpath(folder), "", {real}), MAX_FILES + 1))
        if len(listing) > MAX_FILES:
            raise SettingsError(f"The folder {folder} has more than {MAX_FILES:,} documents. {CHOOSE}")
        if not listing:
            raise SettingsError(f"The documents folder {folder} has no documents. {CHOOSE}")
        if listing != self._listing or self._refused:
            entries = sorted((self._entry(*each) for each in listing), key=lambda entry: entry.name)
            self._refused &= {entry.name for entry in entries}
            self._listing, self._entries = listing, self._entries if entries == self._entries else entries

    def _entry(self, name: str, path: str, stamp: tuple[object, ...]) -> Entry:
        """A lock or a network fault ends without changing the file, so opening again counts as a change."""
        name = storable(name)
        content = partial(_read_file, Path(path)) if path else partial(_refuse, str(stamp[0]))
        if name in self._refused:
            with suppress(UnreadableDocument):
                content()
                self._refused.discard(name)
                self._reopened[name] += 1
        return Entry(name, (*stamp, self._reopened[name]), partial(self._open, name, content))

    def _open(self, name: str, content: Callable[[], bytes]) -> bytes:
        try:
            return content()
        except UnreadableDocument:
            self._refused.add(name)
            raise


class Sample:
    place = "sample"

    def __init__(self) -> None:
        self.entries = Folder(SAMPLE).entries


@dataclass(frozen=True)
class Uploads:
    """The files that the database holds: HR's uploads, or the synced copy."""

    store: DocumentStore
    place: str = UPLOADS

    def entries(self, at_a_glance: bool = False) -> list[Entry]:
        """A file's versions come together in the order of upload, except that the stored latest is last."""
        uploads = self.store.uploads(self.place)
        if self.place == SYNCED and not uploads:
            raise SettingsError(NOT_SYNCED)
        earlier = self.store.earlier_versions() if len({upload.name for upload in uploads}) < len(uploads) else {}
        uploads.sort(key=lambda upload: (upload.name, upload.id not in earlier))
        newest = {upload.name: upload.id for upload in uploads}
        return [
            Entry(
                earlier[upload.id][0] if upload.id in earlier else upload.name,
                (upload.id,),
                partial(_read_upload, self.store, upload.id),
                upload.id,
                upload.uploaded_at,
                "" if newest[upload.name] == upload.id else upload.name,
            )
            for upload in uploads
        ]


def _walk(folder: str, prefix: str, seen: set[str]) -> Iterator[Listed]:
    try:
        with os.scandir(folder) as listing:
            items = [item for item in listing if not item.name.startswith(".")]
    except OSError as error:
        yield prefix or ".", "", (error.strerror,)
        return
    for item in items:
        name = prefix + item.name
        try:
            if item.is_dir():
                may_be_a_link = item.is_symlink() or os.name == "nt"  # where a junction does not count as one
                if (real := os.path.realpath(item) if may_be_a_link else item.path) not in seen:  # it may lead back up
                    seen.add(real)
                    yield from _walk(real, f"{name}/", seen)
            elif _is_document(name) and (item.is_file() or item.is_symlink()):
                facts = item.stat()
                # ctime too: a copy can keep the old file's size and modification time.
                yield name, item.path, (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
        except OSError as error:
            yield name, "", (error.strerror,)


def _read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_MB * 1_000_000:
            raise UnreadableDocument(f"It is larger than {MAX_FILE_MB} MB. Split it into smaller files.")
        return path.read_bytes()
    except OSError as error:
        return _refuse(error.strerror)


def _refuse(cause: str | None) -> bytes:
    raise UnreadableDocument(
        f"It cannot be opened ({cause}). Check its permissions, and close any program that has it open."
    )


def _read_upload(store: DocumentStore, upload_id: str) -> bytes:
    content = store.content(upload_id)
    if content is None:
        raise UnreadableDocument("It was removed a moment ago. Reload the page.")
    return content
