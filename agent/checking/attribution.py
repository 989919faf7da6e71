"""Find the sentence that a claim with no citation rests on."""

from collections.abc import Sequence

from agent.checking.evidence import ranked_sentences
from agent.checking.figures.align import agrees
from agent.checking.split import Statement
from agent.language.figures.mentions import mentions_in, mentions_of
from agent.language.wording import title
from agent.llm import entailment
from agent.records import Source
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import LARGE_READER
from rag.tokens import terms

MOST_RANKED = 40  # sentences
MOST_READ = 3

Placed = tuple[Source, str]


def best_sentence(statement: Statement, sources: Sequence[Source], question: str, models: LocalModels) -> Placed | None:
    """Of those with the claim's figures, the most relevant that the reading model takes to say it."""
    claim = f"{statement.before} {statement.reading}".strip()
    found = _with_its_figures(statement.reading, sources) or ranked_sentences(claim, sources)
    own, asked = set(terms(claim)), set(terms(question))

    def shared(placed: Placed) -> float:
        said = set(terms(_headed(placed)))
        return len(own & said) + len(asked & said) / 2

    found = sorted((each for each in found if each[0].n), key=shared, reverse=True)[:MOST_RANKED]
    if len(found) < 2 or not is_english(f"{claim} {found[0][1]}"):
        return found[0] if found else None
    if reranker := models.reranker():
        scores = reranker.scores(f"{question[-entailment.LONGEST_CLAIM :]} {claim}", list(map(_headed, found)))
        found = [found[at] for at in (-scores).argsort(kind="stable")]
    if reader := models.loaded(LARGE_READER) or models.reader():
        for placed in found[:MOST_READ]:
            if entailment.bearings(reader, [entailment.Query(_headed(placed), claim)])[0].borne_out >= entailment.SURE:
                return placed
    return found[0]


def _with_its_figures(claim: str, sources: Sequence[Source]) -> list[Placed]:
    """The sentences that have the most of them."""
    claimed = [mention for mention in mentions_in(claim) if not mention.figure.vague]
    counts = [
        (sum(any(agrees(each, other) for other in stated.row) for each in claimed), source, stated.sentence)
        for source in sources
        for stated in mentions_of(source)
        if stated is stated.row[0] and stated.sentence in source.text
    ]
    most = max((count for count, _, _ in counts), default=0)
    return [(source, sentence) for count, source, sentence in counts if count and count == most]


def _headed(placed: Placed) -> str:
    return f"{title(placed[0].heading)}: {placed[1]}"
