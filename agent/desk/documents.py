"""The documents, as one viewer may see and change them."""

from collections.abc import Sequence
from functools import partial

from agent.answering.examples import example_questions
from agent.errors import AccessError, InputError
from agent.handbook import Ending, Handbook, PolicyFile, Shelf
from agent.handbook.batches import Batches
from agent.handbook.library import Library
from agent.handbook.versions import as_correction
from agent.store.document_store import CHANGED, FileOptions
from agent.viewer import Viewer


class Documents:
    """An employee's shelf holds no HR-only file, and every change is HR's to make.

    A change takes the file as its page showed it, and is refused if that is no longer how it stands.
    """

    def __init__(self, library: Library, batches: Batches, viewer: Viewer) -> None:
        self._library = library
        self._store = library.store
        self._viewer = viewer
        self.takes_uploads = library.takes_uploads
        self.shelf = partial(library.shelf, viewer)
        self.upload = partial(batches.start, viewer)
        self.batch = partial(batches.of, viewer)
        self.answer = partial(batches.answer, viewer)
        self.dismiss = partial(batches.dismiss, viewer)

    def handbook(self, shelf: Shelf | None = None) -> Handbook:
        """Today's rules. A page that has the shelf gives it, which saves listing the files again."""
        return self._library.handbook(shelf or self.shelf())

    def examples(self, shelf: Shelf) -> list[str]:
        return example_questions(self.handbook(shelf))

    def original(self, version: PolicyFile) -> bytes:
        """If the viewer may still see it, however long ago the page was drawn."""
        if not (found := self.shelf().version(version.name, version.id)):
            raise AccessError("This file is no longer among the documents.")
        return found.entry.content()

    def change(self, shelf: Shelf, file: PolicyFile, **options: object) -> None:
        if "dates" in options:  # which belong to one version; the rest hold for the file
            self._as_it_stands(file)
        elif self._viewer.is_hr and not self.shelf().file(file.name):
            raise InputError(CHANGED.format(file.name))
        if options.get("searched"):  # which is HR's review
            options["held"] = False
        self._store.change_options(self._viewer, shelf.place, file.name, **options)

    def release(self, shelf: Shelf, files: Sequence[PolicyFile], hr_only: bool) -> None:
        """End the review of held files."""
        for file in files:
            self._store.change_options(self._viewer, shelf.place, file.name, held=False, searched=True, hr_only=hr_only)

    def mark_correction(self, shelf: Shelf, file: PolicyFile, is_correction: bool = True) -> None:
        """The newest version then answers for the days of the one before it, too."""
        file = self._as_it_stands(file)
        if file.earlier and is_correction != bool(file.options.corrects):
            filed = as_correction(file, file.earlier[:1]) if is_correction else FileOptions(dates=file.options.dates)
            self.change(shelf, file, corrects=filed.corrects, dates=filed.dates)

    def keep_in_force(self, shelf: Shelf, file: PolicyFile, ending: Ending, keep: bool = True) -> None:
        """Undo the end that another file put to this one, or let it stand again."""
        others = set(self._as_it_stands(file).options.kept_despite) - {ending.quote}
        self.change(shelf, file, kept_despite=tuple(sorted(others | {ending.quote} if keep else others)))

    def remove(self, file: PolicyFile) -> None:
        self._store.remove(self._viewer, file.name, file.upload_ids)

    def remove_version(self, version: PolicyFile) -> None:
        self._store.remove_version(self._viewer, version.entry.upload_id)

    def undo_upload(self, file: PolicyFile, version: PolicyFile) -> str:
        """The file's name afterwards; empty if nothing is left of it, or nothing was done."""
        return self._store.undo(self._viewer, version.entry.upload_id, file.upload_ids)

    def _as_it_stands(self, file: PolicyFile) -> PolicyFile:
        self._viewer.require_hr()
        now = self.shelf().file(file.name)
        if not now or (now.id, now.upload_ids) != (file.id, file.upload_ids):
            raise InputError(CHANGED.format(file.name))
        return now
