"""A sentence with its dates, and which of two on the same matter gives way."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from agent.handbook.conflicts import Disagreement
from agent.language.sentences import split
from agent.language.wording import wording
from agent.records import Standing
from rag.documents import Passage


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


def clause_at(passage: Passage, quote: str) -> Clause:
    clauses = clauses_of(passage)
    exact = next((clause for clause in clauses if quote in clause.text), None)
    return exact or next((clause for clause in clauses if clause.is_in(quote)), None) or _clause(passage, quote)


def sides(disagreement: Disagreement) -> tuple[Clause, Clause]:
    return (
        clause_at(disagreement.first, disagreement.first_quote),
        clause_at(disagreement.second, disagreement.second_quote),
    )


def is_conflict(disagreement: Disagreement, day: date) -> bool:
    """Both sides are within their dates on this day, and neither replaces the other."""
    one, other = sides(disagreement)
    return one.standing(day) == other.standing(day) == "in_force" and not (one.replaces(other) or other.replaces(one))


def _clause(passage: Passage, text: str) -> Clause:
    for own in passage.clauses:
        if own.text in text:
            return Clause(passage, text, own.effective, min(filter(None, [own.expires, passage.expires]), default=None))
    return Clause(passage, text, passage.effective, passage.expires)
