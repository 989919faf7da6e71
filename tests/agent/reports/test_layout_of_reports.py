import io

from docx import Document
from markdown_it import MarkdownIt

from agent.desk import Desk
from agent.insights.exports import as_reply, blocks, report_docx, report_markdown
from agent.records import Run
from agent.request import Request
from agent.settings import load_settings
from tests.support.desks import at
from ui.run.answer import report_html


def write(folder, files):
    folder.mkdir()
    for number, (heading, text) in enumerate(files.items()):
        (folder / f"{number}.md").write_text(f"# {heading}\n\n{text}", encoding="utf-8")
    return folder


def briefing(request, folder):
    desk = Desk(load_settings(docs=folder))
    return at(desk).ask(Request(request, mode="plan"))


def test_a_table_that_runs_over_two_passages_is_one_table_everywhere(tmp_path):
    rows = [
        [f"Grade {letter}", f"{n} euros a night", "Booked through the travel desk"]
        for n, letter in enumerate("ABCDEFGH", 61)
    ]
    table = [["Grade", "Limit", "How"], *rows]
    text = "\n".join(f"| {' | '.join(row)} |" for row in [table[0], ["-"] * 3, *rows])
    run = briefing(
        "Write a briefing on hotels", write(tmp_path / "docs", {"Hotels": f"These are the limits:\n\n{text}"})
    )
    assert len(run.cited_sources) == 1 and "Limit: " not in run.answer + as_reply(run)
    (written,) = Document(io.BytesIO(report_docx(run))).tables
    assert [[cell.text for cell in row.cells] for row in written.rows] == table
    page = report_html(run).partition("<details")[0]  # its source shows the table too
    for html in (MarkdownIt().enable("table").render(report_markdown(run).decode()), page):
        assert html.count("<table") == 1 and "<td>68 euros a night</td>" in html


def test_a_cell_stays_text_and_none_is_lost():
    run = Run(question="q", answer="| a | b |\n|---|---|\n| <b>x</b> | y \\| z |")
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in report_html(run)
    html = MarkdownIt().enable("table").render(report_markdown(run).decode())
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>\n<td>y | z</td>" in html
    assert blocks("| a | b |\n|---|---|\n| 1 | 2 | extra |")[-1].text == "| 1 | 2 | extra |"
