"""The topics of a briefing for a newcomer, which are kept in outline.toml, and the sections on any topic."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from agent.reports.headings import sections_on, stems_of
from rag.documents import HEADING_SEPARATOR
from rag.language import language_of
from rag.tokens import terms

OUTLINE = Path(__file__).with_name("outline.toml")
LEAST_SHARE = 0.25  # of a heading; a longer one only mentions the topic


@dataclass(frozen=True)
class BriefingTopic:
    names: Sequence[str]  # what the handbook may call it
    questions: Mapping[str, bool]  # that its rules should answer, and whether each wants an amount
    is_usual: bool = False  # one of the outline's

    def sections(self, headings: Sequence[str]) -> list[str]:
        own = [] if self.is_usual else sections_on(self.names[0], headings)
        if not self.is_usual and not self.names[1:]:
            return own
        named = {part for heading in headings for part in heading.split(HEADING_SEPARATOR)}
        named = {part for part in named if self.share_of(part) >= LEAST_SHARE}
        return [each for each in headings if each in own or not named.isdisjoint(each.split(HEADING_SEPARATOR))]

    def share_of(self, title: str) -> float:
        """How much of a title is the topic: all of "Pay", and half of "Pay for new starters"."""
        own = stems_of(title)
        named = {stem for name in self.names if (stems := stems_of(name)) <= own for stem in stems}
        return len(named) / len(own) if own else 0.0


def is_newcomer(topic: str) -> bool:
    """Such as "For a new hire"."""
    return stems_of(topic) <= stems_of(" ".join(_outline()["readers"]))


def is_for_newcomer(request: str) -> bool:
    return any(set(terms(reader)) <= set(terms(request)) for reader in _outline()["readers"])


def newcomers_topics(request: str, headings: Sequence[str]) -> list[str]:
    """Those that the handbook has a heading for."""
    language = language_of(request)
    names = (each["name"] for each in _outline()["topics"] if _topic(each).sections(headings))
    return [name.get(language, name["en"]) for name in names]


def topic_of(task: str, headings: Sequence[str]) -> BriefingTopic:
    """The task's own words count before any other name for it."""
    own = BriefingTopic([task], {task: True})
    for each in _outline()["topics"]:
        if task in each["name"].values():
            return _topic(each)
        if stems_of(task) in map(stems_of, each["also_called"]) and not own.sections(headings):
            return _topic(each)
    # "Leave" takes in the usual kinds of leave, whatever the handbook calls them.
    stems = stems_of(task)
    within = [each for each in _outline()["topics"] if stems and any(stems < stems_of(n) for n in each["headings"])]
    if len(within) < 2:
        return own
    names = [name for each in within for name in each["headings"]]
    return BriefingTopic(
        [task, *names], {task: True} | {each["how_much"][0]: True for each in within if each["how_much"]}
    )


def _topic(entry: dict[str, Any]) -> BriefingTopic:
    questions = dict.fromkeys(entry["how_much"], True) | dict.fromkeys(entry["how"], False)
    return BriefingTopic(entry["headings"], questions, is_usual=True)


@cache
def _outline() -> dict[str, Any]:
    return tomllib.loads(OUTLINE.read_text("utf-8"))
