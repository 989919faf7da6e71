"""The narrow rows that Insights counts. They hold digests and no text, and are deleted with their run."""

import hashlib
import re
from collections.abc import Iterable
from datetime import date

from sqlalchemy import Connection, insert

from agent import clock
from agent.language.wording import storable
from agent.records import CALCULATE, SEARCH_HANDBOOK, SEARCH_WEB, Run, Source
from agent.store.tables import citation_table, gap_table
from agent.store.text import fold


def write_insight_rows(connection: Connection, runs: Iterable[Run]) -> None:
    """Once for each run, when it has ended."""
    citations, gaps = [], []
    for run in runs:
        citations += [
            {"run_id": run.id, "wording": key, "section": section_key(source)} for key, source in cited(run).items()
        ]
        if key := gap_key(run):
            gaps.append({"run_id": run.id, "asked": key})
    for table, rows in ((citation_table, citations), (gap_table, gaps)):
        if rows:
            connection.execute(insert(table), rows)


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
