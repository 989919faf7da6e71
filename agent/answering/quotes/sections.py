"""A bare topic, such as "Employee benefits", gets the section of that name."""

import re
from collections.abc import Sequence
from functools import lru_cache

from agent.answering.quotes import shape
from agent.answering.quotes.excerpt import cite, excerpt
from agent.answering.quotes.key_words import stems_of
from agent.answering.quotes.question import Question
from agent.answering.reasoner import note, quote
from agent.language.sentences import split
from agent.language.voice import Voice
from agent.language.wording import title, uncited
from agent.records import AnswerPart, Source, written
from rag.documents import HEADING_SEPARATOR, Passage

OPENING = re.compile(
    r"\A(?:what does the handbook say (?:about|on)|tell me about|what(?: is|['’]s) the policy on|what are the rules on"
    r"|what are (?:the|our|my))\b|มีอะไรบ้าง",
    re.I,
)
NO_TOPIC = stems_of("policy employee company our information")
TITLES_SHOWN = 8


def section_named(question: Question, passages: Sequence[Passage]) -> str:
    """The heading path of the one section whose title is the whole question."""
    topic = OPENING.sub("", question.text)
    wanted = stems_of(topic) - NO_TOPIC
    if not wanted or question.topic or shape.asks(topic):
        return ""
    headings = dict.fromkeys(tuple(passage.heading.split(HEADING_SEPARATOR)) for passage in passages)
    titles = {name for name in {name for path in headings for name in path} if _topic_of(name) == wanted}
    paths = {path[: depth + 1] for path in headings for depth, name in enumerate(path) if name in titles}
    outermost = [path for path in paths if not any(path[:depth] in paths for depth in range(len(path)))]
    return HEADING_SEPARATOR.join(outermost[0]) if len(outermost) == 1 else ""


@lru_cache(maxsize=50_000)  # every question goes through every title
def _topic_of(name: str) -> frozenset[str]:
    return frozenset(stems_of(name) - NO_TOPIC)


def quote_section(
    section: str, passages: Sequence[Passage], sources: Sequence[Source], room: int, say: Voice
) -> list[AnswerPart]:
    """Its opening or, if it has parts, the opening of each that fits. Nothing if search did not return it."""
    within = [each for each in passages if f"{each.heading}{HEADING_SEPARATOR}".startswith(section + HEADING_SEPARATOR)]
    seen = {(source.heading, source.text): source for source in sources}
    found = [seen[each.heading, each.text] for each in within if (each.heading, each.text) in seen]
    if not found:
        return []
    headings = list(dict.fromkeys(each.heading for each in within))
    if len(headings) == 1:
        sentences = split(found[0].text)
        text = excerpt(sentences, range(len(sentences)), room - len(say("goes_on")) - 2)
        more = len(within) > 1 or len(text) < len(found[0].text)
        return [quote(cite(text, found[0])), *([note(say("goes_on"))] if more else [])]

    answer, lines = list[AnswerPart](), list[AnswerPart]()
    for source in found:
        if source.heading in headings:
            headings.remove(source.heading)
            opening = excerpt(split(source.text), [0], room // 2)
            lines.append(quote(cite(f"{title(source.heading)}: {opening}", source)))
            rest = ", ".join([*map(title, headings[:TITLES_SHOWN]), *(["…"] if headings[TITLES_SHOWN:] else [])])
            longer = [*lines, *([note(uncited(say("also_covers", titles=rest)))] if rest else [])]
            if len(written(longer)) > room:
                break
            answer = longer
    return answer or lines[:1]
