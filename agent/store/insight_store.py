"""Counts over the runs that a viewer may see. The database adds them up, so few whole runs are read."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from sqlalchemy import Column, Connection, case, func, insert, select

from agent import clock
from agent.language.wording import storable
from agent.records import CALCULATE, SEARCH_HANDBOOK, SEARCH_WEB, Run, Source
from agent.store import rows
from agent.store.columns import batches, fold
from agent.store.database import Store
from agent.store.filters import RunFilter, conditions, visible_to
from agent.store.tables import citation_table, gap_table, run_table
from agent.viewer import Viewer

TIME_BANDS_MS = (1, 1000, 3000, 10_000, 30_000)  # where each starts; an imported run may have no time


@dataclass(frozen=True)
class Counted:
    """The runs that share a key. Its text is read from one of them, so that no copy is kept."""

    key: str
    count: int
    example_id: str
    last_at: datetime


@dataclass(frozen=True)
class Counts:
    outcomes: Counter[str]
    ratings: Counter[str]  # up, down and none
    times: Counter[int]  # by the start of the band


class InsightStore(Store):
    def first_day(self, viewer: Viewer) -> date | None:
        first = self._database.value(select(func.min(run_table.c.started_at)).where(visible_to(viewer)))
        return clock.local(first).date() if first else None

    def counts(self, viewer: Viewer, wanted: RunFilter) -> Counts:
        column = run_table.c
        bands = ((column.ms < end, start) for start, end in pairwise((0, *TIME_BANDS_MS)))
        band = case(*bands, else_=TIME_BANDS_MS[-1])
        # Grouped outside, as PostgreSQL cannot tell that two expressions with parameters are the same.
        each = select(rows.shown_outcome().label("outcome"), column.rating, band.label("band"))
        kinds = each.where(*conditions(viewer, wanted)).subquery().c
        counts = Counts(Counter(), Counter(), Counter())
        for outcome, rating, start, number in self._database.read(select(*kinds, func.count()).group_by(*kinds)):
            counts.outcomes[outcome] += number
            counts.ratings[rating or "none"] += number
            if start:
                counts.times[start] += number
        return counts

    def nth_quickest_ms(self, viewer: Viewer, wanted: RunFilter, n: int) -> float:
        query = select(run_table.c.ms).where(*conditions(viewer, wanted), run_table.c.ms >= TIME_BANDS_MS[0])
        return self._database.value(query.order_by(run_table.c.ms).offset(n).limit(1)) or 0.0

    def sections(self, viewer: Viewer, wanted: RunFilter, limit: int | None = None) -> list[Counted]:
        return self._counted(citation_table.c.section, viewer, wanted, limit)

    def wordings(self, viewer: Viewer) -> list[Counted]:
        return self._counted(citation_table.c.wording, viewer, RunFilter(), None)

    def gap_questions(self, viewer: Viewer, limit: int | None = None, since: date | None = None) -> list[Counted]:
        return self._counted(gap_table.c.asked, viewer, RunFilter(since=since), limit)

    def latest_questions(self, viewer: Viewer, limit: int) -> list[tuple[str, str]]:
        """Each with its run's id, newest first."""
        query = select(*run_table.c["id", "question"]).where(visible_to(viewer), run_table.c.outcome != "small_talk")
        latest = self._database.read(query.order_by(run_table.c.started_at.desc()).limit(limit))
        return [(row.id, row.question) for row in latest]

    def citing(self, viewer: Viewer, wordings: Sequence[str]) -> list[tuple[str, str]]:
        """Each of these wordings with the id of each run that cites it, newest first."""
        query = select(citation_table.c.wording, run_table.c.id, run_table.c.started_at)
        query = query.join_from(citation_table, run_table).where(visible_to(viewer))
        queries = (query.where(citation_table.c.wording.in_(batch)) for batch in batches(wordings))
        found = [row for each in queries for row in self._database.read(each)]
        return [(wording, run_id) for wording, run_id, _ in sorted(found, key=lambda row: row[2], reverse=True)]

    def whole_runs(self, viewer: Viewer, run_ids: Sequence[str]) -> Iterator[Run]:
        """In the order given, without those that have been deleted."""
        for batch in batches(run_ids):
            query = rows.select_runs().where(visible_to(viewer), run_table.c.id.in_(batch))
            found = {row.id: row for row in self._database.read(query)}
            yield from (rows.to_run(found[run_id]) for run_id in batch if run_id in found)

    def asked_before(self, viewer: Viewer, run: Run) -> list[Run]:
        """In its conversation, oldest first. Nobody opens them, so the audit list gets no entry."""
        together = RunFilter(owner=run.owner, conversation_id=run.conversation_id)
        earlier = run_table.c.started_at < run.started_at
        query = rows.select_runs().where(*conditions(viewer, together), earlier).order_by(run_table.c.started_at)
        return [rows.to_run(row) for row in self._database.read(query)]

    def _counted(self, key: Column[str], viewer: Viewer, wanted: RunFilter, limit: int | None) -> list[Counted]:
        """The commonest first, and then the latest."""
        number, last = func.count(run_table.c.id.distinct()), func.max(run_table.c.started_at)
        query = select(key, number, func.min(run_table.c.id), last).join_from(key.table, run_table)
        query = query.where(*conditions(viewer, wanted)).group_by(key).order_by(number.desc(), last.desc(), key)
        return [Counted(*row) for row in self._database.read(query.limit(limit))]


def write_insight_rows(connection: Connection, runs: Iterable[Run]) -> None:
    """Write the narrow rows that are counted, once a run has ended. They hold only digests, and go with their run."""
    citations, gaps = [], []
    for run in runs:
        for key, source in cited(run).items():
            citations.append({"run_id": run.id, "wording": key, "section": section_key(source)})
        if key := gap_key(run):
            gaps.append({"run_id": run.id, "asked": key})
    for table, found in ((citation_table, citations), (gap_table, gaps)):
        if found:
            connection.execute(insert(table), found)


def cited(run: Run) -> dict[str, Source]:
    """The passages behind the answer. Runs that used the same words of a passage in the same way share its key."""
    if run.outcome not in ("answered", "unverified"):
        return {}
    return {
        _digest(section_key(source), source.text, str(chosen_day(run)), *(quotes(run, source) or [run.answer])): source
        for source in run.sources
        # A note on an earlier or a coming rule never said that it was in force.
        if source.cited and source.kind == "handbook" and source.standing == "in_force"
    }


def quotes(run: Run, source: Source) -> list[str]:
    return sorted({claim.quote for claim in run.claims if claim.source == source.n and claim.quote})


def chosen_day(run: Run) -> date | None:
    """The date that the question was about, unless that was the day on which it was asked."""
    return run.as_of if run.as_of and run.as_of != clock.local(run.started_at).date() else None


def section_key(source: Source) -> str:
    return _digest(source.file, source.heading)


def gap_key(run: Run) -> str:
    """The same for the same question. Empty unless the handbook was found to be silent."""
    if run.outcome != "not_covered" or (run.has_record and not run.concern):  # which may have answered it
        return ""
    if run.is_personal:
        return _digest("personal", run.concern or "")
    actions = {step.action for step in run.steps}
    by_rules = all(step.by == "rules" for step in run.steps)
    asked_for_web = any(step.by == "rules" and step.action == SEARCH_WEB for step in run.steps[:1])
    if asked_for_web or (by_rules and actions & {SEARCH_WEB, CALCULATE} and SEARCH_HANDBOOK not in actions):
        return ""  # a sum, or "Search the web" for a question that is already counted

    from agent.language.follow_up import is_follow_up  # brings the stemmer, which the store otherwise does without

    # "And for interns?" means something else in each conversation.
    context = run.conversation_id if is_follow_up(run.question) else ""
    run = run.without_record_office()
    return _digest("question", re.sub(r"[\s?!.,]+", " ", fold(run.question)).strip(), run.label or run.office, context)


def _digest(*parts: str) -> str:
    return hashlib.sha256(storable("\n\n".join(parts)).encode()).hexdigest()[:16]
