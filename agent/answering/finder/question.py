"""Turn what was typed into the questions to answer, each alone and with the conversation, and into their searches."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from agent.answering.finder.key_words import FRAMING, KeyWord, handbook_names, in_handbook_words, key_words, stems_of
from agent.handbook.corpus import Corpus
from agent.language.follow_up import SHORT, is_follow_up, opens_as_follow_up, spelt_out, topic_before
from agent.language.labels import mentions, names_in
from agent.records import Run
from rag.language import EUROPEAN, language_of
from rag.tokens import sentences, term, terms, words

if TYPE_CHECKING:
    from rag.search import Index

BETWEEN_TURNS = " || "
EARLIER_TURNS = 2
LONGEST_QUESTION, LONGEST_EARLIER = 600, 200  # characters, so that the judges have room for the passage

MAX_PARTS = 6
SELF = frozenset(["i", "im", "i'm", "me", "we"])

WH = r"(?:how|what|when|where|who|whom|which|why)s?"
AUXILIARY = r"(?:is|are|am|do|does|did|can|could|may|must|should|will|would)"
ASKING = rf"(?:(?:(?:in|on|at|by|to|for|after|above|over) )?{WH}\b|{AUXILIARY} \w)"
OPENS_ASKING = re.compile(rf"\W*(?:(?:and|also|so)\b\W*|(?:if|when)\b[^,]*, )?{ASKING}", re.I)
JOINT = re.compile(rf"(?:[,;]? and(?: also)?|[,;] also|;),? (?={ASKING})", re.I)
THAI_ASKING = re.compile("กี่|เท่าไ|ไหม|มั้ย|หรือไม่|หรือเปล่า|อย่างไร|ยังไง|เมื่อไ|อะไร|ใคร|ไหน|บ้าง")
THAI_JOINT = re.compile("และ|(?<= )(?:แล้ว|ส่วน)")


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
    pieces = parts(typed)
    embedder = corpus.models.embedder(multilingual=True) if language_of(typed) not in ("en", "th") else None
    asked = []
    for number, part in enumerate(pieces):
        hints = handbook_names(part, index, embedder) if embedder else ()
        asked.append([replace(each, hints=hints) for each in readings(part, [*earlier, *pieces[:number]], index)])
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
        if mentions(clause, names).own and not asks(clause) and len(set(terms(clause)) - labels - FRAMING) <= 1:
            typed = typed.replace(clause, "").strip(", ") or typed
    return typed


def parts(question: str) -> list[str]:
    """Each thing that is asked. A sentence that only sets the scene stays with the question after it, or the last."""
    found: list[str] = []
    scene = ""
    for sentence in sentences(" ".join(question.split())):
        clauses = _clauses(sentence)
        if clauses[1:] or asks(clauses[0]) or sentence.endswith("?"):
            found += [f"{scene}{clauses[0]}", *clauses[1:]]
            scene = ""
        else:
            scene += f"{sentence} "
    last = min(len(found), MAX_PARTS) - 1
    return [*found[:last], " ".join([*found[last:], scene]).strip()] if last > 0 else [question]


def _clauses(sentence: str) -> list[str]:
    clauses = [clause.strip() for clause in (THAI_JOINT if THAI_ASKING.search(sentence) else JOINT).split(sentence)]
    # "When and how do I apply?" is one question.
    first, *others = clauses
    if not (others and words(first)[1:] and all(map(asks, others))):
        return [sentence]
    # A topic is typed as into a search box: "sick leave limit". An account opens with a small word or a past tense.
    opening = words(first)[0]
    is_topic = opening.isascii() and term(opening) and not opening.endswith("ed")
    if not (asks(first) or (is_topic and SELF.isdisjoint(words(first.lower())))):
        return [sentence]
    return [clause if clause.endswith("?") or THAI_ASKING.search(clause) else f"{clause}?" for clause in clauses]


def asks(clause: str) -> bool:
    return bool(OPENS_ASKING.match(clause) or THAI_ASKING.search(clause))


@dataclass(frozen=True)
class PlannedSearch:
    thought: str  # the name of its phrase
    query: str
    question: Question  # what its results are judged against


def searches_for(readings: Sequence[Question], index: "Index") -> list[PlannedSearch]:
    """One for each reading or, where there is only the one, a second in other words."""
    question, query = readings[0], query_for(readings[0], index)
    translated = language_of(question.text) == "th" and query not in (question.typed, question.text)
    thought = "search_follow_up" if question.topic else "search_translated" if translated else "search"
    first = PlannedSearch(thought, query, question)
    if readings[1:] or question.topic:
        thought = "search_alone" if question.topic else "search_with_earlier"
        return [first, *(PlannedSearch(thought, query_for(each, index), each) for each in readings[1:])]
    # The handbook's own words for those of the question that it never uses.
    unused = [key for key in question.keys if not index.rarity(key.stem)]
    alike = [word for key in unused for word in key.alike if index.rarity(term(word))]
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
