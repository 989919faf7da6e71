"""The clauses that an approved answer rests on, and whether they still stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agent.checking.draft import check_draft
from agent.checking.evidence import nearest_sentences
from agent.checking.numbers import unknown_numbers
from agent.checking.reader_judge import ReaderJudge
from agent.handbook import Handbook
from agent.insights.wording import Wordings, bare
from agent.language.sentences import source_sentences
from agent.language.wording import title
from agent.records import Claim, Source, as_source
from agent.store import ApprovedAnswer
from rag.tokens import terms

State = Literal["in_use", "withheld", "hr_only", "coming", "ended"]
ON_THE_QUESTION = 0.75  # the share of its key words that a clause must have
ON_THE_MATTER = 0.5  # the same, where the reader has also found the two at odds


@dataclass(frozen=True)
class Grounds:
    clauses: list[Source]
    disagreements: list[str]  # where the handbook says otherwise, which HR may well intend


@dataclass(frozen=True)
class Listed:
    """An approved answer as it stands today."""

    answer: ApprovedAnswer
    state: State
    changed: Sequence[Source] = ()  # the clauses for which it is withheld

    def to_json(self) -> dict[str, object]:
        answer = self.answer
        kept = answer.model_dump(mode="json", include={"id", "question", "since", "until", "approved_at"})
        clauses = [clause.model_dump(include={"file", "heading", "text"}) for clause in answer.clauses]
        asked = {"wordings": answer.accepted[1:], "rejected": answer.rejected}
        return (
            kept | {"answer": answer.text, "applies_to": answer.label, "status": self.state, "clauses": clauses} | asked
        )


def grounds_of(question: str, text: str, handbooks: Sequence[Handbook]) -> Grounds:
    """The sentence behind each claim of HR's text, from the first handbook that has one. No chat model is asked."""
    found: dict[str, Source] = {}
    disagreements: dict[str, str] = {}
    for handbook in handbooks:
        checked = check_draft(text, handbook, ReaderJudge(handbook.models))
        sources = {source.n: source for source in checked.sources}
        for claim in checked.claims:
            settled = claim.text in found and not (claim.verdict == "supported" and claim.text in disagreements)
            source = sources.get(claim.source or 0)
            if settled or not (source and claim.quote and _rests_on(claim, source, question, handbook)):
                continue
            found[claim.text] = as_clause(source, _whole_sentences(claim.quote, source.text))
            disagreements.pop(claim.text, None)
            if claim.failed:
                disagreements[claim.text] = f"It says: “{claim.quote}”"
    clauses = list({clause.text: clause for clause in found.values()}.values())
    return Grounds(clauses, list(disagreements.values()))


def _rests_on(claim: Claim, source: Source, question: str, handbook: Handbook) -> bool:
    """A claim that is not supported is only set beside the nearest sentence, which may be on another matter."""
    if claim.verdict == "supported":  # a bare "Up to 6 months" resembles any rule with a figure
        return len(_key_words(claim.text)) >= 2 or _bears_on(question, source, handbook)
    if claim.verdict == "unsupported" and not unknown_numbers(claim.text, [source.text]):
        return False
    rule = f"{source.heading} {claim.quote}"
    worded = claim.text if len(_key_words(claim.text)) >= 2 else question
    return coverage(worded, rule) >= (ON_THE_MATTER if claim.verdict == "contradicted" else ON_THE_QUESTION)


def _key_words(text: str) -> set[str]:
    return {term for term in terms(text) if not term[0].isdigit()}


def coverage(question: str, rule: str) -> float:
    """The share of the question's key words that the rule has."""
    wanted = _key_words(question)
    return len(wanted.intersection(terms(rule))) / len(wanted) if wanted else 0


def _bears_on(question: str, source: Source, handbook: Handbook) -> bool:
    shares_a_word = coverage(question, f"{source.heading} {source.text}") > 0
    return shares_a_word or any(hit.passage.text in source.text for hit in handbook.search(question, 1))


def on_the_question(question: str, text: str, handbooks: Sequence[Handbook]) -> list[Source]:
    """For an answer that is too short, or too much in HR's own words, to be traced."""
    for handbook in handbooks:
        nearest = [as_source(hit.passage) for hit in handbook.search(question, 1)]
        for source, sentence in nearest_sentences(f"{question} {text}", nearest)[:1]:
            if coverage(question, f"{source.heading} {sentence}") >= ON_THE_QUESTION:
                return [as_clause(source, sentence)]
    return []


def with_own_rule(answer: ApprovedAnswer, handbook: Handbook) -> list[str]:
    """The offices and groups that have a rule of their own where this answer gives the one for everyone."""
    if answer.label or not answer.clauses or any(clause.label for clause in answer.clauses):
        return []
    titles = {title(clause.heading) for clause in answer.clauses}
    same_title = [each for each in handbook.corpus.passages if each.label and title(each.heading) in titles]
    nearest = [hit.passage for hit in handbook.search(answer.question, 1, rerank=False)]
    return sorted({each.label for each in [*handbook.still_in_force(same_title), *nearest] if each.label})


def as_clause(source: Source, text: str = "") -> Source:
    return Source(file=source.file, heading=source.heading, label=source.label, text=text or source.text)


def in_force(clause: Source, handbook: Handbook) -> Source | None:
    """The passage that says it on the handbook's day. It may have moved, but never to a file for other people."""
    sentences = [each for each in source_sentences(clause.text) if bare(each)]
    passages = handbook.corpus.passages
    same_file = [each for each in passages if each.file == clause.file]
    # The same words may stand in another section, for something else.
    places = [each for each in same_file if each.heading == clause.heading] or same_file
    places = places or [each for each in passages if each.label == clause.label]
    wanted = list(map(bare, sentences))
    holding = [each for each in places if any(sentence in bare(each.text) for sentence in wanted)]
    current = handbook.still_in_force(holding)
    return as_source(current[0]) if current and all(map(Wordings(current).holds, sentences)) else None


def _whole_sentences(quote: str, text: str) -> str:
    """A quote may be part of a sentence, or run over several."""
    sentences = [each for each in source_sentences(text) if bare(each)]
    return "\n".join(each for each in sentences if bare(quote) in bare(each) or bare(each) in bare(quote))
