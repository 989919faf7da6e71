"""Uploads are taken in off the page's thread, so they finish wherever HR goes, and their receipts wait."""

import logging
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from agent.errors import PolicyDeskError
from agent.handbook.library import Library
from agent.handbook.uploads import Arrival, Kinship, Receipt, take, upload, waiting_receipt
from agent.store.document_store import Removal
from agent.viewer import Viewer
from rag.documents import Document, UnreadableDocument

log = logging.getLogger(__name__)
Work = tuple[str, Callable[[], Iterable[Receipt]]]  # a file's name, and what takes it in


@dataclass(frozen=True)
class Batch:
    """One person's uploads at one moment."""

    unread: tuple[str, ...] = ()  # the first is being read
    receipts: tuple[Receipt, ...] = ()


class Batches:
    """Safe to share between threads. One file is taken in at a time, so two cannot claim the same name."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._worker = ThreadPoolExecutor(1, "uploads")
        self._batches: dict[str, Batch] = {}
        self._lock = threading.RLock()

    def of(self, viewer: Viewer) -> Batch:
        """The uploads that wait for an answer are stored, so they outlast a restart, and anyone in HR may answer."""
        batch = self._own(viewer)
        waiting = {each.id: each for each in self._library.store.removals(viewer) if each.is_waiting}
        own = {each.id: each for each in batch.receipts if not each.waiting or each.id in waiting}
        others = (waiting_receipt(each) for each in waiting.values() if each.id not in own)
        return replace(batch, receipts=(*others, *own.values()))

    def _own(self, viewer: Viewer) -> Batch:
        viewer.require_hr()
        return self._batches.get(viewer.id, Batch())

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

        store = self._library.store

        def add(waited: Removal) -> list[Receipt]:
            names = {each.name for each in store.uploads()}
            arrival = Arrival(Document(waited.name, store.content(waited.id) or b""), waited.archive, waited.hr_only)
            replacing = waited.twin if kinship != "separate" and waited.name not in names else ""
            receipt = take(self._library, viewer, arrival, names, kinship, replacing if replacing in names else "")
            if receipt.saved:
                store.discard(waited.id)
            return [replace(receipt, archive=waited.archive)]

        with self._lock:
            return self._queue(viewer, [(each.name, partial(add, each)) for each in self._close(viewer, receipt_ids)])

    def dismiss(self, viewer: Viewer, receipt_ids: Collection[str]) -> None:
        """An upload that was waiting goes among the removed files."""
        self._close(viewer, receipt_ids)

    def _close(self, viewer: Viewer, receipt_ids: Collection[str]) -> list[Removal]:
        """Return the uploads that were waiting until now."""
        gone, store = set(receipt_ids), self._library.store
        with self._lock:
            batch = self._own(viewer)
            self._batches[viewer.id] = replace(batch, receipts=tuple(r for r in batch.receipts if r.id not in gone))
        waiting = (each for each in store.removals(viewer) if each.id in gone and each.is_waiting)
        return [each for each in waiting if store.set_waiting(viewer, each.id, False)]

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
