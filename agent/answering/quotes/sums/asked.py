"""What a question gives to a sum, and what sort of figure it wants back."""

import re
from collections.abc import Iterable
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
SERVICE = frozenset(
    ["been", "service", "tenure", "joined", "started", "worked", "ago", "here", "employed", "ทำงาน", "อายุ"]
)
LEFT = frozenset(["left", "remain", "remains", "remaining", "still", "more", "longer", "balance", "เหลือ", "อีก"])
TOGETHER = frozenset(["total", "together", "altogether", "combined"])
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
    sentence: str  # the one that asks
    asking: list[str]  # its words from "how much" on
    plainly: bool  # its wording shows that it wants an amount
    unit: str  # "day" in "how many sick days"
    per: str  # "year" in "how much in a year"
    wants_rest: bool

    def accepts(self, result: Figure) -> bool:
        if self.unit:
            return result.kind == "duration" and result.unit == self.unit
        return result.kind != "money" or self.asking[:2] not in (["how", "many"], ["how", "long"])


def read_asked(question: str) -> AmountAsked | None:
    """None if it asks for several amounts, or nothing."""
    sentences = source_sentences(question)
    found = [(each, asks) for each in sentences if (asks := ASKS_TOTAL.search(each) or ASKS_TO_WORK_OUT.search(each))]
    asked = [each for each, _ in found] or [each for each in sentences if each.endswith("?")] or sentences
    if len(asked) != 1:
        return None
    sentence, (opening, span) = asked[0], (found[0][1][0], found[0][1].span()) if found else ("", (0, 0))
    # Thai asks at the end of the sentence.
    tail = plain_text(sentence[span[0] :] if opening.isascii() else sentence)
    asking, after = words(tail), words(plain_text(sentence[span[1] :]))[:NEAR]
    counts = opening.casefold() in ("how many", "กี่")
    unit = next((DURATIONS[word] for word in after if counts and word in DURATIONS), "")
    periods = [each.figure.per or each.figure.unit for each in mentions_in(tail) if each.figure.vague]
    periods += [PERIODS[each["unit"] or each["adverb"]] for each in PERIOD_ANYWHERE.finditer(tail)]
    stated = {(each.sentence, each.figure.start) for each in askers_figures(question)}
    given = quantities_in(question)
    stated |= {(sentence, each.figure.start) for each in given if each.figure.start > span[0]}
    own = [each for each in given if (each.sentence, each.figure.start) in stated]
    for each in own:  # "How much over 4 days?" means during them
        if each.figure.kind == "duration" and each.phrase.lower().startswith("over ") and each.sentence == sentence:
            each.figure = replace(each.figure, bound="")
    taken = {each.figure.per for each in own if plain_text(each.phrase) in tail}
    per = next((period for period in periods if period in DURATIONS and period not in taken), "")
    # "I have 5 days left" gives a balance, which is not what was spent.
    wants_rest = bool(LEFT & set(asking)) and not LEFT & set(words(plain_text(question).replace(tail, " ")))
    suggested = [each.figure for each in given if each not in own]
    return AmountAsked(own, suggested, sentence, asking, bool(found), unit, per, wants_rest)


def asks_own_figure(question: str) -> bool:
    """Whether the answer would have to be worked out from the asker's own numbers."""
    said = {word.partition("'")[0] for word in words(plain_text(question))}
    personal = SELF & said or language_of(question) == "th"  # Thai leaves "I" unsaid
    stated = any(not each.figure.vague and each.figure.kind != "date" for each in askers_figures(question))
    return bool(ASKS_TO_WORK_OUT.search(question) or (personal and stated and ASKS_TOTAL.search(question)))


def quantities_in(question: str) -> list[Mention]:
    return quantities(each for sentence in source_sentences(question) for each in mentions_in(sentence))


def quantities(mentions: Iterable[Mention]) -> list[Mention]:
    found = list(mentions)
    for mention in found:
        mention.figure = _completed(mention)
    return [each for each in found if each.figure.kind in QUANTITIES and not each.figure.vague]


def _completed(mention: Mention) -> Figure:
    """With the unit or period that stands a word or two off, as in "5 charity days" and "hourly rate is $20"."""
    figure, sentence = mention.figure, mention.sentence
    if figure.kind == "count":
        after = words(plain_text(sentence[figure.end :]))[:NEAR]
        if figure.unit and after and after[0] in DURATIONS and after[0].endswith("s") == (figure.value != 1):
            end = plain_text(sentence).index(after[0], figure.end) + len(after[0])
            whole = replace(figure, text=sentence[figure.start : end], end=end, vague=False)
            phrase = (figure.phrase[0], max(end, figure.phrase[1]))
            return replace(whole, kind="duration", unit=DURATIONS[after[0]], phrase=phrase)
    if figure.kind == "money" and not figure.per:
        adverbs = (each.figure for each in mention.row if each.figure.kind == "times" and each.figure.vague)
        near = (each.per for each in adverbs if 0 < len(sentence[each.end : figure.start].split()) < NEAR)
        return replace(figure, per=next(near, ""))
    return figure


def is_service(mention: Mention) -> bool:
    """Whether it is how long the asker has worked here."""
    figure = mention.figure
    is_length = figure.kind == "duration" and figure.scale[0] == "month" and not figure.per
    return is_length and bool(SERVICE & set(words(plain_text(mention.sentence))))
