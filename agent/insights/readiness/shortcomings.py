"""One thing to put right, and those that need no reading."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from agent.handbook import Disagreement, Shelf
from agent.language.wording import storable
from agent.settings import Settings

ShortcomingKind = Literal[
    "sample_handbook",
    "held",
    "no_hr_contact",
    "no_reporting_route",
    "link_only",
    "unlabelled_office",
    "partly_read",
    "unwritten",
    "duplicate",
    "conflict",
]


@dataclass(frozen=True)
class Shortcoming:
    kind: ShortcomingKind
    file: str  # empty if it is about none
    message: str
    label: str = ""  # the office or group that the file seems to be for
    conflict: Disagreement | None = None

    @property
    def key(self) -> str:
        """What its dismissal is kept under. A conflict's is the same on Insights."""
        if self.conflict:
            return self.conflict.key
        return hashlib.sha256(storable(f"{self.kind}\n{self.file}\n{self.message}").encode()).hexdigest()[:32]

    def to_json(self) -> dict[str, str]:
        return {"kind": self.kind, "file": self.file, "message": self.message}


def of_the_set_up(shelf: Shelf, settings: Settings) -> Iterator[Shortcoming]:
    if shelf.is_sample:
        yield Shortcoming("sample_handbook", "", "Answers come from a made-up company's handbook. Add your own.")
    if held := len(shelf.held):
        files = "1 file is" if held == 1 else f"{held:,} files are"
        yield Shortcoming("held", "", f"{files} held for your review, and not yet used for answers.")
    if not settings.hr_contact:
        yield Shortcoming(
            "no_hr_contact", "", "No HR contact is set, so someone who gets no answer is not told whom to ask."
        )


def of_conflicts(found: Iterable[Disagreement]) -> Iterator[Shortcoming]:
    for each in found:
        other = "It also" if each.second.file == each.first.file else each.second.file
        message = f"It says “{each.first_quote}” {other} says “{each.second_quote}”"
        yield Shortcoming("conflict", each.first.file, message, conflict=each)
