"""Pick, by their words alone, the few rules that each rule is worth comparing with, and store the result.

When the documents change, a subprocess at the lowest priority writes a line of JSON for each passage. A line holds
the numbers of passages and sentences, and no text. Until a passage has its line, a question compares it itself.
"""

import heapq
import json
import math
import os
import pickle
import subprocess
import sys
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path

from filelock import FileLock

from agent.handbook.conflicts.compare import Pair, compare
from agent.handbook.conflicts.rules import Rule, RuleCandidate, key_words, rule_in, sentences_of
from agent.handbook.files import PROJECT, code_version, content_id
from agent.language.groups import groups_in
from rag.documents import HEADING_SEPARATOR, Passage
from rag.progress import Task

NEIGHBOURS = 12  # passages read for each rule
SHARED = 0.35  # of the shorter sentence's words, by weight; with less, the other is not read
COMMONEST = 300  # a word in more passages than this finds no neighbours, which keeps a scan's time linear
REMEMBERED = 30_000  # comparisons

WORTH_STORING = 150  # passages; fewer are compared sooner than a subprocess starts
FILES_KEPT = 30  # each office and role has its own passages


class Candidates:
    """For one snapshot of the passages. A sentence is read as a rule only when it is first needed."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self._having: dict[str, list[int]] = defaultdict(list)
        self._sizes = []
        for i, passage in enumerate(passages):
            words = key_words(passage.with_heading)
            self._sizes.append(len(words))
            for word in words:
                self._having[word].append(i)
        self._home = _home(passages)
        self.sentences = cache(sentences_of)
        self.rule = cache(rule_in)
        self._weight = cache(self._rarity)
        self._total = cache(lambda words: sum(map(self._weight, words)))
        self._neighbours = lru_cache(REMEMBERED)(self._nearest_passages)
        self._alike = lru_cache(REMEMBERED)(self._compared)
        self._places = {passage: i for i, passage in enumerate(passages)}
        self.stored: list[bytes] = []  # the first passages' lines; see `line_to_store`

    def pairs(self, sentence: RuleCandidate) -> list[Pair]:
        """The rules that differ from this sentence's, where each is the other's nearest match in its file."""
        if (place := self._places.get(sentence.passage, len(self.passages))) < len(self.stored):
            found = json.loads(self.stored[place])[self._number(sentence)]
            rules = ((self.rule(sentence), self.rule(self.sentences(self.passages[i])[n])) for i, n in found)
            return [pair for a, b in rules if a and b and (pair := compare(a, b, self._weight, self._home))]
        if not (rule := self.rule(sentence)):
            return []
        return [
            pair
            for passage in self._neighbours(rule)
            for pair in self._alike(rule, passage)
            if pair.differs and self._is_nearest(pair) and self._is_nearest(pair.turned)
        ]

    def line_to_store(self, passage: Passage) -> str:
        """For each of its sentences, the numbers of the passage and the sentence of each rule that differs."""
        others = ((pair.other.sentence for pair in self.pairs(sentence)) for sentence in self.sentences(passage))
        return json.dumps([[(self._places[other.passage], self._number(other)) for other in each] for each in others])

    def _number(self, sentence: RuleCandidate) -> int:
        return self.sentences(sentence.passage).index(sentence)

    def _is_nearest(self, pair: Pair) -> bool:
        """An amendment is about one clause of a policy, though the policy may state that clause twice."""
        same_file = (each for each in self._neighbours(pair.one) if each.file == pair.other.passage.file)
        others = (other for passage in same_file for other in self._alike(pair.one, passage))
        best = max([pair, *(p for p in others if p.can_replace(pair))], key=lambda p: p.likeness)
        if best.figures and pair.figures:
            return best.figures[1].same_as(pair.figures[1])
        return best.differs

    def _compared(self, rule: Rule, passage: Passage) -> list[Pair]:
        others = filter(None, (self.rule(each) for each in self.sentences(passage) if self._is_near(rule, each)))
        return [pair for other in others if (pair := compare(rule, other, self._weight, self._home))]

    def _is_near(self, rule: Rule, sentence: RuleCandidate) -> bool:
        shared = rule.with_topic & (sentence.words | sentence.topic)
        return bool(shared) and self._total(shared) >= SHARED * min(
            self._total(rule.words), self._total(sentence.words)
        )

    def _nearest_passages(self, rule: Rule) -> list[Passage]:
        """Those that share most with the rule, and the short ones that hold little else, such as amendments."""
        scores: dict[int, float] = defaultdict(float)
        words = sorted(self._having.keys() & rule.with_topic, key=lambda w: (len(self._having[w]), w))
        for rank, word in enumerate(words):
            if rank < 2 or len(self._having[word]) <= COMMONEST:
                weight = self._weight(word) * (1 if word in rule.words else 0.5)
                for i in self._having[word][-COMMONEST * 3 :]:
                    scores[i] += weight
        best = heapq.nlargest(NEIGHBOURS, scores, key=scores.__getitem__)
        best += heapq.nlargest(NEIGHBOURS // 2, scores, key=lambda i: scores[i] / (self._sizes[i] + 5))
        return [self.passages[i] for i in dict.fromkeys(best) if self.passages[i] != rule.passage]

    def _rarity(self, word: str) -> float:
        """Rare words tell matters apart. In a short handbook, no word is held to be common."""
        return math.log(1 + max(len(self.passages), 100) / max(len(self._having.get(word, ())), 2))


def _home(passages: Sequence[Passage]) -> frozenset[str]:
    """The places that most of the handbook is for."""
    titles = Counter((passage.heading.partition(HEADING_SEPARATOR)[0], passage.file) for passage in passages)
    places: Counter[str] = Counter()
    for title, count in titles.items():
        places.update(dict.fromkeys(groups_in(*title).get("place", ()), count))
    return frozenset(place for place, count in places.items() if count * 2 > len(passages))


class LookAlikes:
    """The candidates among some passages, made when first needed. No fault of the folder is an error."""

    def __init__(self, passages: Callable[[], Sequence[Passage]], index_folder: Path | None) -> None:
        self._building = building = Task(lambda report: _build(passages(), index_folder))
        wanted = weakref.ref(self)
        self._storing = Task(lambda report: _store(*building.require(report), wanted))

    @property
    def candidates(self) -> Candidates:
        return self._building.require(lambda progress: None)[0]

    def store(self, wait: bool) -> None:
        self._storing.get(wait)


def _build(passages: Sequence[Passage], index_folder: Path | None) -> tuple[Candidates, Path | None]:
    candidates = Candidates(passages)
    if not index_folder or len(passages) < WORTH_STORING:
        return candidates, None
    version = code_version("agent/handbook/conflicts", "agent/language", "rag")
    path = index_folder / "look-alikes" / content_id(ascii((version, passages)).encode())
    _load(candidates, path)
    return candidates, path


def _load(candidates: Candidates, path: Path) -> bool:
    """Return whether every passage has its line."""
    with suppress(OSError):
        if (content := path.read_bytes()).count(b"\n") == len(candidates.passages):
            candidates.stored = content.splitlines(keepends=True)
    return len(candidates.stored) == len(candidates.passages)


def _store(candidates: Candidates, path: Path | None, wanted: Callable[[], object]) -> bool:
    if not path:
        return True
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(f"{path.parent}.lock"):  # one subprocess at a time, whose result may be the one wanted here
            if wanted() and not _load(candidates, path):
                for line in takewhile(lambda line: wanted() and line.endswith(b"\n"), _lines_of(candidates.passages)):
                    candidates.stored.append(line)
                path.write_bytes(b"".join(candidates.stored))
                for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-FILES_KEPT]:
                    old.unlink()
    return True


def _lines_of(passages: Sequence[Passage]) -> Iterator[bytes]:
    """The subprocess ends as soon as nobody reads it."""
    command, pipe = [sys.executable, "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, cwd=PROJECT, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as worker:
        if worker.stdin and worker.stdout:
            with worker.stdin:
                pickle.dump(passages, worker.stdin)
            yield from worker.stdout


def _work() -> None:
    import psutil

    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    passages = pickle.load(sys.stdin.buffer)  # from the process that started this one
    for line in map(Candidates(passages).line_to_store, passages):
        print(line, flush=True)


if __name__ == "__main__":
    _work()
