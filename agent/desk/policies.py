"""The handbook for reading: the documents that the viewer's questions search, and no others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import takewhile

from agent import clock
from agent.handbook import Handbook, Shelf, once_named
from agent.handbook.sections import Policy, PolicySection, policy_of
from agent.language.labels import covers
from agent.records import Standing
from agent.request import Request, checked_question
from rag.documents import Passage
from rag.tokens import terms

SECTIONS_FOUND = 12
TITLES_FOUND = 6


@dataclass(frozen=True)
class SectionHit:
    policy: Policy
    section: PolicySection
    text: str  # the passage that matched, as it is in force
    words: list[str]  # none if it is only near in meaning


@dataclass(frozen=True)
class OutOfForce:
    """A sentence of today's edition that does not hold today."""

    text: str
    standing: Standing
    start: date | None
    instead: SectionHit | None  # the rule that holds


class Policies:
    """An `office` leaves out the documents that are for other offices. It is a filter, and guards nothing."""

    def __init__(self, shelf: Shelf, handbook: Callable[[], Handbook]) -> None:
        self._shelf, self._handbook, self._today = shelf, handbook, clock.today()

    def listed(self, office: str = "") -> list[Policy]:
        """By title, with those that have ended last."""
        labels = self._labels_for(office)
        policies = (each for each in self._policies if each.file.options.label in labels)
        return sorted(policies, key=lambda each: (each.standing == "earlier", each.title.casefold()))

    @cached_property
    def top_folder(self) -> tuple[str, ...]:
        """The innermost folder that holds them all."""
        folders = {tuple(file.name.split("/")[:-1]) for file in self._shelf.in_use}
        shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
        return tuple(names[0] for names in shared)

    def find(self, name: str, edition: str = "") -> Policy | None:
        """Follow an address, even after a new version has renamed the file. `edition` is the id of its content."""
        if (file := once_named(name, self._shelf.in_use)) is None:
            return None
        policy = policy_of(file, self._today)
        return next((each for each in policy.editions if each.edition.id == edition), policy)

    def titled(self, query: str, office: str = "") -> list[Policy]:
        """The documents whose titles have all its words, the shortest title first."""
        typed, stems = query.casefold().strip(), set(terms(query))
        found = [
            each
            for each in self.listed(office)
            if each.title.casefold().startswith(typed) or (stems and stems.issubset(terms(each.title)))
        ]
        return sorted(found, key=lambda each: (each.standing == "earlier", len(each.title)))[:TITLES_FOUND]

    def search(self, query: str, office: str = "") -> list[SectionHit]:
        """The sections in force, the best first. No run is saved, and the query goes to no chat model."""
        labels = self._labels_for(office)
        found: dict[tuple[str, str], SectionHit] = {}
        query = checked_question(query)
        for hit in self._handbook().find(query, top=30, rerank=False, allow=lambda each: each.label in labels).hits:
            if place := self._place_of(hit.passage, hit.passage.text, hit.words):
                found.setdefault((place.policy.file.name, place.section.key), place)
        return list(found.values())[:SECTIONS_FOUND]

    def out_of_force(self, policy: Policy, section: PolicySection) -> list[OutOfForce]:
        """The sentences that an amendment has replaced, or that their own dates put at another time."""
        if policy.standing != "in_force" or (handbook := self._handbook()).timeline.is_empty:
            return []
        handbook.timeline.compare(section.passages)
        found = {}
        for clause in (clause for passage in section.passages for clause in handbook.out_of_force(passage)):
            standing = handbook.standing(clause)
            new = handbook.timeline.in_its_place(clause, handbook.day) if standing == "earlier" else None
            instead = self._place_of(new.passage, new.text) if new else None
            found[clause.text] = OutOfForce(clause.text, standing, clause.start, instead)
        return list(found.values())

    def request_about(self, policy: Policy, section: PolicySection, question: str, office: str = "") -> Request:
        """A question that names its section, for the section's office and on a day of its edition."""
        subject = " › ".join([policy.title, *section.path[-1:]])
        label, (first, last) = policy.file.options.label, policy.edition.period
        if label and not (office and covers(label, office)):
            office = next((each for each in self._shelf.choices if covers(label, each)), "")
        day = {"in_force": None, "coming": first, "earlier": last}[policy.standing]
        return Request(f"{subject}: {checked_question(question)}", label=office, as_of=day)

    @cached_property
    def _policies(self) -> list[Policy]:
        return [policy_of(file, self._today) for file in self._shelf.in_use]

    @cached_property
    def _by_edition(self) -> dict[tuple[str, str], Policy]:
        return {(each.edition.name, each.edition.id): each for each in self._policies}

    def _labels_for(self, office: str) -> set[str]:
        return {"", *(label for label in self._shelf.labels if covers(label, office))}

    def _place_of(self, passage: Passage, text: str, words: Sequence[str] = ()) -> SectionHit | None:
        policy = self._by_edition.get((passage.file, passage.document_id))
        section = policy.section_with(passage) if policy else None
        return SectionHit(policy, section, text, list(words)) if policy and section else None
