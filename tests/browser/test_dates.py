from playwright.sync_api import expect

from tests.support.browser import ask, click, press, type_day, visit

HOW_LONG = "How many weeks of parental leave do I get?"


def test_a_date_settles_a_conflict_and_the_past_keeps_its_rule(serve, page, tmp_path):
    (tmp_path / "docs").mkdir()
    for name, day, weeks in (("policy.md", "1 January 2020", 12), ("change.md", "03/04/2024", 16)):
        text = f"Effective {day}\n\n# Parental leave\n\nYou get {weeks} weeks of parental leave."
        (tmp_path / "docs" / name).write_text(text)
    visit(page, serve(POLICYDESK_DOCS=str(tmp_path / "docs")).url)
    sides = ask(page, HOW_LONG).locator(".pd-sides > div")
    expect(sides.filter(has_text="policy.md")).to_contain_text("from 1 January 2020")
    expect(sides.filter(has_text="change.md")).to_contain_text("16 weeks")

    click(page.get_by_role("link", name="Documents").first)
    press(page, "change.md")
    expect(page.get_by_text("it could be 3 April 2024 or 4 March 2024")).to_be_visible()
    type_day(page, "Effective from", "2024-04-03")
    press(page, "Save dates")
    expect(page.get_by_text("Set by HR")).to_be_visible()

    click(page.get_by_role("link", name="Ask"))
    card = ask(page, HOW_LONG)
    expect(card.locator("p").first).to_contain_text("16 weeks")
    expect(card).to_contain_text("Effective 3 April 2024")
    expect(card.locator(".pd-sides")).to_have_count(0)

    press(page, "As of today")
    type_day(page, "Answer with the rules in force on", "2024-04-02")
    click(page.get_by_test_id("stChatInputTextArea"))
    expect(page.get_by_role("button", name="As of 2 April 2024")).to_be_visible()
    page.keyboard.press("Escape")
    card = ask(page, HOW_LONG)
    expect(card.locator("p").first).to_contain_text("12 weeks")
    expect(card).to_contain_text("Coming rule (from 3 April 2024)")
