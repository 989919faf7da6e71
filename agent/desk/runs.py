"""The saved runs, as one viewer may see and change them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice

from agent.desk.desk import Memory
from agent.desk.visibility import MaySee, visible
from agent.errors import InputError
from agent.insights.exports import ExportFormat, export_runs
from agent.insights.gaps import AN_EMPLOYEE
from agent.records import Rating, Run, new_id
from agent.request import MAX_COMMENT_CHARS, Request, checked_text
from agent.store import AuditEntry, RunFilter, RunStore, RunSummary
from agent.store.audit import ITS_OWNER
from agent.store.run_store import EVERY_RUN
from agent.viewer import Viewer

Shown = Callable[[Run], Run]  # a run as an export is to have it
NO_SUCH_RUN = "There is no such run. It may have been deleted."
RUNS_IN_MIND = 20  # of earlier ones, only the asker's office and whether they were personal count


class Runs:
    """Most are calls of the store, bound to the viewer. Each whole run is filtered for them as it is read."""

    def __init__(self, store: RunStore, viewer: Viewer, may_see: Callable[[Viewer], MaySee]) -> None:
        self._store, self._viewer, self._may_see = store, viewer, may_see
        self.latest_ids = partial(store.latest_ids, viewer)
        self.recent = partial(store.recent, viewer)
        self.models = partial(store.models, viewer)
        self.tools = partial(store.tools, viewer)
        self.add = partial(store.add, viewer)
        self.delete = partial(store.delete, viewer)
        self.unsave = partial(store.move_conversation, viewer)
        self.pin = partial(store.pins.add, viewer)
        self.unpin = partial(store.pins.remove, viewer)
        self.is_pinned = partial(store.pins.has, viewer)
        self.pinned = partial(store.pins.runs, viewer)
        self.people = partial(store.personal.people, viewer)
        self.kept = partial(store.personal.kept, viewer)
        self.approved_in_words_of = partial(store.approved.in_words_of, viewer)
        self.erase = partial(store.personal.erase, viewer)
        self._exporting = partial(store.audit.exporting, viewer)  # every export passes its runs through this
        self.audit_count = partial(store.audit.count, viewer)
        self.audit_entries = partial(store.audit.entries, viewer)

    def get(self, run_id: str) -> Run | None:
        run = self._store.get(self._viewer, run_id)
        return run and next(self._visible([run]))

    def page(self, filter: RunFilter = EVERY_RUN, offset: int = 0, limit: int = 25) -> list[RunSummary]:
        return self._store.page(self._viewer, self._as_read(filter), offset, limit)

    def count(self, filter: RunFilter = EVERY_RUN) -> int:
        return self._store.count(self._viewer, self._as_read(filter))

    def require(self, run_id: str) -> None:
        """Raise InputError unless the viewer still has this run."""
        if not self.count(RunFilter(run_id=run_id)):
            raise InputError(NO_SUCH_RUN)

    def conversation(self, conversation_id: str, owner: str | None = None) -> list[Run]:
        return list(self._visible(self._store.conversation(self._viewer, conversation_id, owner)))

    def latest(self, conversation_id: str, most: int) -> list[Run]:
        if not (runs := self._store.latest(self._viewer, conversation_id, most)):
            return []  # without waiting for the documents
        return list(self._visible(runs, conversation=runs if len(runs) < most else None))

    def all(self, wanted: RunFilter = EVERY_RUN) -> Iterator[Run]:
        return self._visible(self._store.runs(self._viewer, self._as_read(wanted)))

    def before(self, request: Request) -> list[Run]:
        """Return the turns that a new question follows."""
        runs = self._store.conversation(self._viewer, request.conversation_id, whole=RUNS_IN_MIND)
        runs, may_see = self._from_the_start(runs, request.repeats), self._may_see(self._viewer)
        return [visible(run, may_see, partial(islice, runs, place)) for place, run in enumerate(runs)]

    def for_export(self, run_id: str, to_pass_on: bool = False) -> Run:
        """Read a run afresh and audit its export. One `to_pass_on` holds only what any employee may see."""
        found = self._store.runs(self._viewer, RunFilter(run_id=run_id))
        if not (runs := list(self._exporting(self._visible(found, AN_EMPLOYEE if to_pass_on else None)))):
            raise InputError(NO_SUCH_RUN)
        if to_pass_on and runs[0].has_record:
            raise InputError("This run draws on someone's record, so it is not for passing on.")
        return runs[0]

    def audit_subject(self, entry: AuditEntry) -> RunSummary | str:
        """Return the run that an entry is about, or else words for its subject. The entry itself holds only an id."""
        self._viewer.require_hr()
        if not entry.is_of_an_id:
            return entry.subject
        gone = f"a deleted {entry.noun}"
        if entry.noun == "approved answer":
            return self._approved_questions.get(entry.subject, gone)
        if entry.noun != "run" or entry.who == ITS_OWNER:
            return f"a {entry.noun}"
        return next(iter(self.page(RunFilter(run_id=entry.subject))), gone)

    @cached_property
    def _approved_questions(self) -> dict[str, str]:
        return {answer.id: f"“{answer.question}”" for answer in self._store.approved.all()}

    def rate(self, run_id: str, rating: Rating | None, comment: str = "") -> bool:
        """False unless the run is the viewer's own."""
        return self._store.rate(self._viewer, run_id, rating, checked_text(comment, "comment", MAX_COMMENT_CHARS))

    def export(self, wanted: RunFilter, format: ExportFormat, shown: Shown = lambda run: run) -> Iterator[str]:
        if wanted.run_id is not None:
            self.require(wanted.run_id)
        return export_runs(map(shown, self._exporting(self.all(wanted))), format)

    def export_person(self, person: str, format: ExportFormat, shown: Shown = lambda run: run) -> Iterator[str]:
        """All that is kept of them, with their address."""
        whose = [{"kind": "person", "address": person}] if person else []
        also_kept = [*whose, *self._store.personal.besides_runs(self._viewer, person)]
        return export_runs(map(shown, self._exporting(self.all(RunFilter(owner=person)))), format, also_kept)

    def copy_with_context(self, run: Run, memory: Memory) -> Run:
        """An unsaved copy, with all that was asked before it, so that asking it again is read in the same way."""
        turns = self.conversation(run.conversation_id, run.owner)
        earlier = [each for each in turns if each.started_at < run.started_at]
        original = self.get(repeats) if (repeats := [*earlier, run][0].repeats) else None
        repeats = self.copy_with_context(original, memory).id if original else ""
        shared = {"conversation_id": new_id(), "repeats": repeats}
        for each in (*earlier, run):
            copy = each.model_copy(update={"id": new_id(), **shared})
            memory.add(self._viewer, copy)
        return copy

    def copy_conversation(self, conversation_id: str, memory: Memory) -> str:
        """The id of a copy that can go on unsaved. What is in the history stays there."""
        copy = new_id()
        for run in self.conversation(conversation_id):
            if run.outcome != "running":
                memory.add(self._viewer, run.model_copy(update={"id": new_id(), "conversation_id": copy}))
        return copy

    def _as_read(self, wanted: RunFilter) -> RunFilter:
        """Keep a search from finding a run by the words of its withheld answer."""
        if self._viewer.is_hr or not wanted.text:
            return wanted
        withheld = (run for run in self._visible(self._store.runs(self._viewer, wanted)) if run.withheld)
        unseen = (run.id for run in withheld if not wanted.finds(f"{run.question}\n{run.answer}\n{run.comment}"))
        return replace(wanted, without=tuple(unseen))

    def _visible(
        self, runs: Iterable[Run], reader: Viewer | None = None, conversation: list[Run] | None = None
    ) -> Iterator[Run]:
        """`conversation` is the whole of theirs, if it has been read already."""
        if (reader := reader or self._viewer).is_hr:
            return iter(runs)
        may_see = self._may_see(reader)

        @cache
        def turns(conversation_id: str, owner: str) -> list[Run]:
            if owner in self._viewer.owners:  # the quick way, for each poll of a live run
                return self._from_the_start(conversation or self._store.conversation(self._viewer, conversation_id))
            wanted = RunFilter(conversation_id=conversation_id, owner=owner)  # unaudited, as it is shown to nobody
            return self._from_the_start(list(self._store.runs(self._viewer, wanted))[::-1])

        def earlier(run: Run) -> list[Run]:
            return [turn for turn in turns(run.conversation_id, run.owner) if turn.started_at < run.started_at]

        return (visible(run, may_see, partial(earlier, run)) for run in runs)

    def _from_the_start(self, runs: list[Run], repeats: str = "") -> list[Run]:
        """A conversation that began with "Ask again" goes on from where that question was first asked."""
        repeats = runs[0].repeats if runs else repeats
        while repeats and (original := self._store.get(self._viewer, repeats)):
            conversation = self._store.conversation(self._viewer, original.conversation_id, original.owner)
            runs = [run for run in conversation if run.started_at < original.started_at] + runs
            repeats = conversation[0].repeats if conversation else ""
        return runs
