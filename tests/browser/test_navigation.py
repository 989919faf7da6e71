from playwright.sync_api import expect

from agent.desk import Desk
from agent.records import Run
from agent.settings import load_settings
from agent.viewer import Viewer
from tests.support.browser import ask, click, press, settle, visit

QUESTION = "How long is maternity leave?"


def test_the_link_to_the_open_page_leads_back_from_a_run_or_a_file(serve, page):
    visit(page, serve().url)
    ask(page, QUESTION)
    page.evaluate("window.neverReloaded = true")
    for name in ("Run history", "Documents"):
        link, title = page.get_by_role("link", name=name), page.get_by_role("heading", name=name, exact=True)
        click(link)
        expect(title).to_be_visible()
        settle(page)
        click(page.locator('[class*="st-key-open-"] button').first)
        expect(title).to_have_count(0)
        settle(page)
        click(link)
        expect(title).to_be_visible()
        assert "chat=" in page.url and "run=" not in page.url and "file=" not in page.url
    assert page.evaluate("window.neverReloaded")


def test_a_run_opens_at_its_top_and_its_askers_address_copies_cleanly(serve, page):
    store = Desk(load_settings()).store
    for number in range(20):
        answer = "\n\n".join(["A long answer."] * 60)
        store.add(Viewer("ann@example.com"), Run(question=f"Question {number}", answer=answer, outcome="answered"))
    page.context.grant_permissions(["clipboard-read"])
    visit(page, f"{serve().url}/history")
    press(page, "Question 0")
    asker = page.get_by_text("asked by")
    expect(asker).to_be_in_viewport()
    settle(page)
    asker.select_text()
    page.keyboard.press("ControlOrMeta+c")
    assert page.evaluate("navigator.clipboard.readText()").strip().endswith("asked by ann@example.com")
