"""Each figure with the words around it, which tell what it is the figure for."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from agent.language.figures.figure import Figure
from agent.language.figures.read import figures
from agent.language.figures.units import PERIOD_ANYWHERE, PERIODS
from agent.language.sentences import BARRED_ROW, statements
from agent.language.wording import plain_text
from agent.records import Input, Source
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
IN_SENTENCE, IN_PASSAGE = 0.4, 0.2  # what a word counts for outside the figure's own clause


@dataclass(eq=False)
class Mention:
    figure: Figure  # its places are within the sentence
    sentence: str
    source: int | None
    clause: set[str]
    nearby: set[str]  # the sentence's words
    around: set[str]  # those of the heading and the sentences on either side
    row: list["Mention"] = field(default_factory=list, repr=False)  # all the mentions of its sentence
    is_today: bool = False  # it stands in no text

    @property
    def phrase(self) -> str:
        return self.sentence[slice(*self.figure.phrase)]

    @property
    def input(self) -> Input:
        quote = "" if self.source is None else self.sentence
        return Input(figure=self.figure.text, source=self.source, quote=quote, is_today=self.is_today)

    def weight(self, word: str) -> float:
        return 1 if word in self.clause else IN_SENTENCE if word in self.nearby else IN_PASSAGE * (word in self.around)

    def fit(self, other: "Mention") -> float:
        """How far the other's words are this one's."""
        return sum(self.weight(word) * other.weight(word) for word in self.nearby)


def mentions_in(sentence: str, source: int | None = None, around: set[str] | None = None) -> list[Mention]:
    found = figures(sentence)
    if not found:
        return []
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
    nearby = set().union(*clauses.values())
    around = set(around or ())
    row: list[Mention] = []
    for figure in found:
        clause = clauses[cuts[bisect_left(cuts, figure.start + 1) - 1]]
        row.append(Mention(figure, sentence, source, clause, nearby, around, row))
    return row


def mentions_of(source: Source) -> Iterator[Mention]:
    heading = _words(source.heading)
    before: set[str] = set()
    columns: list[str] = []
    last: list[Mention] = []
    for line in source.text.splitlines():
        is_row = BARRED_ROW.match(line)
        for sentence in statements(line):
            row = mentions_in(sentence, source.n, heading | before)
            if is_row and columns:
                _label_cells(row, sentence, columns)
            for mention in row:
                if label := LABEL.search(sentence, max(mention.figure.start - 40, 0), mention.figure.start):
                    _take_unit(mention, label[1])
            _share_period(row, sentence)
            yield from row
            if not row:
                before = _words(sentence[-400:]) or before
                if last:  # the sentence after a figure often explains it; the row shares this set
                    last[0].around.update(before)
            last = row
        columns = (columns or line.strip().split("|")) if is_row else []
    yield from mentions_in(source.heading, source.n)


def _share_period(row: list[Mention], sentence: str) -> None:
    """A sentence's only amount takes its only period, however far apart they stand."""
    amounts = [mention for mention in row if not mention.figure.vague]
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


def _label_cells(row: list[Mention], line: str, columns: list[str]) -> None:
    """A cell is about its column and its row's first cell, and a bare number takes the column's unit."""
    bars = [at for at, letter in enumerate(line) if letter == "|"]
    name = _words(line.strip("| ").partition("|")[0])
    for mention in row:
        at = bisect_left(bars, mention.figure.start)
        column = columns[at][:100] if at < len(columns) else ""
        cell = line[bars[at - 1] if at else 0 : bars[at] if at < len(bars) else None]
        mention.clause = name | _words(column) | _words(cell[:200])
        _take_unit(mention, column)


def _take_unit(mention: Mention, label: str) -> None:
    if mention.figure.is_bare:
        readings = (figures(f"2 {label[word.start() :]}")[:1] for word in re.finditer(r"[^\s(]+", label))
        if unit := next((read[0] for read in readings if read and read[0].kind != "count"), None):
            mention.figure = replace(mention.figure, kind=unit.kind, unit=unit.unit, per=unit.per, basis=unit.basis)
