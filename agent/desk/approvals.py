"""The approved answers, for someone in HR: write one, import a spreadsheet of them, and see how each stands."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial

from agent import clock
from agent.approved import grounds
from agent.approved.grounds import Listed, Revision, State
from agent.approved.matching import PastQuestion
from agent.checking.draft import MAX_DRAFT_CHARS
from agent.desk.desk import Desk
from agent.errors import InputError
from agent.handbook import Handbook, PolicyFile, Shelf, label_key
from agent.insights.evaluation import QUESTION_HEADER, column_name
from agent.insights.gaps import AN_EMPLOYEE
from agent.language.columns import IGNORE, ImportPreview, ListKind, Order, days_in, order_of, read_list
from agent.language.labels import covers, names_in, office_key
from agent.language.wording import folded
from agent.records import Source, as_source
from agent.request import checked_question, checked_text
from agent.settings import Settings
from agent.store import ApprovedAnswer
from agent.store.approved_store import CHANGED_MEANWHILE, REMOVED_MEANWHILE, Import
from agent.viewer import THE_APP, Viewer
from rag.progress import Task
from rag.readers.rows import Cell

MOST_ROWS = 1000
HEADERS = {
    "question": QUESTION_HEADER,
    "answer": re.compile(r"(?:the|approved|hrs?|our)?(?:answers?|reply|response)|a|คำตอบ.*"),
    "applies-to": re.compile(r"appliesto|office|location|label"),
    "from": re.compile(r"(?:valid|effective)?(?:from|since)|effective|start(?:date)?"),
    "until": re.compile(r"(?:valid)?(?:until|to)|expires|expiry(?:date)?|end(?:date)?"),
}
ROLES = (*HEADERS, IGNORE)


@dataclass
class ProposedAnswer:
    """An answer as it would be saved, and what HR should know first."""

    answer: ApprovedAnswer
    warnings: list[str]
    edits: ApprovedAnswer | None = None  # the stored version, if HR is editing one
    replaces: Sequence[ApprovedAnswer] = ()  # other answers to the very same question
    resembles: Sequence[ApprovedAnswer] = ()  # those to what seems the same one, which HR may also replace
    is_narrowed: bool = False  # it was for everyone, but rests on one office's rule

    @property
    def needs_a_look(self) -> bool:
        return bool(self.warnings or self.replaces or self.resembles)


AnswersPreview = ImportPreview[ProposedAnswer]


class ApprovedAnswers:
    """For one page or command: it looks at the documents once."""

    def __init__(self, desk: Desk, viewer: Viewer, settings: Settings) -> None:
        self._desk, self._store, self._viewer, self._hide_keys = desk, desk.store.approved, viewer, settings.hide_keys
        self.remove = partial(self._store.remove, viewer)
        self.remove_wording = partial(self._store.remove_wording, viewer)
        self.undo_import = partial(self._store.undo_import, viewer)

    def listed(self) -> list[Listed]:
        """Newest first."""
        return [self._as_it_stands(answer) for answer in stored_answers(self._desk)]

    def withheld(self, shelf: Shelf | None = None) -> list[Listed]:
        """A page that has the shelf gives it, which saves listing the files again."""
        if shelf:
            self._shelf = shelf
        return [each for each in self.listed() if each.state == "withheld"]

    def nearest_clauses(self, question: str, label: str = "") -> list[Source]:
        handbooks = self._handbooks([self._shelf], label, clock.today()) if question.strip() else []
        return [as_source(hit.passage) for each in handbooks for hit in each.search(question, top=5)]

    def still_in_force(self, answer: ApprovedAnswer) -> list[Source]:
        """Return those of its clauses that the documents still have."""
        handbooks = self._handbooks([self._shelf], answer.label, _day_that_counts(answer))
        return [clause for clause in answer.clauses if any(grounds.in_force(clause, each) for each in handbooks)]

    def propose(
        self, typed: ApprovedAnswer, editing: bool = False, corrects: str = "", for_everyone: bool = False
    ) -> ProposedAnswer:
        """Work out what approving it would do, and save nothing.

        `corrects` is the id of an answer that HR found wrong. With `for_everyone`, no office's rule narrows it.
        """
        proposal, stored = self._checked(typed, for_everyone), stored_answers(self._desk)
        answer = proposal.answer
        proposal.edits = edits = next((each for each in stored if editing and each.id == typed.id), None)
        if editing and not edits:
            raise InputError(REMOVED_MEANWHILE)
        if edits and edits.approved_at != typed.approved_at:
            raise InputError(CHANGED_MEANWHILE)
        others = [each for each in stored if each is not edits]
        rivals = [each for each in others if each.competes_with(answer)]
        same = {corrects, *(each.id for each in rivals if folded(answer.question) in map(folded, each.accepted))}
        proposal.replaces = [each for each in others if each.id in same]
        if match := self._desk.matcher.best(answer.question, [each for each in rivals if each.id not in same]):
            proposal.resembles = [match.answer]
        if edits and answer.answer == edits.answer:
            changes = (each for each in self._as_it_stands(edits).changes if each != Revision())
            proposal.warnings[:0] = [f"{each.summary} You have not changed the answer." for each in changes]
        answer.id = (edits or next((each for each in proposal.replaces if each.scope == answer.scope), answer)).id
        return proposal

    def confirm(self, proposal: ProposedAnswer, also_replacing: Collection[str] = (), from_run: str = "") -> None:
        """Put it in use. `also_replacing` are ids of those that it resembles; `from_run` is where it was asked."""
        replacing = [*proposal.replaces, *(each for each in proposal.resembles if each.id in also_replacing)]
        self._store.save(self._viewer, proposal.answer, [*replacing, *filter(None, [proposal.edits])], from_run)

    def approve(self, typed: ApprovedAnswer, editing: bool = False, for_everyone: bool = False) -> ProposedAnswer:
        """Propose and confirm at once, for a command."""
        self._require_known(typed.label)
        self.confirm(proposal := self.propose(typed, editing, for_everyone=for_everyone))
        return proposal

    def keep(self, answer_id: str, question: str = "") -> None:
        """Keep it when whoever asked its question is erased: as it is, or under this question."""
        self._store.keep(self._viewer, answer_id, question and self._hide_keys(checked_question(question)))

    def preview_import(self, name: str, content: bytes, roles: Mapping[str, str] | None = None) -> AnswersPreview:
        """Work out what each row would do, and save nothing. `roles` says what a column holds, by its header."""
        preview = AnswersPreview(name)
        by_question: dict[str, dict[str, ApprovedAnswer]] = {}  # and by place
        for place, typed in _read_answers(preview, content, roles or {}).items():
            try:
                self._require_known(typed.label)
                row = self._checked(typed)
            except InputError as error:
                preview.problems.append(f"{place}: {error}")
                continue
            answer = row.answer
            earlier = by_question.setdefault(folded(answer.question), {})
            if not (first := next((each for each in earlier if earlier[each].competes_with(answer)), "")):
                preview.rows[place], earlier[place] = row, answer
            elif (earlier[first].scope, earlier[first].answer) != (answer.scope, answer.answer):
                preview.problems.append(f"{first} and {place.lower()} give one question two answers. Remove one.")
        self._compare_with_stored(preview)
        preview.warnings += [f"{place}: {each}" for place, row in preview.rows.items() for each in row.warnings]
        return preview

    def confirm_import(self, preview: AnswersPreview) -> Import:
        """Import all of it or none. A row that is already approved stays as it is, and so stays withheld."""
        preview.require_no_problem()
        batch = Import(file=preview.file)
        answers = [
            row.answer.model_copy(update={"imported": batch, "before_import": next(iter(row.replaces), None)})
            for place, row in preview.rows.items()
            if place not in preview.unchanged
        ]
        self._store.save_imported(self._viewer, answers)
        return batch

    def imports(self) -> list[tuple[Import, int]]:
        """Return the imports that can be undone, newest first, each with its number of answers."""
        counts = Counter(each.imported for each in self._store.all() if each.imported)
        return sorted(counts.items(), key=lambda pair: pair[0].at, reverse=True)

    def add_wording(self, answer_id: str, text: str, is_same: bool, run_id: str = "") -> None:
        self._store.add_wording(self._viewer, answer_id, self._hide_keys(checked_question(text)), is_same, run_id)

    def past_questions(self, answer: ApprovedAnswer) -> Task[list[PastQuestion]]:
        runs = self._desk.store
        work = partial(self._desk.matcher.past_questions, answer, runs.insights, self._viewer)
        inputs = (answer, runs.count(self._viewer), self._desk.matcher.likeness(answer.question, []).name)
        return self._desk.background.start(("past questions", self._viewer), inputs, work)

    def _compare_with_stored(self, preview: AnswersPreview) -> None:
        """A row replaces the answer that would compete with it, or the same answer on other days."""
        stored = {each.scope: each for each in stored_answers(self._desk)}
        twins = {place: stored.pop(row.answer.scope, None) for place, row in preview.rows.items()}
        for place, row in preview.rows.items():
            answer, old = row.answer, twins[place]
            if old and old.answer == answer.answer:
                row.answer, row.warnings = old, []
                if self._as_it_stands(old).state == "withheld":
                    row.warnings.append("It is still withheld. Review it on Approved answers.")
                preview.unchanged.add(place)
                continue
            if not old and (old := next((each for each in stored.values() if _gives_way(each, answer)), None)):
                del stored[old.scope]
            if old:
                answer.id, row.replaces = old.id, [old]
        for place, row in preview.rows.items():
            if row.replaces and any(_gives_way(each, row.answer) for each in stored.values()):
                preview.problems.append(f"{place}: Its days overlap those of two approved answers. Remove one first.")
            if place not in preview.unchanged:
                self._compare_with_wordings(preview, place, stored.values())

    def _compare_with_wordings(self, preview: AnswersPreview, place: str, staying: Iterable[ApprovedAnswer]) -> None:
        """Name an answer that would stay in use beside the row, for what is the same question in other words."""
        row = preview.rows[place]
        rivals = [each for each in staying if each.competes_with(row.answer) and each.answer != row.answer.answer]
        if not (match := self._desk.matcher.best(row.answer.question, rivals)):
            return
        other = f"“{match.answer.question}”, which has another approved answer"
        if folded(row.answer.question) in map(folded, match.answer.accepted[1:]):
            preview.problems.append(f"{place}: Its question is a wording of {other}. Edit that one instead.")
        elif match.is_sure:
            row.warnings.append(f"It may be the same question as {other}. That one stays in use.")

    def _require_known(self, typed_label: str) -> None:
        """Raise UnknownLabel for what may be a misspelt office."""
        if label_key(typed_label):
            self._shelf.label_named(typed_label)

    def _checked(self, typed: ApprovedAnswer, for_everyone: bool = False) -> ProposedAnswer:
        question, day = self._hide_keys(checked_question(typed.question)), _day_that_counts(typed)
        text = self._hide_keys(checked_text(typed.answer, "answer", MAX_DRAFT_CHARS))
        if not (text or typed.clauses):
            raise InputError("The answer is empty. Write one, or pick the clause that answers.")
        if typed.since and typed.until and typed.until < typed.since:
            raise InputError("Its last day is before its first. Correct one of them.")
        # An asker's sign-in may give an office that no document is for.
        label = (self._shelf.spelling_of(typed.label) or typed.label) if label_key(typed.label) else ""
        # What employees can read comes first, and for everyone, what every office can.
        shelves = [self._open_shelf, self._shelf]
        general, theirs = self._handbooks(shelves, None, day), self._handbooks(shelves, label, day)
        handbooks = theirs if label else general if for_everyone else list(dict.fromkeys([*general, *theirs]))
        clauses = [_as_labelled_now(each, handbooks) for each in typed.clauses]
        found, disagreements = grounds.grounds_of(question, text, handbooks) if text else ([], [])
        clauses += [each for each in found if not any(each.text in picked.text for picked in clauses)]
        offices = [] if label else sorted({each.label for each in clauses if each.label})
        if len(offices) > 1:
            if any(each.label for each in typed.clauses):
                raise InputError("Its clauses are for different offices. Approve one answer for each.")
            return self._checked(typed, for_everyone=True)
        watched = grounds.nearest_passages(question, text, handbooks[0]) if handbooks and not clauses else clauses
        sections = grounds.sections_of(watched, theirs[-1]) if watched else []
        answer = ApprovedAnswer(question=question, answer=text, clauses=clauses, since=typed.since, until=typed.until)
        answer.label, answer.sections = label or "".join(offices), sections
        answer.nearby = grounds.nearby(question, sections, dict.fromkeys([*handbooks, *theirs]))
        warnings = [f"The handbook says otherwise. It says: “{quote}”" for quote in disagreements]
        warnings += [f"It rests on a rule for {each}, so it is for {each} only." for each in offices]
        if self._is_for_hr(answer):
            warnings.append("It rests on a file that is for HR only, so employees are not given it.")
        if theirs and (labels := grounds.with_own_rule(answer, theirs[-1])):
            warnings.append(f"There is a rule of its own for {', '.join(labels)}, where this answer is only offered.")
        return ProposedAnswer(answer, warnings, is_narrowed=bool(offices))

    def _as_it_stands(self, answer: ApprovedAnswer) -> Listed:
        day, today = _day_that_counts(answer), clock.today()
        if day < today:
            return Listed(answer, "ended")
        is_for_hr = self._is_for_hr(answer)
        if not self._shelf.in_use:
            changes = list(map(Revision, answer.sections or ())) or [Revision()] * grounds.is_due_for_review(answer)
        else:
            shelf = self._shelf if is_for_hr or not self._open_shelf.in_use else self._open_shelf
            changes = grounds.changes_to(answer, self._desk.library.handbook(shelf, day=day))
        state: State = "withheld" if changes else "hr_only" if is_for_hr else "coming" if day > today else "in_use"
        return Listed(answer, state, changes)

    def _is_for_hr(self, answer: ApprovedAnswer) -> bool:
        if self._open_shelf is self._shelf or not answer.sections:
            return False
        handbooks = self._handbooks([self._open_shelf], "", _day_that_counts(answer))
        return not handbooks or bool(grounds.changed_sections(answer, handbooks[0]))

    def _handbooks(self, shelves: Sequence[Shelf], label: str | None, day: date) -> list[Handbook]:
        """Return what that office can read of each shelf: with no office everything, with None what all offices can."""
        found = {}
        for shelf in shelves:
            offices = names_in(label or "")
            others = [each for each in shelf.labels if label != "" and not any(covers(each, one) for one in offices)]
            if any(file.options.label not in others for file in shelf.in_use):
                handbook = self._desk.library.handbook(shelf, others, day)
                found[id(handbook.timeline)] = handbook
        return list(found.values())

    @cached_property
    def _shelf(self) -> Shelf:
        return self._desk.library.shelf(self._viewer)

    @cached_property
    def _open_shelf(self) -> Shelf:
        has_closed = any(each.options.hr_only for file in self._shelf.files for each in file.versions)
        return self._desk.library.shelf(AN_EMPLOYEE, at_a_glance=True) if has_closed else self._shelf


def stored_answers(desk: Desk) -> list[ApprovedAnswer]:
    """Return them all, newest first. One from an earlier release is first given the sections that it rests on."""
    answers = desk.store.approved.all()
    unset = [each for each in answers if each.sections is None]
    if unset and (shelf := desk.library.shelf(THE_APP)).in_use:
        for answer in unset:
            desk.store.approved.add_sections(_with_sections(desk, shelf, answer))
        return desk.store.approved.all()
    return answers


def _with_sections(desk: Desk, shelf: Shelf, answer: ApprovedAnswer) -> ApprovedAnswer:
    """Return an earlier release's answer with what it rests on, and what stood near it when it was approved."""

    def is_edited(file: str) -> bool:
        """A folder keeps no versions, so nothing shows how such a file's sections read then."""
        with suppress(OSError):
            folder = desk.settings.docs
            return folder is not None and (folder / file).stat().st_mtime > answer.approved_at.timestamp()
        return False

    def was_there(file: PolicyFile) -> bool:
        return not (file.entry.arrived and file.entry.arrived > answer.approved_at) and not is_edited(file.name)

    handbook = then = desk.library.handbook(shelf, day=answer.first_day)
    if answer.clauses:
        edited = [each for each in answer.clauses if is_edited(each.file)]
        sections = edited + grounds.sections_of((each for each in answer.clauses if each not in edited), handbook)
    elif files := list(filter(was_there, shelf.in_use)):
        then = desk.library.handbook(replace(shelf, files=files), day=answer.first_day)
        for_all = {file.name for file in desk.library.shelf(AN_EMPLOYEE).in_use if not file.options.label}
        nearest = grounds.nearest_passages(answer.question, answer.answer, then)
        sections = grounds.sections_of((each for each in nearest if each.file in for_all), handbook)
    else:
        return answer.model_copy(update={"sections": [], "nearby": []})
    return answer.model_copy(update={"sections": sections, "nearby": grounds.nearby(answer.question, sections, [then])})


def _as_labelled_now(clause: Source, handbooks: Sequence[Handbook]) -> Source:
    if not (found := next(filter(None, (grounds.in_force(clause, each) for each in handbooks)), None)):
        raise InputError(f"“{clause.heading}” has changed, or is not in force for that office and day. Pick again.")
    return grounds.as_clause(clause).model_copy(update={"label": found.label})


def _gives_way(old: ApprovedAnswer, new: ApprovedAnswer) -> bool:
    if folded(old.question) != folded(new.question) or office_key(old.label) != office_key(new.label):
        return False
    return old.shares_days_with(new) if old.answer == new.answer else old.competes_with(new)


def _day_that_counts(answer: ApprovedAnswer) -> date:
    """Today, or the nearest day of its period."""
    today = clock.today()
    return min(max(today, answer.since or today), answer.until or date.max)


def _read_answers(preview: AnswersPreview, content: bytes, roles: Mapping[str, str]) -> dict[str, ApprovedAnswer]:
    """Return the answers by place, yet to be checked. What cannot be read for certain is named in the preview."""
    required = {"question": "questions", "answer": "answers"}
    kind = ListKind(required, lambda header, _: _role_of(header), _is_header, lambda text: text.endswith(("?", "？")))
    answers = {}
    for rows in read_list(preview, content, kind, roles):
        order = order_of(row.cell(role) for row in rows for role in ("from", "until"))
        for row in rows:
            question, answer, label = (row.cell(role).text for role in ("question", "answer", "applies-to"))
            if not (question or answer):
                continue
            try:
                since, until = _period(row.cell("from"), row.cell("until"), order)
            except InputError as error:
                preview.problems.append(f"{row.place}: {error}")
                continue
            answers[row.place] = ApprovedAnswer(question=question, answer=answer, label=label, since=since, until=until)
    if len(answers) > MOST_ROWS:
        raise InputError(f"{preview.file} was not imported. It has more than {MOST_ROWS:,} questions. Split it up.")
    if not (answers or preview.problems):
        preview.problems.append("It holds no questions. Add one to each row.")
    return answers


def _role_of(header: str) -> str:
    return next((role for role, pattern in HEADERS.items() if pattern.fullmatch(column_name(header))), "")


def _is_header(row: Sequence[Cell]) -> bool:
    return {"question", "answer"} <= {_role_of(cell.text) for cell in row}


def _period(first: Cell, last: Cell, order: Order) -> tuple[date | None, date | None]:
    """Either cell may hold both days."""
    starts, ends = days_in(first, order), days_in(last, order, is_end=True)
    since, until = {*starts[:1], *ends[:-1]}, {*starts[1:], *ends[-1:]}
    if len(since) > 1 or len(until) > 1:
        raise InputError(f"“{first.text}” and “{last.text}” give different days. Correct one of them.")
    return next(iter(since), None), next(iter(until), None)
