"""Insights, for someone in HR. Slow work is done in the background, once for each state of what it reads."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from agent import clock
from agent.answering.route import RouteKind
from agent.desk.desk import Desk, Memory, TrialMemory
from agent.errors import InputError
from agent.handbook import Disagreement, Shelf
from agent.insights import gaps, stale, use
from agent.insights.background import snapshot, wait_for
from agent.insights.evaluation import ListedQuestion, Mark, listed_questions, mark_each
from agent.insights.exports import csv_lines
from agent.insights.use import GAPS_TRIED, MOST_TOPICS, AskedAbout, ToDo, Week, gaps_to_close
from agent.language.follow_up import earlier_topic, spelt_out
from agent.records import Run, new_id
from agent.request import Ask, checked_question
from agent.settings import Settings
from agent.store import EvalQuestion, RunFilter
from agent.viewer import Viewer
from rag.progress import OnProgress, Progress, Task

WORDINGS_OF_A_WEEK = 500
TEST_FIELDS = {"question": "question", "expected": "right fact", "label": "office", "as_of": "day"}
Trial = Callable[[Memory, str, Viewer], Ask]  # asks with that model, as that viewer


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
        self.recent_accuracy = partial(use.recent_accuracy, desk.store, viewer)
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
        with closing(TrialMemory()) as memory:
            ask_as = partial(self._trial, memory, "quotes")
            answers = self._gap_answers(shelf)
            return gaps.try_gaps(self._desk.library, shelf, ask_as, self._routes(), found, answers, report)

    def week(self, days: int, waiting: int, withheld: int) -> Week:
        """At once, and so without its gaps."""
        today = clock.today()
        since = today - timedelta(days - 1)
        outcomes = self._counts.counts(self._viewer, RunFilter(since=since)).outcomes
        cited = self.most_cited(since, MOST_TOPICS)
        topics = [AskedAbout(source.heading or source.file, each.count, each.key) for source, each in cited]
        counted = [ToDo("inbox", waiting), ToDo("withheld", withheld), ToDo("rated_down", self.count_reviews(False))]
        counted.append(ToDo("weekly_check", len(self.weekly_sample().waiting)))
        counted.append(ToDo("overdue", len(self._desk.library.shelf(self._viewer).overdue())))
        to_do = [each for each in counted if each.count]
        counts = outcomes.total(), outcomes["answered"], outcomes["not_covered"]
        return Week(since, today, *counts, self.recent_accuracy(), topics, to_do)

    def gaps_to_close(self, shelf: Shelf, since: date) -> Task[list[ToDo]]:
        counted = self._counts.gap_questions(self._viewer, WORDINGS_OF_A_WEEK, since)

        def work(report: OnProgress) -> list[ToDo]:
            found = gaps.find_gaps(self._counts, self._viewer, self._desk.models, counted, report)[:GAPS_TRIED]
            self._try_gaps(shelf, found, report)
            return gaps_to_close(self.open_first(shelf, found))

        return self._background.start(("gaps to close", self._viewer), (counted, self._rules(shelf)), work)

    def open_first(self, shelf: Shelf, found: Iterable[gaps.Gap]) -> list[gaps.Gap]:
        return gaps.open_first(found, self._gap_answers(shelf))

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
        self.save_to_test_list(replace(seen, **merged_fields(seen, edited, current, TEST_FIELDS)))

    def mark(self, questions: Iterable[ListedQuestion]) -> Iterator[Mark]:
        with closing(TrialMemory()) as memory:
            yield from mark_each(self._trial(memory, self._settings.model, self._viewer), questions)

    def run_test_list(self) -> Task[dict[EvalQuestion, Mark]]:
        self._require_consent()
        questions, library = self.test_list(), self._desk.library

        def work(report: OnProgress) -> dict[EvalQuestion, Mark]:
            wait_for(library.handbook(library.shelf(self._viewer)), report)
            marks, results = self.mark(listed_questions(questions)), {}
            for done, question in enumerate(questions):
                report(Progress(f"Asking question {done + 1} of {len(questions)}.", done / len(questions)))
                results[question] = next(marks)
            return results

        return self._background.start(("test list", self._viewer), new_id(), work)

    def _gap_answers(self, shelf: Shelf) -> dict[str, str]:
        return self._background.memory("gap answers", self._rules(shelf))

    def _rules(self, shelf: Shelf) -> object:
        """Equal for as long as a question would get the same answer."""
        return snapshot(shelf), self._desk.store.approved.all(), self._routes()

    def _routes(self) -> dict[RouteKind, str]:
        return {"reporting": self._settings.reporting_section, "support": self._settings.support_section}


def merged_fields(seen: object, edited: object, current: object, names: Mapping[str, str]) -> dict[str, Any]:
    """A three-way merge. `names` has each field, and what people call it. Raises InputError if both changed one."""
    fields = {}
    for field, name in names.items():
        before, mine, theirs = (getattr(each, field) for each in (seen, edited, current))
        if mine != before and theirs not in (before, mine):
            raise InputError(
                f"Nothing was saved, as someone has meanwhile changed the {name}. "
                "Close this and open it again to see their change."
            )
        fields[field] = theirs if mine == before else mine
    return fields
