"""Find the clauses that an approved answer rests on."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.answering.finder.question import questions_in
from agent.answering.finder.scorer import Scorer
from agent.answering.finder.searches import query_for
from agent.answering.finder.weights import SURE
from agent.checking.draft import check_draft
from agent.checking.evidence import nearest_sentences
from agent.checking.numbers import unknown_numbers
from agent.checking.reader_judge import ReaderJudge
from agent.handbook import Handbook
from agent.insights.wording import Wordings, as_read_now, bare
from agent.language.groups import other_leave
from agent.language.sentences import source_sentences
from agent.records import Claim, Source, as_source
from rag.documents import Passage
from rag.tokens import terms

ON_THE_QUESTION = 0.75  # the share of its key words that a passage must have
ON_THE_MATTER = 0.5  # the same, where a model has also found the two related
TELLING = 4  # key words, from which a supported claim needs no help from its question
SEARCHED = 3


@dataclass(frozen=True)
class Grounds:
    clauses: list[Source]
    disagreements: list[str]  # where the handbook says otherwise, which HR may well intend


def grounds_of(question: str, text: str, handbooks: Sequence[Handbook]) -> Grounds:
    """Trace each claim of HR's text to a sentence, in the first handbook that has one. No chat model is asked.

    A text that is too short, or too much in HR's own words, rests on what its question finds.
    """
    found: dict[str, Source] = {}
    disagreements: dict[str, str] = {}
    fallbacks: list[Passage] = []
    for handbook in handbooks:
        covering = on_the_question(question, handbook)
        fallbacks += covering
        checked = check_draft(text, handbook, ReaderJudge(handbook.models))
        sources = {source.n: source for source in checked.sources}
        for claim in checked.claims:
            settled = claim.text in found and not (claim.verdict == "supported" and claim.text in disagreements)
            source = sources.get(claim.source or 0)
            if settled or not (source and claim.quote and _rests_on(claim, source, question, covering)):
                continue
            found[claim.text] = as_clause(source, _whole_sentences(claim.quote, source.text))
            disagreements.pop(claim.text, None)
            if claim.failed:
                disagreements[claim.text] = f"It says: “{claim.quote}”"
    if found or not fallbacks:
        return Grounds(list({clause.text: clause for clause in found.values()}.values()), list(disagreements.values()))
    nearest = as_source(next((each for each in fallbacks if not unknown_numbers(text, [each.text])), fallbacks[0]))
    clause = as_clause(nearest, next((each for _, each in nearest_sentences(f"{question} {text}", [nearest])), ""))
    differs = _has_figure(clause.text) and unknown_numbers(text, [nearest.text, question])
    return Grounds([clause], [f"It says: “{clause.text}”"] if differs else [])


def on_the_question(question: str, handbook: Handbook) -> list[Passage]:
    """Return the passages that cover the question: the clause finder's, and those that have nearly all its words."""
    found = []
    for first, *_ in questions_in(question, (), handbook.corpus):
        hits = handbook.search(query_for(first, handbook.corpus.index()))
        if (best := Scorer(handbook.corpus).best(first, [hits])) and best.probability:
            shared = coverage(first.text, best.passage.with_heading)
            found += [best.passage] if best.probability >= SURE or shared > ON_THE_MATTER else []
        passages = (hit.passage for hit in hits[:SEARCHED])
        found += [each for each in passages if coverage(first.text, each.with_heading) >= ON_THE_QUESTION]
    return [each for each in dict.fromkeys(found) if not other_leave(question, each.with_heading)]


def nearest_passages(question: str, text: str, handbook: Handbook) -> list[Source]:
    """Return the passages that HR's own words may restate. Any may be on another matter, so none is cited."""
    hits = [hit for query in (question, f"{question} {text}") for hit in handbook.search(query, SEARCHED)]
    return list(map(as_source, dict.fromkeys(hit.passage for hit in hits)))


def _rests_on(claim: Claim, source: Source, question: str, covering: Sequence[Passage]) -> bool:
    """A claim is set beside the nearest sentence, which may be on another matter."""
    is_covering = any((each.file, each.heading) == (source.file, source.heading) for each in covering)
    rule = f"{source.heading} {claim.quote}"
    if claim.verdict == "supported":  # a bare "Up to 6 months" resembles any rule with a figure
        return is_covering or len(_key_words(claim.text)) >= TELLING or coverage(question, rule) > ON_THE_MATTER
    if claim.verdict == "unsupported" and not unknown_numbers(claim.text, [source.text]):
        return False
    if is_covering:
        return len(_key_words(claim.text)) < 2 or coverage(claim.text, rule) >= ON_THE_MATTER
    return len(_key_words(claim.text)) >= TELLING and coverage(claim.text, rule) == 1


def _has_figure(text: str) -> bool:
    return any(map(str.isdigit, text))


def _key_words(text: str) -> set[str]:
    return {term for term in terms(text) if not term[0].isdigit()}


def coverage(question: str, rule: str) -> float:
    """The share of the question's key words that the rule has."""
    wanted = _key_words(question)
    return len(wanted.intersection(terms(rule))) / len(wanted) if wanted else 0


def as_clause(source: Source, text: str = "") -> Source:
    return Source(file=source.file, heading=source.heading, label=source.label, text=text or source.plain)


def in_force(clause: Source, handbook: Handbook) -> Source | None:
    """The passage that says it on the handbook's day. It may have moved, but never to a file for other people."""
    sentences = [each for each in source_sentences(clause.text) if bare(each)]
    passages = handbook.corpus.passages
    same_file = handbook.corpus.file(clause.file)
    # The same words may stand in another section, for something else.
    places = [each for each in same_file if each.heading == clause.heading] or same_file
    places = places or [each for each in passages if each.label == clause.label]
    sentences = [as_read_now(each, places) for each in sentences]
    wanted = list(map(bare, sentences))
    holding = [each for each in places if any(sentence in bare(each.text) for sentence in wanted)]
    current = handbook.still_in_force(holding)
    return as_source(current[0]) if current and all(map(Wordings(current).holds, sentences)) else None


def _whole_sentences(quote: str, text: str) -> str:
    """A quote may be part of a sentence, or run over several."""
    sentences = [each for each in source_sentences(text) if bare(each)]
    return "\n".join(each for each in sentences if bare(quote) in bare(each) or bare(each) in bare(quote))
