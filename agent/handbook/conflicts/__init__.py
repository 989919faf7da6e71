"""Find the passages that state different rules on the same matter: for one passage, or in the whole handbook."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

from agent.handbook.conflicts.compare import ConflictJudge, Disagreement, Pair, is_doubtful
from agent.handbook.conflicts.look_alikes import Candidates
from agent.handbook.conflicts.rules import RuleCandidate
from agent.handbook.corpus import Corpus
from agent.handbook.stored import Stored
from agent.language.wording import wording
from rag.documents import Passage
from rag.progress import OnProgress, Progress

CHECKS_FOR_AN_ANSWER = 2  # by the reading model, at about a tenth of a second each
CHECKS_FOR_A_SCAN = 1000
BATCH = 10  # checks between two reports; a question asked meanwhile waits for no more than these
PASSAGES_A_REPORT = 5  # often, as a page can pause the scan only then

_known: WeakKeyDictionary[Corpus, tuple[Stored[Candidates], ConflictJudge]] = WeakKeyDictionary()


def prepare_rivals(corpus: Corpus, wait: bool = False) -> None:
    """Start in the background what calls of `rivals` would otherwise wait for."""
    _known_of(corpus)[0].store(wait)


def rivals(passage: Passage, corpus: Corpus, quotes: Sequence[str] = ()) -> list[Disagreement]:
    """The passages that state a different rule from this one, or from these sentences of it. Dates play no part."""
    stored, judge = _known_of(corpus)
    candidates = stored.get()
    sentences = candidates.sentences(passage)
    if quotes:  # one may be part of a sentence, or several
        wanted = [part for quote in quotes if (part := wording(quote))]
        own = ((sentence, wording(sentence.quote)) for sentence in sentences)
        sentences = [sentence for sentence, text in own if any(text in quote or quote in text for quote in wanted)]
    return [pair.disagreement for pair in judge.upheld(candidates.pairs(sentences), CHECKS_FOR_AN_ANSWER)]


def scan(corpus: Corpus, tell: OnProgress = lambda progress: None) -> list[Disagreement]:
    """Each disagreement once, the clearest first."""
    stored, judge = _known_of(corpus)
    candidates, passages = stored.get(), corpus.passages
    found: dict[str, Pair] = {}
    for done, passage in enumerate(passages):
        if done % PASSAGES_A_REPORT == 0:
            tell(Progress(f"Comparing passage {done + 1:,} of {len(passages):,}.", done / len(passages) / 2))
        for pair in candidates.pairs(candidates.sentences(passage)):
            found.setdefault(pair.disagreement.key, pair)
    pairs = sorted(found.values(), key=lambda pair: -pair.likeness)
    doubtful = [pair for pair in pairs if is_doubtful(pair)][:CHECKS_FOR_A_SCAN]
    upheld = set(judge.upheld(pairs, 0)) - set(doubtful)
    for done in range(0, len(doubtful), BATCH):
        tell(Progress(f"Reading close pair {done + 1:,} of {len(doubtful):,}.", (1 + done / len(doubtful)) / 2))
        upheld.update(judge.upheld(doubtful[done : done + BATCH], BATCH))
    tell(Progress("The scan is finished.", 1.0))
    return [pair.disagreement for pair in pairs if pair in upheld]


def _known_of(corpus: Corpus) -> tuple[Stored[Candidates], ConflictJudge]:
    # They hold the passages and not the corpus, which they would keep for ever.
    new = Stored(Candidates, corpus.passages, corpus.index_folder), ConflictJudge(corpus.models)
    return _known.setdefault(corpus, new)
