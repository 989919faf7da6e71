"""Whether a sum makes sense: its inputs are given, it adds like to like, and it keeps under the rule's ceiling."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from fractions import Fraction
from itertools import islice, product

from agent.language.figures.figure import Figure
from agent.language.figures.mentions import Mention
from agent.language.numbers import shown
from agent.language.wording import plain_text
from agent.records import Input
from agent.tools.calculator_tokens import tokens_of

# What a sum may use without a source, where a figure in it is in that unit.
CONSTANTS = {"year": {12, 52, 365, 4}, "month": {12}, "week": {7, 52}, "hour": {60}, "minute": {60}, "%": {1, 100}}
DAYS_IN_PERIODS = {7, 30, 365, 365.25, 12}  # for the days between two dates
MOST_READINGS = 256  # of the units that a sum's bare numbers might have
_ADDING = ("+", "-", "(", ")", ",")
_TOGETHER = re.compile(r"\b(?:total|altogether|combined|together|in all)\b|รวม")


@dataclass
class Sum:
    result: Figure
    working: str
    value: Fraction
    operands: list[Figure] = field(default_factory=list)
    used: list[Mention] = field(default_factory=list)  # the given figures that it starts from
    span: tuple[int, int] = (0, 0)  # of working shown in the claim
    steps: list["Sum"] = field(default_factory=list)  # the working behind operands that are not given
    fault: str = ""  # why it proves nothing

    @property
    def holds(self) -> bool:
        return rounds_to(self.value, self.result)

    @property
    def inputs(self) -> list[Input]:
        return [mention.input for mention in self.used]

    @property
    def whole_working(self) -> list[str]:
        return [*(line for step in self.steps for line in step.whole_working), self.working]


def rounds_to(value: Fraction, figure: Figure) -> bool:
    """To as many places as the figure has. A whole number may round a large result, or one that it calls rough."""
    places = next((n for n in range(13) if (figure.value * 10**n).denominator == 1), 12)
    if not places and abs(value) < 100 and figure.bound != "about":
        return value == figure.value
    return figure.high is None and abs(value - figure.value) * 10**places <= Fraction(1, 2)


def number(figure: Figure) -> Fraction:
    """A bare 2000 reads as a year, except in a sum."""
    return Fraction(figure.date_parts[0]) if figure.kind == "date" and figure.text.isdigit() else figure.value


def measure(figure: Figure) -> str:
    """The unit of a length of time or an amount of money. Other figures may be added to anything."""
    return figure.unit if figure.kind == "duration" else "money" if figure.kind == "money" else ""


def traced(done: Sum, given: Sequence[Mention], earlier: Sequence[Sum]) -> Sum:
    """The sum with where each operand comes from, or with its fault."""
    options = [[m for m in given if _supplies(m.figure, operand)] for operand in done.operands]
    units = {unit for fits in options for m in fits for unit in (m.figure.unit, m.figure.per)}
    constants: set[float] = set().union(*(CONSTANTS.get(unit, set()) for unit in units))
    if sum(operand.kind == "date" for operand in done.operands) > 1:
        constants |= DAYS_IN_PERIODS
    steps = []
    for operand, fits in zip(done.operands, options, strict=True):
        sound = (step for step in earlier if not step.fault and rounds_to(step.value, operand))
        if not fits and (step := next(sound, None)):
            steps.append(step)
        elif not fits and operand.value not in constants:
            if not (step := next((s for s in differences(given) if s.value == operand.value), None)):
                fault = f"The sum {done.working} uses {operand.text}, which neither the question nor a source gives."
                return replace(done, fault=f"{fault} Show the working from the given figures, in one calculation.")
            steps.append(step)
    for chain in _chains(done.working.rpartition(" = ")[0], len(options)):
        if not _settle_units(chain, options):
            return replace(done, fault=f"The sum {done.working} adds figures that are in different units.")
    used = [fits[0] for fits in options if fits] + [m for step in steps for m in step.used]
    return replace(done, used=list(dict.fromkeys(used)), steps=steps)


def differences(given: Sequence[Mention]) -> Iterator[Sum]:
    """Between a figure of the asker's and another in its unit, such as the years of service past a threshold."""
    for own in (m for m in given if m.source is None and measure(m.figure)):
        for other in given:
            a, b = sorted((own.figure.value, other.figure.value), reverse=True)
            if (other.figure.kind, other.figure.unit) == (own.figure.kind, own.figure.unit) and a > b:
                yield Sum(own.figure, f"{shown(a)} - {shown(b)} = {shown(a - b)}", a - b, used=[own, other])


def _supplies(given: Figure, operand: Figure) -> bool:
    if operand.kind != "count" and not operand.text.isdigit():
        return operand.same_as(given) or (given.is_bare and given.value == operand.value)
    as_share = (given.value / 100, 1 + given.value / 100, 1 - given.value / 100) if given.kind == "percent" else ()
    return number(operand) in (number(given), given.high, *as_share)


def _chains(expression: str, operands: int) -> list[dict[int, int]]:
    """For each pair of brackets, the operands that are added or taken away as they stand, with their signs."""
    tokens = ["(", *_numbers_and_signs(expression), ")"]
    chains: list[dict[int, int]] = []
    inside: list[dict[int, int]] = []
    count = 0
    for at, token in enumerate(tokens):
        if token in (")", ",") and inside:
            chains.append(inside.pop())
        if token in ("(", ","):
            inside.append({})
        if token[0].isdigit():
            if inside and tokens[at - 1] in _ADDING and tokens[at + 1] in _ADDING:
                inside[-1][count] = -1 if tokens[at - 1] == "-" else 1
            count += 1
    return chains if count == operands else []


def _numbers_and_signs(expression: str) -> list[str]:
    """None of a sum with a date, which has its own arithmetic."""
    tokens = tokens_of(expression)
    if any(isinstance(token.value, date) for token in tokens):
        return []
    return [token.text.strip() for token in tokens if token.text == "of" or not token.text.isalpha()]


def _settle_units(chain: dict[int, int], options: list[list[Mention]]) -> bool:
    """Narrow the options to a reading in one unit. Other units must cancel, as the years do in 15 + 7 - 5."""
    places = [at for at in chain if options[at]]
    choices = [list({measure(m.figure): m for m in reversed(options[at])}.values())[::-1] for at in places]
    for reading in islice(product(*choices), MOST_READINGS):
        net: Counter[str] = Counter()
        for at, mention in zip(places, reading, strict=True):
            net[measure(mention.figure)] += chain[at]
        if sum(bool(unit and count) for unit, count in net.items()) <= 1:
            for at, mention in zip(places, reading, strict=True):
                options[at] = [mention]
            return True
    return False


def ceiling(claimed: Mention, done: Sum) -> Mention | None:
    """The "up to" that the claimed result goes over, in a sentence that the sum draws on."""
    figure = claimed.figure
    alike = [m for m in done.used if measure(m.figure) == measure(figure)]
    for cap in (cap for m in done.used if m.source is not None for cap in m.row):
        top = cap.figure
        if top.bound != "at most" or (top.kind, top.unit) != (figure.kind, figure.unit) or figure.value <= top.value:
            continue
        if top.per and top.per != figure.per:  # a weekly limit says nothing of a month's total
            continue
        others = [m for m in alike if m.row is not cap.row]
        if cap in done.used:  # it may be one part of a larger total
            multiplied = any(token.text == "*" for token in tokens_of(done.working))
            if multiplied or _TOGETHER.search(plain_text(claimed.sentence)):
                continue
            if any(m.figure.value > top.value for m in others):
                continue
        else:
            others = [m for m in others if m.figure.is_limit or m.source != cap.source]
        # A claim that names a second allowance adds that one on top.
        if not any(claimed.nearby & m.clause - cap.nearby - cap.around for m in others):
            return cap
    return None
