"""Turn what was typed into the questions to answer, each as it reads alone and with the conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from agent.answering.quotes import shape
from agent.answering.quotes.comparison import sides_of
from agent.answering.quotes.key_words import FRAMING, KeyWord, in_handbook_words, key_words, stems_of
from agent.language.follow_up import SHORT, is_follow_up, opens_as_follow_up, spelt_out, topic_before
from agent.records import Run
from rag.tokens import term, terms

if TYPE_CHECKING:
    from rag.index import Index


@dataclass(frozen=True)
class Question:
    typed: str
    text: str  # with its spelling corrected, and in the handbook's words
    keys: tuple[KeyWord, ...]
    topic: tuple[KeyWord, ...] = ()  # carried over from the conversation, or from an earlier part
    topic_text: str = ""
    is_side: bool = False  # of a comparison

    @property
    def telling(self) -> list[KeyWord]:
        return [key for key in self.keys if not key.framing]

    @property
    def subject(self) -> list[KeyWord]:
        return self.telling or list(self.keys)

    @property
    def all_keys(self) -> tuple[KeyWord, ...]:
        return (*self.keys, *self.topic) if self.telling else self.topic or self.keys

    @property
    def leans_back(self) -> bool:
        """It is worded as a follow-up, or names no subject."""
        return is_follow_up(self.text) or not self.telling

    @property
    def is_fragment(self) -> bool:
        """Such as "And for interns?", which has nothing to it but what is new."""
        return opens_as_follow_up(self.text) and len(terms(self.text)) <= SHORT

    @property
    def whole(self) -> str:
        """As a model should read it."""
        return spelt_out(self.text, self.topic_text)

    def is_about(self, title: str) -> bool:
        return any(key.found(stems_of(title)) for key in self.subject)


def questions_in(typed: str, earlier: Sequence[str], index: "Index") -> list[list[Question]]:
    """The readings of each thing that is asked, the likelier first."""
    sides = sides_of(typed, index)
    parts = sides or shape.parts(typed)
    return [
        [replace(each, is_side=bool(sides)) for each in readings(part, [*earlier, *parts[:number]], index)]
        for number, part in enumerate(parts)
    ]


def readings(typed: str, earlier: Sequence[str], index: "Index") -> list[Question]:
    def tidy(text: str) -> str:
        return in_handbook_words(index.speller.correct(text).text, index)

    text = tidy(typed)
    alone = Question(typed, text, key_words(text, index))
    carried = tidy(topic_before(typed, earlier)).split()
    topic = " ".join([word for word in carried if term(word) not in FRAMING] or carried)
    if not topic:
        return [alone]
    following = replace(alone, topic=key_words(topic, index), topic_text=topic)
    if not alone.telling:
        return [following]
    return [following, alone] if alone.leans_back else [alone, following]


def topics_so_far(history: Sequence[Run]) -> list[str]:
    """The earlier questions. What is personal is left out, as its words would show in a later run's search."""
    asked: list[str] = []
    sections_before: set[tuple[str, str]] = set()
    for run in history:
        sections = {(source.file, source.heading) for source in run.cited_sources}
        if run.concern:
            asked = []
        elif asked and sections & sections_before and not is_follow_up(run.question):
            asked[-1] += f" {run.question}"  # it stayed on the topic, perhaps without naming it
        else:
            asked.append(run.question)
        sections_before = sections
    return asked
