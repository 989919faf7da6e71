"""Find the clauses of another period that are on a passage's matters. No model is asked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from agent.handbook.conflicts import Disagreement
from agent.handbook.conflicts.compare import Pair
from agent.handbook.conflicts.stored import LookAlikes
from agent.handbook.dates.clauses import Clause, clauses_of, whole
from agent.handbook.dates.replacing import title_key
from agent.language.figures import figures
from agent.language.groups import groups_in
from rag.documents import HEADING_SEPARATOR, Passage
from rag.tokens import words

COVERED = 0.6  # of one sentence's matter, which the other must have
REWORDED = 0.65  # of two sentences' words, in order
MOST_EDITIONS = 40  # passages compared under one heading
ON_TOP = re.compile(r"\b(?:additional|extra|further|another|in addition|on top|by (?=\W?\d))|เพิ่มอีก", re.I)
# Every policy has these, each on its own matter.
COMMON_HEADING = re.compile(r"(?:purpose|scope|overview|introduction|eligibility|policy|procedure|definitions)?$")


class Changes:
    def __init__(self, passages: Sequence[Passage], index_folder: Path | None) -> None:
        self._passages = passages
        self._whole_of = whole_of = dict[Passage, Passage]()  # by part

        def parts() -> list[Passage]:
            whole_of.update((part, passage) for passage in passages for part in _parts(passage))
            return list(whole_of)

        self.look_alikes = LookAlikes(parts, index_folder)

    def differing(self, passage: Passage) -> Iterator[Disagreement]:
        """An amendment is terse, so less is asked of a match than in the search for conflicts."""
        candidates = self.look_alikes.candidates
        sentences = (sentence for part in _parts(passage) for sentence in candidates.sentences(part))
        for pair in (pair for sentence in sentences for pair in candidates.pairs(sentence)):
            one, other = pair.one.passage, pair.other.passage
            newer = pair if _order(one) > _order(other) else pair.turned
            undated_and_terse = not newer.other.passage.effective and len(newer.other.text) < len(newer.one.text)
            if _changes(newer) or (undated_and_terse and _changes(newer.turned)):
                yield replace(pair.disagreement, first=passage, second=self._whole_of[other])

    def editions(self, passage: Passage) -> Iterator[tuple[Clause, Clause]]:
        """Its sentences as another edition of the same section has them, word for word or nearly."""
        section = _section(passage.heading)
        alike = self._sections.get(section, []) if not COMMON_HEADING.match(section) else []
        own = [clause for each in alike if each.document_id == passage.document_id for clause in clauses_of(each)]
        others: dict[str, list[Clause]] = {}
        readers = passage.label, groups_in(passage.file)
        for each in [each for each in alike if each.document_id != passage.document_id][:MOST_EDITIONS]:
            if (each.label, groups_in(each.file)) == readers:
                others.setdefault(each.document_id, []).extend(clauses_of(each))
        for theirs in others.values():
            yield from (pair for pair in _aligned(own, theirs) if pair[0].passage == passage)

    @cached_property
    def _sections(self) -> dict[str, list[Passage]]:
        sections: dict[str, list[Passage]] = {}
        for passage in self._passages:
            sections.setdefault(_section(passage.heading), []).append(passage)
        return sections


def _changes(pair: Pair) -> bool:
    new, old = pair.one, pair.other
    if not pair.figures:
        return min(pair.cover) >= COVERED
    if pair.replaces:
        return max(pair.cover) >= COVERED / 2
    if bool(ON_TOP.search(new.text)) != bool(ON_TOP.search(old.text)):
        return False
    if pair.cover[0] >= COVERED:
        return True
    names_the_section = bool(old.topic) and old.topic <= new.words | new.topic
    return names_the_section and max(pair.cover) >= (COVERED / 2 if new.passage.amends else COVERED)


def _aligned(own: list[Clause], theirs: list[Clause]) -> Iterator[tuple[Clause, Clause]]:
    """Sentences with figures are left to `differing`, which knows a tier from a change."""
    mine, others = ({clause.wording: clause for clause in clauses} for clauses in (own, theirs))
    yield from ((clause, others[text]) for text, clause in mine.items() if text in others)
    left, right = (
        [clause for text, clause in a.items() if text not in b and not figures(clause.text)][:MOST_EDITIONS]
        for a, b in ((mine, others), (others, mine))
    )
    for clause in left:
        likeness = {other: SequenceMatcher(None, words(clause.text), words(other.text)).ratio() for other in right}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best and likeness[best] >= REWORDED and groups_in(clause.text) == groups_in(best.text):
            yield clause, best


def _section(heading: str) -> str:
    """A heading path without numbers and years."""
    return HEADING_SEPARATOR.join(map(title_key, heading.split(HEADING_SEPARATOR)))


def _order(part: Passage) -> tuple[date, int]:
    """The newer of two or, failing that, the shorter is the one that may be an amendment."""
    start = max(filter(None, [part.effective, part.since]), default=date.min)
    return start, -len(part.text)


def _parts(passage: Passage) -> list[Passage]:
    """Text of each period counts as a file of its own, as two rules in one file are seldom taken to disagree."""
    periods: dict[tuple[date | None, date | None], list[str]] = {}
    for clause in clauses_of(passage) if passage.clauses else [whole(passage)]:
        periods.setdefault((clause.start, clause.expires), []).append(clause.text)
    return [
        replace(passage, file=f"{passage.file} {start} {end}", text="\n".join(texts), effective=start)
        for (start, end), texts in periods.items()
    ]
