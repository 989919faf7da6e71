"""Insights and Ready to launch, for HR. Slow work is done in the background, once for each state of what it reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from agent import clock
from agent.answering.route import ROUTE_FOR, route_passage
from agent.desk.approvals import ApprovedAnswers
from agent.desk.desk import Desk, Memory, TrialMemory
from agent.errors import InputError
from agent.handbook import Disagreement, Shelf, label_key
from agent.insights import gaps, readiness, stale, use
from agent.insights.background import snapshot, wait_for
from agent.insights.evaluation import ListedQuestion, Mark, as_listed, mark_each
from agent.insights.exports import csv_lines
from agent.insights.gaps import AN_EMPLOYEE
from agent.insights.readiness import OF_FILES, CommonQuestion, QuestionState, Shortcoming, ShortcomingKind
from agent.insights.use import DAYS_POOLED, Accuracy, ToDo, Week
from agent.language.follow_up import earlier_topic, spelt_out
from agent.language.wording import folded
from agent.records import Run, new_id
from agent.request import Ask, Request, checked_question
from agent.settings import Settings
from agent.store import ApprovedAnswer, EvalQuestion, RunFilter
from agent.viewer import Viewer
from rag.models.catalogue import ENGLISH, READER
from rag.progress import OnProgress, Progress, Task, Unavailable

GAPS_TRIED = 12
GAPS_LISTED = 5
TEST_FIELDS = {"question": "question", "expected": "right fact", "label": "office", "as_of": "day"}
Trial = Callable[[Memory, str, Viewer], Ask]  # asks with that model, as that viewer

NO_ROUTE = "No section was found that tells employees how to report harassment. Pick one, or write your own reply."


class Insights:
    def __init__(
        self, desk: Desk, viewer: Viewer, settings: Settings, trial: Trial, require_consent: Callable[[], None]
    ) -> None:
        self._desk, self._viewer, self._settings = desk, viewer, settings
        self._trial, self._require_consent = trial, require_consent
        self._background, self._counts, reviews = desk.background, desk.store.insights, desk.store.reviews
        self.giving_way = desk.background.giving_way
        self.first_day = partial(self._counts.first_day, viewer)
        self.whole_runs = partial(self._counts.whole_runs, viewer)
        self.use = partial(use.use_of, desk.store, viewer)
        self.most_cited = partial(use.most_cited, desk.store, viewer)
        self.count_reviews = partial(reviews.count, viewer)
        self.reviews = partial(reviews.queue, viewer)
        self.give_cause = partial(reviews.mark, viewer)
        self.resolve = partial(reviews.resolve, viewer)
        self.weekly_sample = partial(use.weekly_sample, desk.store, viewer)
        self.spot_check = partial(desk.store.spot_checks.mark, viewer)
        self.unmark = partial(desk.store.spot_checks.unmark, viewer)
        self.accuracy = partial(use.accuracy, desk.store, viewer)
        self.dismissed = partial(reviews.dismissed, viewer)
        self.dismiss = partial(reviews.dismiss, viewer)
        self.test_list = partial(reviews.eval_questions, viewer)
        self.remove_from_test_list = partial(reviews.remove_eval_question, viewer)
        self.latest_test_run = partial(desk.background.task, ("test list", viewer))
        self.stop_test_run = partial(desk.background.forget, ("test list", viewer))

    def export(self, name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
        self._desk.store.audit.exported_list(self._viewer, name)
        return "".join(csv_lines(header, rows)).encode("utf-8")

    def find_gaps(self, most_wordings: int | None = None) -> Task[list[gaps.Gap]]:
        counted = self._counts.gap_questions(self._viewer, most_wordings)
        work = partial(gaps.find_gaps, self._counts, self._viewer, self._desk.models, counted)
        return self._background.start(("gaps", self._viewer), counted, work)

    def try_gaps(self, shelf: Shelf, found: Sequence[gaps.Gap]) -> Task[int]:
        """On today's documents, by quote mode."""
        work = partial(self._try_gaps, shelf, found)
        return self._background.start(("gaps tried", self._viewer), (found, self._rules(shelf)), work)

    def _try_gaps(self, shelf: Shelf, found: Sequence[gaps.Gap], report: OnProgress) -> int:
        answers = self._gap_answers(shelf)
        if untried := [gap for gap in found if gap.verdict(answers) is None]:
            wait_for(self._desk.library.handbook(shelf), report)
            with closing(TrialMemory()) as memory:
                gaps.try_gaps(untried, partial(self._try_one, shelf, memory), answers, report)
        return len(untried)

    def _try_one(self, shelf: Shelf, memory: Memory, asked: gaps.Asked) -> str:
        theirs = shelf if asked.asker.is_hr else self._desk.library.shelf(asked.asker)
        if not theirs.in_use:
            return ""
        if not asked.concern:
            ask = self._trial(memory, "quotes", replace(asked.asker, office=asked.label))
            return gaps.answering_section(asked, ask, theirs)
        kind = ROUTE_FOR[asked.concern]
        route = route_passage(kind, self._desk.library.handbook(theirs), getattr(self._settings, f"{kind}_section"))
        return route.heading if route else ""

    def recent_accuracy(self) -> list[Accuracy]:
        return self.accuracy(clock.today() - timedelta(DAYS_POOLED - 1))

    def week(self, days: int, waiting: int, withheld: int) -> Week:
        """At once, and so without its gaps."""
        today = clock.today()
        since = today - timedelta(days - 1)
        outcomes = self._counts.counts(self._viewer, RunFilter(since=since)).outcomes
        topics = [(source.heading or source.file, runs) for source, runs in self.most_cited(since, limit=8)]
        counted = [ToDo("inbox", waiting), ToDo("withheld", withheld), ToDo("rated_down", self.count_reviews(False))]
        counted.append(ToDo("weekly_check", len(self.weekly_sample().waiting)))
        counted.append(ToDo("overdue", len(self._desk.library.shelf(self._viewer).overdue())))
        to_do = [each for each in counted if each.count]
        counts = outcomes.total(), outcomes["answered"], outcomes["not_covered"]
        return Week(since, today, *counts, self.recent_accuracy(), topics, to_do)

    def gaps_to_close(self, shelf: Shelf, since: date) -> Task[list[ToDo]]:
        """The most asked. What is personal is not repeated, and one that is now answered needs nothing."""
        counted = self._counts.gap_questions(self._viewer, limit=500, since=since)

        def work(report: OnProgress) -> list[ToDo]:
            found = gaps.find_gaps(self._counts, self._viewer, self._desk.models, counted, report)[:GAPS_TRIED]
            self._try_gaps(shelf, found, report)
            listed = [gap for gap in self.open_first(shelf, found) if gap.closed_by == "" and gap.questions]
            return [
                ToDo("no_policy", gap.count, gap.topic, gap.example.label, gap.example.runs.example_id)
                for gap in listed[:GAPS_LISTED]
            ]

        return self._background.start(("gaps to close", self._viewer), (counted, self._rules(shelf)), work)

    def open_first(self, shelf: Shelf, found: Iterable[gaps.Gap]) -> list[gaps.Gap]:
        answers = self._gap_answers(shelf)
        judged = [replace(gap, closed_by=gap.verdict(answers)) for gap in found]
        return sorted(judged, key=lambda gap: bool(gap.closed_by))

    def find_stale(self, shelf: Shelf) -> Task[list[stale.Stale]]:
        counted, known = self._counts.wordings(self._viewer), self._background.memory("changes", snapshot(shelf))
        work = partial(stale.find_stale, self._counts, self._viewer, self._desk.library, shelf, counted, known)
        return self._background.start(("stale", self._viewer), (counted, snapshot(shelf)), work)

    def find_conflicts(self, shelf: Shelf) -> Task[list[Disagreement]]:
        def work(report: OnProgress) -> list[Disagreement]:
            return wait_for(self._desk.library.handbook(shelf), report).conflicts(report)

        return self._background.start("conflicts", snapshot(shelf), work)

    def in_full(self, run: Run) -> str:
        """Its question, with the subject that a follow-up leaves unsaid."""
        earlier = gaps.earlier_questions(self._counts, self._viewer, run)
        return spelt_out(run.question, earlier_topic(run.question, earlier))

    def save_to_test_list(self, listed: EvalQuestion, from_run: str = "") -> None:
        """Raises InputError for a question that could not be asked. `from_run` is where it was."""
        question = self._settings.hide_keys(checked_question(listed.question))
        listed = replace(listed, question=question, expected=" ".join(listed.expected.split()))
        self._desk.store.reviews.save_eval_question(self._viewer, listed, from_run)

    def edit_test_question(self, seen: EvalQuestion, edited: EvalQuestion) -> None:
        """Save the fields that differ from `seen`, and leave the others as they now stand."""
        current = next((each for each in self.test_list() if each.id == seen.id), seen)
        changes = {name: getattr(edited, name) for name in TEST_FIELDS if getattr(edited, name) != getattr(seen, name)}
        for name, value in changes.items():
            if getattr(current, name) not in (getattr(seen, name), value):
                raise InputError(
                    f"Nothing was saved, as someone has meanwhile changed the {TEST_FIELDS[name]}. "
                    "Close this and open it again to see their change."
                )
        self.save_to_test_list(replace(current, **changes))

    def mark(self, questions: Iterable[ListedQuestion]) -> Iterator[Mark]:
        with closing(TrialMemory()) as memory:
            yield from mark_each(self._trial(memory, self._settings.model, self._viewer), questions)

    def run_test_list(self) -> Task[dict[EvalQuestion, Mark]]:
        self._require_consent()
        questions, library = self.test_list(), self._desk.library

        def work(report: OnProgress) -> dict[EvalQuestion, Mark]:
            wait_for(library.handbook(library.shelf(self._viewer)), report)
            marks, results = self.mark(map(as_listed, questions)), {}
            for done, question in enumerate(questions):
                report(Progress(f"Asking question {done + 1} of {len(questions)}.", done / len(questions)))
                results[question] = next(marks)
            return results

        return self._background.start(("test list", self._viewer), new_id(), work)

    def _gap_answers(self, shelf: Shelf) -> dict[str, str]:
        return self._background.memory("gap answers", self._rules(shelf))

    def _rules(self, shelf: Shelf) -> object:
        """Equal for as long as a question would get the same answer."""
        routes = self._settings.reporting_section, self._settings.support_section
        return snapshot(shelf), self._desk.store.approved.all(), routes


@dataclass(frozen=True)
class Checklist:
    open: Sequence[Shortcoming]
    dismissed: Sequence[Shortcoming]
    unfinished: dict[ShortcomingKind, Task[Any]]  # the checks that are still running, or have failed


class Readiness(Insights):
    """The checklist for launch and the common questions. It shares the conflicts, and what is dismissed."""

    def checklist(self, shelf: Shelf) -> Checklist:
        """Return what has been found so far, and start the checks that have not been made on these files."""
        state = snapshot(shelf), [(file.name, file.message) for file in shelf.files if file.options.searched]
        files = self._background.start("readiness", state, partial(self._check_files, shelf))
        tasks: dict[ShortcomingKind, Task[Any]] = dict.fromkeys(OF_FILES, files)
        if shelf.in_use:
            tasks["conflict"] = self.find_conflicts(shelf)
        if not self._settings.harassment_reply:
            inputs = state, self._settings.reporting_section
            tasks["no_reporting_route"] = self._background.start("reporting route", inputs, self._check_route)
        results = {kind: task.result for kind, task in tasks.items()}  # read once, as a task may end meanwhile
        found = [*readiness.of_the_set_up(shelf, self._settings), *(results.get("no_reporting_route") or ())]
        found += sorted(dict.fromkeys(results["duplicate"] or ()), key=lambda each: OF_FILES.index(each.kind))
        keys = self.dismissed()

        def listed(dismissed: bool) -> list[Shortcoming]:
            conflicts = [each for each in results.get("conflict") or () if (each.key in keys) == dismissed]
            return [*(each for each in found if (each.key in keys) == dismissed), *readiness.of_conflicts(conflicts)]

        unfinished = {kind: task for kind, task in tasks.items() if results[kind] is None}
        return Checklist(listed(dismissed=False), listed(dismissed=True), unfinished)

    def dismiss_item(self, item: Shortcoming | CommonQuestion, dismissed: bool = True) -> None:
        for key in item.dismissal_keys if isinstance(item, Shortcoming) else [item.key]:
            self.dismiss(key, dismissed)

    def questions(self, shelf: Shelf, label: str = "") -> list[CommonQuestion]:
        """Return the common questions as they stand for that office, or for someone whose office is not known."""
        answers, runs, dismissed = self._desk.store.approved.all(), self._runs(shelf, label), self.dismissed()
        theirs = [each for each in answers if not label or label_key(each.label) in ("", label_key(label))]
        wordings, ids = {folded(text) for each in theirs for text in each.accepted}, {each.id for each in answers}

        def state(asked: CommonQuestion, run: Run | None) -> QuestionState:
            if folded(asked.question) in wordings or (run and run.approved in ids):
                return "approved"
            if asked.key in dismissed:
                return "dismissed"
            if not run or run.approved:  # what it was given has been removed since
                return "not_asked"
            return "found" if run.outcome == "answered" else "not_found"

        asked = [replace(each, label=label, run=runs.get(each.question)) for each in readiness.common_questions()]
        return [replace(each, state=state(each, each.run)) for each in asked]

    def ask_questions(self, shelf: Shelf, label: str = "") -> Task[int]:
        """Ask, in quote mode, those that have not been asked of these documents."""
        inputs = snapshot(shelf), label, [each.id for each in self._desk.store.approved.all()]
        work = partial(self._ask, shelf, label, "quotes", ("not_asked",))
        return self._background.start(("common questions", self._viewer), inputs, work)

    def ask_the_model(self, shelf: Shelf, label: str = "") -> None:
        """Ask the open ones again, of the chat model. That costs calls, so it never starts by itself."""
        self._require_consent()
        work = partial(self._ask, shelf, label, self._settings.model, ("found", "not_found", "not_asked"))
        self._background.start(("common questions of a model", self._viewer), new_id(), work)

    def asking_the_model(self) -> Task[int] | None:
        return self._background.task(("common questions of a model", self._viewer))

    def approve(self, asked: CommonQuestion) -> bool:
        """Approve the answer as it stands. Return False, with nothing saved, if there is a warning for HR to read."""
        if not asked.can_be_approved:
            return False
        approved = ApprovedAnswers(self._desk, self._viewer, self._settings)
        proposal = approved.propose(ApprovedAnswer(question=asked.question, answer=asked.answer, label=asked.label))
        if not proposal.needs_a_look:
            approved.confirm(proposal)
        return not proposal.needs_a_look

    def _check_files(self, shelf: Shelf, report: OnProgress) -> list[Shortcoming]:
        models = self._desk.models
        for model in (ENGLISH, READER) if models.enabled else ():  # what is found is kept, so it waits for them
            models.task(model).get(wait=True, report=report)
        return readiness.check_files(shelf, models, self._background.memory("files checked", None), report)

    def _check_route(self, report: OnProgress) -> list[Shortcoming]:
        """In what employees may read, as it is they who are shown it."""
        library = self._desk.library
        if (shelf := library.shelf(AN_EMPLOYEE)).in_use:
            handbook = wait_for(library.handbook(shelf), report)
            if route_passage("reporting", handbook, self._settings.reporting_section):
                return []
        return [Shortcoming("no_reporting_route", "", NO_ROUTE)]

    def _ask(self, shelf: Shelf, label: str, model: str, states: Sequence[QuestionState], report: OnProgress) -> int:
        library, runs = self._desk.library, self._runs(shelf, label)
        wanted = [each for each in self.questions(shelf, label) if each.state in states]
        wait_for(library.handbook(library.shelf(AN_EMPLOYEE)), report)
        with closing(TrialMemory()) as memory:
            ask = self._trial(memory, model, AN_EMPLOYEE)
            for done, asked in enumerate(wanted):
                report(Progress(f"Asking question {done + 1} of {len(wanted)}.", done / len(wanted)))
                if asked.run and asked.run.model == model and not asked.run.approved:
                    continue
                run = ask(Request(asked.question, label=label))
                if run.outcome in ("failed", "interrupted"):  # which is not the handbook's silence
                    raise Unavailable(run.error)
                runs[asked.question] = run
        return len(wanted)

    def _runs(self, shelf: Shelf, label: str) -> dict[str, Run]:
        return self._background.memory(("common answers", label), snapshot(shelf))
