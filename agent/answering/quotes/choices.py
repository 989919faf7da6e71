"""Tell when a question, such as "How much leave do I get?", could mean any of several sections."""

from collections.abc import Sequence
from functools import lru_cache

from agent.answering.quotes import thai
from agent.answering.quotes.progress import QuestionPart
from agent.language.wording import title
from rag.documents import Passage
from rag.tokens import term, words

MOST_CHOICES = 6


def choices_for(part: QuestionPart, passages: Sequence[Passage]) -> list[str]:
    """The titles that are each a kind of its subject; nothing if it names one, or another section answers it."""
    question, subject = part.question, [key.stem for key in part.question.telling]
    if question.topic or not subject:
        return []
    asked = {key.stem for key in question.keys}
    titles = dict.fromkeys(title(each.heading) for each in passages)
    kinds = {name: kind for name in titles if (kind := _kind(name, subject))}
    if len(kinds) < 2 or any(kind & asked for kind in kinds.values()):
        return []
    if part.assessment and part.answered and title(part.assessment.source.heading) not in kinds:
        return []
    found = {title(source.heading) for source in part.sources}
    nearest = sorted(kinds, key=lambda name: name not in found)[:MOST_CHOICES]
    return [name for name in kinds if name in nearest]


def _kind(name: str, subject: list[str]) -> set[str]:
    """What stands straight before the subject: "sick" in "Sick leave", and nothing in "Applying for leave"."""
    stems = _stems(name)
    before, ending = stems[: -len(subject)], stems[-len(subject) :]
    return set(filter(None, before)) if ending == subject and before and before[-1] else set()


@lru_cache(maxsize=50_000)  # every question goes through every title
def _stems(name: str) -> list[str]:
    return [term(word) for word in words(thai.in_english(name)) if not word[0].isdigit()]
