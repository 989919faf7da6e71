import io

import pytest
from docx import Document
from markdown_it import MarkdownIt

from agent.desk import Desk
from agent.insights.exports import as_reply, blocks, report_docx, report_markdown
from agent.records import Run
from agent.request import Request
from agent.settings import load_settings
from tests.support.desks import at
from tests.support.models import real_models
from ui.run.report import report_html

CHATTER = "".join(
    f"We have always believed that good work grows from {value}, and our founders often tell of where they learned it "
    "and of the people who showed it to them on the way.\n\n"
    for value in ("trust", "patience", "curiosity", "candour", "rest", "kindness", "craft", "humour")
)
RULES = {
    "Working hours": "The working week is 37 hours.",
    "Vacation": "You get 27 days of paid vacation a year.",
    "Sick leave": "You get 9 days of paid sick leave a year.",
    "Parental leave": "A new parent gets 19 weeks of paid leave.",
    "Healthcare": "The company contributes 70% of the cost of your health plan.",
    "Complaints": "Any employee can report a concern to the ombudsman.",
}
OTHERS = ["Our story", "The logo", "Book club", "Office dogs", "Summer party", "Mascot"]
CONTENTS = {
    "links": "- [{0}](https://example.com/{1})",
    "titles": "{1}. {0}",
    "pages": "{0} ........ {1}\n",
}


def write(folder, files):
    folder.mkdir()
    for number, (heading, text) in enumerate(files.items()):
        (folder / f"{number}.md").write_text(f"# {heading}\n\n{text}", encoding="utf-8")
    return folder


def briefing(request, folder=None, models=None):
    desk = Desk(load_settings(**({"docs": folder} if folder else {})), models=models)
    return at(desk).ask(Request(request, mode="plan"))


@pytest.fixture
def wordy(tmp_path):
    files = {heading: f"{CHATTER.splitlines()[0]}\n\n{rule}\n\n{CHATTER}" for heading, rule in RULES.items()}
    return write(tmp_path / "docs", files | dict.fromkeys(OTHERS, CHATTER))


def assert_brief(run):
    assert len(run.answer.split()) <= 900
    assert [task.status for task in run.plan] == ["answered"] * len(RULES)
    assert all(rule in task.answer for rule, task in zip(RULES.values(), run.plan, strict=True))
    assert all(claim.quote in run.source(claim.source).text for claim in run.claims)


@pytest.mark.parametrize(
    "request_",
    [
        "Write a briefing for a new hire",
        "What does a new starter need to know?",
        "Summarise the whole handbook",
        "Write a briefing for a new hire on hours, vacation, sick leave, parental leave, health and complaints",
    ],
)
def test_a_briefing_is_two_pages_with_each_topics_own_rule(wordy, request_):
    assert_brief(briefing(request_, wordy))


def test_leave_takes_in_the_kinds_that_have_other_names(wordy):
    (task,) = briefing("Write a briefing on leave", wordy).plan
    assert all(RULES[kind] in task.answer for kind in ("Vacation", "Sick leave", "Parental leave"))


def test_a_briefing_with_the_reranker(wordy):
    assert_brief(briefing("Write a briefing for a new hire", wordy, real_models()))


@pytest.mark.parametrize("entry", CONTENTS.values(), ids=CONTENTS)
@pytest.mark.parametrize("topic", ["benefits", "mascot", "book club rules and dogs"])
def test_a_table_of_contents_is_never_a_section(tmp_path, entry, topic):
    contents = "\n".join(entry.format(title, n) for n, title in enumerate([*RULES, *OTHERS], 1))
    files = {"Benefits": contents, **RULES, **dict.fromkeys(OTHERS, "Ask at the front desk.")}
    run = briefing(f"Write a briefing on {topic}", write(tmp_path / "docs", files))
    assert "Summer party" not in run.answer and "Benefits" not in [source.heading for source in run.cited_sources]


def test_a_list_of_rules_is_not_taken_for_contents(tmp_path):
    files = {"Allowances": "- Vacation: 27 days\n- Sick leave: 9 days", "Kit": "- A laptop\n- A phone", **RULES}
    run = briefing("Write a briefing on allowances and kit", write(tmp_path / "docs", files))
    assert "9 days" in run.plan[0].answer and "A phone" in run.plan[1].answer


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
    assert len(run.cited_sources) == 2 and "Limit: " not in run.answer + as_reply(run)
    (written,) = Document(io.BytesIO(report_docx(run))).tables
    assert [[cell.text for cell in row.cells] for row in written.rows] == table
    for html in (MarkdownIt().enable("table").render(report_markdown(run).decode()), report_html(run)):
        assert html.count("<table") == 1 and "<td>68 euros a night</td>" in html


def test_a_cell_stays_text_and_none_is_lost():
    run = Run(question="q", answer="| a | b |\n|---|---|\n| <b>x</b> | y \\| z |")
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in report_html(run)
    html = MarkdownIt().enable("table").render(report_markdown(run).decode())
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>\n<td>y | z</td>" in html
    assert blocks("| a | b |\n|---|---|\n| 1 | 2 | extra |")[-1].text == "| 1 | 2 | extra |"


def test_a_thai_briefing_has_thai_topics_and_thoughts():
    run = briefing("ช่วยสรุปคู่มือสำหรับพนักงานใหม่")
    assert "## การลาป่วย" in run.answer and "30 days" in run.answer
    assert not any(step.thought[0].isascii() for step in run.steps if step.kind != "check")
