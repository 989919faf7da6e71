"""The figures that a sentence lays down, each with the part that it plays in the rule."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from agent.language.figures import Figure, figures
from agent.language.figures.mentions import Mention, mentions_in
from rag.tokens import terms

ROUGHLY = 0.1
Role = Literal["", "notice", "deadline", "service", "carried"]

# The figure that an amendment does away with: "from 12 to 16 weeks", "instead of 12 weeks", "(previously 12)".
FORMER = re.compile(r"(?:instead of|rather than|previously|formerly|(?:up|down) from|\(was|, not|จากเดิม|เดิม) ?$", re.I)
CHANGE = re.compile(
    r"\b(?:increas|decreas|rais|ris|rose|reduc|lower|extend|shorten|chang|cut|go|mov|amend|updat|revis)\w*\b"
    r"[^.;]{0,80}?(?P<former>\bfrom (?P<old>(?:\S+ ){1,4}?)to )|(?P<thai>จาก(?:เดิม)? ?(?P<thai_old>.{1,25}?)เป็น)",
    re.I,
)
AMENDING = re.compile(
    r"\b(?:now|amendments?|effective|(?:amended|increase[ds]|raised|rises|reduced|extended|changed) to)\b"
    r"|แก้ไข|ปรับเพิ่ม|ปรับลด",
    re.I,
)
IN_FORCE = re.compile(
    r"(?:\b(?:effect(?:ive)?|in(?:to)? force|valid|applies|dated|updated|reviewed|published|as of)\b|^from\b|มีผล)"
    r"[^.;]{0,30}$",
    re.I,
)
MEASURED = re.compile(r"\W*of((?: (?!after|before|for|if|when)[\w-]+){1,4})")
# Roles are told by the words just before and after a figure, and failing that by those of its clause.
SERVICE_AFTER = re.compile(r"\W*(?:or more )?(?:of )?(?:\w+ )?(?:service|employment|tenure|experience)\b", re.I)
SERVICE_BEFORE = re.compile(r"(?:employed|worked|been with|อายุงาน|ทำงาน(?:มา|ครบ))[^,.;\d]{0,25}$", re.I)
NOTICE_AFTER = re.compile(r"\W*(?:of )?(?:\w+ )?(?:notice|advance|before|ahead|prior)", re.I)
DEADLINE_BEFORE = re.compile(r"(?:within|no later than|ภายใน) ?(?:the first )?$", re.I)
CARRIED = frozenset(terms("carry carryover roll rollover unused สะสม"))
NOTICE = frozenset(terms("notice advance ล่วงหน้า"))


@dataclass(frozen=True, eq=False)
class Amount:
    figure: Figure
    role: Role
    words: frozenset[str]  # of its clause
    of: frozenset[str]  # what it measures, in "12 weeks of paid parental leave"
    again: Figure | None = None  # the same in other units: "3 weeks (15 days)"

    @property
    def forms(self) -> list[Figure]:
        return [self.figure, self.again] if self.again else [self.figure]

    def same_as(self, other: "Amount") -> bool:
        return _same(self, other)

    def beside(self, other: "Amount") -> tuple[Figure, Figure] | None:
        """The two figures, if one could stand in the other's place."""
        return _beside(self, other)


# Editions share their sentences' amounts, so the same two meet again and again.
@lru_cache(maxsize=20_000)
def _same(one: Amount, other: Amount) -> bool:
    return any(_agree(mine, theirs) for mine in one.forms for theirs in other.forms)


@lru_cache(maxsize=20_000)
def _beside(one: Amount, other: Amount) -> tuple[Figure, Figure] | None:
    if one.role != other.role and {one.role, other.role} not in ({"deadline", ""}, {"deadline", "notice"}):
        return None
    pairs = [(a, b) for a in one.forms for b in other.forms if a.comparable_to(b)]
    pairs = [(a, b) for a, b in pairs if a.per == b.per or not (a.per and b.per)]
    return max(pairs, key=lambda pair: pair[0].unit == pair[1].unit, default=None)


def _agree(one: Figure, other: Figure) -> bool:
    """Also "5 days" and "3-5 days", or "12 months" and "52 weeks"."""
    if one.same_as(other) or any(a.covers(b) for a, b in ((one, other), (other, one)) if b.high is None):
        return True
    other_scale = one.kind == other.kind == "duration" and one.scale[0] != other.scale[0]
    return other_scale and abs(one.size - other.size) <= ROUGHLY * one.size


def without_former(text: str) -> tuple[str, list[Figure]]:
    """Left in, "from 12 to 16 weeks" would be read as a range."""
    change = CHANGE.search(text)
    old = figures(change["old"] or change["thai_old"]) if change else []
    if not change or not old:
        return text, []
    start, end = change.span("former" if change["former"] else "thai")
    return f"{text[:start]}{'to ' if change['former'] else 'เป็น'}{text[end:]}", old


def amounts_in(text: str) -> tuple[list[Amount], list[Figure], str]:
    """What the sentence lays down, the figures that it says are past, and its text without any figure."""
    amounts: list[Amount] = []
    former, letters = [], list(text)
    for mention in mentions_in(text):
        figure = mention.figure
        if figure.kind != "count" and not figure.vague:
            letters[figure.start : figure.end] = " " * (figure.end - figure.start)
        if FORMER.search(text[: figure.start]):
            former.append(figure)
        elif not _lays_down(figure, text):
            continue
        elif amounts and text[amounts[-1].figure.end : figure.start].strip() == "(":
            amounts[-1] = replace(amounts[-1], again=figure)
        else:
            measured = MEASURED.match(text, figure.end)
            of = frozenset(terms(measured[1]) if measured else ())
            amounts.append(Amount(figure, _role(mention, text), frozenset(mention.clause), of))
    return amounts, former, "".join(letters)


def _lays_down(figure: Figure, text: str) -> bool:
    """A day that comes every year can be a rule. A date with its year only says when a rule applies."""
    if figure.kind in ("date", "weekday") and IN_FORCE.search(text[: figure.start]):
        return False
    if figure.kind == "date":
        year, _, day = figure.date_parts
        return bool(day) and not year
    return not (figure.vague or figure.is_bare or figure.kind == "ordinal")


def _role(mention: Mention, text: str) -> Role:
    figure = mention.figure
    if figure.kind != "duration":
        return ""
    before, after = text[: figure.start], text[figure.end :]
    if SERVICE_AFTER.match(after) or SERVICE_BEFORE.search(before):
        return "service"
    if DEADLINE_BEFORE.search(before):
        return "deadline"
    if NOTICE_AFTER.match(after) or mention.clause & NOTICE:
        return "notice"
    return "carried" if mention.clause & CARRIED else ""
