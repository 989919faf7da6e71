"""The handbook's sections, without the passages that hold no rule."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from agent.records import READ_SECTIONS, as_source
from agent.reports.headings import all_headings
from agent.reports.rules import Title, rules_in, titles_in
from agent.tools.base import Finding, Tool, ToolResult
from rag.documents import Passage

PASSAGES_PER_SECTION = 6


class RuleSections:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self.headings = all_headings(passages)

    @cached_property
    def titles(self) -> set[Title]:
        return titles_in(self._passages)

    def passages(self, heading: str) -> list[Passage]:
        """As many as are read. A table of contents has none."""
        under = (passage for passage in self._passages if passage.heading == heading)
        return list(islice((each for each in under if rules_in([as_source(each)], self.titles)), PASSAGES_PER_SECTION))

    def tool(self) -> Tool:
        def read(headings: str) -> ToolResult:
            sections = list(filter(None, map(self.passages, headings.split("\n"))))
            findings = [Finding(as_source(passage)) for section in sections for passage in section]
            count = f"{len(sections)} sections" if len(sections) > 1 else "one section"
            return ToolResult(summary=f"Read {count}.", findings=findings)

        return Tool(READ_SECTIONS, "Read the handbook's sections under these headings, one on each line.", read)
