"""Questions that the handbook did not cover, grouped into a list of policies to write."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from agent.handbook.shelf import Shelf
from agent.language.follow_up import earlier_topic, is_follow_up, spelt_out
from agent.language.groups import ANY_STAFF
from agent.language.labels import covers, label_key
from agent.records import Concern, Run, Source, new_id
from agent.request import MAX_QUESTION_CHARS, Ask, Request
from agent.store.insight_store import Counted, InsightStore
from agent.viewer import Viewer
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL
from rag.progress import OnProgress, Progress
from rag.tokens import term, terms, words

if TYPE_CHECKING:
    from rag.models.runtime import Embedder

WORDINGS_TRIED = 3
AN_EMPLOYEE = Viewer("employee")
PERSONAL_TOPICS: dict[Concern | None, str] = {
    "harassment": "How to report harassment or bullying",
    "violence": "How to report violence or threats",
    "self_harm": "Where to get mental health support",
    None: "Asked in a conversation about something personal",
}

SAME_MEANING = 0.52  # mean cosine with a group's questions
SAME_WORDS = 0.6  # above 0.5, so that "pet insurance" and "dental insurance" stay apart
BATCH = 64
# These frame a question about any policy, and would draw different subjects together.
FRAME = frozenset(
    terms(
        "company policy rule employee staff work office offer provide give get take have pay cover allow entitled "
        "eligible available benefit long many much need want know tell please day time off "
        "บริษัท พนักงาน นโยบาย สวัสดิการ"
    )
)
KINDS = frozenset(terms("leave insurance allowance"))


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

    def verdict(self, answers: Mapping[str, str]) -> str | None:
        """Return its `closed_by`: it closes when half of those who asked in its commonest wordings get an answer."""
        tried = [(each.runs.count, answers.get(each.runs.key)) for each in self.asked[:WORDINGS_TRIED]]
        half = sum(count for count, _ in tried) / 2
        if sum(count for count, section in tried if section) >= half:
            return next(section for _, section in tried if section)
        return "" if sum(count for count, section in tried if section == "") > half else None

    def to_json(self) -> dict[str, Any]:
        found = {"topic": self.topic, "applies_to": self.label, "count": self.count, "questions": self.questions}
        return found | {"closed": bool(self.closed_by), "closed_by": self.closed_by or ""}


def find_gaps(
    store: InsightStore, viewer: Viewer, models: LocalModels, counted: Sequence[Counted], report: OnProgress
) -> list[Gap]:
    """The most asked first, and not yet tried on today's documents."""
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


def try_gaps(gaps: Sequence[Gap], try_one: Callable[[Asked], str], answers: dict[str, str], report: OnProgress) -> None:
    """Keep in `answers` the section that answers each wording, if any, until its gap has a verdict."""
    for done, gap in enumerate(gaps):
        for asked in gap.asked[:WORDINGS_TRIED]:
            report(Progress(f"Trying gap {done + 1} of {len(gaps)} on today's documents.", done / len(gaps)))
            if asked.runs.key not in answers and gap.verdict(answers) is None:
                answers[asked.runs.key] = try_one(asked)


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


def answering_section(asked: Asked, ask: Ask, shelf: Shelf) -> str:
    """Ask it again, and return the section that now answers it for its asker, or nothing."""
    if not asked.question.strip():
        return ""
    conversation, label = new_id(), shelf.spelling_of(asked.label) or ""
    for question in filter(str.strip, [*asked.history, asked.question]):
        run = ask(Request(question[:MAX_QUESTION_CHARS], conversation, label=label, with_conflicts=False))
    if run.approved:
        return "an approved answer"
    theirs = _applying(run.cited_sources, run.label or asked.label, shelf) if run.outcome == "answered" else []
    for source in theirs:
        if not any(all(part in text for part in source.marked or [source.plain]) for text in asked.ruled_out):
            return source.heading or source.file
    return ""


def _applying(sources: list[Source], label: str, shelf: Shelf) -> list[Source]:
    """Those that hold for the asker. If their office is not known, it takes a rule for everyone, or one for each."""
    if label:
        return [source for source in sources if covers(source.label, label)]
    offices = [choice for choice in shelf.choices if not ANY_STAFF.match(choice)]
    is_for_each = offices and all(any(covers(source.label, office) for source in sources) for office in offices)
    return [source for source in sources if is_for_each or not source.label]


def grouped(questions: Sequence[str], models: LocalModels, report: OnProgress) -> list[list[int]]:
    """Return groups of positions in `questions`. Each joins the nearest group so far, so give the most asked first."""
    multilingual = not all(map(is_english, questions))
    if models.enabled and questions:
        models.task(MULTILINGUAL if multilingual else ENGLISH).get(wait=True, report=report)
    if questions and (embedder := models.embedder(multilingual)):
        return _by_meaning(questions, embedder, report)
    return _by_words([_without(FRAME, question) for question in questions])


def _without(stems: frozenset[str], question: str) -> str:
    meant = [word for word in words(question) if term(word)]
    return " ".join([word for word in meant if term(word) not in stems] or meant).casefold() or question


def _by_meaning(questions: Sequence[str], embedder: "Embedder", report: OnProgress) -> list[list[int]]:
    import numpy as np  # slow to import

    # Whole, "How long is adoption leave?" is nearest to any "How long is … leave?". Its subject alone loses too much.
    subjects = [_without(FRAME | KINDS, question) for question in questions]
    distinct = list(dict.fromkeys([*questions, *subjects]))
    known: dict[str, np.ndarray] = {}
    for start in range(0, len(distinct), BATCH):
        report(Progress(f"Grouping {len(questions):,} questions by meaning.", start / len(distinct)))
        batch = distinct[start : start + BATCH]
        known.update(zip(batch, embedder.queries(batch), strict=True))
    vectors = np.hstack([np.stack([known[text] for text in texts]) for texts in (questions, subjects)]) / math.sqrt(2)
    groups: list[list[int]] = []
    means = np.zeros_like(vectors)
    for i, vector in enumerate(vectors):
        likeness = np.einsum("ij,j->i", means[: len(groups)], vector)
        if groups and likeness.max() >= SAME_MEANING:
            nearest = int(likeness.argmax())
        else:
            nearest = len(groups)
            groups.append([])
        groups[nearest].append(i)
        means[nearest] += (vector - means[nearest]) / len(groups[nearest])
    return groups


def _by_words(subjects: Sequence[str]) -> list[list[int]]:
    """Compared with each group's first question only, so that a chain of near misses cannot join two subjects."""
    groups: list[list[int]] = []
    sizes: list[int] = []
    having: defaultdict[str, list[int]] = defaultdict(list)
    for i, text in enumerate(subjects):
        stems = sorted(set(terms(text))) or [text]
        shared = Counter(group for stem in stems for group in having[stem])
        likeness = {group: number / math.sqrt(sizes[group] * len(stems)) for group, number in shared.items()}
        if likeness and likeness[nearest := max(likeness, key=likeness.__getitem__)] >= SAME_WORDS:
            groups[nearest].append(i)
            continue
        for stem in stems:
            having[stem].append(len(groups))
        groups.append([i])
        sizes.append(len(stems))
    return groups
