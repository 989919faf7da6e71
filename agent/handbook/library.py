"""The documents in use. Each call looks at them afresh, so a change reaches the next question."""

import math
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property, partial
from pathlib import Path

from agent import clock
from agent.errors import InputError, SettingsError, StoreError, UnknownLabel
from agent.handbook.availability import NO_DOCUMENTS, Availability, listed_for
from agent.handbook.corpus import Corpus
from agent.handbook.dates.timeline import Timeline
from agent.handbook.endings import with_endings
from agent.handbook.files import Ending, PolicyFile, read_file
from agent.handbook.handbook import Handbook
from agent.handbook.marks import Marks
from agent.handbook.readings import Readings, content_id
from agent.handbook.sources import DocumentSource, Entry, Sample
from agent.handbook.versions import in_succession
from agent.language.labels import label_key, names_in, office_key, offices_of, spellings
from agent.store.document_store import SYNCED, UPLOADS, DocumentStore, FileOptions
from agent.viewer import Viewer
from rag.documents import Passage
from rag.models import LocalModels

HANDBOOKS_KEPT = 6  # each holds an index in memory
PURGE_SECONDS = 3600


@dataclass(frozen=True)
class Shelf:
    """The documents at one moment."""

    place: str  # a folder's path, "uploads", "synced" or "sample"
    files: Sequence[PolicyFile]
    lost: Mapping[str, FileOptions] = field(default_factory=dict)  # by name: once read, and unreadable at present
    for_hr: bool = False

    @property
    def is_sample(self) -> bool:
        return self.place == Sample.place

    @property
    def is_uploads(self) -> bool:
        return self.place == UPLOADS

    @property
    def name(self) -> str:
        names = {Sample.place: "Sample handbook", UPLOADS: "Your uploads", SYNCED: "Synced copy"}
        return names.get(self.place) or Path(self.place).name

    @cached_property
    def in_use(self) -> list[PolicyFile]:
        return [file for file in self.files if file.passages and file.options.searched]

    @cached_property
    def labels(self) -> list[str]:
        """A lost file keeps its label, so that its readers are not handed another office's rules."""
        chosen = [*(file.options for file in self.in_use), *self.lost.values()]
        return sorted({options.label for options in chosen if options.searched} - {""})

    @cached_property
    def choices(self) -> list[str]:
        """The labels that an asker may have. A file for "Leeds, York" gives two."""
        return sorted(set(spellings(name for label in self.labels for name in names_in(label)).values()) - {""})

    @cached_property
    def offices(self) -> list[str]:
        """The list that HR picks from: the labels of every file, in use or not."""
        return sorted({name for file in self.files for name in names_in(file.options.label)} | set(self.choices))

    def spelling_of(self, typed: str) -> str | None:
        """None if no document has this label."""
        known = spellings([*self.labels, *self.choices])
        same_office = (each for each in self.choices if office_key(each) == office_key(typed))
        return known.get(label_key(typed), next(same_office, None))

    def label_named(self, typed: str) -> str:
        """As the shelf spells it. Raises UnknownLabel if no document has it."""
        label = self.spelling_of(typed)
        if label is None:
            known = f"The labels are: {', '.join(self.choices)}." if self.labels else "No document has a label."
            raise UnknownLabel(f"No document applies to “{typed.strip()}”. {known}")
        return label

    def unavailable(self, left_out: Collection[str] = ()) -> list[str]:
        """The lost files that a question would have searched, but for those with the labels left out."""
        return [name for name, each in self.lost.items() if each.searched and each.label not in left_out]

    @cached_property
    def held(self) -> list[PolicyFile]:
        return [file for file in self.files if file.options.held]

    @cached_property
    def open_endings(self) -> list[tuple[PolicyFile, Ending]]:
        return [(file, ending) for file, ending in self.endings if ending.is_open]

    @cached_property
    def open_amendments(self) -> list[PolicyFile]:
        """The files that read as amendments, on which HR has not spoken. One that names a file is asked about there."""
        asked = {ending.by for _, ending in self.open_endings if not ending.is_edition}
        files = [file for file in self.in_use if file.options.amends is None and file.name not in asked]
        return [file for file in files if len(self.in_use) > 1 and any(each.unconfirmed for each in file.versions)]

    @cached_property
    def open_versions(self) -> list[tuple[PolicyFile, PolicyFile]]:
        """The versions that HR has yet to place: those in doubt, and a source's latest that is dated before another."""
        versions = ((file, each) for file in self.files for each in file.versions if each.options.placed != "older")
        return [(file, each) for file, each in versions if each.doubt or (each is file and file.last is not file)]

    @cached_property
    def open_dates(self) -> list[PolicyFile]:
        """The files in use with a date that cannot be read for certain."""
        return [file for file in self.in_use if file.unclear_dates and not file.doubt]

    @property
    def open_questions(self) -> int:
        return len(self.open_endings) + len(self.open_amendments) + len(self.open_versions) + len(self.open_dates)

    @cached_property
    def not_fully_read(self) -> int:
        return sum(file.status != "ok" for file in self.files)

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """By label: what changes whenever the passages of its files would."""
        marks: dict[str, list[object]] = {}
        for file in self.in_use:
            versions = (each for each in file.versions if each.answers)
            own = [(v.name, v.id, v.options, v.since, v.until, v.unconfirmed, v.challengers) for v in versions]
            unclear = [each.ruling_out for version in file.versions for each in version.unclear_dates]
            marks.setdefault(file.options.label, []).extend([*own, *unclear])
        return {label: content_id(ascii(each).encode()) for label, each in marks.items()}

    @cached_property
    def endings(self) -> list[tuple[PolicyFile, Ending]]:
        """The files that others have ended, or say that they end."""
        return [(file, ending) for file in self.files for ending in file.endings if not ending.undone]

    @cached_property
    def is_open(self) -> dict[tuple[str, str], bool]:
        """Whether employees may see a version: by its name and id, and by its id under no name."""
        is_open: dict[tuple[str, str], bool] = {}
        for file in self.files:
            for each in file.versions:
                own = is_open[each.name, each.id] = not (file.options.hr_only or each.options.hr_only)
                is_open["", each.id] = own or is_open.get(("", each.id), False)
        return is_open

    def overdue(self) -> list[PolicyFile]:
        """The files whose review is overdue, the longest first."""
        today = clock.today()
        late = (file for file in self.files if file.is_overdue(today))
        return sorted(late, key=lambda file: file.options.review_by or today)

    def file(self, name: str) -> PolicyFile | None:
        return next((file for file in self.files if file.name == name), None)

    def version(self, name: str, document_id: str) -> PolicyFile | None:
        """The version that a citation names, even if the file has been replaced or renamed since."""
        same = [each for file in self.files for each in file.versions if each.id == document_id]
        return next((each for each in same if each.name == name), same[0] if same and document_id else None)


class Library:
    """Safe to share between threads. It holds the files of the first source that has any."""

    def __init__(
        self, sources: Sequence[DocumentSource], store: DocumentStore, models: LocalModels, index_folder: Path
    ) -> None:
        self.sources = sources
        self.store = store
        self.readings = Readings(index_folder / "readings")
        self._availability = Availability(index_folder / "once-read")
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
        listings = ((source.place, listed_for(viewer, source, at_a_glance)) for source in self.sources)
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
