"""The documents, as one viewer may see and change them."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from agent.answering.examples import example_questions
from agent.desk.policies import Policies
from agent.errors import InputError
from agent.handbook import Ending, Handbook, PolicyFile, Shelf
from agent.handbook.dates.timeline import Clause
from agent.handbook.library import Library
from agent.handbook.marks import Marks, hold_copies
from agent.handbook.uploads import Batches
from agent.handbook.versions import as_correction
from agent.language.labels import offices_of
from agent.request import checked_text
from agent.store.document_store import CHANGED, FileOptions, Removal
from agent.viewer import Viewer

MAX_LABEL_CHARS = 60


class Documents:
    """An employee's shelf holds no HR-only file, and every change is HR's to make.

    A change takes the file as its page showed it, and is refused if that is no longer how it stands.
    """

    def __init__(self, library: Library, batches: Batches, viewer: Viewer) -> None:
        self._library, self._store, self._viewer = library, library.store, viewer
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

    def policies(self, shelf: Shelf) -> Policies:
        return Policies(shelf, partial(self.handbook, shelf))

    def may_open(self, shelf: Shelf, version: PolicyFile) -> bool:
        """Whether the viewer may read a whole file. An employee may read only what their questions search."""
        return self._viewer.is_hr or any(each is version for file in shelf.in_use for each in file.versions)

    def original(self, version: PolicyFile) -> bytes:
        """If the viewer may still see it, however long ago the page was drawn."""
        shelf = self.shelf()
        if not ((found := shelf.version(version.name, version.id)) and self.may_open(shelf, found)):
            raise InputError("This file is no longer among the documents.")
        return found.entry.content()

    def change(self, shelf: Shelf, file: PolicyFile, **options: object) -> None:
        self._viewer.require_hr()
        # Dates belong to one version; the rest hold for the file.
        now = self._as_it_stands(file) if "dates" in options else self.shelf().file(file.name)
        if not now or _is_overtaken(file, now, options):
            raise InputError(CHANGED.format(file.name))
        if options.get("searched"):  # which is HR's review
            options["held"] = False
        self._save(shelf, [file], options)
        if "dates" in options:
            self._name_after_the_last(file.upload_ids)

    def change_version(self, shelf: Shelf, file: PolicyFile, version: PolicyFile, **options: object) -> None:
        """Set the dates of any version, or say where it belongs among the others."""
        stands = self._as_it_stands(file)
        now = stands.versions[stands.upload_ids.index(version.entry.upload_id)]
        if _is_overtaken(version, now, options):
            raise InputError(CHANGED.format(file.name))
        if version.entry.upload_id == file.entry.upload_id:
            self._save(shelf, [file], options)
        else:
            self._store.change_version(self._viewer, version.entry.upload_id, options)
        self._name_after_the_last(file.upload_ids)

    def set_offices(self, shelf: Shelf, files: Sequence[PolicyFile], offices: Sequence[str]) -> None:
        """A name that is already on the list in another form is taken for that one. With none, it is for everyone."""
        typed = ", ".join(name[:MAX_LABEL_CHARS] for name in offices)
        label = offices_of([*shelf.offices, typed])[typed]
        self._require_unchanged(files, {"label": label})
        changes = {file.name: {"label": label or ("Everyone" if file.applies_to else "")} for file in files}
        self._store.change_options(self._viewer, shelf.place, changes)

    def change_all(self, shelf: Shelf, files: Sequence[PolicyFile], **options: Any) -> None:
        """Change all of them, or none. A held file may be a secret one, so it is never opened in this way."""
        current = self._require_unchanged(files, options)
        if "owner" in options:
            options["owner"] = " ".join(checked_text(options["owner"], "owner's name", longest=80).split())
        held = sorted(file.name for file in files if current[file.name].options.held)
        if held and options.keys() & {"searched", "hr_only"}:
            raise InputError(f"{held[0]} is held for review, so nothing was changed. Review it first, or leave it out.")
        self._save(shelf, files, options)

    def release(self, shelf: Shelf, files: Sequence[PolicyFile], hr_only: bool, label: str = "") -> None:
        """End the review of held files, each of which must still be as HR saw it."""
        self._viewer.require_hr()
        current = {file.name: file for file in self.shelf().files}
        opened = {"held": False, "searched": True, "hr_only": hr_only} | ({"label": label} if label else {})
        for file in files:
            now = current.get(file.name)
            # A second press is harmless, but a colleague's other answer must stand.
            if not now or now.id != file.id or now.options not in (file.options, file.options.changed(**opened)):
                raise InputError(CHANGED.format(file.name))
        self._save(shelf, files, opened)

    def mark_correction(self, shelf: Shelf, file: PolicyFile, is_correction: bool = True) -> None:
        """The newest version then answers for the days of the one before it, too."""
        file = self._as_it_stands(file)
        if file.earlier and is_correction != bool(file.options.corrects):
            filed = as_correction(file, file.earlier[:1]) if is_correction else FileOptions(dates=file.options.dates)
            self.change(shelf, file, corrects=filed.corrects, dates=filed.dates)

    def keep_in_force(self, shelf: Shelf, file: PolicyFile, ending: Ending, keep: bool = True) -> None:
        """Refuse the end that another file would put to this one, or confirm it."""
        file, said = self._as_it_stands(file), {ending.quote}
        if ending.is_open and ending.quote in (file.options.ended_by if keep else file.options.kept_despite):
            raise InputError(CHANGED.format(file.name))
        kept, ended = set(file.options.kept_despite) - said, set(file.options.ended_by) - said
        (kept if keep else ended).update(said)
        self.change(shelf, file, kept_despite=tuple(sorted(kept)), ended_by=tuple(sorted(ended)))

    def amended_by(self, shelf: Shelf, file: PolicyFile) -> list[Clause]:
        """Return the rules that an unconfirmed amendment would replace."""
        return self.handbook(shelf).timeline.challenged_by(file.id)

    def removed(self) -> list[Removal]:
        """What can still be brought back, the latest first."""
        return [each for each in reversed(self._store.removals(self._viewer)) if not each.is_waiting]

    def restore(self, removal: Removal) -> None:
        """An upload that was never added waits for an answer again."""
        if removal.kind == "upload":
            self._store.set_waiting(self._viewer, removal.id, True)
            return
        files = [file for file in self.shelf().files if file.entry.upload_id]
        self._store.restore(self._viewer, removal.id, Marks(self._store).hold_on_return(removal, files))
        self._name_after_the_last(removal.beside)

    def remove(self, *files: PolicyFile) -> None:
        self._store.remove(self._viewer, {file.name: file.upload_ids for file in files})

    def remove_version(self, version: PolicyFile) -> None:
        self._store.remove_version(self._viewer, version.entry.upload_id)

    def undo_upload(self, file: PolicyFile, version: PolicyFile) -> str:
        """The file's name afterwards; empty if nothing is left of it, or nothing was done."""
        return self._store.undo(self._viewer, version.entry.upload_id, file.upload_ids)

    def _save(self, shelf: Shelf, files: Sequence[PolicyFile], options: Mapping[str, object]) -> None:
        self._store.change_options(self._viewer, shelf.place, {file.name: options for file in files})
        if options.get("hr_only"):
            hold_copies(self._store, self._viewer, shelf.place, files)

    def _require_unchanged(self, files: Collection[PolicyFile], changes: Mapping[str, object]) -> dict[str, PolicyFile]:
        """Return every file as it now stands, by name."""
        self._viewer.require_hr()
        current = {file.name: file for file in self.shelf().files}
        for file in files:
            now = current.get(file.name)
            if not now or (now.id, now.upload_ids) != (file.id, file.upload_ids) or _is_overtaken(file, now, changes):
                raise InputError(CHANGED.format(file.name))
        return current

    def _name_after_the_last(self, upload_ids: Collection[str]) -> None:
        """An uploaded document is shown as its last version in force, which a date may just have changed."""
        for file in self.shelf().files if self.takes_uploads else ():
            if file.last is not file and file.entry.upload_id in upload_ids:
                self._store.name_after(self._viewer, file.last.entry.upload_id)

    def _as_it_stands(self, file: PolicyFile) -> PolicyFile:
        return self._require_unchanged([file], {})[file.name]


def _is_overtaken(seen: PolicyFile, now: PolicyFile, changes: Mapping[str, object]) -> bool:
    """Whether a colleague has given one of these options another value since the page was drawn."""
    return any(getattr(now.options, name) not in (getattr(seen.options, name), new) for name, new in changes.items())
