"""An answer as plain text for an email."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from agent.language.sentences import with_tables
from agent.records import CITATION, Run, Source, cited_numbers, written

# "[1]", "[1][2]" or "[1], [2]", with the space before it.
_CITATIONS = re.compile(rf" ?{CITATION.pattern}(?:,? ?{CITATION.pattern})*")


def _as_typed(state: StateInline, silent: bool) -> bool:
    """A star between figures is a times sign, not emphasis, and "[1](see below)" is no link."""
    at, text = state.pos, state.src
    is_times = text[at] == "*" and text[at - 1 : at].isdigit() and text[at + 1 : at + 2].isdigit()
    citation = CITATION.match(text, at, state.posMax)
    if not (citation or is_times):
        return False
    state.pos = citation.end() if citation else at + 1
    if not silent:
        state.pending += text[at : state.pos] + " " * bool(citation and text.startswith("(", state.pos))
    return True


_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")
_markdown.inline.ruler.before("emphasis", "as_typed", _as_typed)


def as_reply(run: Run) -> str:
    def name_sources(citations: re.Match[str]) -> str:
        sources = map(run.source, cited_numbers(citations[0]))
        names = dict.fromkeys(_name(source) for source in sources if source)
        space = " " * (citations.string[citations.start() - 1 : citations.start()] != "\n")  # none below a table
        return f"{space}({'; '.join(names)})" if names else ""

    answer = written(part for part in run.parts if part.role not in ("aside", "record")) if run.parts else run.answer
    text = without_markdown(with_tables(answer, run.sources))
    for source in run.sources if run.plan else ():  # a report's list of sources names them already
        text = text.replace(f"\n• [{source.n}] ", "\n• ")
    return _CITATIONS.sub(name_sources, text).strip("\n ")


def without_markdown(text: str) -> str:
    return _plain(SyntaxTreeNode(_markdown.parse(text)))


def _name(source: Source) -> str:
    if source.kind == "web":
        return "from the web, not company policy: " + ", ".join(filter(None, (source.heading, source.url)))
    if source.kind == "record":
        return source.heading
    policy = " ".join(PurePosixPath(source.file).stem.replace("-", " ").replace("_", " ").split())
    sections = [part for part in source.heading.split(" > ") if part]
    # A heading path starts with the document's title. A lone heading may be only a section.
    if policy and len(sections) < 2 and policy.casefold() not in source.heading.casefold():
        sections.insert(0, policy[0].upper() + policy[1:])
    return ", ".join(filter(None, [*sections, source.location]))


def _plain(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type in ("bullet_list", "ordered_list"):
        return "\n".join(_items(node))
    if not node.children:
        return node.content.rstrip("\n") if node.token else ""
    between = {"root": "\n\n", "blockquote": "\n\n", "tr": "\t"}
    between |= dict.fromkeys(("list_item", "table", "thead", "tbody"), "\n")
    text = between.get(node.type, "").join(map(_plain, node.children))
    if node.type == "link" and node.markup != "autolink" and node.attrs["href"] != text:
        return f"{text} ({node.attrs['href']})"
    # Without its mark, struck-out text would read as the rule in force.
    return f"(struck out: {text})" if node.type == "s" else text


def _items(node: SyntaxTreeNode) -> Iterator[str]:
    for item in node.children:
        bullet = f"{item.info}. " if node.type == "ordered_list" else "• "
        yield bullet + _plain(item).replace("\n", "\n  ")
