"""Turn what was typed into the questions to answer, each as it reads alone and with the conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from agent.answering.finder import shape
from agent.answering.finder.foreign_names import handbook_names
from agent.answering.finder.key_words import FRAMING, KeyWord, in_handbook_words, key_words, stems_of
from agent.handbook.corpus import Corpus
from agent.language.follow_up import SHORT, is_follow_up, opens_as_follow_up, spelt_out, topic_before
from agent.language.labels import mentions, names_in
from agent.records import Run
from rag.language import language_of
from rag.tokens import sentences, term, terms

if TYPE_CHECKING:
    from rag.search import Index

BETWEEN_TURNS = " || "
EARLIER_TURNS = 2
LONGEST_QUESTION, LONGEST_EARLIER = 600, 200  # characters, so that the judges have room for the passage


@dataclass(frozen=True)
class Question:
    typed: str
    text: str  # with its spelling corrected, and in the handbook's words
    keys: tuple[KeyWord, ...]
    topic: tuple[KeyWord, ...] = ()  # carried over from the conversation, or from an earlier part
    topic_text: str = ""
    hints: tuple[str, ...] = ()  # the handbook's words for those of its own that the handbook never uses
    earlier: tuple[str, ...] = ()  # the last questions, if it is read with their topic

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
        """As one question, for a model that reads no conversation."""
        asked = spelt_out(self.text, self.topic_text)
        return f"{asked} ({', '.join(self.hints)})" if self.hints else asked

    @property
    def conversation(self) -> str:
        """As the judges were trained to read it."""
        return BETWEEN_TURNS.join([*(each[-LONGEST_EARLIER:] for each in self.earlier), self.text[-LONGEST_QUESTION:]])

    def is_about(self, title: str) -> bool:
        return any(key.found(stems_of(title)) for key in self.subject)


def questions_in(typed: str, earlier: Sequence[str], corpus: Corpus) -> list[list[Question]]:
    """The readings of each thing that is asked, the likelier first."""
    index, typed = corpus.index(), _without_office(" ".join(typed.split()), corpus)
    parts = shape.parts(typed)
    embedder = corpus.models.embedder(multilingual=True) if language_of(typed) not in ("en", "th") else None
    asked = []
    for number, part in enumerate(parts):
        hints = handbook_names(part, index, embedder) if embedder else ()
        asked.append([replace(each, hints=hints) for each in readings(part, [*earlier, *parts[:number]], index)])
    return asked


def readings(typed: str, earlier: Sequence[str], index: "Index") -> list[Question]:
    def tidy(text: str) -> str:
        return in_handbook_words(index.speller.correct(text).text, index)

    text = tidy(typed)
    alone = Question(typed, text, key_words(text, index))
    carried = tidy(topic_before(typed, earlier)).split()
    topic = " ".join([word for word in carried if term(word) not in FRAMING] or carried)
    if not topic:
        return [alone]
    following = replace(alone, topic=key_words(topic, index), topic_text=topic, earlier=tuple(earlier[-EARLIER_TURNS:]))
    if not alone.keys:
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
        elif asked and sections & sections_before and not is_follow_up(run.asked):
            asked[-1] += f" {run.asked}"  # it stayed on the topic, perhaps without naming it
        else:
            asked.append(run.asked)
        sections_before = sections
    return asked


def _without_office(typed: str, corpus: Corpus) -> str:
    """ "I am based in London" has already chosen the files, and would now match every heading in them."""
    names = [name for label in corpus.labels for name in names_in(label)]
    clauses = [clause for sentence in sentences(typed) for clause in sentence.split(", ", 1)]
    labels = {stem for name in names for stem in terms(name)}
    for clause in clauses if names and clauses[1:] else ():
        if mentions(clause, names).own and not shape.asks(clause) and len(set(terms(clause)) - labels - FRAMING) <= 1:
            typed = typed.replace(clause, "").strip(", ") or typed
    return typed
