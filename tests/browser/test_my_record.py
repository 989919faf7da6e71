from playwright.sync_api import expect

from tests.support.browser import ask, click, press, settle, visit

ASKER, HR = "asker@example.com", "hr@example.com"
SHEET = f"Login,Leave left,Rating\n{ASKER},11.75,<b>poor</b>\ncolleague@example.com,3.25,good\n"


def upload(page, content):
    press(page, "Import")
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": content.encode()}
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(file)


def choose(page, column, role):
    (box := page.get_by_role("combobox", name=f"“{column}” holds")).wait_for()
    settle(page)
    click(box)
    click(page.get_by_role("option", name=role))


def test_hr_imports_the_sheet_and_an_employee_is_shown_their_own_row(serve, new_page):
    app = serve(
        '--server.trustedUserHeaders={"X-Forwarded-Email": "email"}',
        POLICYDESK_BEHIND_PROXY="on",
        POLICYDESK_HR_EMAILS=HR,
    )

    def opened(email, path):
        (page := new_page()).context.set_extra_http_headers({"X-Forwarded-Email": email})
        visit(page, f"{app.url}/{path}")
        return page

    hr = opened(HR, "people")
    upload(hr, SHEET)
    expect(hr.get_by_text("No header was found for the e-mail addresses")).to_be_visible()
    choose(hr, "Login", "The address")
    expect(hr.get_by_role("cell", name="<b>poor</b>")).to_be_visible()
    choose(hr, "Rating", "ignore it")
    expect(hr.get_by_role("cell", name="poor")).to_have_count(0)
    press(hr, "Import 2 records")
    expect(hr.get_by_text("2 records, as of")).to_be_visible()
    expect(hr.get_by_label("Leave left")).not_to_be_checked()
    expect(hr.get_by_role("dialog")).to_have_count(0)
    click(hr.get_by_text("Leave left"))
    expect(hr.get_by_label("Leave left")).to_be_checked()

    asker = opened(ASKER, "people")
    expect(asker.get_by_text("This is for HR only.")).to_be_visible()
    visit(asker, app.url)
    card = ask(asker, "How much leave do I have left, and can I carry it over?")
    expect(card.get_by_role("listitem").first).to_have_text("Leave left: 11.75")
    expect(card).to_contain_text("carry over up to 5")
    expect(card).not_to_contain_text("poor")

    click(hr.get_by_role("link", name="Privacy"))
    expect(hr.get_by_role("row").filter(has_text="let a column go to a hosted model")).to_contain_text("Leave left")

    click(hr.get_by_role("link", name="Approved answers"))  # whose preview is the same
    expect(hr.get_by_role("heading", name="Approved answers")).to_be_visible()
    upload(hr, "question,Ruling\nIs tea free?,Yes.")
    choose(hr, "Ruling", "The answer")
    press(hr, "Import 1 answer")
    expect(hr.get_by_text("Imported 1 answer.")).to_be_visible()
