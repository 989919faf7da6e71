"""The documents in use. Each call looks at them afresh, so a change reaches the next question."""

import json
import logging
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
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
from agent.handbook.sources import Entry, Folder, Uploads, sample_folder
from agent.handbook.versions import in_succession, with_endings
from agent.language.labels import offices_of
from agent.store.document_store import SAMPLE_PLACE, UPLOADS, DocumentStore, FileOptions
from agent.viewer import Viewer
from rag.documents import Passage
from rag.models import LocalModels

log = logging.getLogger(__name__)
HANDBOOKS_KEPT = 6  # each holds an index in memory
PURGE_SECONDS = 3600
NO_DOCUMENTS = "The policy documents are unavailable at the moment. Try again later, or ask HR."


class Library:
    """Safe to share between threads. While there are no uploads, it holds the sample."""

    def __init__(self, source: Folder | Uploads, store: DocumentStore, models: LocalModels, index_folder: Path) -> None:
        self.source, self.store, self.readings = source, store, Readings(index_folder / "readings")
        self.takes_uploads = source.place == UPLOADS
        self._sample, self._models, self._index_folder = sample_folder(), models, index_folder
        self._files: dict[object, PolicyFile] = {}  # by name and stamp
        self._once_read: dict[str, dict[str, str]] = {}  # by place and name: the front matter's label
        self._shelves: dict[bool, tuple[tuple[object, ...], Shelf]] = {}  # HR's and everyone's, with their makings
        self._handbooks: dict[object, Handbook] = {}
        self._lock = threading.RLock()
        self._purged_at = -math.inf

    def shelf(
        self, viewer: Viewer, on_reading: Callable[[str], object] | None = None, at_a_glance: bool = False
    ) -> Shelf:
        """What the viewer may see. Raises SettingsError when the folder cannot be used. Only changed files are read."""
        if time.monotonic() > self._purged_at + PURGE_SECONDS:
            self._purged_at = time.monotonic()
            with suppress(StoreError):  # a full disk must not stop a question
                self.store.purge()
        try:
            own = self.source.entries(at_a_glance)
            place, entries = (self.source.place, own) if own else (SAMPLE_PLACE, self._sample.entries())
        except SettingsError as error:
            if viewer.is_hr:  # who alone may be told the folder's path
                raise
            log.warning("%s", error)
            raise SettingsError(NO_DOCUMENTS) from None
        makings = (place, entries, self.store.options(place), clock.today())
        made_of, shelf = self._shelves.get(viewer.is_hr, ((), None))
        if shelf is None or made_of != makings:
            with self._lock:
                shelf = self._new_shelf(place, self._read(entries, on_reading if viewer.is_hr else None), viewer.is_hr)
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

    def _read(self, entries: list[Entry], on_reading: Callable[[str], object] | None) -> list[PolicyFile]:
        known, keys = self._files, {(entry.name, entry.stamp): entry for entry in entries}
        for key, entry in keys.items():
            if key not in known:
                if on_reading:
                    on_reading(entry.name)
                known[key] = read_file(entry, self.readings)
        self._files = {key: known[key] for key in keys}
        if len(known) > len(keys):
            self.readings.forget({file.id for file in known.values()} - {file.id for file in self._files.values()})
            self._handbooks.clear()
        return [replace(known[entry.name, entry.stamp], entry=entry) for entry in entries]

    def _new_shelf(self, place: str, files: list[PolicyFile], for_hr: bool) -> Shelf:
        documents: dict[str, list[PolicyFile]] = {}
        for file in files:
            documents.setdefault(file.entry.version_of or file.name, []).append(file)
        options = defaultdict(FileOptions, Marks(self.store).settle(place, documents))
        seen = []  # the versions that the viewer may see of each document, with its latest last
        for name, versions in documents.items():
            chosen = (replace(each, options=each.entry.options or options[name]) for each in versions)
            if own := [each for each in chosen if for_hr or not (each.options.hr_only or options[name].hr_only)]:
                seen.append(own)
        labels = [each[-1].options.label or each[-1].applies_to for each in seen]
        stated = self._lost(place, files)
        lost = {name: options[name].label or stated[name] for name in stated if for_hr or not options[name].hr_only}
        spelt = offices_of([*labels, *lost.values()])
        for each, label in zip(seen, labels, strict=True):
            each[-1] = replace(each[-1], options=each[-1].options.changed(label=spelt[label]))
        lost_options = {name: options[name].changed(label=spelt[label]) for name, label in lost.items()}
        return Shelf(place, with_endings(list(map(in_succession, seen))), lost_options, for_hr)

    def _lost(self, place: str, files: Sequence[PolicyFile]) -> dict[str, str]:
        """Name the files that were in use and cannot be read at present, each with the label that it gave itself.

        A file never read is no loss, and a deleted one was withdrawn. It is kept on disk, so a restart hides no loss.
        """
        path = self._index_folder / "once-read" / f"{content_id(place.encode(errors='replace'))}.json"
        if place not in self._once_read:
            with suppress(OSError, ValueError):
                self._once_read[place] = dict(json.loads(path.read_bytes()))
        before = self._once_read.get(place, {})
        readable = {file.name: file.applies_to for file in files if file.passages}
        unreadable = {file.name for file in files} - readable.keys()
        # A folder that cannot be listed stands on the shelf in place of its files, as "name/" or ".".
        closed = tuple("" if name == "." else name for name in unreadable if name == "." or name.endswith("/"))
        missing = sorted(before.keys() - readable.keys())
        lost = {name: before[name] for name in missing if name in unreadable or name.startswith(closed)}
        self._once_read[place] = readable | lost
        if readable | lost != before:
            with suppress(OSError):  # a full disk must not stop a question
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                path.write_text(json.dumps(readable | lost), "ascii")
        return lost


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
