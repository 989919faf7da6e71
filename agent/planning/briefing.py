"""Quote mode's reasoner for one task. A question wants one clause; a briefing wants the topic's whole sections."""

from collections.abc import Sequence
from dataclasses import replace

from agent.planning.headings import kinds_of, sections_on, title
from agent.planning.topics import listed_subject
from agent.reasoners.base import Decision, Reasoner, Situation
from agent.records import CITATION, FINAL_ANSWER, SEARCH_HANDBOOK, Source
from rag.sentences import sentences

MAX_SEARCHES = 4
MAX_SECTIONS = 9
PASSAGES_PER_SECTION = 3
TASK_CHARS = 6000  # shared between its sections
MORE_NAMED = 12


class BriefingReasoner:
    def __init__(self, quotes: Reasoner, headings: Sequence[str]) -> None:
        self._quotes = quotes
        self._headings = headings

    def decide(self, situation: Situation) -> Decision:
        subject = listed_subject(situation.question)
        topic = subject or situation.question
        searched = [step.input for step in situation.steps if step.action == SEARCH_HANDBOOK]
        find = kinds_of if subject else sections_on
        wanted = find(topic, self._headings)
        if not wanted and searched and not topic.isascii():
            # Quote mode's search may have put the topic into the handbook's language.
            wanted = find(" ".join(word for word in searched[0].split() if word.isascii()), self._headings)
        if not wanted:
            return self._by_question(replace(situation, question=topic))

        if not searched:
            thought = f"The handbook has {_sections(len(wanted))} on “{topic}”, so I search for the text."
            return Decision(thought, SEARCH_HANDBOOK, topic)
        seen = {source.heading for source in situation.sources}
        found = [heading for heading in wanted if heading in seen][:MAX_SECTIONS]
        tried = {query.casefold() for query in searched}
        missing = [
            title(heading) for heading in wanted if heading not in seen and title(heading).casefold() not in tried
        ]
        if missing and len(found) < MAX_SECTIONS and len(searched) < MAX_SEARCHES and not situation.must_answer:
            query = next((query for query in (", ".join(missing[:3]), missing[0]) if query.casefold() not in tried), "")
            return Decision(
                "The headings show more on this topic than I have read, so I search again.", SEARCH_HANDBOOK, query
            )
        if not found:
            return self._by_question(replace(situation, question=topic))

        groups = [[source for source in situation.sources if source.heading == heading] for heading in found]
        parts = [_opening(group[0]) for group in groups] if subject and len(found) > 1 else _whole(groups, topic)
        if unread := [title(heading) for heading in wanted if heading not in found]:
            more = "; ".join(unread[:MORE_NAMED]) + ("; …" if len(unread) > MORE_NAMED else "")
            parts.append(f"The handbook has more on this, not quoted here, under these headings ({_uncited(more)}).")
        thought = f"I have read {_sections(len(found))} on this topic, and I quote the handbook's own words."
        return Decision(thought, FINAL_ANSWER, ("\n" if subject else "\n\n").join(parts))

    def _by_question(self, situation: Situation) -> Decision:
        """No heading names the topic, so quote mode judges what answers it. Short passages are then given whole."""
        decision = self._quotes.decide(situation)
        numbers = {int(n) for n in CITATION.findall(decision.input)}
        cited = [source for source in situation.sources if source.n in numbers]
        if decision.action != FINAL_ANSWER or not cited or sum(len(source.text) for source in cited) > TASK_CHARS // 3:
            return decision
        return replace(decision, input="\n\n".join(_whole([[source] for source in cited], situation.question)))


def _whole(groups: Sequence[Sequence[Source]], topic: str) -> list[str]:
    parts = []
    for group in groups:
        passages = group[:PASSAGES_PER_SECTION]
        for source in passages:
            name = _name(source)
            label = f"**{name}**: " if name and (len(groups) > 1 or name.casefold() != topic.casefold()) else ""
            parts.append(label + _quoted(source, TASK_CHARS // len(groups) // len(passages)))
    return parts


def _quoted(source: Source, room: int) -> str:
    """Whole paragraphs, so that a rule keeps its conditions."""
    lines = [line for line in source.text.split("\n") if line.strip()]
    kept: list[str] = []
    for line in lines:
        if kept and len(line) > room and not kept[-1].endswith(":"):
            break
        kept.append(line)
        room -= len(line)
    cited = [_uncited(line) + ("" if line.endswith(":") else f" [{source.n}]") for line in kept]
    if not cited[-1].endswith("]"):
        cited[-1] += f" [{source.n}]"
    return "\n".join(cited) + (" (The source goes on.)" if len(kept) < len(lines) else "")


def _opening(source: Source) -> str:
    return f"- **{_name(source)}**: {_uncited(sentences(source.text.strip().splitlines()[0])[0])} [{source.n}]"


def _name(source: Source) -> str:
    name = title(source.heading)
    return _uncited(f"{name} ({source.label})" if source.label and source.label != name else name)


def _uncited(text: str) -> str:
    return CITATION.sub(r"(\1)", text)


def _sections(number: int) -> str:
    return f"{number} sections" if number > 1 else "one section"
