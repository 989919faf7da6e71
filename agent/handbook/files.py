"""One document as it was read."""

import hashlib
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

import rag.readers
from agent.handbook.dates.stated import (
    Replacement,
    Stated,
    amends,
    corrected,
    mentioned_days,
    replacements,
    stated_dates,
    titles_of,
    with_dates,
)
from agent.handbook.sources import Entry, Folder
from agent.language.dates import period
from agent.store.document_store import UNMARKED, FileOptions
from rag.documents import HEADING_SEPARATOR, Document, Passage, Reading, UnreadableDocument
from rag.passages import split_passages
from rag.readers import read_document

PROJECT = Path(__file__).resolve().parents[2]
WORTH_KEEPING_SECONDS = 0.002  # about what it takes to keep one
T = TypeVar("T")
Examined = tuple[list[Passage], list[Stated], list[Replacement]]  # what is worked out from a reading and its name
_READING, _EXAMINED = TypeAdapter(Reading), TypeAdapter(Examined)
APPLIES_TO = ("applies_to", "applies-to", "applies to", "appliesto")


@dataclass(frozen=True)
class Ending:
    """Another file's word that it replaces this one, or its title and date, which suggest so."""

    by: str  # that file's name
    quote: str
    last_day: date
    undone: bool  # by HR
    confirmed: bool  # by HR. Until then it ends nothing
    is_edition: bool = False  # the other file only has this one's title and a later date

    @property
    def is_open(self) -> bool:
        return not (self.undone or self.confirmed)


@dataclass(frozen=True, eq=False)
class PolicyFile:
    entry: Entry
    status: Literal["ok", "partial", "unreadable"]
    message: str = ""
    id: str = ""  # of its content
    passages: list[Passage] = field(default_factory=list)
    options: FileOptions = UNMARKED
    stated: Sequence[Stated] = ()  # the dates that it gives itself
    earlier: Sequence["PolicyFile"] = ()  # its other versions, the last in force first
    since: date | None = None  # the first day on which this version is the one in use
    until: date | None = None  # and the last
    corrected: bool = False  # a later version answers for all its days
    turn: int = 0  # its place among the versions that answer
    doubt: str = ""  # why it answers for no day until HR says where it belongs
    challengers: tuple[str, ...] = ()  # the ids of the versions that say, unconfirmed, that they replace it
    unconfirmed: bool = False  # it reads as an amendment or a replacement, and HR has not agreed
    titles: Sequence[str] = ()
    replacements: Sequence[Replacement] = ()  # what it says that it replaces
    endings: Sequence[Ending] = ()
    applies_to: str = ""  # as its front matter says; on a shelf, `options.label` is the one that counts

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def dates(self) -> list[Stated]:
        return corrected(self.stated, self.options.dates)

    @property
    def unclear_dates(self) -> list[Stated]:
        return [each for each in self.dates if each.problem]

    @property
    def effective(self) -> date | None:
        return self._own_date("effective")

    @property
    def expires(self) -> date | None:
        return self._own_date("expires")

    @property
    def period(self) -> tuple[date | None, date | None]:
        """The first and last day in force, by its dates and by the versions around it."""
        return self.since or self.effective, min(filter(None, [self.expires, self.until]), default=None)

    @property
    def versions(self) -> list["PolicyFile"]:
        return [self, *self.earlier]

    @property
    def last(self) -> "PolicyFile":
        """The version that is the last to be in force."""
        placed = (each for each in self.versions if not (each.corrected or each.doubt))
        return max(placed, key=lambda each: each.turn, default=self)

    @cached_property
    def mentioned(self) -> set[date]:
        return mentioned_days(self.name, self.passages)

    @property
    def reads_as_amendment(self) -> bool:
        is_dated = any(each.kind == "effective" and each.day for each in self.dates)
        return is_dated and any(passage.amends for passage in self.passages[:1])

    @property
    def upload_ids(self) -> list[str]:
        return [version.entry.upload_id for version in self.versions]

    @property
    def answers(self) -> bool:
        """Whether the other versions leave it any day."""
        first = self.period[0]
        return not (self.corrected or self.doubt or (first and self.until and self.until < first))

    @property
    def tenure(self) -> str:
        if self.doubt:
            return "not in use"
        return "corrected" if self.corrected else period(*self.period) or "undated"

    def in_force(self, day: date) -> bool:
        first, last = self.period
        return self.answers and (first or day) <= day <= (last or day)

    def is_overdue(self, day: date) -> bool:
        """Whether its review date has passed. A document that has ended needs no review."""
        return (self.options.review_by or day) < day <= (self.last.period[1] or day)

    def _own_date(self, kind: str) -> date | None:
        return next((each.day for each in self.dates if each.kind == kind and not each.is_of_a_part), None)

    def searchable(self) -> list[Passage]:
        """The label leads the heading, so that a question naming an office finds that office's rule."""
        label = self.options.label
        lead = label and label + HEADING_SEPARATOR
        return [
            replace(
                each,
                label=label,
                heading=lead + each.heading,
                since=self.since,
                expires=min(filter(None, [each.expires, self.until]), default=None),
                unconfirmed=self.unconfirmed,
                challengers=self.challengers,
            )
            for each in with_dates(self.passages, self.dates)
        ]

    def to_json(self) -> dict[str, Any]:
        report = {"file": self.name, "status": self.status, "message": self.message, "passages": len(self.passages)}
        earlier = [
            {"file": old.name, "from": old.period[0], "until": old.period[1]}
            | {"corrected": old.corrected, "doubt": old.doubt}
            for old in self.earlier
        ]
        dates = {"effective": self.effective, "expires": self.expires, "dates": self.dates, "earlier_versions": earlier}
        endings = {"doubt": self.doubt, "replaced_by": self.endings}
        return to_jsonable_python(report | dict(self.options) | dates | endings)


def once_named(name: str, files: Sequence[PolicyFile]) -> PolicyFile | None:
    """Find the file that has this name, or had it until a new version renamed the file."""
    renamed = (file for file in files if any(old.name == name for old in file.earlier))
    return next((file for file in files if file.name == name), None) or next(renamed, None)


def passages_in(folder: Path) -> list[Passage]:
    """As the files stand, without HR's choices."""
    return [passage for entry in Folder(folder).entries() for passage in read_file(entry).passages]


def read_file(entry: Entry, readings: "Readings | None" = None) -> PolicyFile:
    """Never raises for the file's own sake, so that the others still load."""
    try:
        document = Document(entry.name, entry.content())
        document_id = content_id(document.content)
        reading = readings.read(document, document_id) if readings else read_document(document)
    except UnreadableDocument as error:
        return PolicyFile(entry, "unreadable", str(error))
    examine = partial(_examine, entry.name, document_id, reading)
    key = f"{document_id}-{code_version('rag', 'agent')}-{content_id(ascii(entry.name).encode())}"
    passages, stated, replaced = (
        readings.kept(key, _EXAMINED, examine) if readings and not reading.unread else examine()
    )
    return PolicyFile(
        entry,
        "partial" if reading.unread else "ok",
        " ".join(filter(None, [reading.unread, *reading.warnings])),
        document_id,
        passages,
        stated=stated,
        titles=titles_of(entry.name, reading),
        replacements=replaced,
        applies_to=next(filter(None, map(reading.front_matter.get, APPLIES_TO)), ""),
    )


def _examine(name: str, document_id: str, reading: Reading) -> Examined:
    amending = amends(name, reading)
    passages = [
        replace(each, document_id=document_id, amends=amending) for each in split_passages(name, reading.blocks)
    ]
    return passages, stated_dates(name, reading), replacements(name, reading)


def content_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


class Readings:
    """What was read from each file, kept by content for a restart. It only saves time, so no fault is an error."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, document: Document, document_id: str) -> Reading:
        """Raises UnreadableDocument."""
        key = f"{document_id}-{code_version('rag')}{document.suffix}"
        # A partial reading is tried again, as Tesseract may have been installed since.
        return self.kept(key, _READING, partial(rag.readers.read_document, document), lambda read: not read.unread)

    def kept(self, key: str, shape: TypeAdapter[T], make: Callable[[], T], is_final: Callable[[T], bool] = bool) -> T:
        """Return what is kept under the key, which begins with a document's id, or else make it."""
        path = self._folder / f"{key}.json"
        with suppress(OSError, ValueError):
            return shape.validate_json(path.read_bytes())
        started = time.perf_counter()
        made = make()
        if is_final(made) and time.perf_counter() - started > WORTH_KEEPING_SECONDS:
            with suppress(OSError, ValueError):
                content = shape.dump_json(made)
                self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                with tempfile.NamedTemporaryFile(dir=self._folder, prefix=key, delete=False) as file:
                    file.write(content)
                Path(file.name).replace(path)
        return made

    def forget(self, document_ids: Collection[str]) -> None:
        """A removed document leaves no text behind."""
        for document_id in filter(None, document_ids):
            for path in self._folder.glob(f"{document_id}-*"):
                with suppress(OSError):
                    path.unlink()


@cache
def code_version(*packages: str) -> str:
    """Changes with their code, so that what an earlier version worked out is not used."""
    sources = sorted(path for package in packages for path in (PROJECT / package).rglob("*.py"))
    return content_id(b"".join(path.read_bytes() for path in sources))[:8]
