"""The searches worth making for a question, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from agent.answering.finder.question import Question
from rag.language import EUROPEAN, language_of
from rag.tokens import term, terms

if TYPE_CHECKING:
    from rag.search import Index


@dataclass(frozen=True)
class PlannedSearch:
    thought: str  # the name of its phrase
    query: str
    question: Question  # what its results are judged against


def searches_for(readings: Sequence[Question], index: "Index") -> list[PlannedSearch]:
    """One for each reading or, where there is only the one, a second in other words."""
    question, query = readings[0], query_for(readings[0], index)
    if question.topic:
        thought = "search_follow_up"
    else:
        translated = language_of(question.text) == "th" and query not in (question.typed, question.text)
        thought = "search_translated" if translated else "search"
    first = PlannedSearch(thought, query, question)
    if readings[1:] or question.topic:
        thought = "search_alone" if question.topic else "search_with_earlier"
        return [first, *(PlannedSearch(thought, query_for(each, index), each) for each in readings[1:])]
    # The handbook's own words for those of the question that it never uses.
    alike = [
        word for key in question.keys if not index.rarity(key.stem) for word in key.alike if index.rarity(term(word))
    ]
    reworded = " ".join(dict.fromkeys([*alike, *(key.word for key in question.subject)]))
    if not reworded or language_of(question.text) in EUROPEAN or reworded.casefold() == query.casefold().strip("?. "):
        return [first]
    return [first, PlannedSearch("search_reworded", reworded, replace(question, hints=(*question.hints, *alike)))]


def query_for(question: Question, index: "Index") -> str:
    typed = set(terms(f"{question.text} {question.topic_text}"))
    more = [key.word for key in question.all_keys if key.stem not in typed and index.rarity(key.stem)]  # translated
    if not (question.telling or question.topic):
        more += [word for key in question.keys for word in key.alike]
    # Search corrects spelling itself, and then says so.
    asked = question.typed if index.speller.correct(question.typed).text == question.text else question.text
    return " ".join(filter(None, [asked, question.topic_text, *more, *question.hints]))
