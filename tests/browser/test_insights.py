from playwright.sync_api import expect

from tests.support.browser import ask, click, press, visit
from tests.support.insights import LEAVE, QUESTION


def test_ask_replace_the_policy_find_the_stale_answer_and_ask_again(serve, page, tmp_path):
    def upload(text, answer=None):
        (tmp_path / "Leave.md").write_text(text)
        click(page.get_by_role("link", name="Documents").first)
        page.locator("input[type=file]").set_input_files(tmp_path / "Leave.md")
        if answer:
            press(page, answer)
        expect(page.get_by_text("1 file saved and in use.")).to_be_visible()

    visit(page, serve().url)
    upload(LEAVE)
    click(page.get_by_role("link", name="Ask"))
    expect(ask(page, QUESTION)).to_contain_text("15 days")
    upload(LEAVE.replace("15", "20"), "New version")

    click(page.get_by_role("link", name="Insights"))
    click(page.locator(".pd-ranks a", has_text="Annual leave"))
    expect(page.get_by_text("Citing one section")).to_be_visible()
    expect(page.get_by_text("1 run, newest first")).to_be_visible()

    click(page.get_by_role("link", name="Insights"))
    click(page.get_by_role("tab", name="Stale answers"))
    expect(page.locator(".pd-then-now del")).to_have_text("15")
    expect(page.locator(".pd-then-now ins")).to_have_text("20")
    with page.expect_download() as download:
        press(page, "Export CSV")
    assert "20 days" in download.value.path().read_text("utf-8-sig")
    press(page, "Ask again")
    press(page, "Ask and compare")
    expect(page.locator(".pd-answers")).to_contain_text("20 days")
