"""Choose the source that answers a question, and the lines of it to quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.quotes.key_words import KeyWord
from agent.records import CITATION, Source
from rag.documents import HEADING_SEPARATOR
from rag.sentences import sentences
from rag.tokens import terms

ENOUGH = 0.5  # a source must hold more than this share of the key words, by weight
QUOTE_CHARS = 500
NEARLY_AS_GOOD = 0.85
ASKS_FIGURE = re.compile(r"\b(?:how (?:many|much|long|often|soon|far)|when)\b", re.IGNORECASE)
FIGURE = re.compile(r"\d|\b(?:one|two|three|four|five|six|ten|twelve|once|twice)\b", re.IGNORECASE)
CLOCK_TIME = re.compile(r"\d[:.]\d\d|\d ?[ap]\.?m\b", re.IGNORECASE)
LIST_ITEM = re.compile(r"•|\d+\. ")


@dataclass(frozen=True)
class Question:
    text: str
    keys: list[KeyWord]
    topic: list[KeyWord]  # carried over from the conversation


@dataclass(frozen=True)
class Candidate:
    source: Source
    score: float
    answers: bool
    found: list[str]
    missing: list[str]


def best_candidate(question: Question, sources: Sequence[Source]) -> Candidate | None:
    """The source that answers best or, if none answers, the nearest. Search's order settles a tie."""
    candidates = [_judge(question, source) for source in sources]
    return max(candidates, key=lambda candidate: (candidate.answers, candidate.score), default=None)


def quote(question: Question, source: Source) -> str:
    """The best line, with the lines that belong to it or do nearly as well, in the source's order."""
    lines = _lines(source)
    # The heading's words are true of every line, so they cannot tell one line from another.
    title = set(terms(_title(source)))
    keys = [key for key in question.keys if not key.found(title)]
    scores = [_held(keys, set(terms(line))) + _held(question.topic, set(terms(line)) - title) / 2 for line in lines]
    if max(scores) < ENOUGH:
        scores = [1.0] * len(lines)
    ranked = sorted(range(len(lines)), key=lambda i: (-scores[i], not _gives_figure(question, lines[i])))
    chosen: set[int] = set()
    for i in ranked:
        wider = chosen | _with_its_list(i, lines)
        fits = sum(len(lines[j]) for j in wider) <= QUOTE_CHARS
        if not chosen or (fits and scores[i] >= NEARLY_AS_GOOD * scores[ranked[0]]):
            chosen = wider
    return cite("\n".join(lines[i] for i in sorted(chosen)), source)


def cite(text: str, source: Source) -> str:
    """A source's own footnote marks must not pass for citations."""
    return CITATION.sub(r"(\1)", text) + f" [{source.n}]"


def _judge(question: Question, source: Source) -> Candidate:
    keys, topic = question.keys, question.topic
    heading, title = set(terms(source.heading)), set(terms(_title(source)))
    stems = heading | set(terms(source.text))
    subject, topic_subject = _subject(keys), _subject(topic)

    # A section titled with the question's word is about it, whatever else the question mentions.
    titled = _title_share(subject, title)
    # "Pet insurance" is not answered by health insurance, nor "annual leave" by a section on parental leave.
    other_kind = any(key.qualifies in (stems if key.unknown else title) for key in keys if not key.found(stems))
    on_topic = not topic or _share(topic_subject, stems) > ENOUGH or _share(subject, title) > ENOUGH
    share = _share(subject or topic_subject, stems)
    answers = share + titled / 5 > ENOUGH and on_topic and not other_kind

    best_line = max(
        _held(keys, heading | set(terms(line))) + 0.5 * _gives_figure(question, line) for line in _lines(source)
    )
    score = best_line + _held(keys, stems) / 2 + _held(keys, title) / 2 + titled / 2
    score += (_held(topic, stems) + _held(topic, title)) / 4
    found = [key.word for key in (*subject, *topic) if key.found(stems)]
    missing = [key.word for key in (*subject, *(() if on_topic else topic)) if not key.found(stems)]
    return Candidate(source, score, answers, found, missing)


def _subject(keys: list[KeyWord]) -> list[KeyWord]:
    return [key for key in keys if not key.framing] or keys


def _held(keys: list[KeyWord], stems: set[str]) -> float:
    return sum(key.weight * key.found(stems) for key in keys)


def _share(keys: list[KeyWord], stems: set[str]) -> float:
    return _held(keys, stems) / sum(key.weight for key in keys) if keys else 0.0


def _title_share(keys: list[KeyWord], title: set[str]) -> float:
    return sum(any(key.found({stem}) for key in keys) for stem in title) / len(title) if title else 0.0


def _title(source: Source) -> str:
    return source.heading.rpartition(HEADING_SEPARATOR)[2]


def _gives_figure(question: Question, line: str) -> bool:
    if "what time" in question.text.casefold():
        return bool(CLOCK_TIME.search(line))
    return bool(ASKS_FIGURE.search(question.text) and FIGURE.search(line))


def _lines(source: Source) -> list[str]:
    """A short paragraph stays whole, so that a rule keeps its conditions."""
    lines = source.text.split("\n")
    return [part for line in lines for part in (sentences(line) if len(line) > QUOTE_CHARS else [line])]


def _with_its_list(i: int, lines: list[str]) -> set[int]:
    """A lead-in brings what it introduces, and a list item its lead-in."""
    chosen = {i}
    if lines[i].endswith(":"):
        for j in range(i + 1, len(lines)):
            if LIST_ITEM.match(lines[i + 1]) and not LIST_ITEM.match(lines[j]):
                break
            chosen.add(j)
    elif LIST_ITEM.match(lines[i]):
        above = next((j for j in reversed(range(i)) if not LIST_ITEM.match(lines[j])), None)
        if above is not None and lines[above].endswith(":"):
            chosen.add(above)
    return chosen
