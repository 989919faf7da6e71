"""Take in uploaded files. One that cannot be read is never saved, so it cannot displace one that can."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Literal

from agent.errors import InputError
from agent.handbook.files import PolicyFile, read_file
from agent.handbook.library import Library
from agent.handbook.sources import Entry
from agent.handbook.versions import as_correction, as_version
from agent.records import new_id
from agent.store.document_store import SYNCED, UPLOADS, free_name
from agent.viewer import Viewer
from rag.documents import Document, UnreadableDocument
from rag.readers.archive import Member, unpack
from rag.readers.limits import MAX_FILES

MAX_NAME_CHARS = 240
LOCK_FILES = ("~$", ".~lock.")  # Office's and LibreOffice's

# What a file is to the document whose name it has. Only HR can tell a new version from another office's file.
Kinship = Literal["version", "correction", "separate", "ask"]


@dataclass(frozen=True)
class Arrival:
    document: Document
    archive: str = ""  # the ZIP that it came in
    hr_only: bool = False


@dataclass(frozen=True)
class Receipt:
    name: str
    saved: bool
    message: str = ""
    upload_id: str = ""  # empty if nothing was stored
    archive: str = ""
    waiting: Arrival | None = None  # until HR says what it is to the document of the same name
    id: str = field(default_factory=new_id)


def upload(
    library: Library,
    viewer: Viewer,
    document: Document,
    replacing: str = "",
    hr_only: bool = False,
    kinship: Kinship = "version",
) -> Iterator[Receipt]:
    """A receipt for the file, or for each file of a ZIP, as it is done."""
    viewer.require_hr()
    if not library.takes_uploads:
        place = "a sync's source" if library.sources[0].place == SYNCED else library.sources[0].place
        raise InputError(f"The documents come from {place}, which is only read. Put the file there instead.")
    names = {upload.name for upload in library.store.uploads()}
    archive = safe_name(document.name) if document.name.lower().endswith(".zip") and not replacing else ""
    try:
        for member in unpack(document) if archive else [Member(document.name, document.content)]:
            name = safe_name(member.name)
            if problem := _wrong_with_name(name) or member.problem:
                yield Receipt(name, False, problem, archive=archive)
            else:
                arrival = Arrival(Document(name, member.content), archive, hr_only)
                yield replace(take(library, viewer, arrival, names, kinship, replacing), archive=archive)
    except UnreadableDocument as error:
        yield Receipt(document.name, False, str(error))


def safe_name(name: str) -> str:
    """A plain relative name, whatever the browser or archive sent."""
    printable = "".join(c for c in unicodedata.normalize("NFC", name) if unicodedata.category(c)[0] != "C")
    parts = [part.strip() for part in printable.replace("\\", "/").split("/")]
    return "/".join(part for part in parts if part.strip(".") and not part.endswith(":"))[-MAX_NAME_CHARS:]


def take(
    library: Library, viewer: Viewer, arrival: Arrival, names: set[str], kinship: Kinship, replacing: str = ""
) -> Receipt:
    """`names` are those in use, and gain this one. Raises UnreadableDocument when there is no room for more."""
    name, content = arrival.document.name, arrival.document.content
    if kinship == "separate":
        name = free_name(name, names, PurePosixPath(arrival.archive).stem)
    if replacing not in ("", name) and name in names:
        return Receipt(name, False, "Another document has this name. Rename the file, or replace that one.")
    old = library.shelf(viewer).file(replacing or name) if (replacing or name) in names else None
    if replacing and not old:
        return Receipt(name, False, f"{replacing} has been removed or renamed. Add this as a new document.")
    if not old and len(names) >= MAX_FILES:
        raise UnreadableDocument(f"The limit of {MAX_FILES:,} documents is reached. Remove some first.")
    new = read_file(Entry(name, (), lambda: content), library.readings)
    if new.status == "unreadable":
        return Receipt(name, False, new.message + (" The old version stays in use." if old else ""))
    if old and (old.name, old.id) == (name, new.id):
        return _unchanged(library, viewer, old, arrival.hr_only)
    if old and kinship == "ask":
        library.readings.forget({new.id} - {each.id for each in old.versions})  # it may never be added
        return Receipt(name, False, waiting=arrival)
    filed = None
    if old:
        filed = as_correction(new, old.versions) if kinship == "correction" else as_version(new, old)
    upload_id = library.store.add(viewer, name, content, replacing, arrival.hr_only, filed)
    names.add(name)
    return Receipt(name, True, new.message, upload_id)


def _unchanged(library: Library, viewer: Viewer, file: PolicyFile, hr_only: bool) -> Receipt:
    if hr_only and not file.options.hr_only:
        library.store.change_options(viewer, UPLOADS, file.name, hr_only=True)
        return Receipt(file.name, True, "It was already here, and is now for HR only.")
    return Receipt(file.name, True, "It was already here, so nothing has changed.")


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
