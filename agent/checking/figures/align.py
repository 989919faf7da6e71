"""Decide which of the sources' figures a claim's figure is about, and whether it agrees."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from agent.language.figures.figure import Figure
from agent.language.figures.mentions import Mention
from agent.language.figures.units import SIDES
from agent.language.stance import NEGATION, stances_in
from agent.language.wording import plain_text
from rag.tokens import terms

TURNING = re.compile(rf"{NEGATION}|\b(?:unless|only|until)\b|ไม่|ห้าม|不")  # these turn a bound round
SUPPOSING = re.compile(
    r"\b(?:if|when|with|once|who|whose|since|because|for|on|working|given|having|as|at|after|an?|your|been"
    r"|costing)\b(?:(?!\b(?:must|need|get|gets|receive|earn|of|is)\b)[^,;:]){0,40}$"
    r"|(?:ถ้า|หาก|เมื่อ|ที่|อายุงาน|ทำงานมา)\D{0,30}$|^\W*$"
)
DENIAL = re.compile(r"(?:\bnot|n't|rather than|instead of|ไม่ใช่)(?: get| receive| have| entitled to| the)? ?$")
ROUGHLY = 0.1
MEASURES = ("duration", "money", "percent", "times", "time", "weekday")  # years and counts recur all over a text
WIDEST_ROW = 24  # figures; a sentence with more is no table row
# How much better another figure's words must fit before the claim is held to be about that one.
MARGIN_IN_SENTENCE, MARGIN_ELSEWHERE, RATIO_ELSEWHERE = 0.55, 1.5, 1.75


def agrees(claimed: Mention, stated: Mention) -> bool:
    if not same_amount(claimed.figure, stated.figure):
        return False
    opposite = SIDES.get(claimed.figure.bound, 0) * SIDES.get(stated.figure.bound, 0) < 0
    # "Under $50 needs no receipt" agrees with "over $50 needs one".
    turned = bool({claimed.figure.bound, stated.figure.bound} & {"under", "over"}) and (
        negated(claimed) or negated(stated)
    )
    return not opposite or turned or negated(claimed) != negated(stated)


def negated(mention: Mention) -> bool:
    start, end = mention.figure.phrase
    outside = f"{mention.sentence[max(start - 150, 0) : start]} {mention.sentence[end : end + 150]}"
    return bool(TURNING.search(plain_text(outside)))


def same_amount(claimed: Figure, stated: Figure) -> bool:
    if claimed.kind == stated.kind == "date":  # the claim may say less, and a yearly date fits any year
        pairs = zip(claimed.date_parts[1:], stated.date_parts[1:], strict=True)
        return claimed.same_as(stated) and all(b or not a for a, b in pairs)
    if claimed.same_as(stated):
        return True
    if stated.high is not None and claimed.high is None:
        ends = {1: [stated.value], -1: [stated.high], 0: [stated.value, stated.high]}[SIDES.get(claimed.bound, 0)]
        return any(same_amount(claimed, replace(stated, value=end, high=None)) for end in ends)
    if claimed.kind == stated.kind == "count":  # a paraphrase names what is counted in its own words
        if replace(claimed, unit="").same_as(stated):
            return True
    elif claimed.kind != stated.kind:
        kinds = {claimed.kind, stated.kind}
        if kinds == {"percent", "times"}:
            percent, times = sorted((claimed, stated), key=lambda figure: figure.kind)
            return percent.value == times.value * 100
        if kinds == {"date", "ordinal"}:
            date, ordinal = sorted((claimed, stated), key=lambda figure: figure.kind)
            return date.date_parts[2] == ordinal.value
        # "Aged 21" has no unit, and "the fifth year" is a way to say five years.
        loose = claimed.is_bare or stated.is_bare or kinds in ({"count", "times"}, {"ordinal", "duration"})
        return loose and (_plain(claimed), claimed.high) == (_plain(stated), stated.high)
    if not claimed.comparable_to(stated) or claimed.kind in ("time", "weekday"):
        return False
    if claimed.per and stated.per and claimed.per != stated.per:
        return False
    near = abs(claimed.size - stated.size) <= ROUGHLY * stated.size
    return claimed.bound == "about" and near and (claimed.kind != "money" or claimed.unit == stated.unit)


def _plain(figure: Figure) -> object:
    if figure.kind == "date":
        return figure.date_parts[0]
    return figure.value / 60 % 12 if figure.kind == "time" else figure.value


def _before(mention: Mention) -> str:
    start = mention.figure.phrase[0]
    return plain_text(mention.sentence[max(start - 60, 0) : start])


def is_denied(claimed: Mention) -> bool:
    return bool(DENIAL.search(_before(claimed)))


def is_askers(claimed: Mention, asked: Sequence[Mention], rivals: Sequence[Mention]) -> bool:
    """Whether the claim repeats the asker's figure as theirs, rather than putting it in a policy figure's place."""
    figure = claimed.figure
    said = [m for m in asked if same_amount(figure, m.figure)]
    if not said or figure.bound in SIDES:
        return False
    policy = next((m for m in rivals if m.figure.unit == figure.unit), None)
    if not policy or figure.bound == "after" or (len(claimed.row) > 1 and SUPPOSING.search(_before(claimed))):
        return True
    return bool(claimed.clause & said[0].clause - policy.nearby) or claimed.fit(policy) <= claimed.fit(said[0]) < 2


def example_of(claimed: Mention, stated: Sequence[Mention]) -> Mention | None:
    """The range or threshold that the claim applies to a case of its own, as in "with ten years' service"."""
    figure = claimed.figure
    supposed = bool(SUPPOSING.search(_before(claimed)))
    limits = [m for m in stated if m.figure.is_limit and m.figure.comparable_to(figure) and _same_period(m, claimed)]
    if figure.high is not None or figure.bound in SIDES:
        return None
    for limit in sorted(limits, key=lambda m: (-claimed.fit(m), abs(m.figure.size - figure.size))):
        if not limit.figure.covers(figure):
            continue
        if figure.bound == limit.figure.bound == "after":  # it restates the threshold, unless it picks among tiers
            if sum(m.figure.bound == "after" for m in limits) > 1 and len(claimed.row) > 1:
                return limit
        elif supposed or figure.bound == "after" or limit.figure.high is not None:
            return limit
    if supposed and not figure.bound and limits and negated(claimed):  # a case that the rule leaves out
        return replace(max(limits, key=claimed.fit), row=[])
    return None


def limit_exceeded(claimed: Mention, stated: Sequence[Mention]) -> Mention | None:
    """The limit that rules out what the claim denies, as "up to 5 days" does for "you cannot carry over 8 days"."""
    figure = claimed.figure
    limits = [m for m in stated if m.figure.comparable_to(figure) and _same_period(m, claimed)]
    limit = max((m for m in limits if m.figure.bound == "at most"), key=claimed.fit, default=None)
    is_forbidden = not figure.bound and "forbidden" in stances_in(_before(claimed).rpartition(",")[2])[0]
    return limit if limit and is_forbidden and figure.size > limit.figure.size else None


def _same_period(one: Mention, other: Mention) -> bool:
    return not (one.figure.per and other.figure.per) or one.figure.per == other.figure.per


def rivals_of(claimed: Mention, stated: Sequence[Mention]) -> list[Mention]:
    """The figures that could stand in its place, the best fitting first."""
    figure = claimed.figure

    def likeness(mention: Mention) -> float:
        other = mention.figure
        alike = (other.unit == figure.unit) + (other.value == figure.value) + (bool(other.per) == bool(figure.per)) / 2
        return claimed.fit(mention) + alike - other.vague

    found = [
        m
        for m in stated
        if m.figure.comparable_to(figure) or (m.figure.kind == figure.kind and m.figure.value == figure.value)
    ]
    if not found and figure.kind == "count":
        found = [m for m in stated if m.figure.kind == "count" and claimed.fit(m) >= MARGIN_ELSEWHERE]
    return sorted((m for m in found if not agrees(claimed, m)), key=likeness, reverse=True)


def right_tier(matches: list[Mention], rivals: list[Mention], cases: list[Figure]) -> tuple[bool, Mention | None]:
    """Whether the claim's or asker's case picks a row of tiers, and that row's figure if it is not the claimed one."""
    for case in cases:
        tiers = [(m, condition) for m in (*matches, *rivals) if (condition := _condition(m, case))]
        fitting = [(m, c) for m, c in tiers if c.covers(case) or (c.same_as(case) and not c.is_limit)]
        if case.is_limit and case.bound != "after":
            fitting = [(m, c) for m, c in tiers if c.same_as(case) and SIDES.get(c.bound) == SIDES.get(case.bound)]
        if not fitting or not all(any(m is match for m, _ in tiers) for match in matches):
            continue
        gaps = [(0 if c.high is not None else abs(c.size - case.size), m) for m, c in fitting]
        least = min(gap for gap, _ in gaps)
        nearest = [m for gap, m in gaps if gap == least]
        if right := [m for m in matches if m in nearest]:
            matches[:] = right
            return True, None
        return True, nearest[0]
    return False, None


def _condition(mention: Mention, case: Figure) -> Figure | None:
    """The figure like `case` that goes with this one in its sentence."""
    if len(mention.row) > WIDEST_ROW or (mention.figure.comparable_to(case) and mention.figure.unit == case.unit):
        return None
    alike = [m for m in mention.row if m.figure.kind == mention.figure.kind and m.figure.unit == mention.figure.unit]
    conditions = [m for m in mention.row if m not in alike and m.figure.comparable_to(case) and not m.figure.vague]
    if len(conditions) == len(alike):
        return conditions[alike.index(mention)].figure
    own = [m for m in conditions if m.clause is mention.clause]
    return own[0].figure if len(own) == 1 else None


def better_fit(claimed: Mention, matches: list[Mention], rivals: list[Mention]) -> Mention | None:
    """The figure that the source gives for what the claim speaks of, when the claimed one is for something else."""
    best = max(matches, key=claimed.fit)
    for rival in rivals[:WIDEST_ROW]:
        if rival.figure.vague or rival.clause is best.clause or not rival.figure.comparable_to(claimed.figure):
            continue
        if rival.figure.unit != best.figure.unit and claimed.figure.kind == "duration":
            continue
        if _precision(rival.figure) != _precision(claimed.figure):
            continue
        if _anchored(claimed, [rival], best):
            continue
        own, other = claimed.fit(best), claimed.fit(rival)
        # A rival that the claim also states is a fault only if the two would fit better swapped.
        if partners := [m for m in claimed.row if m is not claimed and agrees(m, rival)]:
            if any(p.clause is claimed.clause or p.fit(best) <= p.fit(rival) for p in partners):
                continue
            if other - own >= MARGIN_IN_SENTENCE:
                return rival
        elif rival.row is best.row or _parallel(rival, best):
            if other - own >= MARGIN_IN_SENTENCE and not _names_only(claimed, best, rival):
                return rival
        elif claimed.figure.kind in MEASURES and (
            (other - own >= MARGIN_ELSEWHERE and other >= own * RATIO_ELSEWHERE)
            or (other > own and _named_apart(claimed, matches, rival))
            or (other > own and _other_sort(claimed, matches, rival))
            or (other > own and _anchored(claimed, matches, rival))
        ):
            return rival
    return None


def _named_apart(claimed: Mention, matches: list[Mention], rival: Mention) -> bool:
    """Whether the claim has several words that stand only by the rival, and none that stand only by its own figure."""
    theirs = [word for word in claimed.clause & rival.clause if not any(match.weight(word) for match in matches)]
    return len(theirs) >= 2 and not any(claimed.clause & match.clause - rival.nearby for match in matches)


def _other_sort(claimed: Mention, matches: list[Mention], rival: Mention) -> bool:
    """Whether a heading names two sorts, as "Life and accident insurance" does, and the figure is the other one's."""
    named = _pairs(claimed) & _pairs(rival)
    return all(
        match.source == rival.source
        and any(
            thing == its_thing and {sort, its_sort} <= match.around and its_sort not in claimed.nearby | rival.nearby
            for sort, thing in named
            if sort not in match.nearby
            for its_sort, its_thing in _pairs(match)
        )
        for match in matches
    )


def _pairs(mention: Mention) -> set[tuple[str, str]]:
    start = mention.figure.start
    return set(pairwise(terms(mention.sentence[max(start - 150, 0) : start + 150])))


def _precision(figure: Figure) -> list[bool]:
    return [bool(part) for part in figure.date_parts] if figure.kind == "date" else []


def _anchored(claimed: Mention, matches: list[Mention], rival: Mention) -> bool:
    """Whether the claim's other figures point to the rival's sentence, and to no sentence with the claimed one."""
    others = [m for m in claimed.row if m is not claimed and not m.figure.vague]
    beside = [m for match in matches[:WIDEST_ROW] for m in match.row[:WIDEST_ROW]]
    return any(agrees(other, m) for other in others for m in rival.row[:WIDEST_ROW]) and not any(
        agrees(other, m) for other in others for m in beside
    )


def _parallel(one: Mention, other: Mention) -> bool:
    """Rows and list items say the same of different groups."""
    if one.source != other.source or max(len(one.clause), len(other.clause)) > 12:
        return False
    return len(one.clause & other.clause) * 2 >= max(len(one.clause), len(other.clause)) or (
        bool(one.around & other.around) and len(one.clause | other.clause) <= 8
    )


def _names_only(claimed: Mention, match: Mention, rival: Mention) -> bool:
    """Whether the claim has a word that only the match's clause has. The first clause also holds the shared subject."""
    if match.row is rival.row and match.figure.start < rival.figure.start:
        tail = match.sentence[match.figure.end : min(rival.figure.start, match.figure.end + 200)]
        return bool(claimed.clause & match.clause & set(terms(tail)) - rival.clause)
    return bool(claimed.clause & match.clause - rival.clause)
