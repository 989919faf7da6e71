"""The sentences and rows of a passage that state a rule, reduced to what can be compared."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from agent.handbook.conflicts.amounts import AMENDING, Amount, amounts_in, without_former
from agent.language.dates import years_in
from agent.language.figures import Figure
from agent.language.groups import groups_in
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


@lru_cache(maxsize=20_000)  # editions repeat most of their sentences
def _read(quote: str) -> _Reading:
    text, replaced = without_former(unmarked(quote))
    amounts, former, rest = amounts_in(text)
    stances, rest = _stances_in(rest)
    return _Reading(text, amounts, replaced + former, stances, key_words(rest))


@lru_cache(maxsize=20_000)
def key_words(text: str) -> frozenset[str]:
    """Without a last "al", as the stemmer leaves "accrual" apart from "accrue"."""
    words = (word for word in terms(text) if word not in GENERAL and not word[0].isdigit())
    return frozenset(word.removesuffix("al") if len(word) > 6 else word for word in words)


def _stances_in(sentence: str) -> tuple[frozenset[str], str]:
    """Whether it allows or forbids, requires or leaves open, pays or does not; and the sentence without those words."""
    found, main = set(), _CONDITION.sub(" ", sentence)
    for name, pattern in _STANCES.items():
        main, count = pattern.subn(" ", main)
        if count:
            found.add(name.strip())
        sentence = pattern.sub(" ", sentence)
    return frozenset(found), sentence
