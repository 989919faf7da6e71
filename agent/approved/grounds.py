"""What an approved answer rests on, and whether it stands: its sections are unchanged, and nothing new covers it."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal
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
from agent.insights.wording import Wordings, as_read_now, bare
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


@dataclass(frozen=True)
class Grounds:
    clauses: list[Source]
    disagreements: list[str]  # where the handbook says otherwise, which HR may well intend


def grounds_of(question: str, text: str, handbooks: Sequence[Handbook]) -> Grounds:
    """Trace each claim of HR's text to a sentence, in the first handbook that has one. No chat model is asked.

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
                disagreements[claim.text] = f"It says: “{claim.quote}”"
    if found or not fallbacks:
        return Grounds(list({clause.text: clause for clause in found.values()}.values()), list(disagreements.values()))
    nearest = as_source(next((each for each in fallbacks if not unknown_numbers(text, [each.text])), fallbacks[0]))
    clause = as_clause(nearest, next((each for _, each in nearest_sentences(f"{question} {text}", [nearest])), ""))
    differs = _has_figure(clause.text) and unknown_numbers(text, [nearest.text, question])
    return Grounds([clause], [f"It says: “{clause.text}”"] if differs else [])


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


def _has_figure(text: str) -> bool:
    return any(map(str.isdigit, text))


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
    passages = handbook.corpus.passages
    same_file = handbook.corpus.file(clause.file)
    # The same words may stand in another section, for something else.
    places = [each for each in same_file if each.heading == clause.heading] or same_file
    places = places or [each for each in passages if each.label == clause.label]
    sentences = [as_read_now(each, places) for each in sentences]
    wanted = list(map(bare, sentences))
    holding = [each for each in places if any(sentence in bare(each.text) for sentence in wanted)]
    current = handbook.still_in_force(holding)
    return as_source(current[0]) if current and all(map(Wordings(current).holds, sentences)) else None


def _whole_sentences(quote: str, text: str) -> str:
    """A quote may be part of a sentence, or run over several."""
    sentences = [each for each in source_sentences(text) if bare(each)]
    return "\n".join(each for each in sentences if bare(quote) in bare(each) or bare(each) in bare(quote))


State = Literal["in_use", "withheld", "hr_only", "coming", "ended"]
NEARBY = 20  # far more than are looked at later, as search ranks differently once its models are ready
REVIEWED_AFTER = timedelta(days=365)
WHOLE = 10**9  # characters
_DATING = re.compile(rf"{DATE}|\d")

# Each page that HR opens asks about every answer, and a handbook's passages never change.
_holding = WeakKeyDictionary[object, dict[str, list[Passage]]]()
_new_rules = WeakKeyDictionary[object, dict[object, list[Passage]]]()
_changes = WeakKeyDictionary[object, tuple[int, dict[object, "Revision | None"]]]()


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


def changes_to(answer: ApprovedAnswer, handbook: Handbook) -> list[Revision]:
    """Return every reason to withhold the answer from a reader of this handbook."""
    if changes := changed_sections(answer, handbook):
        return changes
    changes = [Revision(after=as_clause(as_source(each))) for each in _new_rules_on(answer, handbook)]
    return changes or ([Revision()] if is_due_for_review(answer) else [])


def changed_sections(answer: ApprovedAnswer, handbook: Handbook) -> list[Revision]:
    sections = answer.clauses if answer.sections is None else answer.sections
    timeline, changes = handbook.timeline, []
    links, known = _changes.get(timeline, (None, {}))
    if links != timeline.links_found:  # a sentence may have turned out to be replaced
        _changes[timeline] = _, known = timeline.links_found, {}
    for section in sections:
        key = section.file, section.heading, section.label, section.text, answer.label, handbook.day
        if key not in known:
            known[key] = _change_in(section, answer.label, handbook)
        changes.append(known[key])
    return list(filter(None, changes))


def is_due_for_review(answer: ApprovedAnswer) -> bool:
    first_day = max(clock.local(answer.approved_at).date(), answer.since or date.min)
    return not answer.clauses and clock.today() - first_day >= REVIEWED_AFTER


def sections_of(clauses: Iterable[Source], handbook: Handbook) -> list[Source]:
    """Return the section of each clause as it reads now. A clause that is not in force stands for its own."""
    placed = ((clause, in_force(clause, handbook)) for clause in clauses)
    sections = [(source and _section(source.file, source.heading, handbook)) or clause for clause, source in placed]
    return list({(each.file, each.heading, each.text): each for each in sections}.values())


def nearby(question: str, sections: Sequence[Source], handbooks: Collection[Handbook]) -> list[str]:
    """Return digests of what the question finds, of sentences that bear on its sections, and of their files' titles."""
    hits = (hit for handbook in handbooks for hit in handbook.search(question, NEARBY, rerank=False))
    sentences = (sentence for handbook in handbooks for sentence, _ in _bearing_on(sections, handbook))
    files = {each.file for each in sections}
    headings = {each.heading for handbook in handbooks for file in files for each in handbook.corpus.file(file)}
    titles = (name for heading in headings for name in _titles(heading))
    return sorted({*(_digest(hit.passage.text) for hit in hits), *map(_digest, [*sentences, *titles])})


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


def _change_in(section: Source, label: str, handbook: Handbook) -> Revision | None:
    """A section may be reformatted, renumbered or moved, but must still apply to all who get the answer."""
    here = _section(section.file, section.heading, handbook)
    if here is None:
        headings = {(each.file, each.heading): each.label for each in handbook.corpus.passages}
        same_title = (place for place in headings if _name(place[1]) == _name(section.heading))
        places = [place for place in same_title if place[0] == section.file or headings[place] == section.label]
        moved = [each for place in places if (each := _section(*place, handbook))]
        here = next((each for each in moved if bare(each.text) == bare(section.text)), next(iter(moved), None))
    readers = label or section.label
    is_theirs = here and (covers(here.label, readers) if readers else not here.label)
    return None if here and is_theirs and bare(here.text) == bare(section.text) else Revision(section, here)


def _section(file: str, heading: str, handbook: Handbook) -> Source | None:
    """Return what is in force of a section, with its subsections."""
    if not handbook.corpus.section(file, heading):
        return None
    under = heading + HEADING_SEPARATOR
    passages = [
        each for each in handbook.corpus.file(file) if each.heading == heading or each.heading.startswith(under)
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
    """Return the passages that cover its question or bear on its section, and that HR could not have read then."""
    own = [bare(each.text) for each in answer.sections or ()]

    def is_new(passage: Passage, text: str) -> bool:
        # Where an office has a rule of its own, only that office is affected: see `with_own_rule`.
        is_theirs = covers(passage.label, answer.label) if answer.label else not (passage.label and answer.clauses)
        is_own = any(all(bare(line) in section for line in text.split("\n")) for section in own)
        return is_theirs and not is_own and _digest(text) not in answer.nearby

    titles = {_name(each.heading) for each in answer.sections or ()}
    found = [hit.passage for hit in handbook.search(answer.question, SEARCHED, rerank=False)]
    new = [each for each in found if is_new(each, each.text)]
    covering = on_the_question(answer.question, handbook) if new else []
    if not answer.clauses:  # HR wrote it for want of any rule, so a likely one is worth their look
        covering += [each for each in found[:1] if coverage(answer.question, each.with_heading) >= ON_THE_MATTER]
    new = [each for each in new if each in covering or _name(each.heading) in titles]
    new += [passage for sentence, passage in _bearing_on(answer.sections or (), handbook) if is_new(passage, sentence)]
    around = _titles_around(answer.sections or (), handbook)
    new += [passage for name, passage in around if _digest(name) not in answer.nearby]
    return list(dict.fromkeys(new))


def _titles_around(sections: Sequence[Source], handbook: Handbook) -> Iterator[tuple[str, Passage]]:
    """Yield the titles above each section and that of the next one, such as "Withdrawn" or "Update"."""
    for section in sections:
        passages = handbook.still_in_force(handbook.corpus.file(section.file))
        name = _name(section.heading)
        own = [i for i, each in enumerate(passages) if name in map(_name, each.heading.split(HEADING_SEPARATOR))]
        for passage in passages[own[-1] : own[-1] + 2] if own else ():
            yield from ((each, passage) for each in _titles(passage.heading))


def _titles(heading: str) -> list[str]:
    return [_DATING.sub("", each) for each in heading.split(HEADING_SEPARATOR)]


def _bearing_on(sections: Sequence[Source], handbook: Handbook) -> Iterator[tuple[str, Passage]]:
    """Yield the sentences outside these sections that could make an exception to them."""
    yield from _mentions(sections, handbook)
    for section in sections:
        path = section.heading.split(HEADING_SEPARATOR)
        for depth in range(len(path)):
            above = handbook.corpus.section(section.file, HEADING_SEPARATOR.join(path[:depth]))
            for passage in handbook.still_in_force(above):
                # Each edition has its own number and date there, and they change no rule.
                yield from ((_DATING.sub("", plain_text(each)), passage) for each in source_sentences(passage.text))


def _mentions(sections: Sequence[Source], handbook: Handbook) -> Iterator[tuple[str, Passage]]:
    """Yield each sentence in force that has a section's title in it, as an exception made elsewhere mostly does."""
    for name in {title(each.heading).lstrip("0123456789. ").casefold() for each in sections}:
        if COMMON_HEADING.match(name) or (wanted := _padded_terms(name)).isspace():
            continue
        if wanted not in (holding := _holding.setdefault(handbook.timeline, {})):
            holding[wanted] = [each for each in handbook.corpus.passages if wanted in _padded_terms(each.text)]
        for passage in handbook.still_in_force(holding[wanted]):
            yield from ((each, passage) for each in _sentences_with(wanted, passage.text))


@lru_cache(maxsize=20_000)
def _sentences_with(padded_terms: str, text: str) -> list[str]:
    return [each for each in source_sentences(text) if padded_terms in _padded_terms(each)]


@lru_cache(maxsize=50_000)
def _padded_terms(text: str) -> str:
    return f" {' '.join(terms(text))} "


def _name(heading: str) -> str:
    return bare(title(heading).lstrip("0123456789. "))


def _digest(text: str) -> str:
    return hashlib.sha256(bare(text).encode()).hexdigest()[:12]
