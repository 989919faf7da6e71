"""How the clauses of dated documents follow one another. A passage is compared when it is first needed."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import chain, compress

from agent.handbook.conflicts import Candidates, Disagreement, prepare_rivals, rivals
from agent.handbook.conflicts.compare import Pair
from agent.handbook.corpus import Corpus
from agent.handbook.dates.stated import title_key
from agent.handbook.stored import Comparer, Stored
from agent.language.figures import figures
from agent.language.groups import groups_in
from agent.language.sentences import split
from agent.language.wording import wording
from agent.records import Standing
from rag.documents import HEADING_SEPARATOR, Passage
from rag.tokens import terms, words

COVERED = 0.6  # of one sentence's matter, which the other must have
REWORDED = 0.65  # of two sentences' words, in order
MOST_EDITIONS = 40  # passages compared under one heading
ON_TOP = re.compile(r"\b(?:additional|extra|further|another|in addition|on top|by (?=\W?\d))|เพิ่มอีก", re.I)
# Every policy has these, each on its own matter.
COMMON_HEADING = re.compile(r"(?:purpose|scope|overview|introduction|eligibility|policy|procedure|definitions)?$")
SHORT = 4  # passages of a document that may be an amendment without saying so
SHARED_WORDS = 2  # a dispute needs more than these, as a false one would alarm
AT_ONCE = 60  # dated passages that are compared before anyone asks about them
UNCONFIRMED = "The newer document reads as if it replaces the other, which HR has not confirmed."


@dataclass(frozen=True)
class Clause:
    passage: Passage
    text: str  # a sentence or a table's row
    effective: date | None
    expires: date | None

    def __hash__(self) -> int:
        return hash(self.text) ^ hash(self.passage.file)

    @cached_property
    def start(self) -> date | None:
        return max(filter(None, [self.effective, self.passage.since]), default=None)

    @cached_property
    def wording(self) -> str:
        return wording(self.text)

    def standing(self, day: date) -> Standing:
        """By its own dates alone."""
        if self.expires and self.expires < day:
            return "earlier"
        return "coming" if self.start and day < self.start else "in_force"

    def replaces(self, old: "Clause") -> bool:
        """If both are on the same matter, and once this one is in force."""
        return self.would_replace(old) and not self.challenges(old)

    def challenges(self, old: "Clause") -> bool:
        """Whether it would replace the other if HR confirmed what its document seems to say."""
        if self.passage.document_id in old.passage.challengers:
            return True
        is_another = self.passage.document_id != old.passage.document_id
        return self.passage.unconfirmed and is_another and self.would_replace(old)

    def would_replace(self, old: "Clause") -> bool:
        if not self.effective:
            return False
        if old.effective:
            return self.effective > old.effective
        same_section = (self.passage.file, self.passage.heading) == (old.passage.file, old.passage.heading)
        return self.passage.amends or same_section

    def is_in(self, quote: str) -> bool:
        own, other = self.wording, wording(quote)
        return bool(own and other) and (own in other or other in own)


def is_dated(passage: Passage) -> bool:
    return bool(passage.effective or passage.expires or passage.since or passage.clauses)


@lru_cache(maxsize=20_000)
def clauses_of(passage: Passage) -> tuple[Clause, ...]:
    return tuple(_clause(passage, sentence.text) for sentence in split(passage.text))


def whole(passage: Passage) -> Clause:
    """With the passage's own dates."""
    return Clause(passage, passage.text, passage.effective, passage.expires)


def _clause_at(passage: Passage, quote: str) -> Clause:
    clauses = clauses_of(passage)
    exact = next((clause for clause in clauses if quote in clause.text), None)
    return exact or next((clause for clause in clauses if clause.is_in(quote)), None) or _clause(passage, quote)


def sides(found: Disagreement) -> tuple[Clause, Clause]:
    return _clause_at(found.first, found.first_quote), _clause_at(found.second, found.second_quote)


def is_conflict(disagreement: Disagreement, day: date) -> bool:
    """Both sides are within their dates on this day, and neither replaces the other."""
    one, other = sides(disagreement)
    return one.standing(day) == other.standing(day) == "in_force" and not _is_settled(one, other)


def _clause(passage: Passage, text: str) -> Clause:
    for own in passage.clauses:
        if own.text in text:
            return Clause(passage, text, own.effective, min(filter(None, [own.expires, passage.expires]), default=None))
    return Clause(passage, text, passage.effective, passage.expires)


Link = tuple[Clause, Clause]  # on the same matter, at different times


class Changes(Comparer):
    """Finds the clauses of another period that are on a passage's matters. No model is asked."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        super().__init__(passages)
        self._sizes = Counter(passage.document_id for passage in passages)
        self._whole_of = {part: passage for passage in passages for part in _parts(passage)}
        self._candidates = Candidates(list(self._whole_of))
        self._sections: dict[str, list[Passage]] = {}
        for passage in passages:
            self._sections.setdefault(_section(passage.heading), []).append(passage)

    def find(self, passage: Passage) -> tuple[list[Link], list[Disagreement]]:
        """Return its links, and the disputes: changes that neither the dates nor HR have settled."""
        if (stored := self.stored(passage)) is not None:
            own, theirs = clauses_of(passage), {i: clauses_of(self.passages[i]) for i in {i for _, i, _ in stored}}
            return [(own[mine], theirs[i][n]) for mine, i, n in stored], []
        pairs, disputes = [], []
        for found in self._differing(passage):
            pairs.append(sides(found))
            if _is_challenge(*pairs[-1]) or (not _is_settled(*pairs[-1]) and self._is_dispute(found)):
                disputes.append(found)
        for one, other in self._editions(passage):
            pairs.append((one, other))
            if _is_challenge(one, other) and one.wording != other.wording:
                disputes.append(challenge(one, other))
        return [pair for pair in pairs if _is_link(*pair)], list(dict.fromkeys(disputes))

    def to_store(self, passage: Passage) -> list[tuple[int, int, int]] | None:
        """None where numbers cannot tell it: for a dispute, or a clause that is no whole sentence."""
        links, disputes = self.find(passage)
        if disputes or any(clause not in clauses_of(clause.passage) for link in links for clause in link):
            return None
        own = clauses_of(passage)
        return [(own.index(a), self.places[b.passage], clauses_of(b.passage).index(b)) for a, b in links]

    def _differing(self, passage: Passage) -> Iterator[Disagreement]:
        """An amendment is terse, so less is asked of a match than in the search for conflicts."""
        sentences = (sentence for part in _parts(passage) for sentence in self._candidates.sentences(part))
        for pair in chain.from_iterable(map(self._candidates.pairs, sentences)):
            newer = pair if _order(pair.one.passage) > _order(pair.other.passage) else pair.turned
            undated_and_terse = not newer.other.passage.effective and len(newer.other.text) < len(newer.one.text)
            if _changes(newer) or (undated_and_terse and _changes(newer.turned)):
                yield replace(pair.disagreement, first=passage, second=self._whole_of[pair.other.passage])

    def _editions(self, passage: Passage) -> Iterator[Link]:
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

    def _is_dispute(self, found: Disagreement) -> bool:
        both = (found.first, found.second)
        if found.first.document_id == found.second.document_id or not any(each.effective for each in both):
            return False
        is_terse = any(self._sizes[passage.document_id] <= SHORT for passage in both)
        return is_terse and len(set(terms(found.first_quote)) & set(terms(found.second_quote))) > SHARED_WORDS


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


def _aligned(own: list[Clause], theirs: list[Clause]) -> Iterator[Link]:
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
    return whole(part).start or date.min, -len(part.text)


def _parts(passage: Passage) -> list[Passage]:
    """Text of each period counts as a file of its own, as two rules in one file are seldom taken to disagree."""
    periods: dict[tuple[date | None, date | None], list[str]] = {}
    for clause in clauses_of(passage) if passage.clauses else [whole(passage)]:
        periods.setdefault((clause.start, clause.expires), []).append(clause.text)
    return [
        replace(passage, file=f"{passage.file} {start} {end}", text="\n".join(texts), effective=start)
        for (start, end), texts in periods.items()
    ]


class Timeline:
    """Safe to share between threads. It is empty for documents without dates, and then compares nothing."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        passages = corpus.passages
        self._changes = Stored(Changes, passages, corpus.index_folder)
        sizes = Counter(passage.document_id for passage in passages)
        self._dated = [passage for passage in passages if is_dated(passage)]
        self.is_empty = not self._dated
        # Amendments come first. All of two large editions would keep the first question waiting.
        self.likeliest = sorted(self._dated, key=lambda passage: sizes[passage.document_id])[:AT_ONCE]
        self._latest = max((passage.effective for passage in self._dated if passage.effective), default=date.min)
        self._links: dict[Clause, dict[Clause, bool]] = defaultdict(dict)  # each with whether it replaces the first
        self.links_found = 0
        self._linked: dict[Passage, dict[Passage, None]] = defaultdict(dict)
        self._disputes: dict[Passage, list[Disagreement]] = {}  # of each passage that has been compared
        self._read: set[Passage] = set()
        self._lock = threading.RLock()

    def prepare(self, wait: bool = False) -> None:
        """Have every rule compared with its look-alikes in the background, and the result stored."""
        prepare_rivals(self.corpus, wait)
        if not self.is_empty:
            self._changes.storing.get(wait)

    def counterparts(self, clause: Clause) -> list[Clause]:
        """The clauses on the same matter at other times, of those compared so far."""
        with self._lock:
            return list(self._links.get(clause, ()))

    def disputes(self, passage: Passage) -> list[Disagreement]:
        """Where a document seems meant to change a rule, but neither the dates nor HR have settled which holds."""
        return self._disputes.get(passage, [])

    def challenged_by(self, document_id: str) -> list[Clause]:
        """Return the clauses that this document would replace if HR confirmed it."""
        own = [passage for passage in self._dated if passage.document_id == document_id]
        self.compare(own)
        pairs = (sides(found) for passage in own for found in self.disputes(passage))
        return list(dict.fromkeys(old for new, old in pairs if new.challenges(old)))

    def standing(self, clause: Clause, day: date) -> Standing:
        own, links = clause.standing(day), self._links.get(clause, {}).copy()  # as another thread may add to them
        newer = compress(links, links.values())
        return "earlier" if own == "in_force" and any(new.standing(day) == "in_force" for new in newer) else own

    def in_its_place(self, clause: Clause, day: date) -> Clause | None:
        """The newest clause that is in force on the matter of one that is not."""
        near = self.counterparts(clause)
        for others in (near, (far for other in near for far in self.counterparts(other))):
            for other in sorted(others, key=lambda other: other.start or date.min, reverse=True):
                if self.standing(other, day) == "in_force":
                    return other
        return None

    def may_change(self, passage: Passage) -> bool:
        return is_dated(passage) or passage in self._linked

    def compare_all(self) -> None:
        """One side of every change is dated, and newer than the other unless that one has no date or ends."""
        oldest = min((passage.effective for passage in self._dated if passage.effective), default=None)
        self.compare(p for p in self._dated if p.effective != oldest or p.amends or p.clauses or p.expires)

    def compare_closely(self, passage: Passage) -> None:
        """For a passage that a search has found, and its counterparts. The local models may see more than words."""
        self.compare([passage])
        with self._lock:
            near = list(self._linked.get(passage, ()))
        self.compare(near)
        if passage not in self._read and self._may_be_replaced(whole(passage)):
            self._link([pair for pair in map(sides, rivals(passage, self.corpus)) if _is_link(*pair)])
        self._read.add(passage)

    def compare(self, passages: Iterable[Passage]) -> None:
        for passage in () if self.is_empty else passages:
            with self._lock:
                if passage not in self._disputes:
                    links, self._disputes[passage] = self._changes.get().find(passage)
                    self._link(links)

    def _may_be_replaced(self, old: Clause) -> bool:
        if old.effective:
            return old.effective < self._latest
        return any(whole(each).replaces(old) for each in self._dated)

    def _link(self, links: list[Link]) -> None:
        with self._lock:
            for one, other in links:
                if other not in self._links.get(one, ()):
                    self._links[one][other], self._links[other][one] = other.replaces(one), one.replaces(other)
                    self._linked[one.passage][other.passage] = self._linked[other.passage][one.passage] = None
                    self.links_found += 1  # last, as it is read without the lock


def challenge(one: Clause, other: Clause) -> Disagreement:
    return Disagreement(one.passage, other.passage, one.text, other.text, UNCONFIRMED)


def _is_challenge(one: Clause, other: Clause) -> bool:
    return one.challenges(other) or other.challenges(one)


def _is_settled(one: Clause, other: Clause) -> bool:
    return one.replaces(other) or other.replaces(one)


def _is_link(one: Clause, other: Clause) -> bool:
    """One replaces the other, or ends before it begins. An undated one is left to hold afterwards."""
    ends_first = (a.expires and (not b.start or a.expires < b.start) for a, b in ((one, other), (other, one)))
    return _is_settled(one, other) or any(ends_first)
