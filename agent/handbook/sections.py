"""A document as a person reads it: its title, its editions, and its sections put together from their passages."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from pathlib import PurePosixPath

from agent.handbook.files import PolicyFile
from agent.handbook.handbook import Handbook
from agent.language.sentences import source_sentences
from agent.records import Source, Standing, as_source
from rag.documents import HEADING_SEPARATOR, Passage, as_markdown, text_length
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


def section_around(passage: Passage, handbook: Handbook, room: int, onwards: bool = False) -> Source:
    """Return the passage's section as it is in force. One longer than `room` gives the part around, or after, it."""
    whole = _same_section(passage, handbook)
    at = _place(passage, whole)
    first = last = at
    room -= text_length(whole[at].text) + 1
    for distance in range(1, len(whole)):
        for place in (at + distance,) if onwards else (at + distance, at - distance):
            is_next = place in (first - 1, last + 1) and 0 <= place < len(whole)
            if is_next and (length := text_length(whole[place].text) + 1) <= room:
                first, last, room = min(first, place), max(last, place), room - length
        if at - first < distance and last - at < distance:
            break
    parts = [*handbook.still_in_force(whole[first:at]), passage, *handbook.still_in_force(whole[at + 1 : last + 1])]
    changes = {"text": joined(parts), "is_excerpt": last - first + 1 < len(whole), "ocr": any(p.ocr for p in parts)}
    return as_source(passage).model_copy(update=changes)


def passages_of(source: Source, handbook: Handbook) -> list[Passage]:
    """Return the whole passages that a source draws on, whatever their dates."""
    own = set(source_sentences(source.text))
    return [each for each in _same_section(source, handbook) if not own.isdisjoint(source_sentences(each.text))]


def passages_within(source: Source, handbook: Handbook) -> list[Passage]:
    """Return the passages in force that a source holds whole. Those of a long list all share its lead-in."""
    current, held = handbook.still_in_force(passages_of(source, handbook)), source.plain
    return [each for each in current if all(line in held for line in each.text.split("\n"))]


def passage_after(passage: Passage, handbook: Handbook) -> Passage | None:
    """Return the next passage of its section that is in force."""
    whole = _same_section(passage, handbook)
    return next(iter(handbook.still_in_force(whole[_place(passage, whole) + 1 :])), None)


def is_in_force(source: Source, handbook: Handbook) -> bool:
    """Whether this handbook, which is one reader's on one day, still says all of it in that section."""
    current = "\n".join(each.text for each in handbook.still_in_force(passages_of(source, handbook)))
    return all(sentence in current for sentence in source_sentences(source.text))


def _same_section(part: Passage | Source, handbook: Handbook) -> list[Passage]:
    same = [each for each in handbook.corpus.section(part.file, part.heading) if each.document_id == part.document_id]
    return [each for each in same if each.expires == part.expires] or same  # a version may have come back


def _place(passage: Passage, whole: Sequence[Passage]) -> int:
    if passage.text in (texts := [each.text for each in whole]):
        return texts.index(passage.text)
    kept = source_sentences(passage.text)  # it has lost the sentences that are not in force
    return next(at for at, text in enumerate(texts) if all(sentence in text for sentence in kept))


def joined(passages: Sequence[Passage]) -> str:
    """With its tables in Markdown, and without the lead-in that each passage of a long list repeats."""
    lines: list[str] = []
    for passage in passages:
        first, *rest = passage.text.split("\n")
        is_repeated = rest and any(line.endswith(first) for line in lines)
        lines += rest if is_repeated else [first, *rest]
    return as_markdown("\n".join(lines), (row for passage in passages for row in passage.rows))
