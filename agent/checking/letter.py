"""Read a draft as a letter: which parts state policy, and what the rest says of the person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from agent.checking.evidence import subject_words
from agent.checking.framing import is_title
from agent.checking.likeness import lead
from agent.checking.split import Statement, split_answer
from agent.handbook.handbook import Handbook
from agent.language.figures import figures
from agent.language.sentences import source_sentences
from rag.documents import Passage
from rag.language import is_english
from rag.models import LocalModels
from rag.tokens import terms

if TYPE_CHECKING:
    from rag.models.runtime import Embedder

PASSAGES = 3
# Scores of the classifier: a remark from the first, policy below the second, and in doubt between them.
REMARK, POLICY = 0.3, 0
SPOKEN_OF = 0.5  # share of a statement's subject that one passage must have


@dataclass(frozen=True)
class Point:
    """A sentence that states policy, or may."""

    whole: Statement
    statement: Statement  # without the remarks that open or close it
    passages: list[Passage]
    doubtful: bool  # it may be a remark
    spoken_of: bool  # the handbook speaks of the matter


@dataclass(frozen=True)
class Letter:
    text: str
    points: list[Point]
    remarks: list[str]


def read_letter(text: str, handbook: Handbook, models: LocalModels) -> Letter:
    statements = split_answer(text)
    handbook.corpus.prepare([statement.reading for statement in statements])
    embedder = models.embedder(multilingual=not is_english(text))
    points, remarks = [], []
    for whole in statements:
        passages, clauses = _passages(whole, handbook), whole.clauses()
        stating = [clause for clause in clauses if not _is_remark(clause, passages, embedder)]
        remarks += [clause.reading for clause in clauses if clause not in stating]
        if not stating:
            continue
        first, last = stating[0].start - whole.start, stating[-1].start - whole.start + len(stating[-1].text)
        statement = replace(whole, text=whole.text[first:last], start=whole.start + first)
        out_of_reach = not (embedder or passages or is_english(text))  # words alone do not cross languages
        doubtful = out_of_reach or may_be_a_remark(statement.reading, embedder)
        if doubtful and statement.bare and not statement.lead_in and is_title(statement.text):
            continue  # a name
        if statement != whole and subject_words(statement.reading):
            passages = list(dict.fromkeys([*_passages(statement, handbook)[:1], *passages]))[:PASSAGES]
        spoken_of = _is_spoken_of(statement, [passage.with_heading for passage in passages], SPOKEN_OF)
        points.append(Point(whole, statement, passages, doubtful, spoken_of))
    return Letter(text, points, remarks)


def may_be_a_remark(text: str, embedder: "Embedder | None") -> bool:
    return not _sets_a_limit(text) and lead(text, "remark", "policy", embedder) >= POLICY


def _sets_a_limit(text: str) -> bool:
    """A person's own facts are plain amounts. "Up to" and "at least" belong to rules."""
    return any(f.bound in ("at most", "at least") and f.kind in ("money", "duration", "percent") for f in figures(text))


def _is_remark(clause: Statement, passages: Sequence[Passage], embedder: "Embedder | None") -> bool:
    """However personal it sounds, "You have 25 days of annual leave" is wholly in a rule's words."""
    if _sets_a_limit(clause.reading):
        return False
    rules = [f"{passage.heading}: {sentence}" for passage in passages for sentence in source_sentences(passage.text)]
    return lead(clause.reading, "remark", "policy", embedder) >= REMARK and not _is_spoken_of(clause, rules, 1)


def _is_spoken_of(statement: Statement, rules: Sequence[str], share: float) -> bool:
    """Whether a rule has that share of its subject, and figures of the same sorts. One word alone may be chance."""
    sorts = {figure.kind for figure in figures(statement.reading) if not figure.vague}
    subject = subject_words(statement.reading)
    needed = max(share * len(subject), 1 if sorts and share < 1 else 2)
    return any(
        len(subject.intersection(terms(rule))) >= needed and sorts <= {figure.kind for figure in figures(rule)}
        for rule in rules
    )


def _passages(statement: Statement, handbook: Handbook) -> list[Passage]:
    """The passages on the statement's topic. Its numbers are left out, or a wrong one would find its own voucher."""
    reading = statement.reading
    for figure in reversed(figures(reading)):
        start, end = figure.number
        reading = reading[:start] + reading[end:]
    hits = handbook.search(f"{statement.before} {reading}".strip() or statement.reading, PASSAGES)
    passages = [hit.passage for hit in hits]
    if reading == statement.reading:
        return passages
    # A passage vouches for a figure only if no better one has all of its key words and more.
    wanted = set(terms(f"{statement.before} {reading}"))
    shared = [wanted.intersection(terms(passage.with_heading)) for passage in passages]
    return [passage for i, passage in enumerate(passages) if not any(shared[i] < better for better in shared[:i])]
