"""One thing to put right, and those that need no reading."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from agent.handbook import Disagreement, Shelf
from agent.language.wording import storable
from agent.settings import Settings
from rag.tokens import terms

LIKE_WORDS = 0.5  # Jaccard similarity of two sentences' key words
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
    """Yield one for each two files that state a rule in like words, and one for all the looser pairs.

    Two files on one matter differ in many places, and a pair in unlike words is often about two matters.
    """
    by_files: dict[frozenset[str], list[Disagreement]] = defaultdict(list)
    loose: list[Disagreement] = []
    for each in found:
        (by_files[frozenset((each.first.file, each.second.file))] if _is_plain(each) else loose).append(each)
    for clearest, *others in by_files.values():
        other = "It also" if clearest.second.file == clearest.first.file else clearest.second.file
        more = f" ({len(others):,} more like it)" if others else ""
        message = f"It says “{clearest.first_quote}” {other} says “{clearest.second_quote}”{more}"
        yield Shortcoming("conflict", clearest.first.file, message, conflicts=(clearest, *others))
    if loose:
        pairs = "1 pair" if len(loose) == 1 else f"{len(loose):,} pairs"
        message = f"{pairs} of differently worded rules may disagree. Read them on Insights, under Conflicts."
        yield Shortcoming("conflict", "", message, conflicts=tuple(loose))


def _is_plain(conflict: Disagreement) -> bool:
    quotes = conflict.first_quote, conflict.second_quote
    one, other = ({term for term in terms(quote) if not term[0].isdigit()} for quote in quotes)
    return len(one & other) >= LIKE_WORDS * len(one | other)
