"""Pick, by their words alone, the few rules that each rule is worth comparing with."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from agent.handbook.conflicts.compare import Pair, compare
from agent.handbook.conflicts.rules import Rule, RuleCandidate, key_words, rule_in, sentences_of
from agent.handbook.stored import Comparer
from agent.language.groups import groups_in
from rag.documents import HEADING_SEPARATOR, Passage

NEIGHBOURS = 12  # passages read for each rule
SHARED = 0.35  # of the shorter sentence's words, by weight; with less, the other is not read
COMMONEST = 300  # a word in more passages than this finds no neighbours, which keeps a scan's time linear
REMEMBERED = 30_000  # comparisons


class Candidates(Comparer):
    """A sentence is read as a rule only when it is first needed."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        super().__init__(passages)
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

    def pairs(self, sentences: Iterable[RuleCandidate]) -> list[Pair]:
        """The rules that differ from these sentences', where each is the other's nearest match in its file."""
        return [pair for sentence in sentences for pair in self._pairs(sentence)]

    def _pairs(self, sentence: RuleCandidate) -> list[Pair]:
        stored = self.stored(sentence.passage)
        if (stored and not stored[self._number(sentence)]) or not (rule := self.rule(sentence)):
            return []
        if stored:
            others = (self.rule(self.sentences(self.passages[i])[n]) for i, n in stored[self._number(sentence)])
            return [pair for other in others if other and (pair := compare(rule, other, self._weight, self._home))]
        return [
            pair
            for passage in self._neighbours(rule)
            for pair in self._alike(rule, passage)
            if pair.differs and self._is_nearest(pair) and self._is_nearest(pair.turned)
        ]

    def to_store(self, passage: Passage) -> list[list[tuple[int, int]]]:
        """For each of its sentences, the numbers of the passage and the sentence of each rule that differs."""
        others = ((pair.other.sentence for pair in self._pairs(sentence)) for sentence in self.sentences(passage))
        return [[(self.places[other.passage], self._number(other)) for other in each] for each in others]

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
