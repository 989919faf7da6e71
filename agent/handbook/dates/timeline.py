"""How the clauses of dated documents follow one another. A passage is compared when it is first needed."""

import threading
from collections import Counter
from collections.abc import Iterable
from datetime import date

from agent.handbook.conflicts import Disagreement, prepare_rivals, rivals
from agent.handbook.corpus import Corpus
from agent.handbook.dates.changes import Changes
from agent.handbook.dates.clauses import Clause, is_dated, sides, whole
from agent.records import Standing
from rag.documents import Passage
from rag.tokens import terms

SHORT = 4  # passages of a document that may be an amendment without saying so
SHARED_WORDS = 2  # a dispute needs more than these, as a false one would alarm
AT_ONCE = 60  # dated passages that are compared before anyone asks about them
UNCONFIRMED = "The newer document reads as if it replaces the other, which HR has not confirmed."


class Timeline:
    """Safe to share between threads. It is empty for documents without dates, and then compares nothing."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        passages = corpus.passages
        self._changes = Changes(passages, corpus.index_folder)
        self._sizes = Counter(passage.document_id for passage in passages)
        self._dated = [passage for passage in passages if is_dated(passage)]
        self._likeliest = sorted(self._dated, key=lambda passage: self._sizes[passage.document_id])[:AT_ONCE]
        self._latest = max((passage.effective for passage in self._dated if passage.effective), default=date.min)
        self._links: dict[Clause, dict[Clause, None]] = {}
        self.links_found = 0
        self._linked: dict[Passage, dict[Passage, None]] = {}
        self._disputes: dict[Passage, dict[Disagreement, None]] = {}
        self._compared: set[Passage] = set()
        self._read: set[Passage] = set()
        self._lock = threading.RLock()

    @property
    def is_empty(self) -> bool:
        return not self._dated

    @property
    def has_changes(self) -> bool:
        return bool(self._links)

    def prepare(self, wait: bool = False) -> None:
        """Have every rule compared with its look-alikes in the background, and the result stored."""
        prepare_rivals(self.corpus, wait)
        if not self.is_empty:
            self._changes.look_alikes.store(wait)

    def counterparts(self, clause: Clause) -> list[Clause]:
        """The clauses on the same matter at other times, of those compared so far."""
        with self._lock:
            return list(self._links.get(clause, ()))

    def disputes(self, passage: Passage) -> list[Disagreement]:
        """Where a document seems meant to change a rule, but neither the dates nor HR have settled which holds."""
        with self._lock:
            return list(self._disputes.get(passage, ()))

    def challenged_by(self, document_id: str) -> list[Clause]:
        """Return the clauses that this document would replace if HR confirmed it."""
        own = [passage for passage in self._dated if passage.document_id == document_id]
        self.compare(own)
        pairs = (sides(found) for passage in own for found in self.disputes(passage))
        return list(dict.fromkeys(old for new, old in pairs if new.challenges(old)))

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
        return is_dated(passage) or passage in self._linked

    def compare_the_likeliest(self) -> None:
        """Amendments first. All of two large editions would keep the first question waiting."""
        self.compare(self._likeliest)

    def compare_all(self) -> None:
        """One side of every change is dated, and newer than the other unless that one has no date or ends."""
        starts = {passage.effective for passage in self._dated}
        oldest = min(filter(None, starts), default=None)
        self.compare(p for p in self._dated if p.effective != oldest or p.amends or p.clauses or p.expires)

    def compare_closely(self, passage: Passage) -> None:
        """For a passage that a search has found, and its counterparts. The local models may see more than words."""
        self.compare([passage])
        with self._lock:
            near = list(self._linked.get(passage, ()))
        self.compare(near)
        if passage not in self._read:
            if self._may_be_replaced(whole(passage)):
                for disagreement in rivals(passage, self.corpus):
                    self._link(*sides(disagreement))
            self._read.add(passage)

    def compare(self, passages: Iterable[Passage]) -> None:
        for passage in () if self.is_empty else passages:
            with self._lock:
                if passage in self._compared:
                    continue
                for found in self._changes.differing(passage):
                    one, other = sides(found)
                    self._link(one, other)
                    is_settled = one.replaces(other) or other.replaces(one)
                    if _is_challenge(one, other) or (not is_settled and self._is_dispute(found)):
                        self._disputes.setdefault(passage, {})[found] = None
                for one, other in self._changes.editions(passage):
                    self._link(one, other)
                    if _is_challenge(one, other) and one.wording != other.wording:
                        self._disputes.setdefault(passage, {})[challenge(one, other)] = None
                self._compared.add(passage)

    def _may_be_replaced(self, old: Clause) -> bool:
        if old.effective:
            return old.effective < self._latest
        return any(whole(each).replaces(old) for each in self._dated)

    def _is_dispute(self, found: Disagreement) -> bool:
        both = (found.first, found.second)
        if found.first.document_id == found.second.document_id or not any(each.effective for each in both):
            return False
        terse = min(both, key=lambda passage: self._sizes[passage.document_id])
        shared = [set(terms(quote)) for quote in (found.first_quote, found.second_quote)]
        return self._sizes[terse.document_id] <= SHORT and len(shared[0] & shared[1]) > SHARED_WORDS

    def _link(self, one: Clause, other: Clause) -> None:
        if not (one.replaces(other) or other.replaces(one) or _ends_first(one, other) or _ends_first(other, one)):
            return
        with self._lock:
            self.links_found += other not in self._links.get(one, ())
            for this, that in ((one, other), (other, one)):
                self._links.setdefault(this, {})[that] = None
                self._linked.setdefault(this.passage, {})[that.passage] = None


def challenge(one: Clause, other: Clause) -> Disagreement:
    return Disagreement(one.passage, other.passage, one.text, other.text, UNCONFIRMED)


def _is_challenge(one: Clause, other: Clause) -> bool:
    return one.challenges(other) or other.challenges(one)


def _ends_first(one: Clause, other: Clause) -> bool:
    """Before the other begins, or with the other undated and so left to hold afterwards."""
    return bool(one.expires and (not other.start or one.expires < other.start))
