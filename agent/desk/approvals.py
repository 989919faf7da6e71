"""The approved answers, for someone in HR."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial

from agent import clock
from agent.approved.grounds import Listed, State, as_clause, grounds_of, in_force, on_the_question, with_own_rule
from agent.approved.past import PastQuestion, past_questions
from agent.approved.spreadsheet import read_answers
from agent.checking.draft import MAX_DRAFT_CHARS
from agent.desk.desk import Desk
from agent.errors import InputError
from agent.handbook import Handbook, Shelf, label_key
from agent.insights.gaps import AN_EMPLOYEE
from agent.language.labels import covers, names_in
from agent.records import Source, as_source, now
from agent.request import checked_question, checked_text
from agent.settings import Settings
from agent.store import ApprovedAnswer
from agent.viewer import Viewer
from rag.progress import Task

NEAREST_CLAUSES = 5
IGNORED = "The column “{}” was ignored. If it limits an answer, name it “applies to”, “from” or “until”."
STILL_WITHHELD = "It is still withheld, as the policy has changed. Review it on Approved answers."


@dataclass(frozen=True)
class Saved:
    answer: ApprovedAnswer
    warnings: Sequence[str]


class ApprovedAnswers:
    """For one page or command: it looks at the documents once."""

    def __init__(self, desk: Desk, viewer: Viewer, settings: Settings) -> None:
        self._desk, self._viewer, self._settings = desk, viewer, settings
        self._store = desk.store.approved
        self.remove = partial(self._store.remove, viewer)
        self.remove_wording = partial(self._store.remove_wording, viewer)

    def listed(self) -> list[Listed]:
        """Newest first."""
        return [self._as_it_stands(answer) for answer in self._store.all()]

    def withheld(self, shelf: Shelf | None = None) -> list[Listed]:
        """A page that has the shelf gives it, which saves listing the files again."""
        if shelf:
            self._shelf = shelf
        return [each for each in self.listed() if each.state == "withheld"]

    def nearest_clauses(self, question: str) -> list[Source]:
        found = self._handbook(self._shelf).search(question, NEAREST_CLAUSES) if question.strip() else []
        return [as_source(hit.passage) for hit in found]

    def approve(self, typed: ApprovedAnswer, editing: bool = False) -> Saved:
        """It rests on the clauses that HR picked, and on those that bear on what HR wrote."""
        checked = self._checked(typed)
        (answer,) = self._store.save(self._viewer, [checked.answer], editing)
        replaced = ["It replaces an earlier answer to the same question."] * (answer.id != typed.id)
        return Saved(answer, [*checked.warnings, *replaced])

    def import_file(self, name: str, content: bytes) -> list[Saved]:
        """All of it or none. A row that is already approved stays as it is, and so stays withheld."""
        checked: dict[str, tuple[str, Saved]] = {}
        try:
            sheet = read_answers(name, content)
            for place, typed in sheet.answers.items():
                try:
                    saved = self._checked(typed)
                except InputError as error:
                    raise InputError(f"{place}: {error}") from None
                first, same = checked.setdefault(saved.answer.scope, (place, saved))
                if same.answer.answer != saved.answer.answer:
                    raise InputError(f"{first} and {place.lower()} give one question two answers. Remove one.")
        except InputError as error:
            raise InputError(f"{name} was not imported. {error}") from None
        known = {(each.scope, each.answer): each for each in self._store.all()}
        new = [saved.answer for scope, (_, saved) in checked.items() if (scope, saved.answer.answer) not in known]
        stored = {each.scope: each for each in self._store.save(self._viewer, new)}
        imported: list[Saved] = []
        notes = [IGNORED.format(column) for column in sheet.ignored]
        for scope, (place, saved) in checked.items():
            answer, warnings = stored.get(scope), saved.warnings
            if answer is None:
                answer = known[scope, saved.answer.answer]
                warnings = [STILL_WITHHELD] * (self._as_it_stands(answer).state == "withheld")
            imported.append(Saved(answer, [*([] if imported else notes), *(f"{place}: {each}" for each in warnings)]))
        return imported

    def add_wording(self, answer_id: str, text: str, is_same: bool, run_id: str = "") -> None:
        self._store.add_wording(
            self._viewer, answer_id, self._settings.hide_keys(checked_question(text)), is_same, run_id
        )

    def past_questions(self, answer: ApprovedAnswer) -> Task[list[PastQuestion]]:
        runs = self._desk.store
        work = partial(past_questions, answer, self._desk.matcher, runs.insights, self._viewer)
        inputs = (answer, runs.count(self._viewer), self._desk.matcher.likeness(answer.question, []).name)
        return self._desk.background.start(("past questions", self._viewer), inputs, work)

    def _checked(self, typed: ApprovedAnswer) -> Saved:
        hide_keys, day = self._settings.hide_keys, _day_that_counts(typed)
        question = hide_keys(checked_question(typed.question))
        text = hide_keys(checked_text(typed.answer, "answer", MAX_DRAFT_CHARS))
        if not (text or typed.clauses):
            raise InputError("The answer is empty. Write one, or pick the clause that answers.")
        if typed.since and typed.until and typed.until < typed.since:
            raise InputError("Its last day is before its first. Correct one of them.")
        label = self._shelf.label_named(typed.label) if label_key(typed.label) else ""
        everything = self._handbook(self._shelf, label, day)
        if gone := next((clause for clause in typed.clauses if not in_force(clause, everything)), None):
            raise InputError(f"“{gone.heading}” has changed, or is not in force for that office and day. Pick again.")
        clauses, warnings = list(map(as_clause, typed.clauses)), []
        if text:
            is_open = self._open_shelf.in_use and len(self._open_shelf.files) < len(self._shelf.files)
            handbooks = [self._handbook(self._open_shelf, label, day)] * bool(is_open) + [everything]
            grounds = grounds_of(question, text, handbooks)
            clauses += [each for each in grounds.clauses if not any(each.text in picked.text for picked in clauses)]
            clauses = clauses or on_the_question(question, text, handbooks)
            warnings = [f"The handbook says otherwise. {reason}" for reason in grounds.disagreements]
        changes = {"question": question, "answer": text, "label": label, "clauses": clauses, "approved_at": now()}
        answer = typed.model_copy(update=changes)
        if self._as_it_stands(answer).state == "hr_only":
            warnings.append("It rests on a file that is for HR only, so employees are not given it.")
        if labels := with_own_rule(answer, everything):
            warnings.append(f"There is a rule of its own for {', '.join(labels)}, where this answer is only offered.")
        return Saved(answer, warnings)

    def _as_it_stands(self, answer: ApprovedAnswer) -> Listed:
        day, today = _day_that_counts(answer), clock.today()
        if day < today:
            return Listed(answer, "ended")
        if changed := self._not_in_force(answer, self._shelf):
            return Listed(answer, "withheld", changed)
        state: State = "coming" if day > today else "in_use"
        return Listed(answer, "hr_only" if self._not_in_force(answer, self._open_shelf) else state)

    def _not_in_force(self, answer: ApprovedAnswer, shelf: Shelf) -> list[Source]:
        if not (answer.clauses and shelf.in_use):
            return answer.clauses
        handbook = self._desk.library.handbook(shelf, day=_day_that_counts(answer))
        return [clause for clause in answer.clauses if not in_force(clause, handbook)]

    def _handbook(self, shelf: Shelf, label: str = "", day: date | None = None) -> Handbook:
        left_out = [each for each in shelf.labels if label and not any(covers(each, one) for one in names_in(label))]
        return self._desk.library.handbook(shelf, left_out, day)

    @cached_property
    def _shelf(self) -> Shelf:
        return self._desk.library.shelf(self._viewer)

    @cached_property
    def _open_shelf(self) -> Shelf:
        has_closed = any(each.options.hr_only for file in self._shelf.files for each in file.versions)
        return self._desk.library.shelf(AN_EMPLOYEE, at_a_glance=True) if has_closed else self._shelf


def _day_that_counts(answer: ApprovedAnswer) -> date:
    """Today, or the nearest day of its period."""
    today = clock.today()
    return min(max(today, answer.since or today), answer.until or date.max)
