"""Put the finished tasks together as a report. Rules do it, so it holds no claim that was not checked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from agent.answering.reasoner import Situation
from agent.events import Concluded
from agent.language.sentences import with_tables
from agent.language.translator import Translator
from agent.language.wording import one_line, title, uncited, unmarked
from agent.records import Claim, PlanTask, Source
from agent.reports.template import fill, placeholders

TITLE_CHARS = 80
_NUMBER = re.compile(r"\d+")

BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)([^*\n]{1,200})\*\*")
# What XML cannot hold, and the marks that reverse the text after them.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
# Any other Markdown is text. Lists are read by hand, as Markdown would run the line after one into its last item.
_markdown = MarkdownIt("zero").enable(["heading", "table"])


@dataclass
class Report:
    """It can be written at any time, from the tasks that have finished."""

    request: Situation
    template: str
    plan: list[PlanTask] = field(default_factory=list)
    conclusions: dict[str, Concluded] = field(default_factory=dict)  # by the name of the task
    cut_short: str = ""  # why

    @property
    def pending(self) -> list[str]:
        return [task.task for task in self.having("pending")]

    @property
    def finished(self) -> list[PlanTask]:
        return [task for task in self.plan if task.status not in ("pending", "dropped", "running")]

    @property
    def claims(self) -> list[Claim]:
        return [claim for task in self.having("answered") for claim in self.conclusions[task.task].claims]

    def having(self, *statuses: str) -> list[PlanTask]:
        return [task for task in self.plan if task.status in statuses]

    def text(self) -> str:
        # Only the template and the tasks make headings: a "#" line in an answer becomes bold.
        sections = "\n\n".join(
            f"## {self._name(task)}\n\n{without_headings(with_tables(task.answer, self.request.sources))}"
            for task in self.having("answered", "unverified")
        )
        used, summary, gaps = placeholders(self.template), self._summary(), self._gaps()
        # No template can hide that something is missing.
        if "summary" not in used:
            sections = "\n\n".join([*self._shortfall(), sections, *([] if "not_covered" in used else gaps)])
        cited = self.request.cited("\n".join([sections, *gaps]))
        names = ", ".join(self._name(task) for task in self.plan if task.status != "dropped")
        values = {
            "title": f"{self._say('title')}: {names}" if len(names) <= TITLE_CHARS else self._say("title"),
            "request": _line(self.request.question).lstrip("# "),
            "date": self.request.today.isoformat(),
            "summary": summary,
            "sections": sections,
            "not_covered": "\n".join(gaps) or self._unfinished() or self._say("no_gaps"),
            "sources": "\n".join(map(self._source_line, cited)) or self._say("no_sources"),
        }
        return "\n\n".join(filter(None, (each.strip("\n") for each in fill(self.template, values).split("\n\n"))))

    def _summary(self) -> str:
        gaps = self.having("not_covered")
        lines = [
            self._listing("covers", "answered", "unverified"),
            self._naming("not_in_force", [task for task in gaps if self._other_times(task)]),
            self._naming("unsure", [task for task in gaps if self._offers(task) and not self._other_times(task)]),
            self._naming("lacks", [task for task in gaps if not (self._other_times(task) or self._offers(task))]),
        ]
        points = dict.fromkeys(filter(None, map(self._key_point, self.having("answered"))))
        return "\n\n".join(filter(None, [*self._shortfall(), " ".join(filter(None, lines)), "\n".join(points)]))

    def _shortfall(self) -> list[str]:
        unfinished = self._unfinished()
        said = [self._say("incomplete")] if unfinished or self.cut_short else []
        said += filter(None, [self.cut_short, unfinished, self._listing("dropped", "dropped")])
        return [" ".join(said)] if said else []

    def _unfinished(self) -> str:
        return self._listing("unfinished", "pending", "running", "failed", "needs_detail", "small_talk")

    def _key_point(self, task: PlanTask) -> str:
        """A model's section opens with its most important claim. Of a quoted section, no rule is put above the rest."""
        claims, parts = self.conclusions[task.task].claims, self.conclusions[task.task].parts
        draft = next((part.text for part in parts if part.role == "draft"), "")
        if not (claims and claims[0].source and unmarked(draft).startswith(claims[0].text)):
            return ""
        text = _line(one_line(claims[0].text))
        return "" if text.endswith((":", "|")) else f"- **{self._name(task)}**: {text} [{claims[0].source}]"

    def _gaps(self) -> list[str]:
        gaps = []
        for task in self.plan:
            if task.status == "not_covered":
                if notes := self._other_times(task):
                    said = " ".join([self._say("other_times"), *notes])
                else:
                    said = self._offers(task) or self._say("not_covered")
                gaps.append(with_tables(f"- **{self._name(task)}**: {said}", self.request.sources))
            elif {source.kind for source in self.request.cited(task.answer)} == {"web"}:
                gaps.append(f"- **{self._name(task)}**: {self._say('web_only')}")
        return gaps

    def _offers(self, task: PlanTask) -> str:
        """Name the sections that the clause finder was unsure of, as the handbook may well cover the topic."""
        sources = [self.request.sources[n - 1] for n in self.conclusions[task.task].suggested]
        names = "; ".join(f"{_line(title(source.heading))} [{source.n}]" for source in sources)
        return names and f"{Translator(self.request.question, 'quotes')('not_clear')} {names}"

    def _other_times(self, task: PlanTask) -> list[str]:
        """The notes on an earlier or a coming rule. The rest of a refusal may be a model's unchecked words."""
        parts = self.conclusions[task.task].parts
        return [" ".join(part.written.split()) for part in parts if part.role == "other_time"]

    def _listing(self, phrase: str, *statuses: str) -> str:
        latest = {task.task: task for task in self.plan}  # a dropped task may have been taken up again
        return self._naming(phrase, [task for task in latest.values() if task.status in statuses])

    def _naming(self, phrase: str, tasks: Sequence[PlanTask]) -> str:
        return self._say(phrase, topics="; ".join(map(self._name, tasks))) if tasks else ""

    def _name(self, task: PlanTask) -> str:
        """A planner's wording is not checked, so it may not bring a figure of its own into a heading."""
        name = _line(task.task).rstrip(".")
        headings = " ".join(title(source.heading) for source in self.request.cited(task.answer))
        known = set(_NUMBER.findall(f"{self.request.question} {headings}"))
        return _NUMBER.sub(lambda number: number[0] if number[0] in known else "…", name)

    def _source_line(self, source: Source) -> str:
        place = ", ".join(filter(None, [source.place, source.location, self._say("web") * (source.kind == "web")]))
        return f"- [{source.n}] {_line(f'{source.heading} ({place})' if source.heading else place)}"

    def _say(self, phrase: str, **facts: str) -> str:
        return Translator(self.request.question, "report")(phrase, **facts)


def _line(text: str) -> str:
    return uncited(" ".join(text.split()))


@dataclass(frozen=True)
class ReportBlock:
    kind: Literal["heading", "bullet", "paragraph", "table"]
    text: str = ""  # only **bold** means anything in it, or in a cell
    level: int = 0  # of a heading
    rows: Sequence[Sequence[str]] = ()  # of a table, its header first


def blocks(report: str) -> list[ReportBlock]:
    """The page, the Markdown file and the Word file all draw these, so they agree."""
    found = []
    for node, lines in _nodes(report):
        if node.type == "heading" and node.children[0].content:
            found.append(ReportBlock("heading", node.children[0].content, len(node.markup)))
        elif node.type == "table" and (rows := _rows(node, lines)):
            found.append(ReportBlock("table", rows=rows))
        else:
            for line in lines:
                mark, *text = line.split(maxsplit=1)
                is_bullet = text and mark in ("-", "*", "•")
                found.append(ReportBlock("bullet", text[0]) if is_bullet else ReportBlock("paragraph", line))
    return found


def without_headings(text: str) -> str:
    """Each becomes a bold line."""
    lines = text.splitlines()
    for node, _ in _nodes(text):
        if node.type == "heading" and node.map:
            heading = node.children[0].content.lstrip("# ")
            lines[node.map[0]] = f"**{heading}**" if heading else ""
    return "\n".join(lines)


def _nodes(text: str) -> Iterator[tuple[SyntaxTreeNode, list[str]]]:
    lines = [_CONTROL.sub("", line).strip() for line in text.splitlines()]
    for node in SyntaxTreeNode(_markdown.parse("\n".join(lines))).children:
        yield node, lines[slice(*node.map or (0, 0))]


def _rows(table: SyntaxTreeNode, lines: list[str]) -> list[list[str]]:
    """Return none if a letter is lost: Markdown drops the cells of a row that is longer than the header."""
    rows = [[cell.children[0].content for cell in row.children] for part in table.children for row in part.children]
    read, written = (list(filter(str.isalnum, "".join(texts))) for texts in (map("".join, rows), lines))
    return rows if read == written else []
