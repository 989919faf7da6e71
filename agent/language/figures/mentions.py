"""Each figure with the words around it, which tell what it is the figure for."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from agent.language.figures import figures
from agent.language.figures.figure import Figure
from agent.language.figures.units import PERIOD_ANYWHERE, PERIODS
from agent.language.sentences import statements
from agent.language.wording import plain_text
from rag.tokens import terms

LABEL = re.compile(r"([^\d;|,:]+): $")  # as in a spreadsheet's row: "Days of leave: 20"
CLAUSE_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"[;|；]",
        r"\b(?:while|whereas|but)\b|แต่|ส่วน",
        r", (?:and|or)\b",
        r"[,，(]",
        r"\b(?:and|or)\b|และ|หรือ",
        r"\b(?:to|until|versus|plus|with)\b|(?<=\D) (?=[\u0e01-\u0e4e])",
    )
]


@dataclass(eq=False)
class Mention:
    figure: Figure  # its places are within the sentence
    clause: set[str]


def mentions_in(sentence: str) -> list[Mention]:
    """Empty for a text that is several statements."""
    found = figures(sentence)
    if not found or sentence not in statements(sentence):
        return []
    mentions = [Mention(*each) for each in zip(found, _clauses(sentence, found), strict=True)]
    for mention in mentions:
        if label := LABEL.search(sentence, max(mention.figure.start - 40, 0), mention.figure.start):
            _take_unit(mention, label[1])
    _share_period(mentions, sentence)
    return mentions


def _clauses(sentence: str, found: list[Figure]) -> list[set[str]]:
    """Return the words of each figure's clause."""
    letters = list(plain_text(sentence))
    for figure in found:
        letters[slice(*figure.number)] = " " * (figure.number[1] - figure.number[0])
    plain = "".join(letters)
    cuts = [0, *_cuts(plain, found), len(plain)]
    clauses = {start: _words(plain[start:end]) for start, end in pairwise(cuts)}
    for one, following in pairwise(found):
        start, cut = (cuts[bisect_left(cuts, figure.start + 1) - 1] for figure in (one, following))
        if start < cut and one.comparable_to(following) and not plain[cut : following.phrase[0]].strip():
            clauses[cut] |= _words(plain[start : _shared_until(plain, one, following)])
    return [clauses[cuts[bisect_left(cuts, figure.start + 1) - 1]] for figure in found]


def _share_period(mentions: list[Mention], sentence: str) -> None:
    """A sentence's only amount takes its only period, however far apart they stand."""
    amounts = [mention for mention in mentions if not mention.figure.vague]
    if len(amounts) != 1 or amounts[0].figure.per or amounts[0].figure.kind not in ("money", "duration"):
        return
    periods = {PERIODS[found["unit"] or found["adverb"]] for found in PERIOD_ANYWHERE.finditer(plain_text(sentence))}
    if len(periods) == 1 and amounts[0].figure.unit not in periods:
        amounts[0].figure = replace(amounts[0].figure, per=periods.pop())


def _words(text: str) -> set[str]:
    return {word for word in terms(text) if not word.isdigit()}


def _shared_until(plain: str, one: Figure, following: Figure) -> int:
    """In "we pay 90% of the cost for staff and 60% for families", all before "for" is said of both."""
    link = re.match(r" [a-z]+ ", plain[following.phrase[1] : following.phrase[1] + 12])
    return max(plain.rfind(link[0], one.end, following.start) if link else 0, one.start)


def _cuts(plain: str, found: list[Figure]) -> Iterator[int]:
    """The strongest break between each two figures."""
    for one, following in pairwise(found):
        start, end = one.phrase[1], following.phrase[0]
        if plain[start:end].strip() == "(":  # "3 weeks (15 days)" is one figure said twice
            continue
        for pattern in CLAUSE_BREAKS:
            if breaks := list(pattern.finditer(plain, start, end)):
                yield breaks[-1].end()
                break


def _take_unit(mention: Mention, label: str) -> None:
    if mention.figure.is_bare:
        readings = (figures(f"2 {label[word.start() :]}")[:1] for word in re.finditer(r"[^\s(]+", label))
        if unit := next((read[0] for read in readings if read and read[0].kind != "count"), None):
            mention.figure = replace(mention.figure, kind=unit.kind, unit=unit.unit, per=unit.per, basis=unit.basis)
