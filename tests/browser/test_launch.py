from playwright.sync_api import expect

from tests.support.browser import ask, click, press, settle, visit

DRESS = "Is there a dress code?"
FILES = {
    "dress.md": "# Dress code\n\nThe dress code is smart casual.",
    "pay.md": "# Pay day\n\nPay day is the 25th.",
    "canada.md": "# Parking (Canadian employees)\n\nThere are 4 spaces.",
    "leave.md": "# Annual leave\n\nhttps://wiki.example.com/leave",
}


def test_a_first_day_from_the_upload_to_the_weekly_check(serve, page):
    visit(page, f"{serve().url}/documents")
    files = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in FILES.items()]
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_text("4 files saved and in use.")).to_be_visible()
    settle(page)
    press(page, "See what to put right")
    expect(page.locator(".pd-headline")).to_have_text("4 things to put right")
    expect(page.locator(".st-key-check-link_only")).to_contain_text("leave.md")
    settle(page)
    press(page, "Label it")
    press(page, "Save the label")
    expect(page.locator(".pd-headline")).to_have_text("3 things to put right")
    settle(page)

    click(page.get_by_role("tab", name="Common questions"))
    card = page.locator('[class*="st-key-common-"]').filter(has_text=DRESS)
    expect(card).to_contain_text("smart casual")
    expect(page.get_by_test_id("stProgress")).to_have_count(0)
    settle(page)
    press(card, "Approve")
    expect(page.get_by_text("Approved (1)")).to_be_visible()
    settle(page)

    click(page.get_by_role("link", name="Documents"))
    press(page, "See what to put right")  # whichever tab was last open
    expect(page.locator(".pd-headline")).to_have_text("3 things to put right")
    settle(page)

    click(page.get_by_role("link", name="Ask"))
    expect(ask(page, DRESS)).to_contain_text("Approved by HR")
    click(page.get_by_role("link", name="Insights"))
    press(page, "Check them")
    expect(page.locator(".pd-asked")).to_contain_text(DRESS)
    settle(page)
    press(page, "Wrong")
    expect(page.locator(".pd-tile")).to_contain_text("0 of 1, likely 0% to 79%")
    expect(page.get_by_role("button", name="Add to the test list")).to_be_visible()
