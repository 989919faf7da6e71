"""An answer to pass on: plain text for an email, or a report in Markdown or Word. In each, text stays text."""

import io
import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from agent import clock
from agent.language.sentences import with_tables
from agent.records import CITATION, Run, Source, cited_numbers, written
from agent.reports.report import BOLD, blocks
from rag.documents import barred

if TYPE_CHECKING:
    from docx.text.paragraph import Paragraph

DOCX_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
# What a viewer would take for HTML, a link, an image, code, emphasis or a quotation.
_ACTIVE = re.compile(r"[\\`*~]|<(?=[A-Za-z/!?])|(?<=\])[(:]|&(?=#?\w{1,10};)|(?<!\w)_|^[>#+]")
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
    if node.type == "list_item":  # its info is its number
        return (f"{node.info}. " if node.info else "• ") + "\n".join(map(_plain, node.children)).replace("\n", "\n  ")
    if not node.children:
        return node.content.rstrip("\n") if node.token else ""
    between = {"root": "\n\n", "blockquote": "\n\n", "tr": "\t"}
    between |= dict.fromkeys(("bullet_list", "ordered_list", "table", "thead", "tbody"), "\n")
    text = between.get(node.type, "").join(map(_plain, node.children))
    if node.type == "link" and node.markup != "autolink" and node.attrs["href"] != text:
        return f"{text} ({node.attrs['href']})"
    # Without its mark, struck-out text would read as the rule in force.
    return f"(struck out: {text})" if node.type == "s" else text


def report_name(run: Run, suffix: str) -> str:
    return f"policy-report-{clock.local(run.started_at):%Y-%m-%d}-{run.id[:6]}.{suffix}"


def renumbered(run: Run) -> Run:
    """Return a report for reading, its cited sources numbered from 1 with no gaps. Its steps keep the run's numbers."""
    if not run.plan:
        return run
    ordered = sorted(run.sources, key=lambda source: (not source.cited, source.n))
    new = {source.n: n for n, source in enumerate(ordered, 1)}

    def cited(text: str) -> str:
        return CITATION.sub(lambda found: f"[{new.get(int(found[1]), found[1])}]", text)

    claims = [claim.model_copy() for claim in run.claims]
    for claim in claims:
        claim.text, claim.reason, claim.source = cited(claim.text), cited(claim.reason), new.get(claim.source or 0)
    conflicts = [each.model_copy(update={"sources": [new.get(n, n) for n in each.sources]}) for each in run.conflicts]
    sources = [source.model_copy(update={"n": new[source.n]}) for source in ordered]
    changes = {"answer": cited(run.answer), "sources": sources, "claims": claims, "conflicts": conflicts}
    return run.model_copy(update=changes)


def report_markdown(run: Run) -> bytes:
    text, previous = "", ""
    for block in blocks(renumbered(run).answer):
        if block.kind == "table":
            written = "\n".join(barred([list(map(inert, row)) for row in block.rows]))
        else:
            mark = {"heading": "#" * block.level + " ", "bullet": "- ", "paragraph": ""}[block.kind]
            written = mark + inert(block.text)
        text += ("\n" if block.kind == previous == "bullet" else "\n\n") + written
        previous = block.kind
    return f"{text.lstrip()}\n".encode()


def report_docx(run: Run) -> bytes:
    from docx import Document  # slow to import
    from docx.shared import Pt, RGBColor

    document, found = Document(), blocks(renumbered(run).answer)
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Normal"].paragraph_format.space_after = Pt(6)
    for name in ("Title", "Heading 1", "Heading 2", "Heading 3"):
        document.styles[name].font.color.rgb = RGBColor(0x0F, 0x5F, 0x59)
    for block in found:
        if block.kind == "heading":
            _write(document.add_heading(level=block.level - 1), block.text)
        elif block.kind == "table":
            table = document.add_table(len(block.rows), len(block.rows[0]), style="Light List")
            for row, texts in zip(table.rows, block.rows, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    _write(cell.paragraphs[0], text)
        else:
            _write(document.add_paragraph(style="List Bullet" if block.kind == "bullet" else None), block.text)
    properties = document.core_properties
    properties.title = next((block.text[:200] for block in found if block.kind == "heading"), "")
    properties.author, properties.comments = "Policy Desk", ""
    properties.created = properties.modified = run.started_at
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def inert(text: str) -> str:
    return "**".join(_ACTIVE.sub(r"\\\g<0>", piece) for piece in BOLD.split(text))


def _write(paragraph: "Paragraph", text: str) -> None:
    for index, piece in enumerate(BOLD.split(text)):
        written = paragraph.add_run(piece)
        if index % 2:
            written.bold = written.font.cs_bold = True  # Word sets Thai as a complex script
