"""Find the passages that state different rules on the same matter: for one passage, or in the whole handbook."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

from agent.handbook.conflicts.compare import ConflictJudge, Disagreement, Pair, by_words, compare, is_close, is_doubtful
from agent.handbook.conflicts.rules import Rule, RuleCandidate, key_words, rule_in, sentences_of
from agent.handbook.corpus import Corpus
from agent.handbook.stored import Comparer, Stored
from agent.language.groups import groups_in
from agent.language.wording import wording
from rag.documents import HEADING_SEPARATOR, Passage
from rag.progress import OnProgress, Progress

CHECKS_FOR_AN_ANSWER = 2  # by the reading model, at about a tenth of a second each
CHECKS_FOR_A_SCAN = 1000
BATCH = 10  # checks between two reports; a question asked meanwhile waits for no more than these
PASSAGES_A_REPORT = 5  # often, as a page can pause the scan only then
NEIGHBOURS = 12  # passages read for each rule
SHARED = 0.35  # of the shorter sentence's words, by weight; with less, the other is not read
COMMONEST = 300  # a word in more passages than this finds no neighbours, which keeps a scan's time linear
REMEMBERED = 30_000  # comparisons


class Rival(NamedTuple):
    """A rule that differs from a sentence's, as it is stored. Rules are slow to read, and this judges most."""

    sentence: RuleCandidate
    place: int  # of the other's passage
    number: int  # of its sentence there
    by_words: int  # 1 if their words show a conflict
    doubt: float  # their likeness if a model could tell better, and else 0


class Candidates(Comparer):
    """Picks, by their words alone, the few rules that each rule is worth comparing with, and reads only those."""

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

    def pairs(self, sentence: RuleCandidate) -> list[Pair]:
        """The rules that differ from this sentence's, where each is the other's nearest match in its file."""
        if not (rule := self.rule(sentence)):
            return []
        pairs = (pair for passage in self._neighbours(rule) for pair in self._alike(rule, passage))
        return [pair for pair in pairs if pair.differs and self._is_nearest(pair) and self._is_nearest(pair.turned)]

    def rivals(self, sentence: RuleCandidate) -> list[Rival]:
        stored = self.stored(sentence.passage)
        rows = stored[self._number(sentence)] if stored else map(self._row, self.pairs(sentence))
        return [Rival(sentence, *row) for row in rows]

    def disagreement(self, rival: Rival) -> Disagreement:
        one, other = rival.sentence, self._other(rival)
        return Disagreement(one.passage, other.passage, one.quote, other.quote, lambda: self.pair(rival).note)

    def pair(self, rival: Rival) -> Pair:
        one, other = (cast(Rule, self.rule(each)) for each in (rival.sentence, self._other(rival)))
        return cast(Pair, compare(one, other, self._weight, self._home))

    def to_store(self, passage: Passage) -> object:
        return [list(map(self._row, self.pairs(sentence))) for sentence in self.sentences(passage)]

    def _row(self, pair: Pair) -> tuple[int, int, int, float]:
        other = pair.other.sentence
        return self.places[other.passage], self._number(other), int(by_words(pair)), pair.likeness * is_close(pair)

    def _other(self, rival: Rival) -> RuleCandidate:
        return self.sentences(self.passages[rival.place])[rival.number]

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
        sizes = map(self._total, (rule.words, sentence.words))
        return bool(shared) and self._total(shared) >= SHARED * min(sizes)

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


_known: WeakKeyDictionary[Corpus, tuple[Stored[Candidates], ConflictJudge]] = WeakKeyDictionary()


def prepare_rivals(corpus: Corpus, wait: bool = False) -> None:
    """Start in the background what calls of `rivals` would otherwise wait for."""
    _known_of(corpus)[0].storing.get(wait)


def rivals(passage: Passage, corpus: Corpus, quotes: Sequence[str] = ()) -> list[Disagreement]:
    """The passages that state a different rule from this one, or from these sentences of it. Dates play no part."""
    stored, judge = _known_of(corpus)
    candidates = stored.get()
    sentences = candidates.sentences(passage)
    if quotes:  # one may be part of a sentence, or several
        wanted = [part for quote in quotes if (part := wording(quote))]
        own = ((sentence, wording(sentence.quote)) for sentence in sentences)
        sentences = [sentence for sentence, text in own if any(text in quote or quote in text for quote in wanted)]
    found = [rival for sentence in sentences for rival in candidates.rivals(sentence)]
    # The likeliest few that are doubtful go to the models. The rest are judged by their words.
    close = sorted((rival for rival in found if rival.doubt and corpus.models.enabled), key=lambda rival: -rival.doubt)
    pair_of = cache(candidates.pair)
    doubtful = list(islice((rival for rival in close if is_doubtful(pair_of(rival))), CHECKS_FOR_AN_ANSWER * 2))
    verdicts = judge.verdicts(list(map(pair_of, doubtful)), CHECKS_FOR_AN_ANSWER)
    judged = {rival: verdicts.get(pair_of(rival), rival.by_words) for rival in doubtful}
    return [candidates.disagreement(rival) for rival in found if judged.get(rival, rival.by_words)]


def scan(corpus: Corpus, tell: OnProgress = lambda progress: None) -> list[Disagreement]:
    """Each disagreement once, the clearest first."""
    stored, judge = _known_of(corpus)
    candidates, passages = stored.get(), corpus.passages
    found: dict[str, Pair] = {}
    for done, passage in enumerate(passages):
        if done % PASSAGES_A_REPORT == 0:
            tell(Progress(f"Comparing passage {done + 1:,} of {len(passages):,}.", done / len(passages) / 2))
        for sentence in candidates.sentences(passage):
            for pair in map(candidates.pair, candidates.rivals(sentence)):
                found.setdefault(pair.disagreement.key, pair)
    pairs = sorted(found.values(), key=lambda pair: -pair.likeness)
    doubtful, verdicts = list(filter(is_doubtful, pairs))[:CHECKS_FOR_A_SCAN], dict[Pair, bool]()
    for done in range(0, len(doubtful), BATCH):
        tell(Progress(f"Reading close pair {done + 1:,} of {len(doubtful):,}.", (1 + done / len(doubtful)) / 2))
        verdicts |= judge.verdicts(doubtful[done : done + BATCH], BATCH)
    tell(Progress("The scan is finished.", 1.0))
    return [pair.disagreement for pair in pairs if verdicts.get(pair, by_words(pair))]


def _known_of(corpus: Corpus) -> tuple[Stored[Candidates], ConflictJudge]:
    # They hold the passages and not the corpus, which they would keep for ever.
    new = Stored(Candidates, corpus.passages, corpus.index_folder), ConflictJudge(corpus.models)
    return _known.setdefault(corpus, new)


def _home(passages: Sequence[Passage]) -> frozenset[str]:
    """The places that most of the handbook is for."""
    titles = Counter((passage.heading.partition(HEADING_SEPARATOR)[0], passage.file) for passage in passages)
    places: Counter[str] = Counter()
    for title, count in titles.items():
        places.update(dict.fromkeys(groups_in(*title).get("place", ()), count))
    return frozenset(place for place, count in places.items() if count * 2 > len(passages))
