"""HR's marks follow a document's content: through a rename, a copy or an edit, in a folder, a sync or the uploads."""

import heapq
import logging
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import PurePosixPath

from agent.errors import StoreError
from agent.handbook.files import PolicyFile
from agent.store.document_store import (
    HELD,
    REMOVED,
    SAMPLE_PLACE,
    SYNCED,
    UNMARKED,
    UPLOADS,
    DocumentStore,
    FileOptions,
    KnownContent,
    Removal,
)
from agent.viewer import Viewer
from rag.tokens import words

log = logging.getLogger(__name__)

SHINGLE = 3  # words
SKETCH_SIZE = 256
ALIKE = 0.5  # the share of the shorter text that the other must hold

Key = tuple[str, str]  # a document's place and name
Sketch = frozenset[int]


def sketch_of(file: PolicyFile) -> Sketch:
    """Return a bottom-k MinHash sketch of the text's shingles. Figures are left out, as edits change them first."""
    text = " ".join(passage.text for passage in file.passages)
    tokens = [word for word in words(text.casefold()) if not word[0].isdigit()]
    shingles = (" ".join(tokens[at : at + SHINGLE]) for at in range(max(len(tokens) - SHINGLE, 0) + 1))
    return frozenset(heapq.nsmallest(SKETCH_SIZE, {zlib.crc32(each.encode(errors="replace")) for each in shingles}))


def likeness(one: Sketch, other: Sketch) -> float:
    """Estimate how much of the shorter text the other holds."""
    limit = min((max(each) for each in (one, other) if len(each) == SKETCH_SIZE), default=None)
    sample = min(len(each) if limit is None else sum(value <= limit for value in each) for each in (one, other))
    shared = len(one & other)
    return shared / sample if shared > 1 or (shared and one == other) else 0


class Marks:
    """What is known of every document at one moment."""

    def __init__(self, store: DocumentStore) -> None:
        self._store = store
        # Contents first: a hold is saved with its content, so none can then be known without its hold.
        self._contents: dict[Key, list[KnownContent]] = {}
        self._holders: dict[str, list[Key]] = {}
        for content in store.contents():
            self._contents.setdefault(key := (content.place, content.document), []).append(content)
            self._holders.setdefault(content.content_id, []).append(key)
        self._options = store.all_options()
        options = ((key, self._of(key)) for key in self._contents if key[0] != SAMPLE_PLACE)
        self._marked = [key for key, each in options if each.hr_only or each.label or not each.searched]
        self._sketches = cache(self._read_sketches)

    def is_closed(self, name: str, content_id: str) -> bool:
        """Whether a content that is on no shelf belongs to a document for HR only, or did when that went."""
        keys = self._holders.get(content_id) or [
            *(key for key, contents in self._contents.items() if any(each.name == name for each in contents)),
            *(key for key in self._options if key[1] == name),
        ]
        return any(self._of(key).hr_only for key in keys)

    def hold(self, place: str, name: str, file: PolicyFile, names: Collection[str]) -> dict[str, object]:
        """Return the options that hold a new or changed file for HR, or none. `names` are all that the place has."""
        key = place, name
        if self._of(key).hr_only or not self._marked or place == SAMPLE_PLACE:
            return {}
        marked = [each for each in self._marked if each != key]
        closed = [each for each in marked if self._of(each).hr_only and not self._of(each).held]
        same = self._holders.get(file.id, [])
        suspects = [each for each in closed if each in same]
        if key not in same:
            sketch = sketch_of(file)
            # An open file that always resembled a closed one is not held again at each edit.
            alike = self._alike([sketch], closed)
            before = [old for each, old in self._sketches(key).items() if each in self._present(key)] if alike else []
            suspects += [each for each in alike if not self._alike(before, [each])]
            if place != UPLOADS:
                suspects += self._predecessors(key, file, sketch, marked, names)
            elif key not in self._contents and not (file.applies_to or self._of(key).label):
                suspects += self._labelled_uploads(name, sketch, marked)
        if not suspects:
            return {}
        return HELD | {"like": suspects[0][1], "offered_label": self._of(suspects[0]).label}

    def hold_synced(
        self, file: PolicyFile, is_new: bool, names: Collection[str], of_every_new_file: bool, closed: Collection[str]
    ) -> Mapping[str, object]:
        """As `hold`, lest a file for HR only, here or elsewhere, come back open to everyone under another name.

        `closed` are more ids of what was for HR only.
        """
        name, path = file.name, PurePosixPath(file.name)
        is_moved = is_new and any(PurePosixPath(each).name == path.name for each in self._closed_names)
        is_suspect = name not in self._closed_names and (is_moved or file.id in closed)
        return self.hold(SYNCED, name, file, names) or (HELD if is_suspect or (is_new and of_every_new_file) else {})

    def hold_on_return(self, removal: Removal, files: Sequence[PolicyFile]) -> dict[str, object]:
        """Return the options that hold a removed document if one of `files` has replaced it, or is its closed copy."""
        key = REMOVED + removal.id, removal.name
        since = [each for each in files if each.entry.arrived and each.entry.arrived > removal.removed_at]
        rivals = [(removal.place, each.name) for each in files if each.options.hr_only or each in since]
        suspects = self._alike(list(self._sketches(key).values()), rivals)
        suspects += [(removal.place, each.name) for each in files if each.name.casefold() == removal.name.casefold()]
        return HELD | {"like": suspects[0][1]} if suspects and not self._of(key).hr_only else {}

    def copies(self, place: str, name: str, open_too: bool) -> list[Key]:
        """List the held documents, in any place, that may be this one. With `open_too`, the open ones as well."""
        own = self._sketches((place, name))

        def is_a_copy(key: Key) -> bool:
            present = self._present(key)
            if (present and key[0] != place and key[1] == name) or present & own.keys():
                return True
            theirs = (self._sketches(key)[each] for each in present)
            return any(likeness(one, other) >= ALIKE for one in theirs for other in own.values())

        def is_unreviewed(options: FileOptions) -> bool:
            return not options.like if options.held else open_too and not options.hr_only and options.like != name

        # Only these can be copies. To compare each of many files with every other would take minutes.
        shared = Counter(chain.from_iterable(self._index.get(value, ()) for value in Sketch().union(*own.values())))
        near = {key for key, count in shared.items() if count > 1 or any(len(each) == 1 for each in own.values())}
        others = (key for key in sorted(near.union(self._index.get(name, ()))) if key != (place, name))
        others = (key for key in others if not key[0].startswith(REMOVED) and SAMPLE_PLACE not in (place, key[0]))
        return [key for key in others if is_unreviewed(self._of(key)) and is_a_copy(key)]

    def settle(self, place: str, documents: Mapping[str, Sequence[PolicyFile]]) -> dict[str, FileOptions]:
        """Return the place's options once renamed files have their marks and look-alikes are held, and save that.

        `documents` are the versions of each that the place has now.
        """
        new: dict[KnownContent, str] = {}
        renamed: dict[str, str] = {}
        changed: dict[str, FileOptions] = {}
        for name, versions in documents.items():
            present = self._present((place, name))
            for file in (each for each in versions if each.id and each.id not in present):
                new[KnownContent(place, name, file.name, file.id)] = " ".join(map("{:x}".format, sketch_of(file)))
                own = self._of((place, name))
                if origin := self._origin(place, name, file, documents):
                    if origin[0] == place:
                        renamed[origin[1]] = name
                    if (theirs := self._of(origin)) != UNMARKED:
                        changed[name] = theirs.changed(hr_only=theirs.hr_only or own.hr_only)
                elif hold := self.hold(place, name, file, documents):
                    changed[name] = own.changed(**hold)
                elif place == UPLOADS and own.hr_only and not own.held:
                    for key in self._open_holders(file.id, documents):
                        changed[key[1]] = self._of(key).changed(**HELD, like=name)
        gone = [
            content
            for (where, name), contents in self._contents.items()
            for content in contents
            if where == place and content.is_present
            if not any(each.id in ("", content.content_id) for each in documents.get(name, ()))
        ]
        if new or gone:
            try:
                self._store.record(place, new, gone, renamed, changed)
            except StoreError as error:  # a full disk must not stop a question, and the holds apply all the same
                log.warning("%s", error)
        return {name: each for (where, name), each in self._options.items() if where == place} | changed

    def _open_holders(self, content_id: str, documents: Mapping[str, Sequence[PolicyFile]]) -> list[Key]:
        """List the open uploads that have this very content, in any version."""
        keys = (key for key in self._holders.get(content_id, ()) if key[0] == UPLOADS and not self._of(key).hr_only)
        return [key for key in keys if any(each.id == content_id for each in documents.get(key[1], ()))]

    def _labelled_uploads(self, name: str, sketch: Sketch, marked: Sequence[Key]) -> list[Key]:
        """List those that a new upload may follow or stand beside, as to remove and add again is to replace."""
        labelled = [key for key in marked if self._of(key).label and key[0].startswith((UPLOADS, REMOVED))]
        return [key for key in labelled if key[1].casefold() == name.casefold()] + self._alike([sketch], labelled)

    def _origin(self, place: str, name: str, file: PolicyFile, names: Collection[str]) -> Key | None:
        """Find the document that a folder's file was, under another name or in another place."""
        holders = self._holders.get(file.id, [])
        if place in (UPLOADS, SYNCED, SAMPLE_PLACE):  # a sync follows its own renames
            return None
        left = [key for key in holders if key[0] == place and key[1] not in names]
        origins = [key for key in left if self._present(key)]
        if (place, name) not in self._contents and (place, name) not in self._options:
            elsewhere = (key for key in holders if key[0] != place and not key[0].startswith(REMOVED))
            origins += [key for key in (*left, *elsewhere) if key in self._marked]
        return max(origins, key=lambda key: (self._of(key).hr_only, key in self._marked), default=None)

    def _predecessors(
        self, key: Key, file: PolicyFile, sketch: Sketch, marked: Sequence[Key], names: Collection[str]
    ) -> list[Key]:
        """List the marked documents that this file may be, the likeliest first."""
        place, name = key
        own = self._of(key).label
        labelled = [each for each in marked if self._of(each).label not in ("", own) and not file.applies_to]
        found = [each for each in labelled if each in self._holders.get(file.id, ())]
        if key in self._contents:
            is_saved_over = labelled and not self._alike([sketch], [key])
            return found + self._alike([sketch], [each for each in labelled if is_saved_over and each[0] == place])
        if own:
            found, labelled = [], []
        gone = [each for each in marked if each[0] == place and each[1] not in names]
        gone = [each for each in gone if each in labelled or self._of(each).hr_only or not self._of(each).searched]
        found += self._alike([sketch], gone)
        found += [each for each in gone if PurePosixPath(each[1]).name == PurePosixPath(name).name]
        found += [each for each in gone if self._present(each)]  # it may have been renamed and rewritten at once
        return found + self._alike([sketch], [each for each in labelled if each[0] == place])

    def _alike(self, sketches: Sequence[Sketch], keys: Iterable[Key]) -> list[Key]:
        scores = {
            key: max((likeness(one, other) for one in sketches for other in self._sketches(key).values()), default=0)
            for key in keys
        }
        return sorted((key for key in scores if scores[key] >= ALIKE), key=lambda key: -scores[key])

    @cached_property
    def _index(self) -> dict[int | str, list[Key]]:
        """The documents by name, and by each value of their sketches."""
        index: dict[int | str, list[Key]] = {}
        for key in self._contents:
            index.setdefault(key[1], []).append(key)
            for value in Sketch().union(*self._sketches(key).values()):
                index.setdefault(value, []).append(key)
        return index

    @cached_property
    def _closed_names(self) -> set[str]:
        return {name for (_, name), each in self._options.items() if each.hr_only and not each.held}

    def _read_sketches(self, key: Key) -> dict[str, Sketch]:
        stored = self._store.sketches(*key)
        return {each: frozenset(int(value, 16) for value in text.split()) for each, text in stored.items()}

    def _present(self, key: Key) -> set[str]:
        """The ids of the contents that it had at the last look."""
        return {each.content_id for each in self._contents.get(key, ()) if each.is_present}

    def _of(self, key: Key) -> FileOptions:
        return self._options.get(key, UNMARKED)


def hold_copies(store: DocumentStore, viewer: Viewer, place: str, closed: Sequence[PolicyFile]) -> None:
    """Hold the copies that were there before a mark, also where the documents came from earlier."""
    marks, holds = Marks(store), dict[str, dict[str, dict[str, object]]]()
    for file in closed:
        # A file that never was open, such as next year's draft, must not take the edition in use from everyone.
        for where, name in marks.copies(place, file.name, open_too=not file.options.hr_only):
            holds.setdefault(where, {}).setdefault(name, {**HELD, "like": file.name})
    for where, changes in holds.items():
        store.change_options(viewer, where, changes)
