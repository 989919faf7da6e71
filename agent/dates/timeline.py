"""How the clauses of dated documents follow one another."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property

from agent.conflicts import rivals
from agent.conflicts.groups import groups_in
from agent.dates.changes import changes
from agent.dates.clauses import Clause, clauses_of, is_dated, sides, wording
from agent.handbook import Handbook
from agent.quotes.excerpt import title
from agent.records import Standing
from rag.documents import Passage

Links = dict[Clause, dict[Clause, None]]  # each clause's counterparts, in the order found


class Timeline:
    """Safe to share between threads. `whole` holds every passage of every version, whatever its dates."""

    def __init__(self, whole: Handbook, passages: list[Passage]) -> None:
        self.whole = whole
        self.passages = passages
        self._dated = [passage for passage in passages if is_dated(passage)]
        starts = [day for p in self._dated for day in (p.effective, *(clause.effective for clause in p.clauses))]
        self._starts = set(filter(None, starts))
        self._amended = any(passage.amends or passage.clauses for passage in self._dated)
        self._compared: set[Passage] = set()
        self._lock = threading.RLock()

    def counterparts(self, clause: Clause) -> list[Clause]:
        """The clauses on the same matter at other times."""
        with self._lock:
            return list(self._links.get(clause, ()))

    def standing(self, clause: Clause, day: date) -> Standing:
        own = clause.standing(day)
        newer = (other for other in self.counterparts(clause) if other.replaces(clause))
        return "earlier" if own == "in_force" and any(new.standing(day) == "in_force" for new in newer) else own

    def in_its_place(self, clause: Clause, day: date) -> Clause | None:
        """The clause that is in force on the matter of one that is not."""
        near = self.counterparts(clause)
        for others in (near, [far for other in near for far in self.counterparts(other)]):
            if current := [other for other in others if self.standing(other, day) == "in_force"]:
                return max(current, key=lambda other: other.start or date.min)
        return None

    def may_change(self, passage: Passage) -> bool:
        """False if it is certain that the whole passage is in force on every day."""
        with self._lock:
            return is_dated(passage) or passage in self._linked

    def compare_closely(self, passage: Passage) -> None:
        """The search for conflicts may know more, but takes too long to run on passages that nobody asks about."""
        later = any(start > passage.effective for start in self._starts) if passage.effective else self._amended
        if not (later or passage.clauses) or passage in self._compared:
            return
        pairs = [sides(disagreement) for disagreement in rivals(passage, self.whole)]
        with self._lock:
            for one, other in pairs:
                if one.replaces(other) or other.replaces(one):
                    _link(self._links, one, other)
                    self._linked.update([one.passage, other.passage])
            self._compared.add(passage)

    @cached_property
    def _linked(self) -> set[Passage]:
        return {clause.passage for clause in self._links}

    @cached_property
    def _links(self) -> Links:
        links: Links = defaultdict(dict)
        earliest = min(self._starts, default=None)
        ends = any(passage.expires for passage in self._dated)
        newer = [p for p in self._dated if p.amends or p.clauses or p.since or ends or p.effective != earliest]
        if newer:
            for new, old in changes(newer, self.passages):
                if new.replaces(old) or old.replaces(new) or _never_together(new, old):
                    _link(links, new, old)
        for new, old in self._restated() if len(self._starts) > 1 else ():
            _link(links, new, old)
        return links

    def _restated(self) -> Iterator[tuple[Clause, Clause]]:
        """This year's handbook repeats much of last year's, and it is this year's that should be cited."""
        alike = defaultdict(list)
        for passage in self._dated:
            for clause in clauses_of(passage):
                alike[passage.label, title(passage.heading), wording(clause.text)].append(clause)
        for clauses in alike.values():
            files = {clause.passage.document_id: clause for clause in clauses}.values()
            yield from ((new, old) for new in files for old in files if new.replaces(old) and _supersedes(new, old))


def _supersedes(new: Clause, old: Clause) -> bool:
    """Two offices' handbooks may share a sentence, each for its own staff."""
    return groups_in(new.passage.heading, new.passage.file) == groups_in(old.passage.heading, old.passage.file)


def _never_together(one: Clause, other: Clause) -> bool:
    """Or one of them ends while the other has no date, and so is what holds afterwards."""
    return any(a.expires and (not b.start or a.expires < b.start) for a, b in ((one, other), (other, one)))


def _link(links: Links, one: Clause, other: Clause) -> None:
    links[one][other] = links[other][one] = None
