"""Figures in a letter that depend on its reader: a share, a step for service, a balance."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from agent.checking.figures.align import same_amount
from agent.checking.figures.service import Ladder, ladders, years_in
from agent.checking.figures.working import rounds_to
from agent.language.figures import figures
from agent.language.figures.figure import Figure
from agent.language.figures.mentions import mentions_of
from agent.language.groups import SPECIAL_STAFF, TENURE
from agent.language.numbers import shown
from agent.records import Source

MOST_FIGURES = 12  # of a rule or a person, as they are tried in threes
Working = tuple[str, Fraction]


class PersonsCase:
    """One rule, beside what a letter says of its reader."""

    def __init__(self, claim: str, rule: Source, letter: str, remarks: Sequence[str]) -> None:
        stated = list(mentions_of(rule))
        claimed = [figure for figure in figures(claim) if not figure.vague]
        self._rule = [mention.figure for mention in stated if not mention.figure.vague][:MOST_FIGURES]
        self._unstated = [f for f in claimed if not any(same_amount(f, m.figure) for m in stated)]
        self._claimed = claimed
        self._growing = list(ladders(stated))
        self._remarked = [f for remark in remarks for f in figures(remark) if not f.vague][:MOST_FIGURES]
        self._own = [*self._remarked, *claimed[:MOST_FIGURES]]
        self._thresholds = [f for f in self._rule if f.bound == "after" and f.kind == "duration"]
        self._service = [f for f in self._own if not f.per and any(f.unit == t.unit for t in self._thresholds)]
        self._speaks_of_service = bool(TENURE.search(letter)) or any(
            f.kind == "date" and f.date_parts[0] for f in self._remarked
        )
        self._special = bool(SPECIAL_STAFF.search(letter) and SPECIAL_STAFF.search(rule.text))
        self._groups_shares = [m.figure for m in stated if self._special and SPECIAL_STAFF.search(m.sentence)]
        self._to_reader = "you" in claim.lower()

    def working(self) -> str:
        """The sums that give the figures which the rule does not state, if the rest are the reader's own."""
        sums = {
            figure: next(
                (f"{how} = {shown(value)}" for how, value in self._sums(figure) if rounds_to(value, figure)), ""
            )
            for figure in self._unstated
        }
        amounts = [f for f in sums if f not in self._service and self._amounts(f) and not self._is_remarked(f)]
        return "; ".join(filter(None, sums.values())) if all(sums[figure] for figure in amounts) else ""

    def may_follow(self) -> bool:
        """The rule leaves room for the figures, and the letter does not give enough to work them out."""
        part_week = any(f.per == "week" for f in self._remarked) and self._special
        return bool(self._unstated) and all(
            self._is_remarked(f)
            or self._is_their_day(f)
            or self._is_beside_the_rules(f)
            or (part_week and self._is_less(f))
            or (self._speaks_of_service and not self._service and self._is_a_step(f))
            for f in self._unstated
        )

    def may_be_a_balance(self) -> bool:
        amounts = [f for f in self._unstated if not self._is_their_day(f)]
        return bool(amounts) and all(not f.per and not f.bound and self._is_less(f) for f in amounts)

    def differs_only_in_dates(self) -> bool:
        return bool(self._unstated) and all(f.kind == "date" for f in self._unstated)

    def is_settled_by(self, sentence: str) -> bool:
        """Whether that sentence's figure is the reader's, whoever they are."""
        if self._special and not SPECIAL_STAFF.search(sentence):
            return False
        by_service = any(f.value not in [t.value for t in self._thresholds] for f in self._service)
        return not (by_service or any(map(self._is_a_step, self._unstated)))

    def _is_remarked(self, figure: Figure) -> bool:
        return not figure.bound and not figure.per and any(figure.same_as(own) for own in self._remarked)

    def _is_beside_the_rules(self, figure: Figure) -> bool:
        """As in "you have spent 300 of your 500 euros", where the claim gives the rule's own figure too."""
        rules = self._amounts(figure)
        repeated = bool(rules) and all(any(same_amount(own, f) for own in self._claimed) for f in rules)
        return repeated and self._to_reader and not figure.per and not figure.bound and self._is_less(figure)

    def _is_their_day(self, figure: Figure) -> bool:
        """A day named to the reader, under a rule that names none, or only a month."""
        alike = [f for f in self._rule if f.kind == figure.kind]
        if figure.kind == "date" and figure.date_parts[2]:
            alike = [f for f in alike if f.date_parts[2]]
        return self._to_reader and figure.kind in ("date", "weekday") and not alike

    def _amounts(self, figure: Figure) -> list[Figure]:
        return [f for f in self._rule if _alike(f, figure)]

    def _is_less(self, figure: Figure) -> bool:
        return any(figure.value < f.value for f in self._amounts(figure) if f.per)

    def _is_a_step(self, figure: Figure) -> bool:
        return any(ladder.reaches(figure.value) for ladder in self._ladders(figure))

    def _ladders(self, figure: Figure) -> list[Ladder]:
        return [ladder for ladder in self._growing if _alike(ladder.base.figure, figure)]

    def _sums(self, figure: Figure) -> Iterator[Working]:
        amounts = self._amounts(figure)
        own = [f for f in self._own if f is not figure and _alike(f, figure)]
        for ladder, served in product(self._ladders(figure), self._service):
            if ladder.reaches((done := ladder.after(years_in(served))).value):
                yield done.working.rpartition(" = ")[0], done.value
        for rate in self._rule:
            shared = [*(f for f in own if f.kind == "money"), *(amounts if rate in self._groups_shares else [])]
            for amount in shared if rate.kind == "percent" else []:
                yield f"{shown(rate.value)}% of {shown(amount.value)}", amount.value * rate.value / 100
            for amount in own if rate.kind == "times" else []:
                pay = f"{shown(amount.value)} × {shown(rate.value)}"
                yield pay, amount.value * rate.value
                for hours in (f for f in self._own if f.unit == "hour"):
                    yield f"{pay} × {shown(hours.value)}", amount.value * rate.value * hours.value
        for share in (f for f in self._own if f.kind == figure.kind == "percent" and any(map(f.same_as, self._rule))):
            yield f"100 - {shown(share.value)}", 100 - share.value
        if (figure.kind, figure.per) == ("times", "year"):
            yield from ((f"12 ÷ {shown(f.value)}", 12 / f.value) for f in self._rule if f.unit == "month" and f.value)
        if not figure.per and not figure.bound:
            for one, other in product(amounts, [f for f in own if self._is_remarked(f)]):
                more, less = max(one.value, other.value), min(one.value, other.value)
                yield f"{shown(more)} - {shown(less)}", more - less


def _alike(given: Figure, figure: Figure) -> bool:
    """A bare number, as in "the other 3", may be in any unit."""
    amount = given.kind in ("duration", "money", "count") and given.high is None
    return amount and (figure.is_bare or (given.kind, given.unit) == (figure.kind, figure.unit))
