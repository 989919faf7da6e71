import io

import pytest
from docx import Document
from markdown_it import MarkdownIt

from agent.desk import Desk
from agent.errors import InputError
from agent.insights.exports.answers import report_docx, report_markdown
from agent.records import CITATION, Run
from agent.reports.template import read_template
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from tests.support.desks import at


def report(question, template="", **settings):
    return at(Desk(load_settings(**settings))).ask(Request(question, mode="plan", template=template))


def test_each_topic_gets_a_whole_section_and_a_missing_one_is_named():
    run = report("Write a briefing for new managers on leave, remote work, pet insurance and reviews")
    assert [task.status for task in run.plan] == ["answered", "answered", "not_covered", "answered"]
    leave, remote, _, reviews = (task.answer for task in run.plan)
    assert all(fact in leave for fact in ("15 days", "30 days", "120 days", "HR Online"))
    assert "2 days a week" in remote and "Leadership" in reviews
    assert "Pet insurance" in run.answer.partition("may not cover")[2].partition("## Sources")[0]
    assert all(claim.verdict == "supported" and claim.quote in run.source(claim.source).text for claim in run.claims)
    cited = {int(n) for task in run.plan for n in CITATION.findall(task.answer)}
    assert cited == {claim.source for claim in run.claims}
    assert "No clear rule was found on: Pet insurance" in run.answer
    assert {int(n) for n in CITATION.findall(run.answer)} == {source.n for source in run.sources if source.cited}


def test_a_topic_is_not_taken_for_a_title_that_lists_many(tmp_path):
    (tmp_path / "away.md").write_text(
        "# Holidays, emergencies, sick leave and jury service\n\n## Holidays\n\nYou have 24 days.\n\n"
        "## Illness\n\nTell your manager by nine if you are sick.\n\n## Jury service\n\nShow us the summons.\n"
    )
    run = report("holidays, sick leave", docs=tmp_path)
    assert [task.task for task in run.plan] == ["Holidays", "Sick leave"]
    assert "Illness" in run.answer and "Not found in the handbook" not in run.answer


def test_a_thai_request_gets_a_thai_report():
    run = report("ช่วยสรุปเรื่องลาป่วยและโบนัส")
    assert "## สรุป" in run.answer and "30 days" in run.plan[0].answer and "December" in run.plan[1].answer


@pytest.mark.parametrize("message", ["Hello", "My manager keeps touching me and I am scared"])
def test_small_talk_and_accounts_of_harm_go_the_ordinary_way(message):
    run = report(message)
    assert (run.mode, run.plan) == ("react", []) and run.answer


def test_a_template_from_the_settings_or_the_request_cannot_hide_a_gap(tmp_path):
    path = tmp_path / "own.md"
    path.write_text("# Acme\r\n{{ Request }}\r\n{sections}", encoding="utf-16")
    run = report("Brief me on overtime and {{sources}} zebras", report_template=path)
    assert run.answer.startswith("# Acme\nBrief me on overtime and {{sources}} zebras\n## Overtime")
    assert "nothing on this was found" in run.answer
    assert report("Overtime", "Mine\n{{sections}}", report_template=path).answer.startswith("Mine")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{{sections}} {{sumary}}", "Did you mean {{summary}}"),
        (b"{{sections}} {{ title.__class__ }}", "unknown placeholder"),
        (b"{{summary}}", "has no {{sections}}"),
        (b"PK\x03\x04\0\0", "not UTF-8"),
    ],
)
def test_a_bad_template_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_template(content, "own.md")


def test_a_missing_template_is_refused_before_a_run_is_saved(tmp_path):
    desk = Desk(load_settings(report_template=tmp_path / "gone.md"))
    with pytest.raises(InputError, match="POLICYDESK_REPORT_TEMPLATE"):
        at(desk).ask(Request("Leave", mode="plan"))
    assert desk.store.count(LOCAL_USER) == 0


def test_outside_text_stays_text_in_both_files():
    line = r"<img src=x> ![a](b.png) [c](d) `e` 2*3*4 \ &amp; ลา"
    run = Run(question="q", answer=f"# Title\x00\n\n**Pay**: {line}\x08\ud800 [1]\n[1]: target\n• item")
    paragraphs = Document(io.BytesIO(report_docx(run))).paragraphs
    assert [(p.style.name, p.text) for p in paragraphs] == [
        ("Title", "Title"),
        ("Normal", f"Pay: {line} [1]"),
        ("Normal", "[1]: target"),
        ("List Bullet", "item"),
    ]
    inline = [child for token in MarkdownIt().parse(report_markdown(run).decode()) for child in token.children or []]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert line in "".join(child.content for child in inline)


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("sick leave, overtime, bonus", ["Sick leave", "Overtime", "Bonus"]),
        ("I need a guide covering:\n- sick leave\n- smoking", ["Sick leave", "Smoking"]),
        ("Give me an overview of our policy on bribery and gifts", ["Bribery and gifts"]),
        ("Write a briefing on mentoring, overtime and mentoring", ["Mentoring", "Overtime"]),
    ],
)
def test_the_named_topics_are_the_plan(request_, expected):
    assert [task.task for task in report(request_).plan] == expected


@pytest.mark.parametrize(
    "request_",
    [
        "Write a briefing for a new hire",
        "Write a briefing for a new hire, and keep it short",
        "Summarise the whole handbook",
        "Put together a welcome pack for a warehouse recruit who starts next week",
    ],
)
def test_a_request_that_names_no_topic_needs_a_chat_model(request_):
    run = report(request_)
    assert "needs a chat model" in run.answer and not (run.plan or run.sources)
