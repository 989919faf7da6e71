"""Fail a claim that gives an old figure, which an amendment may itself repeat: "rises from 12 to 16 weeks"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.handbook.dates.clauses import Clause, clauses_of, passage_of
from agent.handbook.handbook import Handbook
from agent.language.figures import Figure, figures
from agent.records import Claim, Source
from rag.tokens import terms

_AS_HISTORY = re.compile(r"\b(?:was|were|used to|previous\w*|former\w*|earlier|old|before|until|from)\b|เดิม|จาก", re.I)


def fail_outdated(
    claims: Sequence[Claim], answer: str, question: str, sources: Sequence[Source], handbook: Handbook
) -> None:
    for source, current, other in _changes(sources, handbook):
        for claim in claims:
            if not claim.failed and (figure := _outdated(claim, answer, question, current, other)):
                claim.verdict, claim.source, claim.quote = "contradicted", source.n, current.text
                claim.reason = f"“{figure.text}” is from a rule that is not in force."


def _changes(sources: Sequence[Source], handbook: Handbook) -> Iterator[tuple[Source, Clause, Clause]]:
    for source in sources:
        passage = passage_of(source, handbook.corpus)
        for clause in clauses_of(passage) if passage else ():
            for other in handbook.timeline.counterparts(clause) if clause.text in source.text else ():
                if handbook.standing(other) != "in_force":
                    yield source, clause, other


def _outdated(claim: Claim, answer: str, question: str, current: Clause, other: Clause) -> Figure | None:
    stated, old = _amounts(claim.text), _amounts(other.text)
    come = [figure for figure in _amounts(current.text) if not _among(figure, old)]
    gone = [figure for figure in old if any(map(figure.comparable_to, come))]
    gives_the_new = any(_among(figure, _amounts(answer)) for figure in come)
    if gives_the_new and (_AS_HISTORY.search(claim.text) or any(_among(figure, stated) for figure in come)):
        return None
    # Another rule in force may have the same figure. It is that one if the claim's words are nearer to it.
    words = set(terms(f"{question} {claim.text}"))
    if claim.quote and not current.is_in(claim.quote):
        nearness = [len(words.intersection(terms(text))) for text in (claim.quote, other.text, current.text)]
        if nearness[0] > max(nearness[1:]):
            return None
    return next((figure for figure in stated if _among(figure, gone)), None)


def _amounts(text: str) -> list[Figure]:
    """Both ends of a range, as "from 12 to 16 weeks" is read as one."""
    found = [figure for figure in figures(text) if figure.kind != "date" and not figure.vague]
    return [replace(each, value=end, high=None) for each in found for end in (each.value, each.high) if end is not None]


def _among(figure: Figure, others: Sequence[Figure]) -> bool:
    return any(figure.same_as(other) for other in others)
