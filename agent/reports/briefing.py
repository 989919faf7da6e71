"""Quote mode's reasoner for one task. A question wants one clause; a briefing wants the topic's main rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from agent.answering.reasoner import Decision, Reasoner, Situation, ending, note, quote
from agent.answering.topics import listed_subject
from agent.language.voice import Voice
from agent.language.wording import title, uncited, unmarked
from agent.records import FINAL_ANSWER, READ_SECTIONS, SEARCH_HANDBOOK, AnswerPart, Source, cited_numbers
from agent.reports.choice import choose, fit, length
from agent.reports.headings import kinds_of, stems_of
from agent.reports.outline import BriefingTopic, topic_of
from agent.reports.rules import QuotableRule, rules_in
from agent.reports.sections import RuleSections
from rag.models import LocalModels

MAX_SECTIONS = 9
WORDS_TO_A_NAME = 40  # of the room, for each heading that is named as left out
ROOM_TO_NAME_MORE = 100  # words; a shorter section has none to spare for naming what it leaves out


class BriefingReasoner:
    def __init__(
        self, quotes: Reasoner, sections: RuleSections, models: LocalModels, room: int, said: str, say: Voice
    ) -> None:
        """`room` is in words, and `said` is what earlier tasks have quoted."""
        self._quotes = quotes
        self._sections = sections
        self._models = models
        self._room = room
        self._said = said
        self._say = say

    def decide(self, situation: Situation) -> Decision:
        subject = listed_subject(situation.question)
        name = subject or situation.question
        searched = [step.input for step in situation.steps if step.action == SEARCH_HANDBOOK]
        topic, wanted = self._sections_on(name, bool(subject))
        if not wanted and searched and not name.isascii():
            # Quote mode's search may have put the topic into the handbook's language.
            topic, wanted = self._sections_on(" ".join(filter(str.isascii, searched[0].split())), bool(subject))
        if not wanted:
            asked = next(iter(topic.questions)) if topic.is_usual and name.isascii() else name
            return self._by_question(replace(situation, question=asked))
        if not searched:
            return Decision(self._say("think_search", topic=name), SEARCH_HANDBOOK, next(iter(topic.questions)))

        best = _best(wanted, topic, situation)
        read = {(source.file, source.heading, source.text): source for source in situation.sources}
        groups = [[read.get((p.file, p.heading, p.text)) for p in self._sections.passages(each)] for each in best]
        unread = [heading for heading, group in zip(best, groups, strict=True) if not all(group)]
        if unread and not situation.must_answer and all(step.action != READ_SECTIONS for step in situation.steps):
            return Decision(
                self._say("think_read", topic=name, section=title(unread[0])), READ_SECTIONS, "\n".join(unread)
            )
        if not (rules := self._rules([source for group in groups for source in group if source])):
            return self._by_question(replace(situation, question=name))
        if subject and len(best) > 1:
            openings = (next(group) for _, group in groupby(rules, key=lambda rule: rule.source.heading))
            kinds = "\n".join(map(_opening, openings))
            return ending(self._say("think_kinds", topic=name), FINAL_ANSWER, quote(kinds))
        return self._quoting(rules, topic, name, wanted)

    def _sections_on(self, name: str, only_kinds: bool) -> tuple[BriefingTopic, list[str]]:
        topic = topic_of(name, self._sections.headings)
        found = kinds_of(name, self._sections.headings) if only_kinds else topic.sections(self._sections.headings)
        return topic, [heading for heading in found if self._sections.passages(heading)]

    def _rules(self, sources: Sequence[Source]) -> list[QuotableRule]:
        return rules_in(sources, self._sections.titles)

    def _quoting(self, rules: list[QuotableRule], topic: BriefingTopic, name: str, wanted: list[str]) -> Decision:
        fresh = [rule for rule in rules if uncited(unmarked(rule.lines[-1])) not in self._said] or rules
        if fit(fresh, self._room) and len(wanted) <= MAX_SECTIONS:
            return ending(self._say("think_all", topic=name), FINAL_ANSWER, *_parts(fresh, name))
        chosen = choose(fresh, topic, self._room, self._models)
        more: list[AnswerPart] = []
        if not topic.is_usual and self._room >= ROOM_TO_NAME_MORE and (more := self._more(wanted, chosen)):
            chosen = choose(fresh, topic, self._room - length(more[0].text), self._models)
            more = self._more(wanted, chosen)
        return ending(self._say("think_chosen", topic=name), FINAL_ANSWER, *_parts(chosen, name), *more)

    def _more(self, headings: list[str], chosen: list[QuotableRule]) -> list[AnswerPart]:
        quoted = {rule.source.heading for rule in chosen}
        names = list(dict.fromkeys(title(heading).rstrip(".") for heading in headings if heading not in quoted))
        shown = self._room // WORDS_TO_A_NAME
        listed = "; ".join([*names[:shown], *["…"] * (len(names) > shown)])
        return [note(self._say("more", headings=uncited(listed)))] if names else []

    def _by_question(self, situation: Situation) -> Decision:
        """No heading names the topic, so quote mode judges what answers it. Short passages are then given whole."""
        decision = self._quotes.decide(self._without_contents(situation))
        numbers = cited_numbers(decision.input)
        rules = self._rules([source for source in situation.sources if source.n in numbers])
        if decision.action != FINAL_ANSWER or not rules or not fit(rules, self._room):
            return decision
        return decision.saying(*_parts(rules, situation.question))

    def _without_contents(self, situation: Situation) -> Situation:
        """A table of contents has every topic's words, and none of its rules."""
        kept = {source.n: source for source in situation.sources if self._rules([source])}
        steps = [
            step.model_copy(update={"matches": [match for match in step.matches if match.n in kept]})
            for step in situation.steps
        ]
        return replace(situation, steps=steps, sources=list(kept.values()))


def _best(headings: list[str], topic: BriefingTopic, situation: Situation) -> list[str]:
    """Of too many: those that the search found, then those most plainly on the topic. In the handbook's order."""
    found = {source.heading for source in situation.sources[: len(situation.steps[0].matches)]}
    ranked = sorted(headings, key=lambda heading: (heading not in found, -topic.share_of(title(heading)), len(heading)))
    # Each name of the topic keeps a section, so that many on parental leave do not crowd out sick leave.
    named = (next((each for each in ranked if stems_of(name) <= stems_of(title(each))), "") for name in topic.names)
    kept = list(dict.fromkeys(filter(None, [*named, *ranked])))[:MAX_SECTIONS]
    return [heading for heading in headings if heading in kept]


def _parts(rules: Sequence[QuotableRule], topic: str) -> Iterator[AnswerPart]:
    """One for each section, under its name unless that is the task's."""
    sections = [list(group) for _, group in groupby(rules, key=lambda rule: (rule.source.file, rule.source.heading))]
    for section in sections:
        name = _name(section[0].source)
        label = f"**{name}**:" if name and (sections[1:] or name.casefold() != topic.casefold()) else ""
        yield AnswerPart(kind="quote", label=label, text="\n".join(_lines(section)))


def _lines(rules: Sequence[QuotableRule]) -> list[str]:
    """A line for each paragraph or item. Words left out within one are marked."""
    lines: list[tuple[str, int]] = []
    for before, rule in zip([None, *rules], rules, strict=False):
        first, *items = rule.lines
        if before and rule.shares_paragraph(before):
            first = f"{lines.pop()[0]} {'' if rule.follows(before) else '… '}{first}"
        elif not (items or lines):
            first = unmarked(first)  # it follows the section's name
        lines += zip([first, *items], rule.cited, strict=True)
        lines += [("…", rule.cited[-1])] * rule.is_cut
    return [uncited(line) + ("" if line.endswith(":") else f" [{n}]") for line, n in lines]


def _opening(rule: QuotableRule) -> str:
    return f"- **{_name(rule.source)}**: {uncited(unmarked(rule.lines[0]))} [{rule.source.n}]"


def _name(source: Source) -> str:
    name = title(source.heading).rstrip(".")
    return uncited(f"{name} ({source.label})" if source.label and source.label != name else name)
