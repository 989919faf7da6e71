"""Find a sentence in the documents however it is laid out, or what took its place, and the answers now stale."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal

from rapidfuzz import fuzz

from agent import clock
from agent.handbook.files import passages_in
from agent.handbook.library import Library
from agent.handbook.shelf import Shelf
from agent.handbook.sources import SAMPLE
from agent.language.numbers import DIGITS
from agent.language.sentences import source_sentences
from agent.language.wording import title
from agent.records import Run, Source
from agent.store.insight_store import Counted, InsightStore, chosen_day, cited, quotes
from agent.viewer import Viewer
from rag.documents import Passage, Row
from rag.language import THAI
from rag.progress import OnProgress, Progress
from rag.tokens import terms

EDITED = 85  # out of 100: this alike, in the same section, is the same sentence after an edit

# A bullet, or the number or letter of a list item or clause. A figure that opens a sentence has no mark after it.
_MARKER = re.compile(r"^[ \t>]*(?:[-*+–•·◦▪]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d+(?:\.\d+){2,}\.?)[ \t]+", re.M)
_NUMBER = re.compile(rf"(?=\d)(?:{DIGITS})")
_RANGE = re.compile(r"(?<=\d) ?[-‐‑‒–—−] ?(?=\d)")
_BREAK = re.compile(rf"([.!?。\n]|[,;:•|()–—]| - |(?<=[{THAI}]) | (?=[{THAI}]))")
_MEANINGFUL = frozenset("%<>≤≥+·~")
LIKE_ENOUGH = 0.4  # share of words, the rare ones weighing most, to be shown as the new wording
CANDIDATES = 100


@dataclass(frozen=True)
class PlacedSentence:
    sentence: str
    passage: Passage


@dataclass(frozen=True)
class Change:
    kind: Literal["changed", "gone", "superseded"]
    old: str
    file: str
    heading: str
    new: PlacedSentence | None

    def to_json(self) -> dict[str, str]:
        old = {"change": self.kind, "file": self.file, "heading": self.heading, "old": self.old}
        new, file = (self.new.sentence, self.new.passage.file) if self.new else ("", "")
        return old | {"new": new, "new_file": file}


@dataclass(frozen=True)
class Stale:
    """One change, and the runs that it has overtaken."""

    change: Change
    wordings: list[str]
    run_ids: list[str]  # newest first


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

    wordings, run_ids = defaultdict(list), defaultdict(list)  # by change
    overtaken = [each.key for each in counted if known.get(each.key)]
    for key in overtaken:
        for change in known[key]:
            wordings[change].append(key)
    for key, run_id in store.citing(viewer, overtaken):
        for change in known[key]:
            run_ids[change].append(run_id)
    found = [Stale(change, keys, list(dict.fromkeys(run_ids[change]))) for change, keys in wordings.items()]
    return sorted(found, key=lambda stale: -len(stale.run_ids))


def _relied_on(run: Run, source: Source) -> list[str]:
    """The sentences that the claims or the answer quote. Where none is quoted, any of them may have mattered."""
    every = [sentence for sentence in source_sentences(source.text) if bare(sentence)]
    quoted = [part for quote in quotes(run, source) for piece in source_sentences(quote) if (part := bare(piece))]
    whole = {bare(sentence) for sentence in every} & set(quoted)
    parts, answer = set(quoted) - whole, bare(run.answer)
    used = [s for s in every if bare(s) in whole or any(part in bare(s) for part in parts) or bare(s) in answer]
    return list(dict.fromkeys(used or every))


@lru_cache(maxsize=20_000)  # each page that HR opens compares the sections behind every approved answer
def bare(text: str) -> str:
    """The same whatever the case, spacing, bullets, quotation marks and emphasis."""
    return _letters(_tidy(text))


def as_read_now(sentence: str, passages: Sequence[Passage]) -> str:
    """Return today's line for a table row that was stored under other labels or none, or else the sentence.

    Which row is a header is the readers' judgement, so it can change while the file does not.
    """
    if any(passage.rows and sentence in passage.text for passage in passages):
        return sentence
    wanted = bare(sentence)
    for passage, row in ((each, row) for each in passages for row in each.rows):
        if not all(cell[:10] in sentence for cell in row.cells[1:]):
            continue
        headers = [("",) * len(row.cells), row.header]
        if not any(row.header):
            section = (each for each in passages if (each.file, each.heading) == (passage.file, passage.heading))
            headers += [other.cells for each in section for other in each.rows if len(other.cells) == len(row.cells)]
        starts = [0] if row.header[0] or len(row.cells) < 3 else [0, 1]  # the first cell may be a section's name
        lines = (Row(row.cells[start:], header[start:]).line for header in headers for start in starts)
        if any(wanted in (bare(line), *map(bare, source_sentences(line)[:1])) for line in lines):
            return row.line
    return sentence


class Wordings:
    """Every sentence of some passages."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        parts: list[str] = []
        self._pauses, self._stops, length = {0}, {0}, 0
        for passage in passages:
            for i, piece in enumerate(_BREAK.split(_tidy(passage.text) + "\n")):
                if i % 2 == 0:
                    parts.append(_letters(piece))
                    length += len(parts[-1])
                    continue
                self._pauses.add(length)
                if piece in ".!?。\n ":
                    self._stops.add(length)
        self._text = "".join(parts)

    def holds(self, sentence: str) -> bool:
        """Word for word, and not as the start of a longer rule. It may run over lines, and passages."""
        return self._holds(sentence) or self._holds(as_read_now(sentence, self._passages))

    def _holds(self, sentence: str) -> bool:
        wanted = bare(sentence)
        ends = self._stops if sentence.rstrip("\"”’') ").endswith((".", "!", "?", "。")) else self._pauses
        at = self._text.find(wanted)
        while at >= 0:
            if at in self._pauses and at + len(wanted) in ends:
                return True
            at = self._text.find(wanted, at + 1)
        return False

    def successor(self, sentence: str, heading: str, label: str, leaving_out: Collection[str]) -> PlacedSentence | None:
        """The same rule in other words, if there is one whose `bare` form is not in `leaving_out`."""
        clauses, having = self._index
        old, topic = _words(sentence), _words(title(heading))

        def weight(stems: Iterable[str]) -> float:
            return sum(math.log(1 + len(clauses) / (1 + len(having.get(stem, ())))) for stem in stems)

        def share(one: set[str], other: set[str]) -> float:
            return 2 * weight(one & other) / (weight(one) + weight(other)) if one or other else 1.0

        def in_its_section(other: str) -> bool:
            # A title such as "Eligibility" stands over many subjects. One that the sentence repeats names its own.
            return _words(other) == _words(heading) or (bool(topic) and _words(title(other)) == topic <= old)

        def rank(clause: PlacedSentence, new: set[str]) -> tuple[bool, float] | None:
            if clause.passage.label not in ("", label) or bare(clause.sentence) in leaving_out:
                return None
            at_home = in_its_section(clause.passage.heading)
            # Rules on other subjects are often worded alike but for one word, so elsewhere none may be missing.
            if not at_home and not old <= new | _words(title(clause.passage.heading)):
                return None
            # Any sentence of a section may repeat its title, so that shows no likeness.
            likeness = share(old - topic, new - topic) if old - topic else share(old, new)
            return (at_home, likeness) if likeness >= LIKE_ENOUGH else None

        sharing = Counter(i for stem in sorted(old) for i in having.get(stem, ()))
        ranked = [(found, i) for i, _ in sharing.most_common(CANDIDATES) if (found := rank(*clauses[i]))]
        return clauses[max(ranked)[1]][0] if ranked else None

    @cached_property
    def _index(self) -> tuple[list[tuple[PlacedSentence, set[str]]], dict[str, list[int]]]:
        clauses: list[tuple[PlacedSentence, set[str]]] = []
        having = defaultdict(list)
        for passage in self._passages:
            for sentence in source_sentences(passage.text):
                stems = _words(sentence)
                for stem in stems:
                    having[stem].append(len(clauses))
                clauses.append((PlacedSentence(sentence, passage), stems))
        return clauses, having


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
        return [change for old in _relied_on(run, source) if (change := self._change(old, source, seen, day))]

    def _change(self, old: str, source: Source, seen: set[str], day: _Day) -> Change | None:
        # The same words may stand elsewhere for another group, so an edit in its own section comes first.
        section = Wordings(day.sections.get((source.file, source.heading), []))
        if section.holds(old):
            return None
        new = section.successor(old, source.heading, source.label, seen)
        if not new or fuzz.ratio(bare(old), bare(new.sentence)) < EDITED:
            if day.wordings.holds(old):
                return None
            if self._on_the_shelf.holds(old):
                new = day.wordings.successor(old, source.heading, source.label, _sentences([source]))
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


def _words(text: str) -> set[str]:
    """Without the figures, which are what an edit changes, and which unrelated rules share."""
    return {stem for stem in terms(text) if not any(map(str.isdigit, stem))}


def _tidy(text: str) -> str:
    """Marks inside a figure become ones that are kept, so that 1.5 and 1-5 are not 15."""
    text = _MARKER.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _RANGE.sub("~", _NUMBER.sub(lambda number: number[0].replace(",", "").replace(".", "·"), text))


def _letters(text: str) -> str:
    return "".join(filter(_is_meaningful, text))


@cache
def _is_meaningful(letter: str) -> bool:
    return letter.isalnum() or letter in _MEANINGFUL or unicodedata.category(letter) in ("Mn", "Mc", "Sc")
