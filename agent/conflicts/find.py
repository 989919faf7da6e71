"""Pick the pairs of rules worth comparing, for one passage or the whole handbook."""

from collections.abc import Sequence
from functools import cache
from weakref import WeakKeyDictionary

from agent.conflicts.compare import Pair, compare
from agent.conflicts.disagreement import Disagreement
from agent.conflicts.rules import Rule, rules_of
from agent.handbook import Handbook
from agent.verify.text import folded, unmarked
from rag.documents import Passage
from rag.progress import Progress, Report

NEIGHBOURS = 15  # passages read for each rule


def rivals(passage: Passage, handbook: Handbook, quotes: Sequence[str] = ()) -> list[Disagreement]:
    """The passages that state a different rule from this one, or from these sentences of it. Dates play no part."""
    finder = _finder(handbook)
    wanted = [part for quote in quotes if (part := folded(unmarked(quote)))]
    rules = [rule for rule in finder.rules(passage) if not quotes or _among(rule, wanted)]
    return [pair.disagreement for rule in rules for pair in finder.pairs(rule) if min(pair.cover) >= 0.6]


def scan(handbook: Handbook, report: Report | None = None) -> list[Disagreement]:
    found = {}
    for done, passage in enumerate(handbook.passages):
        if report and done % 100 == 0:
            report(Progress("Comparing the policies.", done / len(handbook.passages)))
        found |= {disagreement.key: disagreement for disagreement in rivals(passage, handbook)}
    return list(found.values())


class _Finder:
    def __init__(self, handbook: Handbook) -> None:
        self._index = handbook.load()
        self.rules = cache(rules_of)
        self.pairs = cache(self._pairs)
        self._home: frozenset[str] = frozenset()

    def _pairs(self, rule: Rule) -> list[Pair]:
        hits = self._index.search(f"{rule.heading} {rule.text}", NEIGHBOURS)
        others = [other for hit in hits if hit.passage != rule.passage for other in self.rules(hit.passage)]
        return [pair for other in others if (pair := compare(rule, other, self._index.rarity, self._home))]


_finders: WeakKeyDictionary[Handbook, _Finder] = WeakKeyDictionary()


def _finder(handbook: Handbook) -> _Finder:
    return _finders.get(handbook) or _finders.setdefault(handbook, _Finder(handbook))


def _among(rule: Rule, quotes: list[str]) -> bool:
    own = folded(unmarked(rule.quote))
    return any(own in quote or quote in own for quote in quotes)
