from playwright.sync_api import expect

from tests.support.browser import click, press, settle, type_day, visit


def test_search_read_go_back_and_ask_about_a_section_without_a_reload(serve, page):
    page.set_viewport_size({"width": 1280, "height": 600})
    visit(page, f"{serve().url}/handbook")
    search = page.get_by_placeholder("Search the handbook")
    search.fill("maternity")
    page.evaluate("window.neverReloaded = true")
    search.press("Enter")
    click(page.locator(".pd-hits a").first)
    expect(page.get_by_role("heading", name="Maternity leave")).to_be_in_viewport()
    settle(page)
    page.go_back()
    settle(page)
    click(page.locator(".pd-hits a").first)
    click(page.locator(".pd-contents").get_by_role("link", name="Annual leave"))
    expect(page.locator(".pd-wanted h2", has_text="Annual leave")).to_be_in_viewport()
    settle(page)
    press(page, "Ask about this section")
    page.get_by_label("Your question").fill("How many unused days may I carry over?")
    page.get_by_label("Your question").press("Enter")
    expect(page.locator(".pd-answer")).to_contain_text("up to 5 unused days")
    assert page.evaluate("window.neverReloaded")


def test_hr_labels_files_together_and_reviews_one_that_is_overdue(serve, page):
    visit(page, f"{serve().url}/documents")
    rows = page.locator('[class*="st-key-file-row-"]')
    for number in (0, 1):
        click(rows.nth(number).locator("label"))
        expect(page.get_by_text(f"{number + 1} of 6 chosen")).to_be_visible()
        settle(page)
    click(page.get_by_test_id("stPopoverButton").filter(has_text="Applies to"))
    page.get_by_role("combobox", name="Offices or groups").fill("Oslo")
    click(page.get_by_text("Add: Oslo"))
    click(page.get_by_test_id("stPopoverBody").get_by_text("Offices or groups"))
    press(page, "Make 2 files apply to Oslo")
    expect(rows.filter(has_text="Oslo")).to_have_count(2)
    settle(page)
    press(page, "Owner and review")
    type_day(page, "Review by", "2020-03-01")
    page.get_by_placeholder("A person or a team").fill("Payroll")
    page.get_by_placeholder("A person or a team").press("Enter")
    expect(rows.filter(has_text="Payroll").filter(has_text="was due 1 March 2020")).to_have_count(2)

    click(page.get_by_role("link", name="Insights"))
    expect(page.get_by_text("2 policies are overdue for review.")).to_be_visible()
    settle(page)
    click(page.locator('[class*="st-key-to-do-overdue"] button'))
    expect(rows).to_have_count(2)
    settle(page)
    press(page, "Owner and review")
    press(page, "Reviewed: due again in a year")
    expect(page.get_by_text("No file matches.")).to_be_visible()
