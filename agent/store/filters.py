"""Which runs a viewer may see, and which of those a search asks for."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import TypeVar

from sqlalchemy import ColumnElement, func, or_, select, true

from agent import clock
from agent.errors import InputError
from agent.store.columns import fold
from agent.store.rows import shown_outcome
from agent.store.tables import citation_table, gap_table, run_table
from agent.viewer import Viewer

Statement = TypeVar("Statement")
MAX_SEARCH_CHARACTERS = 2000
MAX_SEARCH_WORDS = 200
_QUOTATION_MARKS = str.maketrans("“”„«»「」‘", '"' * 7 + "'")
# A phrase in double marks, one in single marks (which are no apostrophes), or a word.
_TERM = re.compile(r""""([^"]*)"|(?<!\S)'(.+?)'(?!\S)|([^\s"]+)""")


@dataclass(frozen=True)
class RunFilter:
    """An empty field lets every run through."""

    text: str = ""  # each word, and each quoted phrase, must be in the question, answer or comment
    since: date | None = None  # local days, both included
    until: date | None = None
    outcome: str = ""
    model: str = ""
    tool: str = ""
    rating: str = ""  # up, down or none
    corrected: bool = False
    run_id: str | None = None
    without: tuple[str, ...] = ()  # the ids of runs to leave out
    owner: str | None = None
    conversation_id: str | None = None
    min_ms: int = 0
    under_ms: int = 0
    # Keys of insight_store.py, of which a run needs one.
    sections: tuple[str, ...] = ()
    wordings: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()

    def finds(self, text: str) -> bool:
        """Whether each word and phrase of the search is in this text."""
        folded = " ".join(fold(text).split())
        return all(term in folded for term in _terms(self.text))


def visible_to(viewer: Viewer) -> ColumnElement[bool]:
    return true() if viewer.is_hr else owned_by(viewer)


def owned_by(viewer: Viewer) -> ColumnElement[bool]:
    return run_table.c.owner.in_(viewer.owners)


def visible_run(viewer: Viewer, run_id: str) -> ColumnElement[bool]:
    return visible_to(viewer) & (run_table.c.id == run_id)


def for_each_viewer(build: Callable[[Viewer], Statement]) -> Callable[[Viewer], Statement]:
    """Keep the statement that is built for a viewer, as building one takes longer than running it."""
    kept = lru_cache(maxsize=1024)(lambda viewer_id, is_hr: build(Viewer(viewer_id, is_hr)))
    return lambda viewer: kept(viewer.id, viewer.is_hr)


def conditions(viewer: Viewer, wanted: RunFilter) -> Iterator[ColumnElement[bool]]:
    column = run_table.c
    yield visible_to(viewer)
    for name, value in (("id", wanted.run_id), ("owner", wanted.owner), ("conversation_id", wanted.conversation_id)):
        if value is not None:
            yield column[name] == value
    if wanted.without:
        yield column.id.not_in(wanted.without)
    if wanted.since:
        yield column.started_at >= _local(wanted.since, time.min)
    if wanted.until:
        yield column.started_at <= _local(wanted.until, time.max)
    if wanted.outcome:
        yield shown_outcome() == wanted.outcome
    if wanted.model:
        yield column.model == wanted.model
    if wanted.tool:
        yield column.tools.contains(f" {wanted.tool} ", autoescape=True)
    if wanted.rating:
        yield column.rating.is_(None) if wanted.rating == "none" else column.rating == wanted.rating
    if wanted.corrected:
        yield column.corrections > 0
    if wanted.min_ms:
        yield column.ms >= wanted.min_ms
    if wanted.under_ms:
        yield column.ms < wanted.under_ms
    for key, keys in (
        (citation_table.c.section, wanted.sections),
        (citation_table.c.wording, wanted.wordings),
        (gap_table.c.asked, wanted.gaps),
    ):
        if keys:
            yield column.id.in_(select(key.table.c.run_id).where(key.in_(keys)))
    for term in _terms(wanted.text):
        yield or_(*(_holds(text, term) for text in (column.search_text, column.search_comment)))


def _terms(text: str) -> list[str]:
    folded = fold(text)
    if len(text) > MAX_SEARCH_CHARACTERS or len(set(folded.split())) > MAX_SEARCH_WORDS:
        raise InputError("That search is too long. Search for a few words of the question, answer or comment.")
    found = {" ".join("".join(groups).split()) for groups in _TERM.findall(folded.translate(_QUOTATION_MARKS))}
    # The longest is likely the rarest, and rules a run out soonest.
    return sorted(found - {""} or set(folded.split()), key=len, reverse=True)[:MAX_SEARCH_WORDS]


def _holds(text: ColumnElement[str], term: str) -> ColumnElement[bool]:
    if " " in term:  # a phrase is read off the page, which shows neither line ends nor the marks for bold
        text, term = func.replace(func.replace(text, "\n", " "), "**", "", type_=text.type), term.replace("**", "")
    return text.contains(term, autoescape=True)


def _local(day: date, hour: time) -> datetime:
    moment = datetime.combine(day, hour)
    try:
        return clock.local(moment).astimezone(UTC)
    except (OverflowError, OSError, ValueError):  # outside the years for which the system knows its time zone
        return moment.replace(tzinfo=UTC)
