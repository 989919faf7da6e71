"""Give a file's passages their dates: those that it states, with HR's in their place."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from agent.handbook.dates.stated import DateKind, Stated
from agent.store.document_store import ChosenDates
from rag.documents import HEADING_SEPARATOR, DatedClause, Passage


def corrected(stated: Sequence[Stated], chosen: Sequence[ChosenDates]) -> list[Stated]:
    """The whole file's dates come first. A date that HR left as it was read keeps its origin."""
    parts = {(each.section, each.clause) for each in chosen}
    dates = [each for each in stated if (each.section, each.clause) not in parts]
    read = {(each.section, each.clause, each.kind, each.day): each for each in stated}
    for choice in chosen:
        days: dict[DateKind, date | None] = {"effective": choice.effective, "expires": choice.expires}
        for kind, day in days.items():
            if day:
                by_hr = Stated(kind, day, "HR", section=choice.section, clause=choice.clause)
                dates.append(read.get((choice.section, choice.clause, kind, day), by_hr))
    return sorted(dates, key=lambda each: bool(each.section or each.clause))


def with_dates(passages: Sequence[Passage], dates: Sequence[Stated]) -> list[Passage]:
    """A clause's own date comes before its section's, and a section's before the file's."""
    days = {(each.section, each.clause, each.kind): day for each in dates if (day := each.day or each.ruling_out)}
    clauses: dict[str, dict[str, None]] = {}
    for section, clause, _ in days:
        if clause:
            clauses.setdefault(section, {})[clause] = None

    def dated(passage: Passage) -> Passage:
        path = passage.heading.split(HEADING_SEPARATOR)
        within = [HEADING_SEPARATOR.join(path[:depth]) for depth in range(len(path), -1, -1)]
        effective, expires = (
            next((days[section, "", kind] for section in within if (section, "", kind) in days), None)
            for kind in ("effective", "expires")
        )
        own = tuple(
            DatedClause(text, days.get((section, text, "effective"), effective), days.get((section, text, "expires")))
            for section in (passage.heading, "")
            for text in clauses.get(section, ())
            if text in passage.text
        )
        return replace(passage, effective=effective, expires=expires, clauses=own)

    return [dated(passage) for passage in passages] if days else list(passages)
