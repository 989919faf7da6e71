"""Add to a finished answer its effective date, any earlier or coming rule, and any conflict. Rules write them all."""

from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from agent.answering.finder.reasoner import ClauseFinder
from agent.answering.reasoner import Situation, concluding, note, quote
from agent.checking.verifier import quoted_claims
from agent.events import Concluded, Event
from agent.handbook.conflicts import Disagreement, rivals
from agent.handbook.dates.timeline import Clause, clauses_of, is_conflict, sides
from agent.handbook.handbook import Handbook
from agent.handbook.sections import passages_of
from agent.language.dates import spelt
from agent.language.translator import Translator
from agent.language.wording import count, uncited, unmarked, wording
from agent.records import (
    CITATION,
    SEARCH_HANDBOOK,
    SEARCH_OTHER_DATES,
    AnswerPart,
    Conflict,
    Run,
    Source,
    Standing,
    Step,
    as_source,
    cited_numbers,
    written,
)
from agent.tools.handbook import HandbookTools, queries_in
from rag.documents import Passage

MOST_CONFLICTS = 3
Cited = list[tuple[Clause, Source]]

# The outcomes that rest on what the documents say, or do not say.
FROM_THE_DOCUMENTS = ("answered", "not_covered", "unverified")

AS_GOOD = 0.05  # a sentence this near the best, as a share of the spread of its passage's scores, answers as well


def unavailable_note(message: str) -> AnswerPart:
    """It names no file, as HR may pass its own answer on."""
    return AnswerPart(kind="note", text=Translator(message, "documents")("unavailable"), role="unavailable")


def with_caveats(conclusion: Concluded, situation: Situation, handbook: Handbook, lacks_a_document: bool) -> Concluded:
    """Add what holds for the whole run, so that a report says it once."""
    if conclusion.outcome not in FROM_THE_DOCUMENTS:
        return conclusion
    message, contact = situation.question, situation.hr_contact
    if conclusion.outcome == "not_covered" and contact not in conclusion.answer and not situation.route:
        label = Translator(message, "people")("contact")
        conclusion = conclusion.adding(AnswerPart(kind="note", label=label, text=contact))
    if lacks_a_document:
        conclusion = conclusion.adding(unavailable_note(message))
    # A question does not wait for a download or a long indexing.
    used_the_handbook = situation.sources or conclusion.outcome == "not_covered"
    if used_the_handbook and not (handbook.models.wait or handbook.corpus.status().ready):
        conclusion = conclusion.adding(note(Translator(message, "quotes")("provisional")))
    return conclusion


class Notes:
    """For one question or task, with any reasoner. It adds to the run's `sources` and `conflicts`."""

    def __init__(self, tools: HandbookTools, run: Run, situation: Situation, dismissed: Collection[str]) -> None:
        self._tools = tools
        self._dismissed = dismissed
        self._handbook = tools.handbook
        self._run = run
        self._situation = situation
        self._say = Translator(situation.question, "dates")
        self._dated = not tools.handbook.timeline.is_empty

    def added_to(self, conclusion: Concluded, elsewhen: Sequence[Clause], with_conflicts: bool) -> Concluded:
        """`elsewhen` are the clauses of other dates that answer the question."""
        if conclusion.outcome not in FROM_THE_DOCUMENTS:
            return conclusion
        successors = {clause: self._handbook.timeline.in_its_place(clause, self._handbook.day) for clause in elsewhen}
        lapsed = [clause for clause, current in successors.items() if not current]
        in_force = dict.fromkeys([*successors.values(), *self._amendments(conclusion)])
        missed = [current for current in in_force if current and not current.is_in(conclusion.answer)]
        conclusion = self._with_what_was_missed(conclusion, missed, lapsed)
        cited = self._cited(conclusion)
        parts = [*conclusion.parts, *self._dates(cited), *self._other_times(cited, lapsed)]
        if with_conflicts and (disputed := self._conflicts(cited)):
            parts = self._with_conflict(parts, disputed, {source.n for _, source in cited})
        return replace(conclusion, parts=parts)

    def _amendments(self, conclusion: Concluded) -> Iterator[Clause | None]:
        """A section that is quoted whole lacks its replaced sentences. Yield what stands in the place of each."""
        handbook = self._handbook
        for source in self._situation.cited(conclusion.answer):
            if self._dated and not source.marked:
                section = handbook.corpus.section(source.file, source.heading)
                clauses = (each for p in section if p.document_id == source.document_id for each in clauses_of(p))
                replaced = (clause for clause in clauses if handbook.standing(clause) == "earlier")
                yield from (handbook.timeline.in_its_place(clause, handbook.day) for clause in replaced)

    def _with_what_was_missed(self, conclusion: Concluded, missed: list[Clause], lapsed: list[Clause]) -> Concluded:
        """Where a clause of another time answers best, the one in its place must be given. Some have none."""
        is_draft = any(part.role == "draft" for part in conclusion.parts)  # a model's own reply stays
        if missed and not is_draft and conclusion.outcome != "unverified":
            quotes = [quote(self._quote(clause)) for clause in missed]
            parts = [*quotes, *conclusion.parts] if conclusion.claims else quotes
            claims = [claim for clause in missed for claim in quoted_claims(self._source(clause), [clause.text])]
            return replace(conclusion, outcome="answered", parts=parts, claims=[*claims, *conclusion.claims])
        if not lapsed or conclusion.outcome != "not_covered":
            return conclusion
        none = self._say("none_in_force", day=self._handbook.day)
        if is_draft:
            return conclusion.adding(note(none))
        notes = [part for part in conclusion.parts if part.kind == "note"]
        return replace(conclusion, parts=[concluding(none), *notes])

    def _cited(self, conclusion: Concluded) -> Cited:
        """The clauses that the answer rests on: the marked ones, or else all of a source that it cites."""
        numbers, cited = cited_numbers(conclusion.answer), []
        for source in (source for n in numbers for source in self._situation.sources if source.n == n):
            within = (clause for passage in passages_of(source, self._handbook) for clause in clauses_of(passage))
            clauses = [clause for clause in within if clause.text in source.plain]
            marked = [clause for clause in clauses if any(map(clause.is_in, source.marked))]
            cited += [(clause, source) for clause in marked or clauses]
        return cited

    def _dates(self, cited: Cited) -> list[AnswerPart]:
        periods: dict[str, dict[int, None]] = {}
        for clause, source in cited:
            first, last = clause.effective, clause.expires
            if first or last:
                phrase = "effective_until" if first and last else "effective" if first else "in_force_until"
                periods.setdefault(self._say(phrase, first=first, last=last), {})[source.n] = None
        stop = self._say("full_stop")
        lines = [f"{period}{stop} {''.join(f'[{n}]' for n in numbers)}" for period, numbers in periods.items()]
        if cited and self._run.as_of and self._dated:
            lines.append(self._say("as_of", day=self._run.as_of))
        return [note(" ".join(lines))] if lines else []

    def _other_times(self, cited: Cited, lapsed: list[Clause]) -> Iterator[AnswerPart]:
        """Of each clause, the last before it and the next after it."""
        handbook = self._handbook
        others: dict[Clause, date | None] = {clause: clause.expires for clause in lapsed}  # with its last day
        for clause, _ in cited:
            differing = [c for c in handbook.timeline.counterparts(clause) if c.wording != clause.wording]
            differing = [other for other in differing if not other.start or other.start <= (other.expires or date.max)]
            if earlier := [other for other in differing if handbook.standing(other) == "earlier"]:
                last = max(earlier, key=lambda other: other.start or date.min)
                eve = clause.start - timedelta(days=1) if clause.start and clause.replaces(last) else None
                others[last] = min(filter(None, [last.expires, eve]), default=None)
            if coming := [other for other in differing if handbook.standing(other) == "coming"]:
                following = min(coming, key=lambda other: other.start or date.max)
                others[following] = following.expires
        for other, last_day in others.items():
            standing, days = handbook.standing(other), {"from": other.start, "until": last_day}
            when = " ".join(self._say(word, day=day) for word, day in days.items() if day)
            label = f"{self._say(standing)} ({when}):" if when else f"{self._say(standing)}:"
            yield AnswerPart(kind="note", label=label, text=self._quote(other, standing, last_day), role="other_time")

    def _conflicts(self, cited: Cited) -> Cited:
        """Each side of each conflict."""
        handbook = self._handbook
        quotes: dict[Passage, list[str]] = {}
        for clause, _ in cited:
            quotes.setdefault(clause.passage, []).append(clause.text)
        found: dict[str, Disagreement] = {}
        for passage, texts in quotes.items():
            for each in rivals(passage, handbook.corpus, texts):
                found.setdefault(each.key, each)  # the side that is cited first stands first
        for clause, _ in cited:
            disputes = handbook.timeline.disputes(clause.passage)
            found |= {each.key: each for each in disputes if clause.is_in(each.first_quote)}
        found = {key: each for key, each in found.items() if key not in self._dismissed}
        paired = [{each.first.document_id, each.second.document_id} for each in found.values()]
        for each in handbook.challenges([clause for clause, _ in cited], self._situation.question):
            if {each.first.document_id, each.second.document_id} not in paired:
                found[each.key] = each
        conflicts = (each for each in found.values() if is_conflict(each, handbook.day))
        in_force = [each for each in conflicts if all(handbook.standing(side) == "in_force" for side in sides(each))]
        disputed = []
        for disagreement in in_force[:MOST_CONFLICTS]:
            one, other = sides(disagreement)
            order = -1 if other.challenges(one) else 1  # the newer first
            pair = [(side, self._source(side)) for side in (one, other)[::order]]
            numbers = [source.n for _, source in pair]
            if not any(set(known.sources) == set(numbers) for known in self._run.conflicts):
                said_there = [disagreement.first_quote, disagreement.second_quote][::order]
                self._run.conflicts.append(Conflict(sources=numbers, note=disagreement.note, quotes=said_there))
            disputed += pair
        return disputed

    def _with_conflict(self, parts: list[AnswerPart], disputed: Cited, cited: set[int]) -> list[AnswerPart]:
        warning = self._say("conflict")
        # A rule that may have been replaced must not be read before the newer one.
        is_challenge = any(one.challenges(other) for one, _ in disputed for other, _ in disputed)
        if is_challenge or not all(source.n in cited and side.is_in(written(parts)) for side, source in disputed):
            lines = [f"- {uncited(source.file)}: {self._quote(side)}" for side, source in disputed]
            warning = "\n".join([warning, *dict.fromkeys(lines)])
            # A quotation that is just one of the sides would stand above the warning as if it held.
            listed = {side.wording for side, _ in disputed}
            rest = [
                part for part in parts if part.kind != "quote" or wording(CITATION.sub("", part.text)) not in listed
            ]
            if is_challenge or (rest != parts and not any(part.kind == "quote" for part in rest)):
                return [note(warning), *(part for part in rest if part.role != "by_group")]
        # Two offices' rules that are in conflict are no variants to choose from.
        if cited <= {source.n for _, source in disputed}:
            for place, part in enumerate(parts):
                if part.role == "by_group":
                    return [*parts[:place], note(warning), *parts[place + 1 :]]
        return [*parts, note(warning)]

    def _quote(self, clause: Clause, standing: Standing = "in_force", last_day: date | None = None) -> str:
        return f"{uncited(unmarked(clause.text))} [{self._source(clause, standing, last_day).n}]"

    def _source(self, clause: Clause, standing: Standing = "in_force", last_day: date | None = None) -> Source:
        """Of a passage of another time, only the clause is kept, as the rest of it may be in force."""
        if standing == "in_force":
            passage = self._handbook.current(clause.passage) or clause.passage
            source = self._situation.number(self._tools.section_of(passage))
            source.mark(clause.text)
            return source
        dates = {"effective": clause.start, "expires": last_day, "standing": standing}
        return self._situation.number(as_source(clause.passage).model_copy(update={"text": clause.text, **dates}))


def search_other_dates(
    situation: Situation, handbook: Handbook, finder: ClauseFinder
) -> Generator[Event, None, list[Clause]]:
    """Repeat the first search, for rules that have ended or are to come. They are no evidence for a reasoner."""
    searches = (step for step in situation.steps if step.action == SEARCH_HANDBOOK and step.status == "done")
    if not (first := next(searches, None)) or not handbook.has_other_times:
        return []
    if situation.interpretation.sure and "?" not in situation.asked:  # an account of harm that asks about no rule
        return []
    query = queries_in(first.input)[0]
    thought = Translator(situation.question, "dates")("think_other_dates")
    step = Step(kind="dates", thought=thought, by="rules", action=SEARCH_OTHER_DATES, input=query)
    yield situation.begin(step)
    answering = _answering_at_any_time(query, situation, handbook, finder)
    found = [each for each in answering if handbook.standing(each) != "in_force" and not handbook.still_says(each)]
    rules = f"{count(len(found), 'rule')} on this, not in force on {spelt(handbook.day)}."
    summary = rules if found else "No rule of another time answers this better."
    step.observation = "\n\n".join([summary, *(f"{clause.passage.file}: {clause.text}" for clause in found)])
    yield situation.finish(step, summary)
    return found


def _answering_at_any_time(query: str, situation: Situation, handbook: Handbook, finder: ClauseFinder) -> list[Clause]:
    """The sentences that the clause finder would mark first if dates played no part."""
    hits = handbook.find_at_any_time(query)
    question = finder.questions(situation)[0][0]
    if not (best := finder.scorer.best(question, [hits])) or not best.probability:
        return []
    scores = best.features.sentence_scores(question, best.passage.heading, best.passage.text)
    least = max(scores) - AS_GOOD * (max(scores) - min(scores))
    return [clause for clause, score in zip(clauses_of(best.passage), scores, strict=True) if score >= least]
