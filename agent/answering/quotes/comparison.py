"""Find the two things that a question compares, so that each can be looked up."""

from typing import TYPE_CHECKING

from agent.answering.quotes import thai
from agent.answering.quotes.key_words import FRAMING, GLOSSARY, stems_of
from agent.language.wording import title
from rag.sentences import sentences
from rag.tokens import term, words

if TYPE_CHECKING:
    from rag.index import Index

COMPARING = frozenset(GLOSSARY["comparing"].split())
NO_SIDE = COMPARING.union(GLOSSARY["weighing"].split())
BETWEEN_SIDES: list[str] = GLOSSARY["between_sides"].split()


def sides_of(question: str, index: "Index") -> list[str]:
    """Nothing unless it says that it compares, or weighs two of a kind: "Is sick leave longer than annual leave?"."""
    spelt = words(question)
    lower = [word.lower() for word in spelt]
    joint = next((word for word in BETWEEN_SIDES if word in lower[1:-1]), None)
    if not joint or NO_SIDE.isdisjoint(lower) or sentences(question)[1:]:
        return []
    at, glue = lower.index(joint, 1), "" if thai.LETTER.search(question) else " "
    one, other = (
        [word for word in side if term(word) and word.lower() not in NO_SIDE] for side in (spelt[:at], spelt[at + 1 :])
    )
    of_a_kind = list(map(term, one[-1:])) == list(map(term, other[-1:]))
    if glue and len(one) == 1 and other[1:] and not of_a_kind:
        one.append(other[-1])  # in "sick and personal leave", the last word belongs to both
    sides = [glue.join(one), glue.join(other)]
    first, second = map(stems_of, sides)
    if not (first - FRAMING and second - FRAMING) or first <= second or second <= first:
        return []
    if of_a_kind or not COMPARING.isdisjoint(lower):
        return sides
    titles = [stems_of(name) for name in {title(passage.heading) for passage in index.passages}]
    return sides if first in titles and second in titles else []
