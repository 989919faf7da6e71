"""Whether a rule is about what was asked, and for whoever asks."""

from collections.abc import Iterable
from itertools import pairwise

from agent.answering.quotes.sums.asked import LEFT, is_quantity
from agent.answering.quotes.thai import in_english
from agent.language.figures import figures
from agent.language.figures.mentions import Mention, mentions_of
from agent.language.figures.units import CURRENCIES, PERIODS
from agent.language.groups import SPECIAL_STAFF, groups_in
from agent.language.wording import plain_text
from agent.records import Source
from rag.tokens import term, terms, words

NO_TOPIC = frozenset(map(term, [*LEFT, *CURRENCIES, *PERIODS, "part", "full", "time", "money", "goes", "percent"]))
IN_PROPORTION = frozenset(terms("proportion proportional proportionally rata rated prorated สัดส่วน"))


def stems_of(text: str) -> set[str]:
    """Thai workplace terms count as their English, so that either language matches the other."""
    return set(terms(in_english(text)))


def topic_of(text: str) -> list[str]:
    """The stems that say what it is about, in order. Numbers and units say only how much."""
    return list(dict.fromkeys(filter(None, _stems_in_place(text))))


def _stems_in_place(text: str) -> list[str]:
    """One for each word, and empty for a word that names no topic."""
    letters = list(plain_text(text))
    for figure in figures(text):
        letters[slice(*figure.number)] = "0" * (figure.number[1] - figure.number[0])
    stems = map(term, words(in_english("".join(letters))))
    return ["" if stem in NO_TOPIC or stem[:1].isdigit() else stem for stem in stems]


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
    """The source's quantities, without those that are for other people or for another kind of the same thing."""
    staff, asker = staff_in(question), groups_in(question)

    def applies(mention: Mention) -> bool:
        rule = groups_in(mention.sentence, source.heading)
        named = staff_of(mention) or staff_in(source.heading)
        differs = any(not asker[way] & rule[way] for way in asker.keys() & rule.keys() - {"hours", "extra"})
        return not differs and (not named or bool(named & staff))

    return [each for each in mentions_of(source) if is_quantity(each) and applies(each)]


def is_exception(source: Source, question: str, used: Iterable[Mention]) -> bool:
    """The source treats the asker's kind of staff apart, and not in these clauses."""
    special = staff_in(question) & staff_in(source.text)
    return bool(special) and not any(special & staff_in(each.sentence) for each in used)


def names_another(question: str, source: Source) -> bool:
    """A "wellness budget" is not the source's "training budget"."""
    stems = stems_of(f"{source.heading}\n{source.text}")
    pairs = [(kind, thing) for kind, thing in pairwise(_stems_in_place(question)) if kind and thing in stems]
    return bool(
        {thing for kind, thing in pairs if kind not in stems} - {thing for kind, thing in pairs if kind in stems}
    )


def fit(keys: list[str], mention: Mention, source: Source) -> int:
    """The question's words count most in the figure's own clause, then in its sentence, then in the heading."""
    places = (mention.clause, stems_of(mention.sentence), stems_of(f"{source.heading}\n{mention.sentence}"))
    return sum(key in stems for key in keys for stems in places)
