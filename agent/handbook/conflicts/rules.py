"""The sentences and rows of a passage that state a rule, reduced to what can be compared: amounts, stances, words."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from agent.language.dates import years_in
from agent.language.figures import Figure, figures
from agent.language.groups import groups_in
from agent.language.sentences import first_cell, source_sentences, statements
from agent.language.units import PERIOD_ANYWHERE, PERIODS
from agent.language.wording import plain_text, title, unmarked
from rag.documents import HEADING_SEPARATOR, Passage
from rag.tokens import terms

ROW_LABEL = re.compile(r"([^\d;|,:]+): $")  # as in a spreadsheet's row: "Days of leave: 20"
CLAUSE_BREAKS = [  # the strongest first
    re.compile(r"[;|；]"),
    re.compile(r"\b(?:while|whereas|but)\b|แต่|ส่วน"),
    re.compile(r", (?:and|or)\b"),
    re.compile(r"[,，(]"),
    re.compile(r"\b(?:and|or)\b|และ|หรือ"),
    re.compile(r"\b(?:to|until|versus|plus|with)\b|(?<=\D) (?=[\u0e01-\u0e4e])"),
]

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

_NOT = r"(?:\s+not|n['’]t|\s+never|\s+no longer)"
# In order: words that an earlier pattern took are not read again, so "not allowed" is never "allowed".
_PATTERNS = {
    "unpaid": rf"\bunpaid\b|\bwithout pay\b|{_NOT} (?:be )?paid\b|ไม่ได้รับค่าจ้าง|ไม่จ่ายค่าจ้าง",
    "optional": rf"{_NOT} (?:be )?(?:required|mandatory|compulsory|necessary|obliged|needed|requires?|needs?|have to)\b"
    r"|\bneed not\b|\bno need\b|\b(?:optional|voluntary)\b|\bno (?:\w+ ){1,3}(?:is|are) (?:required|needed)\b"
    r"|ไม่(?:จำเป็น)?ต้อง|ไม่บังคับ",
    "not reimbursed": rf"{_NOT} (?:be )?(?:reimburs\w+|covered|refunded)\b|\bnon-?reimbursable\b|เบิกไม่ได้",
    "not eligible": rf"{_NOT} (?:be )?(?:eligible|entitled)\b|\bineligible\b|ไม่มีสิทธิ์?",
    "allowed ": rf"{_NOT} (?:prohibited|forbidden|banned)\b",
    "forbidden": rf"\b(?:may|must|shall|should|can){_NOT}\b|\bcan(?:not|['’]t)\b|{_NOT} (?:be )?(?:allow|permit)\w*"
    r"|\b(?:prohibit(?:ed|s)|forbid(?:den|s)|banned)\b|^(?:never|do not|don['’]t)\b|ห้าม|ไม่อนุญาต|ไม่สามารถ",
    "paid": r"\bpaid\b|\bwith (?:full )?pay\b|ได้รับค่าจ้าง",
    "required": r"\b(?:must|shall|required|requires?|mandatory|compulsory|(?:needs?|ha(?:ve|s)) to)\b|ต้อง",
    "reimbursed": r"\breimburs(?:es?|ed|able)\b|\b(?:is|are) covered\b|เบิกได้",
    "eligible": r"\b(?:eligible|entitled)\b|มีสิทธิ์?",
    "allowed": r"\b(?:may|can|allow(?:s|ed)|permit(?:s|ted)|(?:free|welcome) to)\b|อนุญาต|สามารถ",
}
_STANCES = {name: re.compile(pattern, re.I) for name, pattern in _PATTERNS.items()}
_CONDITION = re.compile(r"\b(?:if|unless|when|where|as(?= required))\b[^,;.]*", re.I)  # "if you cannot" forbids nothing
LONGEST = 600  # characters; more is a pasted table, not a sentence
EXAMPLE = re.compile(
    r"\W*(?:for (?:example|instance)|(?:an |worked )?example|e\.g\.|suppose|imagine|say |let['’]s say|so,? if"
    r"|ตัวอย่าง|เช่น)",
    re.I,
)
EXAMPLE_HEADING = re.compile(r"\b(?:examples?|scenarios?)\b|ตัวอย่าง", re.I)
POINTING = re.compile(r"(?:it|they|this|these|such)\b", re.I)
# A sentence with no other words than these could stand under any heading.
PROCEDURE = frozenset(terms("request submit approve apply make made notice advance before manager claim year day"))
# Words that any rule might use, whatever its matter.
GENERAL = frozenset(
    terms(
        "employee staff everyone people person member team company all every per up least most more over only one"
        " not no never now new receive give given provide offer entitled entitlement eligible take use need"
        " increase rise raise reduce extend change amend amendment update effective instead previously policy"
        " handbook faq note summary maximum minimum limit cap within last please able once"
        " พนักงาน บริษัท สิทธิ สิทธิ์ รับ ได้รับ ไม่ เกิน ละ ต่อ เพิ่ม ลด ปรับ แก้ไข นโยบาย ตั้งแต่ ประกาศ"
    )
)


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


@dataclass(frozen=True)
class RuleCandidate:
    """Quick to make, so that only those with the right words are read as rules."""

    passage: Passage
    quote: str
    words: frozenset[str]
    topic: frozenset[str]  # the words of its nearest heading
    context: frozenset[str]  # those of its whole passage and heading path


class Rule:
    def __init__(self, sentence: RuleCandidate) -> None:
        self.sentence, self.passage, self.topic = sentence, sentence.passage, sentence.topic
        self.text, self.amounts, self.former, self.stances, self.words = _read(sentence.quote)
        self.with_topic = self.words | self.topic
        self.heading = title(self.passage.heading)
        where = [self.text, *reversed(self.passage.heading.split(HEADING_SEPARATOR)), self.passage.file]
        self.groups = groups_in(*where)
        self.years = next(filter(None, map(years_in, where)), frozenset())
        self.row = first_cell(self.text).casefold()  # empty unless it is a table's row
        self.leans_on_heading = self.words <= PROCEDURE or bool(POINTING.match(self.text))
        self.amends = bool(self.former or AMENDING.search(f"{self.heading} {self.text}"))


class _Reading(NamedTuple):
    text: str  # the quote without its list mark, or the figure that it replaces
    amounts: list[Amount]  # their places are in `text`
    former: list[Figure]  # the figures that it says it replaces
    stances: frozenset[str]
    words: frozenset[str]  # what it is about: no figures, stances or general words


def sentences_of(passage: Passage) -> list[RuleCandidate]:
    """Without questions and worked examples."""
    heading = title(passage.heading)
    if EXAMPLE_HEADING.search(heading):
        return []
    quotes = []
    for line in passage.text.splitlines():
        for quote in source_sentences(line):
            if EXAMPLE.match(unmarked(quote)):
                break  # a worked example runs to the end of its paragraph
            if len(quote) <= LONGEST and not quote.endswith("?"):
                quotes.append((quote, key_words(quote)))
    topic, context = key_words(heading), key_words(passage.heading).union(*(words for _, words in quotes))
    return [RuleCandidate(passage, quote, words, topic, context) for quote, words in quotes]


def rule_in(sentence: RuleCandidate) -> Rule | None:
    reading = _read(sentence.quote)
    return Rule(sentence) if reading.amounts or reading.stances else None


@lru_cache(maxsize=20_000)
def key_words(text: str) -> frozenset[str]:
    """Without a last "al", as the stemmer leaves "accrual" apart from "accrue"."""
    words = (word for word in terms(text) if word not in GENERAL and not word[0].isdigit())
    return frozenset(word.removesuffix("al") if len(word) > 6 else word for word in words)


@lru_cache(maxsize=20_000)  # editions share their sentences' amounts, so the same two meet again and again
def same(one: Amount, other: Amount) -> bool:
    return any(_agree(mine, theirs) for mine in one.forms for theirs in other.forms)


@lru_cache(maxsize=20_000)
def beside(one: Amount, other: Amount) -> tuple[Figure, Figure] | None:
    """The two figures, if one could stand in the other's place."""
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


@lru_cache(maxsize=20_000)  # editions repeat most of their sentences
def _read(quote: str) -> _Reading:
    text, replaced = _without_former(unmarked(quote))
    amounts, former, rest = _amounts_in(text)
    stances, rest = _stances_in(rest)
    return _Reading(text, amounts, replaced + former, stances, key_words(rest))


def _stances_in(sentence: str) -> tuple[frozenset[str], str]:
    """Whether it allows or forbids, requires or leaves open, pays or does not; and the sentence without those words."""
    found, main = set(), _CONDITION.sub(" ", sentence)
    for name, pattern in _STANCES.items():
        main, count = pattern.subn(" ", main)
        if count:
            found.add(name.strip())
        sentence = pattern.sub(" ", sentence)
    return frozenset(found), sentence


def _without_former(text: str) -> tuple[str, list[Figure]]:
    """Left in, "from 12 to 16 weeks" would be read as a range."""
    change = CHANGE.search(text)
    old = figures(change["old"] or change["thai_old"]) if change else []
    if not change or not old:
        return text, []
    start, end = change.span("former" if change["former"] else "thai")
    return f"{text[:start]}{'to ' if change['former'] else 'เป็น'}{text[end:]}", list(old)


def _amounts_in(text: str) -> tuple[list[Amount], list[Figure], str]:
    """What the sentence lays down, the figures that it says are past, and its text without any figure."""
    if not (found := figures(text)) or text not in statements(text):  # it may be several
        return [], [], text
    amounts: list[Amount] = []
    former, clauses = [], _clauses(text, found)
    found = _with_only_period([_with_labels_unit(figure, text) for figure in found], text)
    for figure, clause in zip(found, clauses, strict=True):
        if FORMER.search(text[: figure.start]):
            former.append(figure)
        elif not _lays_down(figure, text):
            continue
        elif amounts and text[amounts[-1].figure.end : figure.start].strip() == "(":
            amounts[-1] = replace(amounts[-1], again=figure)
        else:
            measured = MEASURED.match(text, figure.end)
            of = frozenset(terms(measured[1]) if measured else ())
            amounts.append(Amount(figure, _role(figure, clause, text), clause, of))
    spans = [(figure.start, figure.end) for figure in found if figure.kind != "count" and not figure.vague]
    return amounts, former, _blanked(text, spans)


def _lays_down(figure: Figure, text: str) -> bool:
    """A day that comes every year can be a rule. A date with its year only says when a rule applies."""
    if figure.kind in ("date", "weekday") and IN_FORCE.search(text[: figure.start]):
        return False
    if figure.kind == "date":
        year, _, day = figure.date_parts
        return bool(day) and not year
    return not (figure.vague or figure.is_bare or figure.kind == "ordinal")


def _role(figure: Figure, clause: frozenset[str], text: str) -> Role:
    if figure.kind != "duration":
        return ""
    before, after = text[: figure.start], text[figure.end :]
    if SERVICE_AFTER.match(after) or SERVICE_BEFORE.search(before):
        return "service"
    if DEADLINE_BEFORE.search(before):
        return "deadline"
    if NOTICE_AFTER.match(after) or clause & NOTICE:
        return "notice"
    return "carried" if clause & CARRIED else ""


def _with_labels_unit(figure: Figure, text: str) -> Figure:
    if figure.is_bare and (label := ROW_LABEL.search(text, max(figure.start - 40, 0), figure.start)):
        readings = (figures(f"2 {label[1][word.start() :]}") for word in re.finditer(r"[^\s(]+", label[1]))
        if unit := next((read[0] for read in readings if read and read[0].kind != "count"), None):
            return replace(figure, kind=unit.kind, unit=unit.unit, per=unit.per, basis=unit.basis)
    return figure


def _with_only_period(found: list[Figure], text: str) -> list[Figure]:
    """A sentence's only amount takes its only period, however far apart they stand."""
    amounts = [figure for figure in found if not figure.vague]
    if len(amounts) != 1 or amounts[0].per or amounts[0].kind not in ("money", "duration"):
        return found
    periods = {PERIODS[each["unit"] or each["adverb"]] for each in PERIOD_ANYWHERE.finditer(plain_text(text))}
    if len(periods) != 1 or amounts[0].unit in periods:
        return found
    return [figure if figure.vague else replace(figure, per=periods.pop()) for figure in found]


def _clauses(text: str, found: Sequence[Figure]) -> list[frozenset[str]]:
    """Return the words of each figure's clause, which tell what it is the figure for."""
    plain = _blanked(plain_text(text), [figure.number for figure in found])
    cuts = [0, *_cuts(plain, found), len(plain)]
    clauses = {start: _words(plain[start:end]) for start, end in pairwise(cuts)}
    starts = [cuts[bisect_right(cuts, figure.start) - 1] for figure in found]
    for (one, start), (following, cut) in pairwise(zip(found, starts, strict=True)):
        if start < cut and one.comparable_to(following) and not plain[cut : following.phrase[0]].strip():
            # In "we pay 90% of the cost for staff and 60% for families", all before "for" is said of both.
            link = re.match(r" [a-z]+ ", plain[following.phrase[1] : following.phrase[1] + 12])
            shared_until = max(plain.rfind(link[0], one.end, following.start) if link else 0, one.start)
            clauses[cut] |= _words(plain[start:shared_until])
    return [clauses[start] for start in starts]


def _cuts(plain: str, found: Sequence[Figure]) -> Iterator[int]:
    """The strongest break between each two figures."""
    for one, following in pairwise(found):
        start, end = one.phrase[1], following.phrase[0]
        breaks = (list(pattern.finditer(plain, start, end)) for pattern in CLAUSE_BREAKS)
        # "3 weeks (15 days)" is one figure said twice.
        if plain[start:end].strip() != "(" and (strongest := next(filter(None, breaks), None)):
            yield strongest[-1].end()


def _words(text: str) -> frozenset[str]:
    return frozenset(word for word in terms(text) if not word.isdigit())


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
