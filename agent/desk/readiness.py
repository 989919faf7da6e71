"""The checklist for launch, for someone in HR. Slow work is done in the background, and kept."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from agent.answering.route import route_passage
from agent.desk.approvals import ApprovedAnswers
from agent.desk.desk import Desk, TrialMemory
from agent.desk.insights import Insights, Trial
from agent.handbook import Shelf, label_key
from agent.insights.background import snapshot, wait_for
from agent.insights.gaps import AN_EMPLOYEE
from agent.insights.readiness import (
    CommonQuestion,
    QuestionState,
    Shortcoming,
    ShortcomingKind,
    check_files,
    common_questions,
    of_conflicts,
    of_the_set_up,
)
from agent.language.wording import folded
from agent.records import Run, new_id
from agent.request import Request
from agent.settings import Settings
from agent.store import ApprovedAnswer
from agent.viewer import Viewer
from rag.models.catalogue import ENGLISH, READER
from rag.progress import OnProgress, Progress, Task, Unavailable

OF_FILES: tuple[ShortcomingKind, ...] = ("link_only", "unlabelled_office", "partly_read", "unwritten", "duplicate")
NO_ROUTE = "No section was found that tells employees how to report harassment. Pick one, or write your own reply."


@dataclass(frozen=True)
class Checklist:
    open: Sequence[Shortcoming]
    dismissed: Sequence[Shortcoming]
    unfinished: dict[ShortcomingKind, Task[Any]]  # the checks that are still running, or have failed


class Readiness:
    def __init__(
        self,
        desk: Desk,
        viewer: Viewer,
        settings: Settings,
        trial: Trial,
        require_consent: Callable[[], None],
    ) -> None:
        self._desk, self._viewer, self._settings = desk, viewer, settings
        self._trial, self._require_consent = trial, require_consent
        self._background = desk.background
        self._find_conflicts = Insights(desk, viewer, settings, trial, require_consent).find_conflicts
        self._dismissed = partial(desk.store.reviews.dismissed, viewer)

    def checklist(self, shelf: Shelf) -> Checklist:
        """Return what has been found so far, and start the checks that have not been made on these files."""
        state = snapshot(shelf), [(file.name, file.message) for file in shelf.files if file.options.searched]
        files = self._background.start("readiness", state, partial(self._check_files, shelf))
        tasks: dict[ShortcomingKind, Task[Any]] = dict.fromkeys(OF_FILES, files)
        if shelf.in_use:
            tasks["conflict"] = self._find_conflicts(shelf)
        if not self._settings.harassment_reply:
            inputs = state, self._settings.reporting_section
            tasks["no_reporting_route"] = self._background.start("reporting route", inputs, self._check_route)
        results = {kind: task.result for kind, task in tasks.items()}  # read once, as a task may end meanwhile
        found = [*of_the_set_up(shelf, self._settings), *(results.get("no_reporting_route") or ())]
        found += sorted(dict.fromkeys(results["duplicate"] or ()), key=lambda each: OF_FILES.index(each.kind))
        keys = self._dismissed()

        def listed(dismissed: bool) -> list[Shortcoming]:
            conflicts = [each for each in results.get("conflict") or () if (each.key in keys) == dismissed]
            return [*(each for each in found if (each.key in keys) == dismissed), *of_conflicts(conflicts)]

        unfinished = {kind: task for kind, task in tasks.items() if results[kind] is None}
        return Checklist(listed(dismissed=False), listed(dismissed=True), unfinished)

    def dismiss(self, item: Shortcoming | CommonQuestion, dismissed: bool = True) -> None:
        for key in item.dismissal_keys if isinstance(item, Shortcoming) else [item.key]:
            self._desk.store.reviews.dismiss(self._viewer, key, dismissed)

    def questions(self, shelf: Shelf, label: str = "") -> list[CommonQuestion]:
        """Return the common questions as they stand for that office, or for someone whose office is not known."""
        answers, runs, dismissed = self._desk.store.approved.all(), self._runs(shelf, label), self._dismissed()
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

        asked = [replace(each, label=label, run=runs.get(each.question)) for each in common_questions()]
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
        return check_files(shelf, models, self._background.memory("files checked", None), report)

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
