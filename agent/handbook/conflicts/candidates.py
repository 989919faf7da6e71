"""Pick, by their words alone, the few rules that each rule is worth comparing with."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from agent.handbook.conflicts.compare import Pair, compare
from agent.handbook.conflicts.rules import Rule, RuleCandidate, key_words, rule_in, sentences_of
from agent.language.groups import groups_in
from rag.documents import HEADING_SEPARATOR, Passage

NEIGHBOURS = 12  # passages read for each rule
SHARED = 0.35  # of the shorter sentence's words, by weight; with less, the other is not read
COMMONEST = 300  # a word in more passages than this finds no neighbours, which keeps a scan's time linear


class Candidates:
    """For one snapshot of the passages. A sentence is read as a rule only when it is first needed."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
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
        self._alike = cache(self._compared)

    def pairs(self, rule: Rule) -> list[Pair]:
        """The rules that differ from this one, where each is the other's nearest match in its file."""
        return [
            pair
            for pair in self._alike(rule)
            if pair.differs and self._is_nearest(pair) and self._is_nearest(pair.turned)
        ]

    def _is_nearest(self, pair: Pair) -> bool:
        """An amendment is about one clause of a policy, though the policy may state that clause twice."""
        others = [p for p in self._alike(pair.one) if p.other.passage.file == pair.other.passage.file]
        best = max([pair, *(p for p in others if p.can_replace(pair))], key=lambda p: p.likeness)
        if best.figures and pair.figures:
            return best.figures[1].same_as(pair.figures[1])
        return best.differs

    def _compared(self, rule: Rule) -> list[Pair]:
        near = (s for passage in self._neighbours(rule) for s in self.sentences(passage) if self._is_near(rule, s))
        others = filter(None, map(self.rule, near))
        return [pair for other in others if (pair := compare(rule, other, self._weight, self._home))]

    def _is_near(self, rule: Rule, sentence: RuleCandidate) -> bool:
        shared = rule.with_topic & (sentence.words | sentence.topic)
        return bool(shared) and self._total(shared) >= SHARED * min(
            self._total(rule.words), self._total(sentence.words)
        )

    def _neighbours(self, rule: Rule) -> list[Passage]:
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
        return [self._passages[i] for i in dict.fromkeys(best) if self._passages[i] != rule.passage]

    def _rarity(self, word: str) -> float:
        """Rare words tell matters apart. In a short handbook, no word is held to be common."""
        return math.log(1 + max(len(self._passages), 100) / max(len(self._having.get(word, ())), 2))


def _home(passages: Sequence[Passage]) -> frozenset[str]:
    """The places that most of the handbook is for."""
    titles = Counter((passage.heading.partition(HEADING_SEPARATOR)[0], passage.file) for passage in passages)
    places: Counter[str] = Counter()
    for title, count in titles.items():
        places.update(dict.fromkeys(groups_in(*title).get("place", ()), count))
    return frozenset(place for place, count in places.items() if count * 2 > len(passages))
