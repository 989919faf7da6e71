"""What an approved answer rests on, and whether it stands: its sections are unchanged, and nothing new covers it."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Any, Literal, TypeVar
from weakref import WeakKeyDictionary

from agent import clock
from agent.answering.finder.question import query_for, questions_in
from agent.answering.finder.scorer import SURE, Scorer
from agent.checking.draft import check_draft
from agent.checking.judges import ReaderJudge
from agent.checking.numbers import unknown_numbers
from agent.checking.verifier import nearest_sentences
from agent.handbook import Handbook
from agent.handbook.dates.timeline import COMMON_HEADING
from agent.handbook.sections import section_around
from agent.insights.stale import Wordings, as_read_now, bare
from agent.language.dates import DATE
from agent.language.groups import other_leave
from agent.language.labels import covers
from agent.language.sentences import source_sentences
from agent.language.wording import plain_text, title
from agent.records import Claim, Source, as_source
from agent.store import ApprovedAnswer
from rag.documents import HEADING_SEPARATOR, Passage
from rag.tokens import terms

ON_THE_QUESTION = 0.75  # the share of its key words that a passage must have
ON_THE_MATTER = 0.5  # the same, where a model has also found the two related
TELLING = 4  # key words, from which a supported claim needs no help from its question
SEARCHED = 3
NEARBY = 20  # far more than are looked at later, as search ranks differently once its models are ready
REVIEWED_AFTER = timedelta(days=365)
WHOLE = 10**9  # characters
NUMBERING = "0123456789. "
_DATING = re.compile(rf"{DATE}|\d")

State = Literal["in_use", "withheld", "hr_only", "coming", "ended"]
Result = TypeVar("Result")

# By timeline. Each page that HR opens asks about every answer, and a handbook's passages never change.
_results = WeakKeyDictionary[object, dict[object, Any]]()


@dataclass(frozen=True)
class Revision:
    """A reason to withhold an answer. With neither section, its yearly review is due."""

    before: Source | None = None
    after: Source | None = None

    @property
    def summary(self) -> str:
        if self.before and self.after and bare(self.before.text) == bare(self.after.text):
            return f"{self.after.file} is now for {self.after.label} only."
        if self.before and self.after:
            return f"“{title(self.after.heading)}” in {self.after.file} has changed."
        if self.before:
            return f"{self.before.file} no longer has “{title(self.before.heading)}”, or it is no longer in force."
        if self.after:
            return f"“{title(self.after.heading)}” in {self.after.file} is new or changed, and may bear on it."
        return "It rests on no section, and has not been reviewed for a year."


@dataclass(frozen=True)
class Listed:
    """An approved answer as it stands today."""

    answer: ApprovedAnswer
    state: State
    changes: Sequence[Revision] = ()  # for which it is withheld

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


def grounds_of(question: str, text: str, handbooks: Sequence[Handbook]) -> tuple[list[Source], list[str]]:
    """Return the clauses behind HR's text, and the quotes that say otherwise, which HR may well intend.

    Each claim is traced to a sentence, in the first handbook that has one. No chat model is asked.
    A text that is too short, or too much in HR's own words, rests on what its question finds.
    """
    found: dict[str, Source] = {}
    disagreements: dict[str, str] = {}
    fallbacks: list[Passage] = []
    for handbook in handbooks:
        covering = on_the_question(question, handbook)
        fallbacks += covering
        checked = check_draft(text, handbook, ReaderJudge(handbook.models))
        sources = {source.n: source for source in checked.sources}
        for claim in checked.claims:
            settled = claim.text in found and not (claim.verdict == "supported" and claim.text in disagreements)
            source = sources.get(claim.source or 0)
            if settled or not (source and claim.quote and _rests_on(claim, source, question, covering)):
                continue
            found[claim.text] = as_clause(source, _whole_sentences(claim.quote, source.text))
            disagreements.pop(claim.text, None)
            if claim.failed:
                disagreements[claim.text] = claim.quote
    if found or not fallbacks:
        return list({clause.text: clause for clause in found.values()}.values()), list(disagreements.values())
    nearest = as_source(next((each for each in fallbacks if not unknown_numbers(text, [each.text])), fallbacks[0]))
    clause = as_clause(nearest, next((each for _, each in nearest_sentences(f"{question} {text}", [nearest])), ""))
    differs = any(map(str.isdigit, clause.text)) and unknown_numbers(text, [nearest.text, question])
    return [clause], [clause.text] if differs else []


def on_the_question(question: str, handbook: Handbook) -> list[Passage]:
    """Return the passages that cover the question: the clause finder's, and those that have nearly all its words."""
    found = []
    for first, *_ in questions_in(question, (), handbook.corpus):
        hits = handbook.search(query_for(first, handbook.corpus.index()))
        if (best := Scorer(handbook.corpus).best(first, [hits])) and best.probability:
            shared = coverage(first.text, best.passage.with_heading)
            found += [best.passage] if best.probability >= SURE or shared > ON_THE_MATTER else []
        passages = (hit.passage for hit in hits[:SEARCHED])
        found += [each for each in passages if coverage(first.text, each.with_heading) >= ON_THE_QUESTION]
    return [each for each in dict.fromkeys(found) if not other_leave(question, each.with_heading)]


def nearest_passages(question: str, text: str, handbook: Handbook) -> list[Source]:
    """Return the passages that HR's own words may restate. Any may be on another matter, so none is cited."""
    hits = [hit for query in (question, f"{question} {text}") for hit in handbook.search(query, SEARCHED)]
    return list(map(as_source, dict.fromkeys(hit.passage for hit in hits)))


def _rests_on(claim: Claim, source: Source, question: str, covering: Sequence[Passage]) -> bool:
    """A claim is set beside the nearest sentence, which may be on another matter."""
    is_covering = any((each.file, each.heading) == (source.file, source.heading) for each in covering)
    rule = f"{source.heading} {claim.quote}"
    if claim.verdict == "supported":  # a bare "Up to 6 months" resembles any rule with a figure
        return is_covering or len(_key_words(claim.text)) >= TELLING or coverage(question, rule) > ON_THE_MATTER
    if claim.verdict == "unsupported" and not unknown_numbers(claim.text, [source.text]):
        return False
    if is_covering:
        return len(_key_words(claim.text)) < 2 or coverage(claim.text, rule) >= ON_THE_MATTER
    return len(_key_words(claim.text)) >= TELLING and coverage(claim.text, rule) == 1


def _key_words(text: str) -> set[str]:
    return {term for term in terms(text) if not term[0].isdigit()}


def coverage(question: str, rule: str) -> float:
    """The share of the question's key words that the rule has."""
    wanted = _key_words(question)
    return len(wanted.intersection(terms(rule))) / len(wanted) if wanted else 0


def as_clause(source: Source, text: str = "") -> Source:
    return Source(file=source.file, heading=source.heading, label=source.label, text=text or source.plain)


def in_force(clause: Source, handbook: Handbook) -> Source | None:
    """The passage that says it on the handbook's day. It may have moved, but never to a file for other people."""
    sentences = [each for each in source_sentences(clause.text) if bare(each)]
    same_file = handbook.corpus.file(clause.file)
    # The same words may stand in another section, for something else.
    places = [each for each in same_file if each.heading == clause.heading] or same_file
    places = places or [each for each in handbook.corpus.passages if each.label == clause.label]
    sentences = [as_read_now(each, places) for each in sentences]
    wanted = list(map(bare, sentences))
    holding = [each for each in places if any(sentence in bare(each.text) for sentence in wanted)]
    current = handbook.still_in_force(holding)
    return as_source(current[0]) if current and all(map(Wordings(current).holds, sentences)) else None


def _whole_sentences(quote: str, text: str) -> str:
    """A quote may be part of a sentence, or run over several."""
    sentences = [each for each in source_sentences(text) if bare(each)]
    return "\n".join(each for each in sentences if bare(quote) in bare(each) or bare(each) in bare(quote))


def changes_to(answer: ApprovedAnswer, handbook: Handbook) -> list[Revision]:
    """Return every reason to withhold the answer from a reader of this handbook."""
    if changes := changed_sections(answer, handbook):
        return changes
    known, key = _results.setdefault(handbook.timeline, {}), (answer.id, answer.approved_at, handbook.day)
    new_rules = known[key] if key in known else _new_rules_on(answer, handbook)
    if new_rules or not handbook.models.enabled or handbook.models.reader():  # or else the models may yet find one
        known[key] = new_rules
    changes = [Revision(after=as_clause(as_source(each))) for each in new_rules]
    return changes or ([Revision()] if is_due_for_review(answer) else [])


def changed_sections(answer: ApprovedAnswer, handbook: Handbook) -> list[Revision]:
    """A section may be reformatted, renumbered or moved, but must still apply to all who get the answer."""
    changes = []
    for section in answer.clauses if answer.sections is None else answer.sections:
        here = _cached(_section, handbook, section.file, section.heading)
        here = here or _cached(_moved_section, handbook, section.file, section.heading, section.label, section.text)
        readers = answer.label or section.label
        is_theirs = here and (covers(here.label, readers) if readers else not here.label)
        if not (here and is_theirs and bare(here.text) == bare(section.text)):
            changes.append(Revision(section, here))
    return changes


def is_due_for_review(answer: ApprovedAnswer) -> bool:
    return not answer.clauses and clock.today() - answer.first_day >= REVIEWED_AFTER


def sections_of(clauses: Iterable[Source], handbook: Handbook) -> list[Source]:
    """Return the section of each clause as it reads now. A clause that is not in force stands for its own."""
    placed = ((clause, in_force(clause, handbook)) for clause in clauses)
    sections = [(now and _cached(_section, handbook, now.file, now.heading)) or clause for clause, now in placed]
    return list({(each.file, each.heading, each.text): each for each in sections}.values())


def nearby(question: str, sections: Sequence[Source], handbooks: Collection[Handbook]) -> list[str]:
    """Return digests of what the question finds, of sentences that bear on its sections, and of their files' titles."""
    digests = set[str]()
    for handbook in handbooks:
        digests.update(_digest(hit.passage.text) for hit in handbook.search(question, NEARBY, rerank=False))
        for section in sections:
            digests.update(_digest(sentence) for sentence, _ in _bearing_on(section, handbook))
            headings = {each.heading for each in handbook.corpus.file(section.file)}
            digests.update(_digest(name) for heading in headings for name in _titles(heading))
    return sorted(digests)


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


def _cached(work: Callable[..., Result], handbook: Handbook, *texts: str) -> Result:
    """Return `work(handbook, *texts)`, which holds for a day, or until a sentence turns out to be replaced."""
    known, key = _results.setdefault(handbook.timeline, {}), (work, *texts)
    valid_for, entry = (handbook.day, handbook.timeline.links_found), known.get(key)
    if not entry or entry[0] != valid_for:
        known[key] = entry = valid_for, work(handbook, *texts)
    return entry[1]


def _moved_section(handbook: Handbook, file: str, heading: str, label: str, text: str) -> Source | None:
    """Return a section of the same title, in that file or one with that label; if any, one that has that text."""
    headings = {(each.file, each.heading): each.label for each in handbook.corpus.passages}
    same_title = (place for place in headings if _name(place[1]) == _name(heading))
    places = [place for place in same_title if place[0] == file or headings[place] == label]
    moved = [each for place in places if (each := _section(handbook, *place))]
    return next((each for each in moved if bare(each.text) == bare(text)), next(iter(moved), None))


def _section(handbook: Handbook, file: str, heading: str) -> Source | None:
    """Return what is in force of a section, with its subsections."""
    if not handbook.corpus.section(file, heading):
        return None
    under = heading + HEADING_SEPARATOR
    passages = [each for each in handbook.corpus.file(file) if (each.heading + HEADING_SEPARATOR).startswith(under)]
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
    """Return the passages that cover its question or bear on its section, and that HR could not have read then."""
    sections, seen = answer.sections or (), set(answer.nearby)

    def is_new(passage: Passage, text: str) -> bool:
        if _digest(text) in seen:
            return False
        # Where an office has a rule of its own, only that office is affected: see `with_own_rule`.
        is_theirs = covers(passage.label, answer.label) if answer.label else not (passage.label and answer.clauses)
        return is_theirs and not any(all(bare(line) in bare(own.text) for line in text.split("\n")) for own in sections)

    titles = {_name(each.heading) for each in sections}
    found = [hit.passage for hit in handbook.search(answer.question, SEARCHED, rerank=False)]
    new = [each for each in found if is_new(each, each.text)]
    covering = on_the_question(answer.question, handbook) if new else []
    if not answer.clauses:  # HR wrote it for want of any rule, so a likely one is worth their look
        covering += [each for each in found[:1] if coverage(answer.question, each.with_heading) >= ON_THE_MATTER]
    new = [each for each in new if each in covering or _name(each.heading) in titles]
    for section in sections:
        new += [passage for sentence, passage in _bearing_on(section, handbook) if is_new(passage, sentence)]
        # The titles above it and that of the next section may say "Withdrawn" or "Update".
        passages, name = handbook.still_in_force(handbook.corpus.file(section.file)), _name(section.heading)
        own = [i for i, each in enumerate(passages) if name in map(_name, each.heading.split(HEADING_SEPARATOR))]
        around = passages[own[-1] : own[-1] + 2] if own else []
        new += [each for each in around if not seen.issuperset(map(_digest, _titles(each.heading)))]
    return list(dict.fromkeys(new))


def _bearing_on(section: Source, handbook: Handbook) -> Iterator[tuple[str, Passage]]:
    """Yield the sentences outside a section that could make an exception to it."""
    yield from _cached(_mentions, handbook, title(section.heading).lstrip(NUMBERING).casefold())
    path = section.heading.split(HEADING_SEPARATOR)
    for depth in range(len(path)):
        yield from _cached(_preamble, handbook, section.file, HEADING_SEPARATOR.join(path[:depth]))


def _preamble(handbook: Handbook, file: str, heading: str) -> list[tuple[str, Passage]]:
    """Return the sentences directly under a heading, without each edition's number and date, which change no rule."""
    passages = handbook.still_in_force(handbook.corpus.section(file, heading))
    return [(_DATING.sub("", plain_text(text)), each) for each in passages for text in source_sentences(each.text)]


def _mentions(handbook: Handbook, name: str) -> list[tuple[str, Passage]]:
    """Return each sentence in force that has a section's title in it, as an exception made elsewhere mostly does."""
    if COMMON_HEADING.match(name) or (wanted := _padded_terms(name)).isspace():
        return []
    holding = handbook.still_in_force([each for each in handbook.corpus.passages if wanted in _padded_terms(each.text)])
    sentences = ((sentence, passage) for passage in holding for sentence in source_sentences(passage.text))
    return [(sentence, passage) for sentence, passage in sentences if wanted in _padded_terms(sentence)]


@lru_cache(maxsize=50_000)
def _padded_terms(text: str) -> str:
    return f" {' '.join(terms(text))} "


@lru_cache(maxsize=20_000)
def _titles(heading: str) -> list[str]:
    return [_DATING.sub("", each) for each in heading.split(HEADING_SEPARATOR)]


def _name(heading: str) -> str:
    return bare(title(heading).lstrip(NUMBERING))


@lru_cache(maxsize=50_000)
def _digest(text: str) -> str:
    return hashlib.sha256(bare(text).encode()).hexdigest()[:12]
