"""A rule that gives some people a part or a multiple of an amount: "half of each allowance", or pro rata."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import dropwhile, takewhile
from operator import not_

from agent.checking.figures.question import staff_in
from agent.language.figures.figure import Figure
from agent.language.figures.mentions import Mention
from agent.language.figures.units import ADVERBS, DURATIONS
from agent.language.groups import ANY_STAFF
from agent.language.sentences import source_sentences
from agent.language.wording import title
from agent.records import Source
from rag.tokens import term, terms, words

IN_PROPORTION = frozenset(terms("proportion proportional proportionally proportionate rata rated prorated สัดส่วน"))
FULL_WEEK = {"day": Fraction(5), "hour": Fraction(40)}  # where no source says
# Any rule on an amount may have these, so they do not say which amount it is.
GIVING = frozenset(
    terms(
        "employee staff worker get receive have pay paid give entitled eligible earn amount rate sum full usual normal"
        " standard pro per each every all only half third quarter double twice triple time percent"
    )
) | frozenset(map(term, DURATIONS | ADVERBS))


@dataclass(frozen=True)
class Share:
    rule: Mention
    factor: Fraction | None  # None: in proportion to the time worked
    staff: frozenset[str]  # whom it is for. If nobody is named, its other words say when it applies
    amounts: list[Mention]  # that it is a share of


def shares(sources: Sequence[Source], stated: Sequence[Mention]) -> Iterator[Share]:
    headings = {source.n: title(source.heading) for source in sources}
    amounts = list(filter(_is_amount, stated))
    for source in sources:
        own = [m for m in stated if m.source == source.n]
        pro_rata = [s for s in source_sentences(source.text) if IN_PROPORTION & set(terms(s))]
        for sentence in pro_rata:
            if "part_time" in staff_in(f"{source.heading} {sentence}") or "hour" in terms(sentence):
                rule = Mention(Figure("pro rata", 0, 0, Fraction(1)), sentence, source.n, set(), set(), set())
                yield Share(rule, None, frozenset(["part_time"]), _amounts(rule, amounts, headings))
        for rule in own:
            figure = rule.figure
            if figure.kind in ("percent", "times") and not figure.per and not figure.is_limit:
                factor = figure.value / 100 if figure.kind == "percent" else figure.value
                if factor != 1 and not any(rule.sentence in sentence for sentence in pro_rata):  # or it is an example
                    yield Share(rule, factor, _staff_of(rule, source.heading), _amounts(rule, amounts, headings))


@lru_cache(maxsize=2000)  # each share is tried on each amount
def subject(text: str) -> frozenset[str]:
    """Its words that say what is given, and when."""
    return frozenset(word for word in terms(ANY_STAFF.sub(" ", text)) if not word[0].isdigit()) - GIVING - IN_PROPORTION


def full_week(unit: str, stated: Sequence[Mention]) -> tuple[Fraction, list[Mention]]:
    """In days or hours, with the figure that says so."""
    for mention in stated:
        figure = mention.figure
        weekly = figure.per == "week" or "week" in mention.sentence[figure.end : figure.end + 14]
        if figure.unit == unit and weekly and not figure.is_limit and figure.value * 4 > FULL_WEEK[unit] * 3:
            return figure.value, [mention]
    return FULL_WEEK[unit], []


def _staff_of(rule: Mention, heading: str) -> frozenset[str]:
    """In "Interns get half of the full-time rate", it is the interns' share."""
    before = rule.sentence[rule.sentence.rfind(";", 0, rule.figure.start) + 1 : rule.figure.start]
    named = (staff_in(text) - {"full_time", "permanent"} for text in (before, rule.sentence, title(heading)))
    return frozenset(next(filter(None, named), ()))


def _amounts(rule: Mention, amounts: Sequence[Mention], headings: dict[int, str]) -> list[Mention]:
    """Those that it names best. One in another passage must be named in full: "annual leave" is not all leave."""
    said = subject(rule.sentence)
    following = map(subject, words(rule.sentence[rule.figure.end :]) if rule.figure.end else [])
    named = frozenset[str]().union(*takewhile(bool, dropwhile(not_, following)))  # in "half of the meal allowance"
    fits: dict[Mention, int] = {}
    for amount in amounts:
        own, heading = subject(amount.sentence), subject(headings.get(amount.source or 0, ""))
        if amount.sentence in rule.sentence and amount.figure.start > rule.figure.start:
            continue  # its cap, or an example
        if amount.source == rule.source:
            belongs = not named or bool(said & (own | heading))
        else:
            belongs = bool(named and named <= own | heading) or bool(heading and heading <= said)
        if belongs:
            fits[amount] = len(said & own)
    best = {amount.source: fits[amount] for amount in sorted(fits, key=fits.__getitem__)}  # the last one stays
    return [amount for amount, fit in fits.items() if fit == best[amount.source]]


def _is_amount(mention: Mention) -> bool:
    """Not a threshold, the length of the week, or an amount that is a group's own already."""
    figure = mention.figure
    if figure.kind not in ("money", "duration") or figure.vague or figure.high or figure.bound not in ("", "at most"):
        return False
    is_week = figure.unit in FULL_WEEK and bool(full_week(figure.unit, [mention])[1])
    return not is_week and staff_in(mention.sentence[: figure.start]) <= {"full_time", "permanent"}
