"""Find a sentence in the documents, however it is laid out there, or else what took its place."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from agent.language.numbers import DIGITS
from agent.language.sentences import source_sentences
from agent.language.wording import title
from rag.documents import Passage, Row
from rag.language import THAI
from rag.tokens import terms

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


def _words(text: str) -> set[str]:
    """Without the figures, which are what an edit changes, and which unrelated rules share."""
    return {stem for stem in terms(text) if not any(map(str.isdigit, stem))}


def _tidy(text: str) -> str:
    """Marks inside a figure become ones that are kept, so that 1.5 and 1-5 are not 15."""
    text = _MARKER.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _RANGE.sub("~", _NUMBER.sub(lambda number: number[0].replace(",", "").replace(".", "·"), text))


def _letters(text: str) -> str:
    return "".join(
        letter
        for letter in text
        if letter.isalnum() or letter in _MEANINGFUL or unicodedata.category(letter) in ("Mn", "Mc", "Sc")
    )
