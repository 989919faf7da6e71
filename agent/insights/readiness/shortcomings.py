"""One thing to put right, and those that need no reading."""

import hashlib
from collections import defaultdict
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
    conflicts: tuple[Disagreement, ...] = ()  # the clearest first

    @property
    def key(self) -> str:
        return hashlib.sha256(storable(f"{self.kind}\n{self.file}\n{self.message}").encode()).hexdigest()[:32]

    @property
    def dismissal_keys(self) -> list[str]:
        """A conflict's is the same on Insights."""
        return [each.key for each in self.conflicts] or [self.key]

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
    """Yield one for each two files, as two that cover one matter differ in many places."""
    by_files = defaultdict(list)
    for each in found:
        by_files[frozenset((each.first.file, each.second.file))].append(each)
    for clearest, *others in by_files.values():
        other = "It also" if clearest.second.file == clearest.first.file else clearest.second.file
        more = f" ({len(others):,} more like it)" if others else ""
        message = f"It says “{clearest.first_quote}” {other} says “{clearest.second_quote}”{more}"
        yield Shortcoming("conflict", clearest.first.file, message, conflicts=(clearest, *others))
