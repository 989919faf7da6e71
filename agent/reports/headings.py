"""Which of the handbook's sections a topic names."""

from collections.abc import Sequence
from functools import lru_cache

from agent.answering.topics import subject_terms
from agent.language.wording import title
from rag.documents import HEADING_SEPARATOR, Passage
from rag.tokens import term, words


@lru_cache(maxsize=20_000)
def stems_of(text: str) -> frozenset[str]:
    """Kept, as each step of each task asks for those of every heading."""
    return frozenset(subject_terms(text))


def all_headings(passages: Sequence[Passage]) -> list[str]:
    return list(dict.fromkeys(passage.heading for passage in passages if passage.heading))


def sections_on(topic: str, headings: Sequence[str]) -> list[str]:
    """The topic "leave" names a whole chapter; "safety" names "Safety at work", not all of "Conduct and safety"."""
    wanted = stems_of(topic)
    if not wanted:
        return []
    named = [
        heading
        for heading in headings
        if wanted <= stems_of(title(heading)) or wanted in map(stems_of, heading.split(HEADING_SEPARATOR))
    ]
    return named or [heading for heading in headings if wanted <= stems_of(heading)]


def kinds_of(subject: str, headings: Sequence[str]) -> list[str]:
    """Sick leave is a kind of leave, and "Applying for leave" is not."""
    sections, wanted = sections_on(subject, headings), stems_of(subject)
    kinds = []
    for heading in sections:
        stems = [term(word) for word in words(title(heading))][-2:]
        if len(stems) == 2 and stems[0] and stems[1] in wanted:
            kinds.append(heading)
    return kinds if len(kinds) > 1 else sections


def chapters(headings: Sequence[str]) -> list[str]:
    """The highest level at which the handbook has more than one heading."""
    paths = [heading.split(HEADING_SEPARATOR) for heading in headings]
    for depth in range(max(map(len, paths), default=0)):
        names = list(dict.fromkeys(path[depth] for path in paths if depth < len(path)))
        if len(names) > 1:
            return [name for name in names if stems_of(name)]
    return [title(heading) for heading in headings]
