"""The sentences and rows of a passage that state a rule, reduced to what can be compared."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from agent.handbook.conflicts.amounts import AMENDING, Amount, amounts_in, without_former
from agent.language.dates import years_in
from agent.language.figures import Figure
from agent.language.groups import Groups, groups_in
from agent.language.sentences import first_cell, source_sentences
from agent.language.wording import title, unmarked
from rag.documents import HEADING_SEPARATOR, Passage
from rag.tokens import terms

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
OPPOSITES = [
    ("paid", "unpaid"),
    ("required", "optional"),
    ("reimbursed", "not reimbursed"),
    ("eligible", "not eligible"),
    ("allowed", "forbidden"),
    ("required", "forbidden"),
]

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


def stances_in(sentence: str) -> tuple[frozenset[str], str]:
    """Its stances, and the sentence without the words that state them."""
    found, main = set(), _CONDITION.sub(" ", sentence)
    for name, pattern in _STANCES.items():
        main, count = pattern.subn(" ", main)
        if count:
            found.add(name.strip())
        sentence = pattern.sub(" ", sentence)
    return frozenset(found), sentence


def opposed(one: frozenset[str], other: frozenset[str]) -> tuple[str, str] | None:
    """A sentence that takes both sides draws a line between cases, and opposes neither."""
    for pair in OPPOSITES:
        for mine, theirs in (pair, pair[::-1]):
            if mine in one - other and theirs in other - one:
                return mine, theirs
    return None


@dataclass(frozen=True)
class RuleCandidate:
    """Quick to make, so that only those with the right words are read as rules."""

    passage: Passage
    quote: str
    words: frozenset[str]
    topic: frozenset[str]  # the words of its nearest heading
    context: frozenset[str]  # those of its whole passage and heading path


@dataclass(frozen=True, eq=False)
class Rule:
    sentence: RuleCandidate
    text: str  # the quote without its list mark, or the figure that it replaces
    amounts: tuple[Amount, ...]  # their places are in `text`
    former: tuple[Figure, ...]  # the figures that it says it replaces
    stances: frozenset[str]
    words: frozenset[str]  # what it is about: no figures, stances or general words
    groups: Groups
    years: frozenset[str]
    row: str  # the first cell, if it is a table's row

    @cached_property
    def passage(self) -> Passage:
        return self.sentence.passage

    @cached_property
    def topic(self) -> frozenset[str]:
        return self.sentence.topic

    @cached_property
    def with_topic(self) -> frozenset[str]:
        return self.words | self.topic

    @property
    def heading(self) -> str:
        return title(self.passage.heading)

    @cached_property
    def leans_on_heading(self) -> bool:
        return self.words <= PROCEDURE or bool(POINTING.match(self.text))

    @cached_property
    def amends(self) -> bool:
        return bool(self.former or AMENDING.search(f"{self.heading} {self.text}"))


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
    text, amounts, former, stances, words = _read(sentence.quote)
    if not amounts and not stances:
        return None
    where = [text, *reversed(sentence.passage.heading.split(HEADING_SEPARATOR)), sentence.passage.file]
    years = next(filter(None, map(years_in, where)), frozenset())
    row = first_cell(text).casefold()
    return Rule(sentence, text, amounts, former, stances, words, groups_in(*where), years, row)


@lru_cache(maxsize=20_000)  # editions repeat most of their sentences
def _read(quote: str) -> tuple[str, tuple[Amount, ...], tuple[Figure, ...], frozenset[str], frozenset[str]]:
    text, replaced = without_former(unmarked(quote))
    amounts, former, rest = amounts_in(text)
    stances, rest = stances_in(rest)
    return text, tuple(amounts), (*replaced, *former), stances, key_words(rest)


@lru_cache(maxsize=20_000)
def key_words(text: str) -> frozenset[str]:
    """Without a last "al", as the stemmer leaves "accrual" apart from "accrue"."""
    words = (word for word in terms(text) if word not in GENERAL and not word[0].isdigit())
    return frozenset(word.removesuffix("al") if len(word) > 6 else word for word in words)
