"""The tool that searches the handbook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent.handbook.handbook import Handbook
from agent.records import SEARCH_HANDBOOK, Match, Source, as_source
from agent.tools.base import Finding, Tool, ToolResult

if TYPE_CHECKING:
    from rag.index import Hit
    from rag.search import Found

DESCRIPTION = (
    "Search the company's handbook, if you have no sources yet or they miss the point. "
    "Input: a few words that the policy itself is likely to use."
)
LABELLED = (
    "A passage whose heading starts with one of these applies only to that office or group: {labels}. "
    "Give each one's rule under its name, before any general rule."
)


def handbook_tool(handbook: Handbook) -> Tool:
    def search(query: str) -> ToolResult:
        found = handbook.find(query)
        hits, notes = found.hits, _notes(found)
        if not hits:
            return ToolResult(f"No passage in the handbook matches these words{notes}.")
        hits = [*hits, *handbook.for_other_labels(query, hits)]
        summary = f"{len(hits)} passage{'s' if len(hits) > 1 else ''}; best: {hits[0].passage.heading}{notes}"
        findings = [finding_of(hit) for hit in hits]
        return ToolResult(on_labels([each.source for each in findings]), summary=summary, findings=findings)

    return Tool(SEARCH_HANDBOOK, DESCRIPTION, search)


def on_labels(sources: Sequence[Source]) -> str:
    labels = ", ".join(dict.fromkeys(f"“{source.label}”" for source in sources if source.label))
    return LABELLED.format(labels=labels) if labels else ""


def _notes(found: "Found") -> str:
    notes = [f"read “{typed}” as “{right}”" for typed, right in found.corrections.items()]
    if not found.by_meaning:
        notes.append("searched by words only")
    return f" ({'; '.join(notes)})" if notes else ""


def finding_of(hit: "Hit") -> Finding:
    signals = {name: round(part, 3) for name, part in hit.signals.items()}
    return Finding(
        as_source(hit.passage), Match(score=round(hit.score, 3), signals=signals, cosine=hit.cosine, words=hit.words)
    )
