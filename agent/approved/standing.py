"""Whether HR would still stand by an approved answer: its sections are unchanged, and nothing new covers it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal
from weakref import WeakKeyDictionary

from agent import clock
from agent.approved.grounds import SEARCHED, as_clause, in_force, on_the_question
from agent.handbook import Handbook
from agent.handbook.sections import section_around
from agent.insights.wording import bare
from agent.language.labels import covers
from agent.language.wording import title
from agent.records import Source, as_source
from agent.store import ApprovedAnswer
from rag.documents import HEADING_SEPARATOR, Passage

State = Literal["in_use", "withheld", "hr_only", "coming", "ended"]
NEARBY = 20  # far more than are looked at later, as search ranks differently once its models are ready
REVIEWED_AFTER = timedelta(days=365)
WHOLE = 10**9  # characters

# Each page that HR opens asks about every answer, and a handbook's passages never change.
_new_rules = WeakKeyDictionary[object, dict[object, list[Passage]]]()


@dataclass(frozen=True)
class Change:
    """A reason to withhold an answer. With neither section, its yearly review is due."""

    before: Source | None = None
    after: Source | None = None

    @property
    def summary(self) -> str:
        if self.before and self.after:
            return f"“{title(self.after.heading)}” in {self.after.file} has changed."
        if self.before:
            return f"{self.before.file} no longer has “{title(self.before.heading)}”, or it is no longer in force."
        if self.after:
            return f"“{title(self.after.heading)}” in {self.after.file} now covers this question."
        return "It rests on no section, and has not been reviewed for a year."


@dataclass(frozen=True)
class Listed:
    """An approved answer as it stands today."""

    answer: ApprovedAnswer
    state: State
    changes: Sequence[Change] = ()  # for which it is withheld

    def to_json(self) -> dict[str, object]:
        answer = self.answer
        kept = answer.model_dump(mode="json", include={"id", "question", "since", "until", "approved_at"})
        return kept | {
            "answer": answer.text,
            "applies_to": answer.label,
            "status": self.state,
            "clauses": [clause.model_dump(include={"file", "heading", "text"}) for clause in answer.clauses],
            "wordings": answer.accepted[1:],
            "rejected": answer.rejected,
            "withheld_because": [change.summary for change in self.changes],
        }


def changes_to(answer: ApprovedAnswer, handbook: Handbook) -> list[Change]:
    """Return every reason to withhold the answer from a reader of this handbook."""
    if changes := changed_sections(answer, handbook):
        return changes
    changes = [Change(after=as_clause(as_source(each))) for each in _new_rules_on(answer, handbook)]
    return changes or ([Change()] if is_due_for_review(answer) else [])


def changed_sections(answer: ApprovedAnswer, handbook: Handbook) -> list[Change]:
    sections = answer.clauses if answer.sections is None else answer.sections
    return [change for section in sections if (change := _change_in(section, handbook))]


def is_due_for_review(answer: ApprovedAnswer) -> bool:
    first_day = max(clock.local(answer.approved_at).date(), answer.since or date.min)
    return not answer.clauses and clock.today() - first_day >= REVIEWED_AFTER


def sections_of(clauses: Iterable[Source], handbook: Handbook) -> list[Source]:
    """Return the section of each clause as it reads now. A clause that is not in force stands for its own."""
    placed = ((clause, in_force(clause, handbook)) for clause in clauses)
    sections = [(source and _section(source.file, source.heading, handbook)) or clause for clause, source in placed]
    return list({(each.file, each.heading, each.text): each for each in sections}.values())


def nearby(question: str, handbooks: Iterable[Handbook]) -> list[str]:
    """Return the digests of what the question finds."""
    hits = (hit for handbook in handbooks for hit in handbook.search(question, NEARBY, rerank=False))
    return sorted({_digest(hit.passage) for hit in hits})


def with_own_rule(answer: ApprovedAnswer, handbook: Handbook) -> list[str]:
    """Return the offices and groups that have a rule of their own where this answer is the one for everyone."""
    if answer.label or any(clause.label for clause in answer.clauses) or not any(handbook.corpus.labels):
        return []
    if not answer.clauses:
        return sorted({each.label for each in on_the_question(answer.question, handbook) if each.label})
    titles = {title(clause.heading) for clause in answer.clauses}
    same_title = [each for each in handbook.corpus.passages if each.label and title(each.heading) in titles]
    nearest = [hit.passage for hit in handbook.search(answer.question, 1, rerank=False)]
    return sorted({each.label for each in [*handbook.still_in_force(same_title), *nearest] if each.label})


def _change_in(section: Source, handbook: Handbook) -> Change | None:
    """A section may be reformatted, renumbered or moved, but never to a file for other people."""
    here = _section(section.file, section.heading, handbook)
    if here is None:
        headings = {(each.file, each.heading): each.label for each in handbook.corpus.passages}
        same_title = (place for place in headings if _name(place[1]) == _name(section.heading))
        places = [place for place in same_title if place[0] == section.file or headings[place] == section.label]
        moved = [each for place in places if (each := _section(*place, handbook))]
        here = next((each for each in moved if bare(each.text) == bare(section.text)), next(iter(moved), None))
    return None if here and bare(here.text) == bare(section.text) else Change(section, here)


def _section(file: str, heading: str, handbook: Handbook) -> Source | None:
    """Return what is in force of a section, with its subsections."""
    if not handbook.corpus.section(file, heading):
        return None
    under = heading + HEADING_SEPARATOR
    passages = [
        each
        for each in handbook.corpus.passages
        if each.file == file and (each.heading == heading or each.heading.startswith(under))
    ]
    openings: dict[tuple[str, str], Passage] = {}
    for passage in handbook.still_in_force(passages):
        openings.setdefault((passage.heading, passage.document_id), passage)
    texts = [
        f"{'' if each.heading == heading else title(each.heading)}\n{section_around(each, handbook, WHOLE).plain}"
        for each in openings.values()
    ]
    text = "\n".join(texts).strip()
    return Source(file=file, heading=heading, label=passages[0].label, text=text) if text else None


def _new_rules_on(answer: ApprovedAnswer, handbook: Handbook) -> list[Passage]:
    known, key = _new_rules.setdefault(handbook.timeline, {}), (answer.id, answer.approved_at, handbook.day)
    if key not in known:
        found = _search_for_new_rules(answer, handbook)
        if not found and handbook.models.enabled and not handbook.models.reader():
            return []  # the models may yet find one
        known[key] = found
    return known[key]


def _search_for_new_rules(answer: ApprovedAnswer, handbook: Handbook) -> list[Passage]:
    """Return the passages that cover its question and that HR could not have read when approving it."""
    own = [bare(each.text) for each in answer.sections or ()]

    def is_new(passage: Passage) -> bool:
        # Where an office has a rule of its own, only that office is affected: see `with_own_rule`.
        is_theirs = covers(passage.label, answer.label) if answer.label else not (passage.label and answer.clauses)
        is_own = any(all(bare(line) in text for line in passage.text.split("\n")) for text in own)
        return is_theirs and not is_own and _digest(passage) not in answer.nearby

    titles = {_name(each.heading) for each in answer.sections or ()}
    new = [hit.passage for hit in handbook.search(answer.question, SEARCHED, rerank=False) if is_new(hit.passage)]
    covering = on_the_question(answer.question, handbook) if new else []
    return [each for each in new if each in covering or _name(each.heading) in titles]


def _name(heading: str) -> str:
    return bare(title(heading).lstrip("0123456789. "))


def _digest(passage: Passage) -> str:
    return hashlib.sha256(bare(passage.text).encode()).hexdigest()[:12]
