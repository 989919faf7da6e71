"""The documents in use. Each call looks at them afresh, so a change reaches the next question."""

import json
import logging
import math
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path

from agent import clock
from agent.errors import InputError, SettingsError, StoreError
from agent.handbook.corpus import Corpus
from agent.handbook.dates.timeline import Timeline
from agent.handbook.files import PolicyFile, Readings, content_id, read_file
from agent.handbook.handbook import Handbook
from agent.handbook.marks import Marks
from agent.handbook.shelf import Shelf
from agent.handbook.sources import DocumentSource, Entry
from agent.handbook.versions import in_succession, with_endings
from agent.language.labels import offices_of
from agent.store.document_store import UPLOADS, DocumentStore, FileOptions
from agent.viewer import Viewer
from rag.documents import Passage
from rag.models import LocalModels

HANDBOOKS_KEPT = 6  # each holds an index in memory
PURGE_SECONDS = 3600

log = logging.getLogger(__name__)

NO_DOCUMENTS = "The policy documents are unavailable at the moment. Try again later, or ask HR."


class Library:
    """Safe to share between threads. It holds the files of the first source that has any."""

    def __init__(
        self, sources: Sequence[DocumentSource], store: DocumentStore, models: LocalModels, index_folder: Path
    ) -> None:
        self.sources = sources
        self.store = store
        self.readings = Readings(index_folder / "readings")
        self._availability = _Availability(index_folder / "once-read")
        self._models = models
        self._index_folder = index_folder
        self._files: dict[Entry, PolicyFile] = {}
        self._shelves: dict[bool, tuple[tuple[object, ...], Shelf]] = {}  # HR's and everyone's, with their makings
        self._handbooks: dict[object, Handbook] = {}
        self._lock = threading.RLock()
        self._purged_at = -math.inf

    @property
    def takes_uploads(self) -> bool:
        return self.sources[0].place == UPLOADS

    def shelf(
        self, viewer: Viewer, on_reading: Callable[[str], object] | None = None, at_a_glance: bool = False
    ) -> Shelf:
        """What the viewer may see. Raises SettingsError when the folder cannot be used. Only changed files are read."""
        if time.monotonic() > self._purged_at + PURGE_SECONDS:
            self._purged_at = time.monotonic()
            with suppress(StoreError):  # a full disk must not stop a question
                self.store.purge()
        listings = ((source.place, _listed_for(viewer, source, at_a_glance)) for source in self.sources)
        place, entries = next(listing for listing in listings if listing[1])
        earlier = self.store.earlier_versions() if any(entry.version_of for entry in entries) else {}
        makings = (place, entries, self.store.options(place), earlier, clock.today())
        made_of, shelf = self._shelves.get(viewer.is_hr, ((), None))
        if shelf is None or made_of != makings:
            shelf = self._new_shelf(viewer, place, entries, earlier, on_reading)
            self._shelves = {role: each for role, each in self._shelves.items() if each[0] == makings}
            self._shelves[viewer.is_hr] = makings, shelf
        return shelf

    def may_see(self, viewer: Viewer) -> Callable[[str, str], bool]:
        """Return a test of a source's file name and document id: whether the viewer may see that document today.

        It holds for a document that has been renamed or removed since. Make one for each read, as it keeps the marks.
        """
        if viewer.is_hr:
            return lambda file, document_id: True
        is_open: dict[tuple[str, str], bool] = {}
        with suppress(SettingsError):  # the folder is away, so what was last known decides
            is_open = self.shelf(replace(viewer, is_hr=True), at_a_glance=True).is_open  # HR's, which has every file
        marks = cache(partial(Marks, self.store))

        @cache
        def allows(file: str, document_id: str) -> bool:
            on_the_shelf = is_open.get((file, document_id), is_open.get(("", document_id))) if document_id else None
            return not marks().is_closed(file, document_id) if on_the_shelf is None else on_the_shelf

        return allows

    def _new_shelf(
        self,
        viewer: Viewer,
        place: str,
        entries: list[Entry],
        earlier: Mapping[str, tuple[str, FileOptions]],
        on_reading: Callable[[str], object] | None,
    ) -> Shelf:
        with self._lock:
            before = self._files
            for entry in entries:
                if entry not in before:
                    if on_reading and viewer.is_hr:
                        on_reading(entry.name)
                    before[entry] = read_file(entry, self.readings)
            self._files = {entry: before[entry] for entry in entries}
            if len(before) > len(self._files):
                self.readings.forget({file.id for file in before.values()} - {file.id for file in self._files.values()})
                self._handbooks.clear()
            files = [before[entry] for entry in entries]
            documents: dict[str, list[PolicyFile]] = {}
            for entry, file in zip(entries, files, strict=True):
                documents.setdefault(entry.version_of or file.name, []).append(file)
            options = Marks(self.store).settle(place, documents)
        versions: dict[str, list[PolicyFile]] = {}
        for entry, file in zip(entries, files, strict=True):
            chosen = earlier[entry.upload_id][1] if entry.upload_id in earlier else options.get(file.name)
            name = entry.version_of or file.name
            if viewer.is_hr or not any(each and each.hr_only for each in (chosen, options.get(name))):
                versions.setdefault(name, []).append(replace(file, options=chosen) if chosen else file)
        stated = self._availability.lost(place, files)
        lost = {name: options.get(name, FileOptions()) for name in stated}
        lost = {name: each for name, each in lost.items() if viewer.is_hr or not each.hr_only}
        lost = {name: _labelled(each, each.label or stated[name]) for name, each in lost.items()}
        newest = [each[-1].options.label or each[-1].applies_to for each in versions.values()]
        spelt = offices_of([*newest, *(each.label for each in lost.values())])
        lost = {name: _labelled(each, spelt[each.label]) for name, each in lost.items()}
        for each, label in zip(versions.values(), newest, strict=True):
            each[-1] = replace(each[-1], options=_labelled(each[-1].options, spelt[label]))
        return Shelf(place, with_endings([in_succession(each) for each in versions.values()]), lost, viewer.is_hr)

    def handbook(self, shelf: Shelf, left_out: Collection[str] = (), day: date | None = None) -> Handbook:
        """The rules in force on the day, or today, without the files whose labels are left out."""
        key = frozenset(mark for label, mark in shelf.fingerprints.items() if label not in left_out)
        if not key and shelf.in_use and not shelf.unavailable(left_out):
            raise InputError(f"Every document is for another office or group: {', '.join(shelf.choices)}. Ask HR.")
        if not key:
            raise SettingsError(_why_nothing(shelf))
        day = day or clock.today()
        with self._lock:
            if (handbook := self._handbooks.pop(key, None)) is None:
                files = (each for file in shelf.in_use if file.options.label not in left_out for each in file.versions)
                passages = [passage for file in files if file.answers for passage in file.searchable()]
                handbook = Handbook(Timeline(Corpus(passages, self._models, self._index_folder)), day)
            if handbook.day != day:
                handbook = Handbook(handbook.timeline, day)
            self._handbooks[key] = handbook
            if len(self._handbooks) > HANDBOOKS_KEPT:
                del self._handbooks[next(iter(self._handbooks))]
        return handbook

    def passages_in_force(self, shelf: Shelf, day: date) -> list[Passage]:
        """Without the sentences that are replaced, have expired or are still to come."""
        return self.handbook(shelf, day=day).all_compared() if shelf.in_use else []


def _labelled(options: FileOptions, label: str) -> FileOptions:
    return options if label == options.label else options.model_copy(update={"label": label})


def _why_nothing(shelf: Shelf) -> str:
    if not shelf.files:
        return "No document is open to employees yet. Ask HR to add one."
    if shelf.in_use and shelf.unavailable():
        return NO_DOCUMENTS
    if shelf.held:
        return "The documents are held for review. Release them on the Documents page."
    if any(file.passages for file in shelf.files):
        return "Every document is left out of search. Put one back on the Documents page."
    if not shelf.for_hr:
        return NO_DOCUMENTS
    first = shelf.files[0]
    return f"None of the documents in {shelf.place} can be read. {first.name}: {first.message}"


def _listed_for(viewer: Viewer, source: DocumentSource, at_a_glance: bool) -> list[Entry]:
    """Why a folder cannot be used names its path, which is for HR alone."""
    try:
        return source.entries(at_a_glance)
    except SettingsError as error:
        if viewer.is_hr:
            raise
        log.warning("%s", error)
        raise SettingsError(NO_DOCUMENTS) from None


class _Availability:
    """Knows which files were in use and cannot be read at present. On disk too, so that a restart hides no loss."""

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
