"""A report as a Markdown or Word file. Text from documents and models stays text in both."""

import io
import re
from typing import TYPE_CHECKING

from agent import clock
from agent.records import CITATION, Run
from agent.reports.blocks import BOLD, blocks
from rag.documents import barred

if TYPE_CHECKING:
    from docx.text.paragraph import Paragraph

DOCX_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
# What a viewer would take for HTML, a link, an image, code, emphasis or a quotation.
_ACTIVE = re.compile(r"[\\`*~]|<(?=[A-Za-z/!?])|(?<=\])[(:]|&(?=#?\w{1,10};)|(?<!\w)_|^[>#+]")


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

    claims = [
        claim.model_copy(
            update={"text": cited(claim.text), "reason": cited(claim.reason), "source": new.get(claim.source or 0)}
        )
        for claim in run.claims
    ]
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
