"""Read the topics out of a request, by its wording alone."""

from collections.abc import Iterable

from agent.answering.people.clauses import questions_in_turn
from agent.answering.people.kinds import BROAD, kind_of
from agent.answering.people.labeller import labeller
from agent.answering.people.subjects import Subject, subjects_in
from agent.answering.quotes.shape import asks
from agent.language.voice import Voice, phrases
from rag.sentences import sentences
from rag.tokens import terms

# Words that name no topic of their own.
FILLER = frozenset(
    terms(
        "policy rule handbook company employee staff whole entire everything main key write make give prepare draft "
        "briefing summary overview guide short new นโยบาย ระเบียบ คู่มือ พนักงาน บริษัท ทั้งหมด"
    )
)


def is_broad(request: str) -> bool:
    """Whether a report would serve the request better than one answer."""
    return kind_of(request) in BROAD


def topics(request: str, headings: Iterable[str] = ()) -> list[str]:
    """In the request's order. A heading such as "Bribery and gifts" is one topic, not two."""
    lines = [" ".join(line.split()) for line in request.splitlines() if line.strip()]
    text = "\n".join(lines)
    subjects = _joined(subjects_in(text, labeller("report-subjects")), text, {each.casefold() for each in headings})
    if subjects and kind_of(text) == "listing":
        listed, *others = (text[subject.start : subject.end] for subject in subjects)
        return _distinct([Voice(listed, "people")("find_kinds") + listed, *others])
    found, end = [], 0
    for sentence in (sentence for line in lines for sentence in sentences(line)):
        end = text.index(sentence, end) + len(sentence)
        if asks(sentence) and kind_of(sentence) not in BROAD:
            found += questions_in_turn(sentence)
        else:
            found += [text[each.start : each.end] for each in subjects if end - len(sentence) <= each.start < end]
    return _distinct(found)


def listed_subject(task: str) -> str:
    """What a task such as "Find the kinds of leave" lists. Nothing for any other task."""
    openings = (phrases(language)["people"]["find_kinds"] for language in ("en", "th"))
    return next((task.removeprefix(opening) for opening in openings if task.startswith(opening)), "")


def subject_terms(topic: str) -> set[str]:
    return set(terms(topic)) - FILLER


def _joined(subjects: list[Subject], text: str, headings: set[str]) -> list[Subject]:
    joined: list[Subject] = []
    for subject in subjects:
        first = next(
            (n for n, each in enumerate(joined) if text[each.start : subject.end].casefold() in headings), None
        )
        if first is None:
            joined.append(subject)
        else:
            joined[first:] = [joined[first]._replace(end=subject.end)]
    return joined


def _distinct(found: list[str]) -> list[str]:
    return list({tuple(terms(topic)): topic[0].upper() + topic[1:] for topic in found if subject_terms(topic)}.values())
