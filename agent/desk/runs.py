"""The saved runs, as one viewer may see and change them."""

from collections.abc import Callable, Iterator
from functools import partial

from agent.desk.desk import Memory
from agent.insights.exports import ExportFormat, export_person, export_runs
from agent.records import Rating, Run, new_id
from agent.request import MAX_COMMENT_CHARS, checked_text
from agent.store import RunFilter, RunStore
from agent.viewer import Viewer

Shown = Callable[[Run], Run]  # a run as an export is to have it


def _as_it_is(run: Run) -> Run:
    return run


class Runs:
    """Most are calls of the store, bound to the viewer. The store refuses what the viewer may not do."""

    def __init__(self, store: RunStore, viewer: Viewer) -> None:
        self._store = store
        self._viewer = viewer
        self.get = partial(store.get, viewer)
        self.conversation = partial(store.conversation, viewer)
        self.latest = partial(store.latest, viewer)
        self.page = partial(store.page, viewer)
        self.count = partial(store.count, viewer)
        self.all = partial(store.runs, viewer)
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
        self.exporting = partial(store.audit.exporting, viewer)  # every export passes its runs through this
        self.audit_count = partial(store.audit.count, viewer)
        self.audit_entries = partial(store.audit.entries, viewer)

    def rate(self, run_id: str, rating: Rating | None, comment: str = "") -> bool:
        """False unless the run is the viewer's own."""
        return self._store.rate(self._viewer, run_id, rating, checked_text(comment, "comment", MAX_COMMENT_CHARS))

    def export(self, wanted: RunFilter, format: ExportFormat, shown: Shown = _as_it_is) -> Iterator[str]:
        return export_runs(map(shown, self.exporting(self.all(wanted))), format)

    def export_person(self, person: str, format: ExportFormat, shown: Shown = _as_it_is) -> Iterator[str]:
        """All that is kept of them."""
        also_kept = self._store.personal.besides_runs(self._viewer, person)
        return export_person(map(shown, self.exporting(self.all(RunFilter(owner=person)))), also_kept, format)

    def copy_with_context(self, run: Run, memory: Memory) -> Run:
        """An unsaved copy, with all that was asked before it, so that asking it again is read in the same way."""
        earlier = [
            each for each in self.conversation(run.conversation_id, run.owner) if each.started_at < run.started_at
        ]
        original = self.get(repeats) if (repeats := [*earlier, run][0].repeats) else None
        shared = {
            "conversation_id": new_id(),
            "repeats": self.copy_with_context(original, memory).id if original else "",
        }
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
