"""Past answers that rest on wording which has since changed, gone or been superseded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal

from rapidfuzz import fuzz

from agent import clock
from agent.handbook.files import passages_in
from agent.handbook.library import Library
from agent.handbook.shelf import Shelf
from agent.handbook.sources import SAMPLE
from agent.insights.wording import PlacedSentence, Wordings, bare
from agent.language.sentences import source_sentences
from agent.records import Run, Source
from agent.store.insight_store import Counted, InsightStore, chosen_day, cited, quotes
from agent.viewer import Viewer
from rag.documents import Passage
from rag.progress import OnProgress, Progress

EDITED = 85  # out of 100: this alike, in the same section, is the same sentence after an edit


@dataclass(frozen=True)
class Change:
    kind: Literal["changed", "gone", "superseded"]
    old: str
    file: str
    heading: str
    new: PlacedSentence | None

    def to_json(self) -> dict[str, str]:
        old = {"change": self.kind, "file": self.file, "heading": self.heading, "old": self.old}
        return old | {
            "new": self.new.sentence if self.new else "",
            "new_file": self.new.passage.file if self.new else "",
        }


@dataclass
class Stale:
    """One change, and the runs that it has overtaken."""

    change: Change
    wordings: list[str] = field(default_factory=list)
    run_ids: list[str] = field(default_factory=list)  # newest first


def find_stale(
    store: InsightStore,
    viewer: Viewer,
    library: Library,
    shelf: Shelf,
    counted: Sequence[Counted],
    known: dict[str, list[Change]],
    report: OnProgress,
) -> list[Stale]:
    """The change with the most runs first. Each distinct citation is judged once, through one of its runs."""
    judge = _ChangeFinder(library, shelf)
    examples = list(dict.fromkeys(each.example_id for each in counted if each.key not in known))
    for done, run in enumerate(store.whole_runs(viewer, examples)):
        report(Progress("Comparing past answers with today's documents.", done / len(examples)))
        known |= {key: judge.changes(run, source) for key, source in cited(run).items() if key not in known}

    found: dict[Change, Stale] = {}
    overtaken = [each.key for each in counted if known.get(each.key)]
    for key in overtaken:
        for change in known[key]:
            found.setdefault(change, Stale(change)).wordings.append(key)
    for key, run_id in store.citing(viewer, overtaken):
        for change in known[key]:
            found[change].run_ids.append(run_id)
    for stale in found.values():
        stale.run_ids = list(dict.fromkeys(stale.run_ids))
    return sorted(found.values(), key=lambda stale: -len(stale.run_ids))


def changes_by_run(found: Sequence[Stale]) -> dict[str, list[Change]]:
    changes = defaultdict(list)
    for stale in found:
        for run_id in stale.run_ids:
            changes[run_id].append(stale.change)
    return changes


def relied_on(run: Run, source: Source) -> list[str]:
    """The sentences that the claims or the answer quote. Where none is quoted, any of them may have mattered."""
    every = [sentence for sentence in source_sentences(source.text) if bare(sentence)]
    quoted = [part for quote in quotes(run, source) for piece in source_sentences(quote) if (part := bare(piece))]
    whole = {bare(sentence) for sentence in every} & set(quoted)
    parts, answer = set(quoted) - whole, bare(run.answer)
    used = [s for s in every if bare(s) in whole or any(part in bare(s) for part in parts) or bare(s) in answer]
    return list(dict.fromkeys(used or every))


def _sentences(sources: Iterable[Source]) -> set[str]:
    return {bare(sentence) for source in sources for sentence in source_sentences(source.text)}


class _Day:
    """The rules in force on one day."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.wordings = Wordings(passages)
        self.sections: defaultdict[tuple[str, str], list[Passage]] = defaultdict(list)
        for passage in passages:
            self.sections[passage.file, passage.heading].append(passage)


class _ChangeFinder:
    def __init__(self, library: Library, shelf: Shelf) -> None:
        self._shelf = shelf
        self._on = cache(lambda day: _Day(library.passages_in_force(shelf, day)))

    def changes(self, run: Run, source: Source) -> list[Change]:
        if source.plain in self._sample_left_behind:
            return []
        day = self._on(chosen_day(run) or clock.today())
        if any(passage.text == source.plain for passage in day.sections.get((source.file, source.heading), ())):
            return []
        seen = _sentences(each for each in run.sources if each.standing == "in_force")
        return [change for old in relied_on(run, source) if (change := self._change(old, source, seen, day))]

    def _change(self, old: str, source: Source, seen: set[str], day: _Day) -> Change | None:
        beside = _sentences([source])
        # The same words may stand elsewhere for another group, so an edit in its own section comes first.
        section = Wordings(day.sections.get((source.file, source.heading), []))
        if section.holds(old):
            return None
        new = section.successor(old, source.heading, source.label, seen)
        edited = new and fuzz.ratio(bare(old), bare(new.sentence)) >= EDITED
        if not edited:
            if day.wordings.holds(old):
                return None
            if self._on_the_shelf.holds(old):
                new = day.wordings.successor(old, source.heading, source.label, beside)
                return Change("superseded", old, source.file, source.heading, new)
            # What the run saw in force beside the old sentence has not taken its place.
            new = day.wordings.successor(old, source.heading, source.label, seen)
        return Change("changed" if new else "gone", old, source.file, source.heading, new)

    @cached_property
    def _on_the_shelf(self) -> Wordings:
        return Wordings([passage for file in self._shelf.in_use for passage in file.passages])

    @cached_property
    def _sample_left_behind(self) -> set[str]:
        """The sample's passages, unless the documents in use are the sample or began as a copy of it."""
        sample = {passage.text for passage in passages_in(SAMPLE)}
        own = (passage.text for file in self._shelf.files for each in file.versions for passage in each.passages)
        return sample if sample.isdisjoint(own) else set()
