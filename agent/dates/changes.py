"""Find the clause that a dated one changes. An amendment is terse, so less is asked of it than of a conflict."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.conflicts.candidates import Candidates
from agent.conflicts.compare import Pair
from agent.dates.clauses import Clause, clause_at, clauses_of
from rag.documents import Passage

COVERED = 0.6  # of one sentence's matter, which the other must have
ON_TOP = re.compile(r"\b(?:additional|extra|further|another|in addition|on top|by (?=\W?\d))|เพิ่มอีก", re.I)


def changes(newer: Sequence[Passage], passages: Sequence[Passage]) -> Iterator[tuple[Clause, Clause]]:
    """Each pair begins with a clause of one of the newer passages. No model is asked, as they may be many."""
    whole_of = {part: passage for passage in passages for part in _parts(passage)}
    candidates = Candidates(list(whole_of))
    for part in (part for passage in newer for part in _parts(passage)):
        for rule in filter(None, map(candidates.rule, candidates.sentences(part))):
            for found in (pair.disagreement for pair in candidates.pairs(rule) if _same_matter(pair)):
                new = clause_at(whole_of[part], found.first_quote)
                yield new, clause_at(whole_of[found.second], found.second_quote)


def _same_matter(pair: Pair) -> bool:
    new, old = pair.one, pair.other
    if not pair.figures:
        return min(pair.cover) >= COVERED
    if pair.replaces:
        return max(pair.cover) >= COVERED / 2
    if bool(ON_TOP.search(new.text)) != bool(ON_TOP.search(old.text)):
        return False
    names_the_section = bool(old.topic) and old.topic <= new.words | new.topic
    return pair.cover[0] >= COVERED or (names_the_section and pair.cover[1] >= COVERED)


def _parts(passage: Passage) -> list[Passage]:
    """Text of each period counts as a file of its own, as two rules in one file are seldom taken to disagree."""
    if not passage.clauses:
        return [replace(passage, file=_named(passage, Clause(passage, "", passage.effective, passage.expires)))]
    texts: dict[str, list[str]] = {}
    for clause in clauses_of(passage):
        texts.setdefault(_named(passage, clause), []).append(clause.text)
    return [replace(passage, file=name, text="\n".join(lines)) for name, lines in texts.items()]


def _named(passage: Passage, clause: Clause) -> str:
    return f"{passage.file} {clause.start} {clause.expires}"
