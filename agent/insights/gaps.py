"""Questions that the handbook did not cover, as a list of policies to write."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from agent.answering.route import ROUTE_FOR, RouteKind, route_passage
from agent.handbook.library import Library
from agent.handbook.shelf import Shelf
from agent.insights.background import wait_for
from agent.language.follow_up import earlier_topic, is_follow_up, spelt_out
from agent.language.groups import ANY_STAFF
from agent.language.labels import covers, label_key
from agent.records import Concern, Run, Source, new_id
from agent.request import MAX_QUESTION_CHARS, Ask, Request
from agent.store.insight_store import Counted, InsightStore
from agent.viewer import Viewer
from rag.models import LocalModels
from rag.progress import OnProgress, Progress

WORDINGS_TRIED = 3
BY_APPROVAL = "an approved answer"
AN_EMPLOYEE = Viewer("employee")
PERSONAL_TOPICS: dict[Concern | None, str] = {
    "harassment": "How to report harassment or bullying",
    "violence": "How to report violence or threats",
    "self_harm": "Where to get mental health support",
    None: "Asked in a conversation about something personal",
}


@dataclass(frozen=True)
class Asked:
    """One wording of a question."""

    runs: Counted
    asker: Viewer  # an HR-only document closes no employee's gap
    question: str  # empty when it is personal
    concern: Concern | None = None
    label: str = ""
    history: Sequence[str] = ()  # what a follow-up follows
    ruled_out: frozenset[str] = frozenset()  # passages that a chat model read, and found not to answer

    @property
    def in_full(self) -> str:
        return spelt_out(self.question, earlier_topic(self.question, self.history))


@dataclass(frozen=True)
class Gap:
    asked: Sequence[Asked]  # the most asked first
    closed_by: str | None = None  # the section that now answers it; empty while it is open; None until it is tried

    @property
    def example(self) -> Asked:
        """A question that stood alone reads better than a follow-up that rules have spelt out."""
        return next((each for each in self.asked if not each.history), self.asked[0])

    @property
    def topic(self) -> str:
        return self.example.in_full or PERSONAL_TOPICS[self.example.concern]

    @property
    def label(self) -> str:
        """The office or group that it was asked for."""
        return self.asked[0].label

    @property
    def count(self) -> int:
        return sum(each.runs.count for each in self.asked)

    @property
    def last_at(self) -> datetime:
        return max(each.runs.last_at for each in self.asked)

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(each.question for each in self.asked if each.question))

    def to_json(self) -> dict[str, Any]:
        found = {"topic": self.topic, "applies_to": self.label, "count": self.count, "questions": self.questions}
        return found | {"closed": bool(self.closed_by), "closed_by": self.closed_by or ""}


def find_gaps(
    store: InsightStore, viewer: Viewer, models: LocalModels, counted: Sequence[Counted], report: OnProgress
) -> list[Gap]:
    """The most asked first, and not yet tried on today's documents."""
    from agent.insights.grouping import grouped  # NumPy is slow to import

    report(Progress("Reading the questions that were not covered."))
    by_example = {each.example_id: each for each in counted}
    runs = store.whole_runs(viewer, list(by_example))
    asked = [_asked(store, viewer, run.without_record_office(), by_example[run.id]) for run in runs]
    worded = [each for each in asked if each.question]
    gaps = [Gap([each]) for each in asked if not each.question]
    for group in grouped([each.in_full for each in worded], models, report):
        by_office: dict[str, list[Asked]] = {}  # one office's new rule does nothing for another
        for i in group:
            by_office.setdefault(label_key(worded[i].label), []).append(worded[i])
        gaps += map(Gap, by_office.values())
    return sorted(gaps, key=lambda gap: (gap.count, gap.last_at), reverse=True)


def try_gaps(
    library: Library,
    shelf: Shelf,
    ask_as: Callable[[Viewer], Ask],
    routes: Mapping[RouteKind, str],
    gaps: Sequence[Gap],
    answers: dict[str, str],
    report: OnProgress,
) -> int:
    """Ask them of today's documents, and keep in `answers` the section that answers each, if any. Returns how many.

    `routes` are the sections that HR has confirmed as saying where to turn.
    """
    untried = [gap for gap in gaps if _closed_by(gap, answers) is None]
    if untried:
        wait_for(library.handbook(shelf), report)
    for done, gap in enumerate(untried):
        for asked in gap.asked[:WORDINGS_TRIED]:
            report(Progress(f"Trying gap {done + 1} of {len(untried)} on today's documents.", done / len(untried)))
            if asked.runs.key not in answers and _closed_by(gap, answers) is None:
                theirs = shelf if asked.asker.is_hr else library.shelf(asked.asker)
                ask = ask_as(replace(asked.asker, office=asked.label))
                answers[asked.runs.key] = _tried(ask, library, theirs, routes, asked) if theirs.in_use else ""
    return len(untried)


def open_first(gaps: Iterable[Gap], answers: dict[str, str]) -> list[Gap]:
    judged = [replace(gap, closed_by=_closed_by(gap, answers)) for gap in gaps]
    return sorted(judged, key=lambda gap: bool(gap.closed_by))


def earlier_questions(store: InsightStore, viewer: Viewer, run: Run) -> list[str]:
    """Those that the question needs in order to make sense."""
    if not is_follow_up(run.question):
        return []
    return [each.question for each in store.asked_before(viewer, run) if not each.is_personal][-3:]


def _asked(store: InsightStore, viewer: Viewer, run: Run, counted: Counted) -> Asked:
    asker = viewer if run.owner in viewer.owners else AN_EMPLOYEE
    if run.is_personal:
        return Asked(counted, asker, "", run.concern)
    label = run.label or run.office
    ruled_out = frozenset(source.plain for source in run.sources if run.model != "quotes")
    return Asked(counted, asker, run.question, None, label, earlier_questions(store, viewer, run), ruled_out)


def _closed_by(gap: Gap, answers: dict[str, str]) -> str | None:
    """Closed when at least half of those who asked in its commonest wordings would now get an answer."""
    tried = [(each.runs.count, answers.get(each.runs.key)) for each in gap.asked[:WORDINGS_TRIED]]
    half = sum(count for count, _ in tried) / 2
    if sum(count for count, section in tried if section) >= half:
        return next(section for _, section in tried if section)
    return "" if sum(count for count, section in tried if section == "") > half else None


def _tried(ask: Ask, library: Library, shelf: Shelf, routes: Mapping[RouteKind, str], asked: Asked) -> str:
    if asked.concern:
        kind = ROUTE_FOR[asked.concern]
        route = route_passage(kind, library.handbook(shelf), routes[kind])
        return route.heading if route else ""
    if not asked.question.strip():
        return ""
    conversation, label = new_id(), shelf.spelling_of(asked.label) or ""
    for question in filter(str.strip, [*asked.history, asked.question]):
        run = ask(Request(question[:MAX_QUESTION_CHARS], conversation, label=label))
    if run.approved:
        return BY_APPROVAL
    theirs = _applying(run.cited_sources, run.label or asked.label, shelf) if run.outcome == "answered" else []
    return next((each.heading or each.file for each in theirs if not _was_read(each, asked.ruled_out)), "")


def _applying(sources: list[Source], label: str, shelf: Shelf) -> list[Source]:
    """Those that hold for the asker. If their office is not known, it takes a rule for everyone, or one for each."""
    if label:
        return [source for source in sources if covers(source.label, label)]
    offices = [choice for choice in shelf.choices if not ANY_STAFF.match(choice)]
    is_for_each = offices and all(any(covers(source.label, office) for source in sources) for office in offices)
    return [source for source in sources if is_for_each or not source.label]


def _was_read(source: Source, texts: Iterable[str]) -> bool:
    return any(all(sentence in text for sentence in source.marked or [source.plain]) for text in texts)
