"""Whether a rule is about what was asked, and for whoever asks."""

from collections.abc import Iterable
from itertools import groupby, pairwise

from agent.answering.quotes.key_words import stems_of
from agent.answering.quotes.sums.asked import LEFT, TOGETHER, quantities
from agent.answering.quotes.thai import in_english
from agent.handbook.conflicts.rules import sentences_of
from agent.language.figures import figures
from agent.language.figures.mentions import Mention, mentions_of
from agent.language.figures.units import CURRENCIES, PERIODS
from agent.language.groups import SPECIAL_STAFF, groups_in
from agent.language.wording import plain_text
from agent.records import Source
from rag.documents import Passage
from rag.tokens import term, terms, words

NO_TOPIC = frozenset(
    map(term, [*LEFT, *TOGETHER, *CURRENCIES, *PERIODS, "part", "full", "time", "money", "percent", "goes"])
)
DENIALS = frozenset(["not", "no", "none", "never", "without", "except", "excluding", "unless", "ไม่", "ห้าม", "ยกเว้น"])
USING = frozenset(terms("take use spend claim"))  # what anyone does with an allowance
IN_PROPORTION = frozenset(terms("proportion proportional proportionally rata rated prorated สัดส่วน"))


def topic_of(text: str) -> list[str]:
    """The stems that say what it is about, in order. Numbers and units say only how much."""
    return list(dict.fromkeys(stem for _, stem in _stems_in_place(text) if stem))


def runs_of(text: str) -> list[set[str]]:
    """Its stems, with those that stand side by side together."""
    stems = (stem for _, stem in _stems_in_place(text))
    return [set(run) for is_topic, run in groupby(stems, bool) if is_topic]


def _stems_in_place(text: str) -> list[tuple[str, str]]:
    """Each word with its stem, which is empty if it names no topic."""
    letters = list(plain_text(text))
    for figure in figures(text):
        letters[slice(*figure.number)] = "0" * (figure.number[1] - figure.number[0])
    stems = ((word, term(word)) for word in words(in_english("".join(letters))))
    return [(word, "" if stem in NO_TOPIC or stem[:1].isdigit() else stem) for word, stem in stems]


def staff_in(text: str) -> set[str]:
    """The kinds of staff that it names, for whom the general rule may not hold."""
    return {str(found.lastgroup) for found in SPECIAL_STAFF.finditer(text)}


def in_proportion(text: str) -> bool:
    return "part_time" in staff_in(text) and bool(IN_PROPORTION & set(terms(text)))


def staff_of(mention: Mention) -> set[str]:
    """In "25 days, pro rata for part-time staff", the figure is not theirs."""
    sentence = mention.sentence
    return staff_in(sentence[: mention.figure.start] if in_proportion(sentence[mention.figure.end :]) else sentence)


def rules_in(source: Source, question: str) -> list[Mention]:
    """The source's quantities, without worked examples, and rules for other people or another kind of the thing."""
    staff, asker = staff_in(question), groups_in(question)

    def applies(mention: Mention) -> bool:
        rule = groups_in(mention.sentence, source.heading)
        named = staff_of(mention) or staff_in(source.heading)
        differs = any(not asker[way] & rule[way] for way in asker.keys() & rule.keys() - {"hours", "extra"})
        return not differs and term("unlimited") not in mention.nearby and (not named or bool(named & staff))

    stated = [each.quote for each in sentences_of(Passage(source.file, source.heading, source.text))]
    rules = [each for each in quantities(mentions_of(source)) if applies(each)]
    return [each for each in rules if each.sentence == source.heading or any(each.sentence in one for one in stated)]


def is_exception(source: Source, question: str, used: Iterable[Mention]) -> bool:
    """The source treats the asker's kind of staff apart, and not in these clauses."""
    special = staff_in(question) & staff_in(source.text)
    return bool(special) and not any(special & staff_in(each.sentence) for each in used)


def kinds_named(question: str, stems: set[str]) -> list[str]:
    """Such as "wellness budget", where the stems have the thing, and no kind of it that the question names."""
    pairs = [(kind, thing) for kind, thing in pairwise(_stems_in_place(question)) if kind[1] and thing[1] in stems]
    met = {thing for (_, kind), (_, thing) in pairs if kind in stems}
    return [f"{kind} {thing}" for (kind, _), (thing, stem) in pairs if stem not in met]


def names_in_full(question: str, text: str) -> bool:
    """Whether two words that stand together in the question, such as "personal budget", do so in the text."""
    own, its = (set(pairwise(stem for _, stem in _stems_in_place(each))) for each in (question, text))
    return any(map(all, own & its))


def fit(keys: list[str], mention: Mention, source: Source) -> int:
    """The question's words count most in the figure's own clause, then in its sentence, then in the heading."""
    places = (mention.clause, stems_of(mention.sentence), stems_of(f"{source.heading}\n{mention.sentence}"))
    return sum(key in stems for key in keys for stems in places)
