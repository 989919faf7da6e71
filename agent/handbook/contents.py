"""A document as a person reads it: its title, its editions and its sections."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from pathlib import PurePosixPath

from agent.handbook.files import PolicyFile
from agent.handbook.handbook import Handbook
from agent.handbook.sections import joined
from agent.records import Standing
from rag.documents import HEADING_SEPARATOR, Passage
from rag.passages import untitled

LONGEST_SECTION = 40  # passages; a longer one, such as a sheet of a workbook, goes on in a further section
LONGEST_KEY = 60  # characters


@dataclass(frozen=True)
class PolicySection:
    key: str  # names it in an address, and outlasts an edit of the text
    path: tuple[str, ...]  # its headings below the document's title; none for the opening text
    passages: list[Passage]  # as they are searched

    @cached_property
    def text(self) -> str:
        return joined(self.passages)


@dataclass(frozen=True)
class Policy:
    """One edition of a document, as it stands on a day."""

    file: PolicyFile
    edition: PolicyFile
    day: date

    @cached_property
    def title(self) -> str:
        return _capitalised(self._top_heading) or readable(PurePosixPath(self.edition.name).stem)

    @property
    def folder(self) -> tuple[str, ...]:
        return tuple(self.file.name.split("/")[:-1])

    @cached_property
    def standing(self) -> Standing:
        if self.edition.in_force(self.day):
            return "in_force"
        first = self.edition.period[0]
        return "coming" if self.edition.answers and first and first > self.day else "earlier"

    @property
    def editions(self) -> list["Policy"]:
        """The last in force first. One that was corrected, or that HR has yet to place, is no edition."""
        placed = [each for each in self.file.versions if each.answers and each.passages] or [self.edition]
        return [Policy(self.file, each, self.day) for each in sorted(placed, key=lambda each: -each.turn)]

    @cached_property
    def sections(self) -> list[PolicySection]:
        sections, taken = [], Counter[str]()
        label = self.edition.options.label and self.edition.options.label + HEADING_SEPARATOR
        for heading, group in groupby(self.edition.searchable(), lambda passage: passage.heading):
            path, passages = tuple(heading.removeprefix(label).split(HEADING_SEPARATOR)), list(group)
            path = path[1:] if path[0] in (self._top_heading, untitled(self.edition.name)) else path
            for start in range(0, len(passages), LONGEST_SECTION):
                key = _slug(path[-1] if path else "") or "text"
                taken[key] += 1
                key += f"_{taken[key]}" if taken[key] > 1 else ""
                sections.append(PolicySection(key, path, passages[start : start + LONGEST_SECTION]))
        return sections

    def section_with(self, passage: Passage) -> PolicySection | None:
        """Find a search's passage, which may have lost the sentences that are not in force."""
        named = [each for each in self.sections if each.passages[0].heading == passage.heading]
        lines = passage.text.split("\n")

        def lines_held(section: PolicySection) -> int:
            return max(sum(line in each.text for line in lines) for each in section.passages)

        return max(named, key=lines_held, default=None)

    @cached_property
    def _top_heading(self) -> str:
        """The heading that all its text is under, but for a few lines above it. Empty if there is none."""
        passages = self.edition.passages
        below = passages[1:] if passages[0].heading == untitled(self.edition.name) else passages
        tops = {passage.heading.partition(HEADING_SEPARATOR)[0] for passage in below}
        return tops.pop() if len(tops) == 1 else ""


def policy_of(file: PolicyFile, day: date) -> Policy:
    """Return the edition in force on the day, or else the next to come, or else the last."""
    if not file.earlier:
        return Policy(file, file, day)
    editions = Policy(file, file, day).editions
    current = next((each for each in editions if each.standing == "in_force"), None)
    return current or next((each for each in reversed(editions) if each.standing == "coming"), editions[0])


def section_in_parts(file: str, heading: str, handbook: Handbook) -> list[str]:
    """Return what is in force of a section, with a long one in several parts."""
    passages = handbook.still_in_force(handbook.corpus.section(file, heading))
    return [joined(passages[start : start + LONGEST_SECTION]) for start in range(0, len(passages), LONGEST_SECTION)]


def readable(name: str) -> str:
    """Turn a file's or folder's name, such as "travel-and-leave", into a title."""
    return _capitalised(" ".join(name.replace("-", " ").replace("_", " ").split()) or name)


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def _slug(heading: str) -> str:
    kept = (letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in heading.casefold())
    return "-".join("".join(kept).split())[:LONGEST_KEY]
