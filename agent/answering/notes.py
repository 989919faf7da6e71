"""Add to a finished answer its effective date, any earlier or coming rule, and any conflict. Rules write them all."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from agent.answering.observe import numbered
from agent.answering.other_dates import rests_on, search_other_dates
from agent.answering.reasoner import Situation, note, quote
from agent.checking.quotes import quoted_claims
from agent.events import Concluded, Event, Observed
from agent.handbook.conflicts import Disagreement, rivals
from agent.handbook.dates.clauses import Clause, clauses_of, is_conflict, passage_of, sides
from agent.handbook.handbook import Handbook
from agent.language.voice import Voice
from agent.language.wording import uncited, unmarked
from agent.records import (
    SEARCH_HANDBOOK,
    AnswerPart,
    Conflict,
    Run,
    Source,
    Standing,
    as_source,
    cited_numbers,
    written,
)
from rag.documents import Passage

MOST_CONFLICTS = 3
Cited = list[tuple[Clause, Source]]

# The outcomes that rest on what the documents say, or do not say.
FROM_THE_DOCUMENTS = ("answered", "not_covered", "unverified")


def unavailable_note(message: str) -> AnswerPart:
    """It names no file, as HR may pass its own answer on."""
    return AnswerPart(kind="note", text=Voice(message, "documents")("unavailable"), role="unavailable")


def noting_unavailable(events: Iterable[Event], question: str) -> Iterator[Event]:
    """For a whole run, so that a report says it once."""
    for event in events:
        if isinstance(event, Concluded) and event.outcome in FROM_THE_DOCUMENTS:
            event = replace(event, parts=[*event.parts, unavailable_note(question)])
        yield event


def noting_provisional(events: Iterable[Event], question: str, handbook: Handbook) -> Iterator[Event]:
    """A question does not wait for a download or a long indexing, so its answer says when it had to go without."""
    for event in events:
        if isinstance(event, Concluded) and event.outcome in FROM_THE_DOCUMENTS and not handbook.corpus.status().ready:
            event = replace(event, parts=[*event.parts, note(Voice(question, "quotes")("provisional"))])
        yield event


class Notes:
    """For one question or task, with any reasoner. It adds to the run's `sources` and `conflicts`."""

    def __init__(self, handbook: Handbook, run: Run, situation: Situation) -> None:
        self._handbook = handbook
        self._run = run
        self._situation = situation
        self._say = Voice(situation.question, "dates")
        self._dated = not handbook.timeline.is_empty

    def added_to(self, events: Iterable[Event]) -> Iterator[Event]:
        """The loop's events, with the search of other dates after its first search, and notes on its conclusion."""
        elsewhen: list[Clause] | None = None
        for event in events:
            yield self._noted(event, elsewhen or []) if isinstance(event, Concluded) else event
            searched = isinstance(event, Observed) and event.step.action == SEARCH_HANDBOOK and event.step.input
            if searched and elsewhen is None and not self._run.concern and self._handbook.has_other_times:
                elsewhen = yield from search_other_dates(searched, self._situation, self._handbook)

    def _noted(self, conclusion: Concluded, elsewhen: Sequence[Clause]) -> Concluded:
        if conclusion.outcome not in FROM_THE_DOCUMENTS:
            return conclusion
        successors = {clause: self._handbook.timeline.in_its_place(clause, self._handbook.day) for clause in elsewhen}
        lapsed = [clause for clause, current in successors.items() if not current]
        missed = [current for current in successors.values() if current and not current.is_in(conclusion.answer)]
        conclusion = self._with_what_was_missed(conclusion, missed, lapsed)
        cited = self._cited(conclusion)
        parts = [*conclusion.parts, *self._dates(cited), *self._other_times(cited, lapsed)]
        if disputed := self._conflicts(cited):
            parts = self._with_conflict(parts, disputed, {source.n for _, source in cited})
        return replace(conclusion, parts=parts)

    def _with_what_was_missed(self, conclusion: Concluded, missed: list[Clause], lapsed: list[Clause]) -> Concluded:
        """Where a clause of another time answers best, the one in its place must be given. Some have none."""
        by_rules = not any(part.role == "draft" for part in conclusion.parts)
        if missed and (conclusion.outcome == "not_covered" or (by_rules and conclusion.outcome == "answered")):
            quotes = [quote(self._quote(clause)) for clause in dict.fromkeys(missed)]
            parts = [*quotes, *(conclusion.parts if conclusion.outcome == "answered" else [])]
            claims = [*quoted_claims(written(quotes), self._situation.sources), *conclusion.claims]
            return replace(conclusion, outcome="answered", parts=parts, claims=claims)
        if lapsed and conclusion.outcome == "not_covered":
            none = AnswerPart(kind="conclusion", text=self._say("none_in_force", day=self._handbook.day))
            return replace(conclusion, parts=[none, *(part for part in conclusion.parts if part.kind == "note")])
        return conclusion

    def _cited(self, conclusion: Concluded) -> Cited:
        """The clauses that the answer rests on: those of its claims, or else all of a source that it cites."""
        numbers, sources = cited_numbers(conclusion.answer), self._situation.sources
        claims = quoted_claims(conclusion.answer, sources) if conclusion.draft else conclusion.claims
        cited = []
        for source in (source for n in numbers for source in sources if source.n == n):
            passage = passage_of(source, self._handbook.corpus)
            clauses = [clause for clause in clauses_of(passage) if clause.text in source.text] if passage else []
            quoted = [clause for clause in clauses if any(rests_on(claim, source, clause) for claim in claims)]
            cited += [(clause, source) for clause in quoted or clauses]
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
        in_force = [
            each
            for each in found.values()
            if is_conflict(each, handbook.day) and all(handbook.standing(side) == "in_force" for side in sides(each))
        ]
        disputed = []
        for disagreement in in_force[:MOST_CONFLICTS]:
            pair = [(side, self._source(side)) for side in sides(disagreement)]
            numbers = [source.n for _, source in pair]
            if not any(set(known.sources) == set(numbers) for known in self._run.conflicts):
                said_there = [disagreement.first_quote, disagreement.second_quote]
                self._run.conflicts.append(Conflict(sources=numbers, note=disagreement.note, quotes=said_there))
            disputed += pair
        return disputed

    def _with_conflict(self, parts: list[AnswerPart], disputed: Cited, cited: set[int]) -> list[AnswerPart]:
        warning = self._say("conflict")
        if not all(source.n in cited and side.is_in(written(parts)) for side, source in disputed):
            lines = [f"- {uncited(source.file)}: {self._quote(side)}" for side, source in disputed]
            warning = "\n".join([warning, *dict.fromkeys(lines)])
        # Quote mode takes one sentence with two figures for the rules of two groups.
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
            source = as_source(self._handbook.current(clause.passage) or clause.passage)
        else:
            dates = {"effective": clause.start, "expires": last_day, "standing": standing}
            source = as_source(clause.passage).model_copy(update={"text": clause.text, **dates})
        # A task of a plan has its own list, under the run's numbers.
        return numbered(numbered(source, self._run.sources), self._situation.sources)
