"""Find the passages that state different rules on the same matter: for one passage, or in the whole handbook."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

from agent.handbook.conflicts.compare import ConflictJudge, Disagreement, Pair, is_doubtful
from agent.handbook.conflicts.look_alikes import Candidates, LookAlikes
from agent.handbook.conflicts.rules import RuleCandidate
from agent.handbook.corpus import Corpus
from agent.language.wording import wording
from rag.documents import Passage
from rag.progress import OnProgress, Progress

CHECKS_FOR_AN_ANSWER = 2  # by the reading model, at about a tenth of a second each
CHECKS_FOR_A_SCAN = 1000
BATCH = 10  # checks between two reports; a question asked meanwhile waits for no more than these
PASSAGES_A_REPORT = 5  # often, as a page can pause the scan only then

_known: WeakKeyDictionary[Corpus, tuple[LookAlikes, ConflictJudge]] = WeakKeyDictionary()


def prepare_rivals(corpus: Corpus, wait: bool = False) -> None:
    """Start in the background what calls of `rivals` would otherwise wait for."""
    _known_of(corpus)[0].store(wait)


def rivals(passage: Passage, corpus: Corpus, quotes: Sequence[str] = ()) -> list[Disagreement]:
    """The passages that state a different rule from this one, or from these sentences of it. Dates play no part."""
    candidates, judge = _parts(corpus)
    sentences = candidates.sentences(passage)
    if quotes:
        sentences = _quoted(sentences, quotes)
    return [pair.disagreement for pair in judge.upheld(_pairs(sentences, candidates), CHECKS_FOR_AN_ANSWER)]


def scan(corpus: Corpus, report: OnProgress | None = None) -> list[Disagreement]:
    """Each disagreement once, the clearest first."""
    tell = report or (lambda progress: None)
    passages = corpus.passages
    candidates, judge = _parts(corpus)
    found: dict[str, Pair] = {}
    for done, passage in enumerate(passages):
        if done % PASSAGES_A_REPORT == 0:
            tell(Progress(f"Comparing passage {done + 1:,} of {len(passages):,}.", done / len(passages) / 2))
        for pair in _pairs(candidates.sentences(passage), candidates):
            found.setdefault(pair.disagreement.key, pair)
    pairs = sorted(found.values(), key=lambda pair: -pair.likeness)
    doubtful = [pair for pair in pairs if is_doubtful(pair)][:CHECKS_FOR_A_SCAN]
    upheld = set(judge.upheld(pairs, 0)) - set(doubtful)
    for done in range(0, len(doubtful), BATCH):
        tell(Progress(f"Reading close pair {done + 1:,} of {len(doubtful):,}.", (1 + done / len(doubtful)) / 2))
        upheld.update(judge.upheld(doubtful[done : done + BATCH], BATCH))
    tell(Progress("The scan is finished.", 1.0))
    return [pair.disagreement for pair in pairs if pair in upheld]


def _parts(corpus: Corpus) -> tuple[Candidates, ConflictJudge]:
    look_alikes, judge = _known_of(corpus)
    return look_alikes.candidates, judge


def _known_of(corpus: Corpus) -> tuple[LookAlikes, ConflictJudge]:
    if known := _known.get(corpus):
        return known
    # They hold the passages and not the corpus, which they would keep for ever.
    new = LookAlikes(corpus.passages.copy, corpus.index_folder), ConflictJudge(corpus.models)
    return _known.setdefault(corpus, new)


def _pairs(sentences: Iterable[RuleCandidate], candidates: Candidates) -> list[Pair]:
    return [pair for sentence in sentences for pair in candidates.pairs(sentence)]


def _quoted(sentences: list[RuleCandidate], quotes: Sequence[str]) -> list[RuleCandidate]:
    """A quote may be part of a sentence, or several."""
    wanted = [part for quote in quotes if (part := wording(quote))]
    own = ((sentence, wording(sentence.quote)) for sentence in sentences)
    return [sentence for sentence, text in own if any(text in quote or quote in text for quote in wanted)]
