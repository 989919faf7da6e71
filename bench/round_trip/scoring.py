"""Judge a file by its passages: each fact must stand beside its own labels, or the file must say it is partly read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.round_trip.markup import RUNNING_HEADER
from bench.round_trip.policies import Fact, Label, Policy, Section
from rag.documents import Document, Passage, UnreadableDocument
from rag.passages import split_passages
from rag.readers import read_document

LOST, WRONG_LABEL, NO_LABEL, STRAY = "lost", "wrong label", "no label", "stray text"


@dataclass(frozen=True)
class Mark:
    feature: str
    fault: str = ""  # empty if the fact is right
    detail: str = ""


@dataclass(frozen=True)
class Result:
    path: Path
    traits: frozenset[str]
    marks: list[Mark]
    unread: str  # what the user is told; empty if the file's status is "ok"

    @property
    def misses(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.fault]

    @property
    def is_false_alarm(self) -> bool:
        return bool(self.unread) and not self.misses


def score(path: Path, policy: Policy) -> Result:
    try:
        reading = read_document(Document(path.name, path.read_bytes()))
        passages, unread = split_passages(path.name, reading.blocks), reading.unread
    except UnreadableDocument as error:
        passages, unread = [], str(error)
    return Result(path, policy.traits, judge(policy, passages, has_pages=path.suffix != ".pptx"), unread)


def judge(policy: Policy, passages: Sequence[Passage], has_pages: bool = True) -> list[Mark]:
    marks = [_mark(fact, section, policy, passages) for section in policy.sections for fact in section.facts]
    return [*marks, *_furniture(policy, passages)] if has_pages else marks


def _mark(fact: Fact, section: Section, policy: Policy, passages: Sequence[Passage]) -> Mark:
    """A value that is given twice must be right both times."""
    places = [(passage, at) for passage in passages for at in _places(fact.value, passage.text)]
    if not places:
        return Mark(section.feature, LOST, repr(fact.value))
    for passage, at in places:
        before = f"{passage.heading}\n{passage.text[:at]}"
        faults = {label.own: _label_fault(label, before, section) for label in fact.labels}
        if any(other.heading in passage.heading for other in policy.sections if other is not section):
            faults[section.heading] = WRONG_LABEL
        elif section.heading not in before:
            faults[section.heading] = NO_LABEL
        for fault in (WRONG_LABEL, NO_LABEL):
            if wanted := [label for label in faults if faults[label] == fault]:
                line = before.rpartition("\n")[2] + passage.text[at:].partition("\n")[0]
                return Mark(section.feature, fault, f"{fact.value!r} needs {wanted}: [{passage.heading}] {line}")
    return Mark(section.feature)


def _label_fault(label: Label, before: str, section: Section) -> str:
    """Of a label and its rivals, the nearest before the value is the one that a reader takes."""
    above, _, line = before.rpartition("\n")
    text = line if label.is_column else before
    if found := [(at, name) for name in (label.own, *label.wrong) for at in _places(name, text)]:
        return "" if max(found)[1] == label.own else WRONG_LABEL
    return "" if label.is_column and _is_in_its_column(label, above, line, section) else NO_LABEL


def _is_in_its_column(label: Label, above: str, line: str, section: Section) -> bool:
    """A header that nothing marks may be left as a row, if it is in the same passage and the cells keep their order."""
    if not section.table or section.table.marking != "plain":
        return False
    header, *body = section.table.rows
    starts = (row[: header.index(label.own)] for row in body)
    return _in_order(header, above) and any(_in_order(cells, line) for cells in starts)


def _furniture(policy: Policy, passages: Sequence[Passage]) -> Iterator[Mark]:
    """Running headers and tables of contents are no policy. Each counts as one fact."""
    text = "\n".join(dict.fromkeys(passage.heading for passage in passages))
    text += "\n" + "\n".join(passage.text for passage in passages)
    entry = "|".join(rf"{section.heading}[^\w\n]+\d\d?\b" for section in policy.sections)
    # On a single page, nothing shows that a header runs.
    running = (rf"{RUNNING_HEADER}|Page \d+ of (?!1\b)", 1)
    for trait, (pattern, allowed) in {
        "running header": running,
        "contents page": (entry, 0),
        "typed contents": (entry, 0),
    }.items():
        if trait in policy.traits:
            found = re.findall(pattern, text)
            yield Mark(trait, STRAY, repr(found)) if len(found) > allowed else Mark(trait)


def _places(words: str, text: str) -> list[int]:
    if words not in text:
        return []
    return [found.start() for found in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", text)]


def _in_order(cells: Sequence[str], text: str) -> bool:
    return bool(re.search(r"[^\w\n]+".join(map(re.escape, cells)), text))
