"""Take in uploaded files. One that cannot be read is never saved, so it cannot displace one that can."""

import logging
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Literal

from agent.errors import InputError, PolicyDeskError
from agent.handbook.files import PolicyFile, read_file
from agent.handbook.library import Library
from agent.handbook.marks import ALIKE, hold_copies, likeness, sketch_of
from agent.handbook.sources import Entry
from agent.handbook.versions import as_correction, as_version
from agent.records import new_id
from agent.store.document_store import SYNCED, UNMARKED, UPLOADS, Removal, free_name
from agent.viewer import Viewer
from rag.documents import Document, UnreadableDocument
from rag.readers.archives import Member, unpack
from rag.readers.limits import MAX_FILES

log = logging.getLogger(__name__)

MAX_NAME_CHARS = 240
UNCHANGED = "It was already here, so nothing has changed."
MOST_COMPARED = 3  # documents, word by word, with each new file
LOCK_FILES = ("~$", ".~lock.")  # Office's and LibreOffice's

# What a file is to the document that it resembles. Only HR can tell a new version from another office's file.
Kinship = Literal["version", "correction", "separate", "ask"]


@dataclass(frozen=True)
class Receipt:
    name: str
    saved: bool
    message: str = ""
    upload_id: str = ""  # empty if nothing was stored
    archive: str = ""
    waiting: Removal | None = None  # until HR says what it is to its twin
    id: str = field(default_factory=new_id)

    @property
    def is_unchanged(self) -> bool:
        return self.message == UNCHANGED


Work = tuple[str, Callable[[], Iterable[Receipt]]]  # a file's name, and what takes it in


@dataclass(frozen=True)
class Batch:
    """One person's uploads at one moment."""

    unread: tuple[str, ...] = ()  # the first is being read
    receipts: tuple[Receipt, ...] = ()


def upload(
    library: Library,
    viewer: Viewer,
    document: Document,
    replacing: str = "",
    hr_only: bool = False,
    kinship: Kinship = "version",
    together: Collection[str] = (),
) -> Iterator[Receipt]:
    """A receipt for the file, or for each file of a ZIP, as it is done. `together` names all that were sent at once."""
    viewer.require_hr()
    if not library.takes_uploads:
        place = "a sync's source" if library.source.place == SYNCED else library.source.place
        raise InputError(f"The documents come from {place}, which is only read. Put the file there instead.")
    intake = _Intake(library, viewer, kinship, together)
    archive = safe_name(document.name) if document.name.lower().endswith(".zip") and not replacing else ""
    try:
        for member in unpack(document) if archive else [Member(document.name, document.content)]:
            arrival = Removal(name=safe_name(member.name), kind="upload", archive=archive, hr_only=hr_only)
            if problem := _wrong_with_name(arrival.name) or member.problem:
                yield Receipt(arrival.name, False, problem, archive=archive)
            else:
                yield replace(intake.take(arrival, member.content, replacing), archive=archive)
    except UnreadableDocument as error:
        yield Receipt(document.name, False, str(error))


class _Intake:
    """Takes in the files of one upload, and knows each sign that one of them is a document that was there before."""

    def __init__(self, library: Library, viewer: Viewer, kinship: Kinship, together: Collection[str] = ()) -> None:
        """Files that came `together` may well be alike, one for each office."""
        self._library, self._store, self._viewer, self._kinship = library, library.store, viewer, kinship
        self.names = {upload.name for upload in library.store.uploads()}
        self._files = library.shelf(viewer).files if self.names and kinship == "ask" else ()
        self._by_content = {file.id: file.name for file in self._files}
        self._by_part: dict[str, list[PolicyFile]] = {}
        self._by_stem: dict[str, list[str]] = {}
        for file in self._files:
            self._by_stem.setdefault(_folded_path(file.name)[-1], []).append(file.name)
            for part in () if file.name in together else _parts(file):
                self._by_part.setdefault(part, []).append(file)

    def take(self, arrival: Removal, content: bytes, replacing: str) -> Receipt:
        """Raises UnreadableDocument when there is no room for more."""
        name, names, viewer = arrival.name, self.names, self._viewer
        if self._kinship == "separate":
            name = free_name(name, names, PurePosixPath(arrival.archive).stem)
        if replacing not in ("", name) and name in names:
            return Receipt(name, False, "Another document has this name. Rename the file, or replace that one.")
        old = self._library.shelf(viewer).file(replacing or name) if (replacing or name) in names else None
        if replacing and not old:
            return Receipt(name, False, f"{replacing} has been removed or renamed. Add this as a new document.")
        if not old and len(names) >= MAX_FILES:
            raise UnreadableDocument(f"The limit of {MAX_FILES:,} documents is reached. Remove some first.")
        new = read_file(Entry(name, (), lambda: content), self._library.readings)
        if new.status == "unreadable":
            return Receipt(name, False, new.message + (" The old version stays in use." if old else ""))
        if old and (old.name, old.id) == (name, new.id):
            return self._unchanged(old, arrival.hr_only)
        if self._kinship == "ask" and (twin := old.name if old else self._twin_of(new)):
            if not any(each.id == new.id for each in (old.versions if old else ())):
                self._library.readings.forget([new.id])  # it may never be added
            waiting = arrival.model_copy(update={"twin": twin, "is_waiting": True})
            self._store.keep_waiting(viewer, waiting, content)
            return _waiting_receipt(waiting)
        if old and old.id == new.id and PurePosixPath(old.name).suffix.lower() == PurePosixPath(name).suffix.lower():
            self._unchanged(old, arrival.hr_only)
            self._store.rename(viewer, old.name, name)
            return Receipt(name, True, f"It was already here as {old.name}, so only its name has changed.")
        filed = UNMARKED
        if old:
            filed = as_correction(new, old.versions) if self._kinship == "correction" else as_version(new, old)
        names.add(name)
        return Receipt(
            name, True, new.message, self._store.add(viewer, name, content, replacing, arrival.hr_only, filed)
        )

    def _unchanged(self, file: PolicyFile, hr_only: bool) -> Receipt:
        if file.options.hr_only or not hr_only:
            return Receipt(file.name, True, UNCHANGED)
        self._store.change_options(self._viewer, UPLOADS, {file.name: {"hr_only": True}})
        hold_copies(self._store, self._viewer, UPLOADS, [file])
        return Receipt(file.name, True, "It was already here, and is now for HR only.")

    def _twin_of(self, new: PolicyFile) -> str:
        """Name the document with this name in any case, format or folder, or else with this content or its like.

        Within one ZIP, only a name in another case counts, as each office's folder may have its own "Leave".
        """
        if same := next((name for name in self.names if name.casefold() == new.name.casefold()), ""):
            return same
        path = _folded_path(new.name)

        def nearness(name: str) -> tuple[bool, int]:
            """The same content, and then the most folders in common, as a ZIP's top one is often renamed."""
            in_common = sum(one == other for one, other in zip(path[::-1], _folded_path(name)[::-1], strict=False))
            return name == self._by_content.get(new.id), in_common

        twin = max(self._by_stem.get(path[-1], []), key=nearness, default=self._by_content.get(new.id, ""))
        return twin or next((old.name for old in self._candidates(new) if _is_an_edited_copy(new, old)), "")

    def _candidates(self, new: PolicyFile) -> Iterator[PolicyFile]:
        """Those whose name it lengthens, as "Leave (1)" does, then those of its size that share most with it."""
        longer = PurePosixPath(new.name).stem.casefold()
        for old in self._files:
            stem = PurePosixPath(old.name).stem.casefold()
            if longer != stem and longer.startswith(stem) and not longer[len(stem)].isalnum():
                yield old
        sharing = Counter(old for part in _parts(new) for old in self._by_part.get(part, ()))
        for old, _ in sharing.most_common(MOST_COMPARED):
            shorter, longest = sorted(sum(len(each.text) for each in file.passages) for file in (old, new))
            if shorter >= longest * ALIKE:  # an extract is no version of the whole
                yield old


class Batches:
    """Takes uploads in off the page's thread, so they finish wherever HR goes, and their receipts wait.

    Safe to share between threads. One file is taken in at a time, so two cannot claim the same name.
    """

    def __init__(self, library: Library) -> None:
        self._library, self._store = library, library.store
        self._worker = ThreadPoolExecutor(1, "uploads")
        self._batches: dict[str, Batch] = {}
        self._lock = threading.RLock()

    def of(self, viewer: Viewer) -> Batch:
        """The uploads that wait for an answer are stored, so they outlast a restart, and anyone in HR may answer."""
        batch = self._own(viewer)
        waiting = {each.id: each for each in self._store.removals(viewer) if each.is_waiting}
        own = {each.id: each for each in batch.receipts if not each.waiting or each.id in waiting}
        others = (_waiting_receipt(each) for each in waiting.values() if each.id not in own)
        return replace(batch, receipts=(*others, *own.values()))

    def start(
        self,
        viewer: Viewer,
        documents: Sequence[Document],
        replacing: str = "",
        hr_only: bool = False,
        correction: bool = False,
        continues: bool = False,
    ) -> Future[None]:
        """A finished batch's receipts make way, except those that wait for an answer, unless this `continues` it."""
        kinship: Kinship = "ask" if not replacing else "correction" if correction else "version"
        together = {document.name for document in documents}
        add = partial(
            upload, self._library, viewer, replacing=replacing, hr_only=hr_only, kinship=kinship, together=together
        )
        with self._lock:
            if not ((batch := self._own(viewer)).unread or continues):
                self.dismiss(viewer, [each.id for each in batch.receipts if not each.waiting])
            return self._queue(viewer, [(document.name, partial(add, document)) for document in documents])

    def answer(self, viewer: Viewer, receipt_ids: Collection[str], kinship: Kinship) -> Future[None]:
        """Take in the files that waited. Each is answered once."""

        def add(waited: Removal) -> list[Receipt]:
            intake = _Intake(self._library, viewer, kinship)
            replaces = kinship != "separate" and waited.name not in intake.names and waited.twin in intake.names
            receipt = intake.take(waited, self._store.content(waited.id) or b"", waited.twin if replaces else "")
            if receipt.saved:
                self._store.discard(waited.id)
            return [replace(receipt, archive=waited.archive)]

        with self._lock:
            return self._queue(viewer, [(each.name, partial(add, each)) for each in self.dismiss(viewer, receipt_ids)])

    def dismiss(self, viewer: Viewer, receipt_ids: Collection[str]) -> list[Removal]:
        """Return the uploads that were waiting until now, which go among the removed files."""
        gone = set(receipt_ids)
        with self._lock:
            batch = self._own(viewer)
            self._batches[viewer.id] = replace(batch, receipts=tuple(r for r in batch.receipts if r.id not in gone))
        waiting = (each for each in self._store.removals(viewer) if each.id in gone and each.is_waiting)
        return [each for each in waiting if self._store.set_waiting(viewer, each.id, False)]

    def _own(self, viewer: Viewer) -> Batch:
        viewer.require_hr()
        return self._batches.get(viewer.id, Batch())

    def _queue(self, viewer: Viewer, work: Sequence[Work]) -> Future[None]:
        self._note(viewer, queued=[name for name, _ in work])
        return self._worker.submit(self._take_in, viewer, work)

    def _take_in(self, viewer: Viewer, work: Sequence[Work]) -> None:
        for name, add in work:
            try:
                for receipt in add():
                    self._note(viewer, receipts=[receipt])
            except (PolicyDeskError, UnreadableDocument) as error:
                self._note(viewer, receipts=[Receipt(name, False, str(error))])
            except Exception as error:  # the other files must still be taken in
                log.exception("An upload failed")
                fault = f"It met an unexpected fault ({type(error).__name__}). See the app's log."
                self._note(viewer, receipts=[Receipt(name, False, fault)])
            self._note(viewer, done=1)

    def _note(
        self, viewer: Viewer, queued: Sequence[str] = (), receipts: Sequence[Receipt] = (), done: int = 0
    ) -> None:
        with self._lock:
            batch = self._own(viewer)
            self._batches[viewer.id] = Batch((*batch.unread[done:], *queued), (*batch.receipts, *receipts))


def _waiting_receipt(upload: Removal) -> Receipt:
    return Receipt(upload.name, False, archive=upload.archive, waiting=upload, id=upload.id)


def safe_name(name: str) -> str:
    """A plain relative name, whatever the browser or archive sent."""
    printable = "".join(c for c in unicodedata.normalize("NFC", name) if unicodedata.category(c)[0] != "C")
    parts = [part.strip() for part in printable.replace("\\", "/").split("/")]
    return "/".join(part for part in parts if part.strip(".") and not part.endswith(":"))[-MAX_NAME_CHARS:]


def _is_an_edited_copy(new: PolicyFile, old: PolicyFile) -> bool:
    """Not if their own labels or dates tell the two apart, or it says what it replaces: Documents asks about those."""
    are_dated_apart = new.effective and old.effective and new.effective != old.effective
    is_apart = are_dated_apart or new.applies_to != old.applies_to or new.reads_as_amendment
    return not is_apart and likeness(sketch_of(new), sketch_of(old)) >= ALIKE


def _parts(file: PolicyFile) -> list[str]:
    """Its headings and lines, of which an edit leaves some as they were."""
    return list(dict.fromkeys(part for each in file.passages for part in (each.heading, *each.text.split("\n"))))


def _folded_path(name: str) -> list[str]:
    """Its folders and its stem, without case, spacing or punctuation."""
    parts = PurePosixPath(name).with_suffix("").parts
    return ["".join(c for c in part.casefold() if unicodedata.category(c)[0] not in "PZ") for part in parts]


def _wrong_with_name(name: str) -> str:
    path = PurePosixPath(name)
    if path.name.startswith(LOCK_FILES):
        return (
            "It is a lock file, which Word, Excel or LibreOffice keeps beside a document that is open. "
            "Add the document itself."
        )
    if not path.suffix:
        return "Its name does not say what type of file it is. Rename it to end in .docx, .pdf or the like."
    return ""
