"""What a question gives to a sum, and what sort of figure it wants back."""

import re
from dataclasses import dataclass, replace

from agent.checking.figures.question import askers_figures
from agent.language.figures import Figure
from agent.language.figures.mentions import Mention, mentions_in
from agent.language.figures.units import DURATIONS, PERIOD_ANYWHERE, PERIODS
from agent.language.sentences import source_sentences
from agent.language.wording import plain_text
from rag.language import language_of
from rag.tokens import words

QUANTITIES = ("count", "duration", "money", "percent", "times")
# Units cannot tell these apart: 6 months worked from 6 months to come, or what was spent from what a thing costs.
SERVICE = frozenset(["been", "service", "tenure", "joined", "started", "ago", "here", "employed", "ทำงาน", "อายุ"])
LEFT = frozenset(["left", "remain", "remains", "remaining", "still", "more", "longer", "balance", "เหลือ", "อีก"])
SELF = frozenset(["i", "my", "me"])
ASKS_TOTAL = re.compile(
    r"\bhow (?:many|much)\b|\bwhat(?: \w+ i (?:get|earn|owe|claim)|(?:['’]?s| is| will| would) (?:my|the|left))\b"
    r"|กี่|เท่าไ",
    re.I,
)
ASKS_TO_WORK_OUT = re.compile(r"\b(?:calculate|work out) my\b|\b(?:will|would) my \w+(?: \w+)? be\b|คำนวณ", re.I)
NEAR = 4  # words from "how many" to its unit


@dataclass(frozen=True)
class AmountAsked:
    own: list[Mention]
    suggested: list[Figure]  # what the asker takes the policy to be
    asking: list[str]  # the words from "how much" on
    unit: str  # "day" in "how many sick days"
    per: str  # "year" in "how much in a year"
    wants_rest: bool

    def accepts(self, result: Figure) -> bool:
        if self.unit:
            return result.kind == "duration" and result.unit == self.unit
        return result.kind != "money" or self.asking[1:2] != ["many"]


def read_asked(question: str) -> AmountAsked | None:
    """None unless it asks for one amount."""
    found = [(each, asks) for each in source_sentences(question) if (asks := ASKS_TOTAL.search(each))]
    if len(found) != 1:
        return None
    sentence, asks = found[0]
    # Thai asks at the end of the sentence.
    tail = plain_text(sentence[asks.start() :] if asks[0].isascii() else sentence)
    asking, after = words(tail), words(plain_text(sentence[asks.end() :]))[:NEAR]
    counts = asks[0].casefold() in ("how many", "กี่")
    unit = next((DURATIONS[word] for word in after if counts and word in DURATIONS), "")
    periods = [each.figure.per or each.figure.unit for each in mentions_in(tail) if each.figure.vague]
    periods += [PERIODS[each["unit"] or each["adverb"]] for each in PERIOD_ANYWHERE.finditer(tail)]
    stated = {(each.sentence, each.figure.start) for each in askers_figures(question)}
    given = quantities_in(question)
    stated |= {(sentence, each.figure.start) for each in given if each.figure.start > asks.start()}
    own = [each for each in given if (each.sentence, each.figure.start) in stated]
    for each in own:  # "How much over 4 days?" means during them
        if each.figure.kind == "duration" and each.phrase.startswith("over ") and plain_text(each.phrase) in tail:
            each.figure = replace(each.figure, bound="")
    taken = {each.figure.per for each in own if plain_text(each.phrase) in tail}
    per = next((period for period in periods if period in DURATIONS and period not in taken), "")
    # "I have 5 days left" gives a balance, which is not what was spent.
    wants_rest = bool(LEFT & set(asking)) and not LEFT & set(words(plain_text(question).replace(tail, " ")))
    return AmountAsked(own, [each.figure for each in given if each not in own], asking, unit, per, wants_rest)


def asks_own_figure(question: str) -> bool:
    """Whether the answer would have to be worked out from the asker's own numbers."""
    said = {word.partition("'")[0] for word in words(plain_text(question))}
    personal = SELF & said or language_of(question) == "th"  # Thai leaves "I" unsaid
    stated = any(not each.figure.vague and each.figure.kind != "date" for each in askers_figures(question))
    return bool(ASKS_TO_WORK_OUT.search(question) or (personal and stated and ASKS_TOTAL.search(question)))


def quantities_in(question: str) -> list[Mention]:
    return [each for sentence in source_sentences(question) for each in mentions_in(sentence) if is_quantity(each)]


def is_quantity(mention: Mention) -> bool:
    return mention.figure.kind in QUANTITIES and not mention.figure.vague


def is_service(mention: Mention) -> bool:
    """Whether it is how long the asker has worked here."""
    figure = mention.figure
    is_length = figure.kind == "duration" and figure.scale[0] == "month" and not figure.per
    return is_length and bool(SERVICE & set(words(plain_text(mention.sentence))))
