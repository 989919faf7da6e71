from docx import Document
from playwright.sync_api import expect

from tests.support.browser import ask, click, open_steps, panels, press, settle, visit

REQUEST = "Write a briefing for new managers on leave, remote work and reviews"


def test_a_three_topic_report_is_offered_planned_and_downloaded(serve, page):
    visit(page, serve().url)
    ask(page, REQUEST)
    press(page, "Make it a report")
    report = page.locator(".pd-report")
    expect(report.locator("h3")).to_have_text(
        ["Summary", "Leave", "Remote work", "Performance reviews", "What the handbook may not cover", "Sources"]
    )
    expect(report.locator(".pd-sources summary")).to_contain_text(["[1]", "[2]", "[3]"])
    settle(page)
    open_steps(page)
    expect(page.get_by_text("Plan · 3 of 3 tasks done")).to_be_visible()
    settle(page)
    task = page.locator('[class*="st-key-task-"]').nth(1)
    click(task.locator("summary").first)
    for name in ("Thought", "Action", "Observation"):
        expect(task.locator(panels(page, name)).first).to_be_visible()
    with page.expect_download() as word:
        press(page, "Download as Word")
    with word.value.path().open("rb") as file:
        assert any("2 days a week" in paragraph.text for paragraph in Document(file).paragraphs)
    with page.expect_download() as markdown:
        press(page, "Download as Markdown")
    assert "## Remote work" in markdown.value.path().read_text("utf-8")

    def upload(text):
        page.locator('[data-testid="stPopoverBody"] input[type=file]').set_input_files(
            {"name": "own.md", "mimeType": "text/markdown", "buffer": text}
        )

    click(page.get_by_text("Report", exact=True))
    press(page, "Template")
    upload(b"{{sektions}}")
    expect(page.get_by_text("unknown placeholder")).to_be_visible()
    upload(b"# Our own layout\n{{sections}}")
    expect(page.get_by_role("button", name="Stop using my template")).to_be_visible()
    page.keyboard.press("Escape")
    expect(ask(page, "Sick leave and overtime")).to_contain_text("Our own layout")
    expect(page.get_by_text("Planned 2 tasks")).to_be_visible()
    expect(page.get_by_placeholder("Ask a follow-up")).to_be_visible()
