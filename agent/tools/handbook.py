"""The tools that read the handbook: search it, read a section, and list the contents."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING

from agent.errors import ToolError
from agent.handbook.handbook import Handbook
from agent.handbook.sections import passage_after, passages_within, section_around
from agent.language.wording import count, folded, title
from agent.llm.prompt import room_for_prompt
from agent.prompts import step as prompts
from agent.records import LIST_SECTIONS, READ_SECTION, SEARCH_HANDBOOK, Match, Source
from agent.tools.base import Finding, Tool, ToolResult
from rag.documents import HEADING_SEPARATOR, Passage
from rag.tokens import terms

if TYPE_CHECKING:
    from agent.handbook.corpus import Found
    from rag.search import Hit

SECTION_CHARS = 3000  # of one search result
MOST_CHARS = 14_000  # of one observation, however large the model's window
MOST_QUERIES = 8
MOST_READ = 40  # sections under one heading
HITS = 5  # for each query
WEAK_COSINE = 0.35


class HandbookTools:
    """For one run. The handbook is the asker's own, so their role, office and day filter every tool."""

    def __init__(
        self, handbook: Handbook, sources: Sequence[Source], window: Callable[[], int | None] = lambda: None
    ) -> None:
        """`sources` is the run's list, as it grows. `window` gives the chat model's, in tokens."""
        self.handbook = handbook
        self._sources = sources
        self._window = cache(window)  # which may ask the server
        self.found = cache(partial(handbook.find, top=HITS))
        self._sections: dict[tuple[str, str, str], list[Source]] = {}
        self._read_texts: set[str] = set()

    @property
    def room(self) -> int:
        """How many characters an observation may have: about a third of the prompt."""
        window = self._window()
        return min(MOST_CHARS, int(room_for_prompt(window) * 1.2)) if window else MOST_CHARS

    def tools(self) -> list[Tool]:
        return [
            Tool(SEARCH_HANDBOOK, prompts.SEARCH, self.search),
            Tool(READ_SECTION, prompts.READ_SECTION, self.read_section),
            Tool(LIST_SECTIONS, prompts.LIST_SECTIONS, self.list_sections, needs_input=False),
        ]

    def section_of(self, passage: Passage) -> Source:
        """Return the same source for every passage that it holds, so that a section has one number."""
        known = self._sections.setdefault((passage.file, passage.heading, passage.document_id), [])
        lines = passage.text.split("\n")
        if not (section := next((each for each in known if all(line in each.plain for line in lines)), None)):
            known.append(section := section_around(passage, self.handbook, min(SECTION_CHARS, self.room // 3)))
        return section

    def search(self, text: str) -> ToolResult:
        queries = queries_in(text)
        results = [self.found(query) for query in queries]
        said = [f"read “{typed}” as “{right}”" for found in results for typed, right in found.corrections.items()]
        said += [] if any(found.by_meaning for found in results) else ["searched by words only"]
        remarks = f" ({'; '.join(dict.fromkeys(said))})" if said else ""
        if not (hits := [hit for rank in zip_longest(*(found.hits for found in results)) for hit in rank if hit]):
            return ToolResult(f"No passage in the handbook matches these words{remarks}.")
        findings = self._fitting(self._findings(hits))
        # Each office's own rule is added whatever the room, or the general one would pass for theirs.
        for query, found in zip(queries, results, strict=True):
            sections = {id(each.source) for each in findings}
            shown = [hit for hit in found.hits if id(self.section_of(hit.passage)) in sections]
            findings += self._findings(self.handbook.for_other_labels(query, shown), findings)
        weak = [prompts.WEAK_MATCH.format(query=query) for query in queries if _is_weak(self.found(query))]
        summary = f"{count(len(findings), 'section')}; best: {hits[0].passage.heading}{remarks}"
        return ToolResult("\n".join([*weak, *_on_labels(findings)]), summary, findings)

    def read_section(self, text: str) -> ToolResult:
        name = text.strip().strip("[]")
        source = next((each for each in self._sources if str(each.n) == name and each.kind == "handbook"), None)
        if source and source.is_excerpt and (shown := passages_within(source, self.handbook)):
            return self._read_on(source, shown)
        if source:
            in_file = (each for each in self.handbook.openings if each.file == source.file)
            under = source.heading + HEADING_SEPARATOR
            openings = [each for each in in_file if (each.heading + HEADING_SEPARATOR).startswith(under)]
        else:
            openings = self.sections_named(name)
        # In a large handbook, a passage that no search has met may still hold a replaced sentence.
        sections = (self.handbook.corpus.section(each.file, each.heading) for each in openings[:MOST_READ])
        compared = [first for each in sections for first in self.handbook.still_in_force(each)[:1]]
        if not (passages := [*compared, *openings[MOST_READ:]]):
            raise ToolError(f"There is no source or heading “{name[:80]}”. {LIST_SECTIONS} gives the headings.")
        findings = self._fitting(Finding(self._read(each)) for each in passages[:MOST_READ])
        unread = "; ".join(each.heading for each in passages[len(findings) :])[: self.room // 4]
        lines = [*_on_labels(findings), *([f"There was no room for: {unread}"] if unread else [])]
        summary = f"Read {count(len(findings), 'section')}: {title(passages[0].heading)}"
        return ToolResult("\n".join(lines), summary, findings)

    def list_sections(self, text: str) -> ToolResult:
        chosen = [each for each in self.handbook.openings if text.strip() and folded(text) in folded(each.file)]
        chosen = chosen or self.handbook.openings
        files = [(file, [each.heading for each in group]) for file, group in groupby(chosen, lambda each: each.file)]
        listing = "\n".join(f"{file}\n" + "\n".join(f"- {heading}" for heading in headings) for file, headings in files)
        if len(listing) > self.room and len(files) > 1:
            listing = "Files. Name one to see its headings.\n" + "\n".join(file for file, _ in files)
        if len(listing) > self.room:
            listing = listing[: self.room].rpartition("\n")[0] + f"\n{prompts.LEFT_OUT}"
        return ToolResult(listing, f"{count(len(chosen), 'section')} in {count(len(files), 'file')}")

    def sections_named(self, name: str) -> list[Passage]:
        """Return the first passage of each section with this title or path, and of its subsections."""
        wanted = folded(HEADING_SEPARATOR.join(part.strip() for part in name.rpartition(" | ")[2].split(">")))
        return self.handbook.openings_named(wanted)

    def _read(self, passage: Passage, onwards: bool = False) -> Source:
        section = section_around(passage, self.handbook, self.room, onwards)
        self._read_texts.add(section.text)
        return section

    def _read_on(self, source: Source, shown: Sequence[Passage]) -> ToolResult:
        """Widen a search's excerpt, or go on from the end of a part that was read."""
        summary = f"Read on in {source.heading}"
        if source.text not in self._read_texts and (wider := self._read(shown[0])).text != source.text:
            return ToolResult(summary=summary, findings=[Finding(wider)])
        if following := passage_after(shown[-1], self.handbook):
            return ToolResult(summary=summary, findings=[Finding(self._read(following, onwards=True))])
        return ToolResult(f"Source {source.n} reaches the end of its section. Give its heading to read the beginning.")

    def _findings(self, hits: "Iterable[Hit]", besides: Sequence[Finding] = ()) -> list[Finding]:
        findings: list[Finding] = []
        for hit in hits:
            section = self.section_of(hit.passage)
            if all(finding.source is not section for finding in (*besides, *findings)):
                signals = {name: round(part, 3) for name, part in hit.signals.items()}
                match = Match(score=round(hit.score, 3), signals=signals, cosine=hit.cosine, words=hit.words)
                findings.append(Finding(section, match))
        return findings

    def _fitting(self, findings: Iterable[Finding]) -> list[Finding]:
        """The first few, as far as there is room."""
        kept: list[Finding] = []
        room = self.room
        for finding in findings:
            room -= len(finding.source.heading) + len(finding.source.text)
            if kept and room < 0:
                break
            kept.append(finding)
        return kept


def queries_in(text: str) -> list[str]:
    """A search's input has one query a line."""
    return list(dict.fromkeys(filter(None, map(str.strip, text.split("\n")))))[:MOST_QUERIES]


def _is_weak(found: "Found") -> bool:
    """Whether no hit is near in meaning, and none has most of the words."""
    most_words = max((len(set(terms(" ".join(hit.words)))) for hit in found.hits), default=0)
    is_near = any((hit.cosine or 0) >= WEAK_COSINE for hit in found.hits)
    return not is_near and 2 * most_words <= len(set(terms(found.query)))


def _on_labels(findings: Sequence[Finding]) -> list[str]:
    labels = ", ".join(dict.fromkeys(f"“{each.source.label}”" for each in findings if each.source.label))
    return [prompts.LABELLED.format(labels=labels)] if labels else []
