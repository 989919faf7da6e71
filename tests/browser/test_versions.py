import zipfile

from playwright.sync_api import expect

from agent.desk import Desk
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from tests.support.browser import click, settle, visit


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def edition(year, days):
    return text_file("Study.md", f"# Study leave\n\nEffective 1 January {year}\n\nYou get {days} days of study leave.")


def drop(page, *files):
    settle(page)
    page.locator("input[type=file]").set_input_files(list(files))


def press(page, name):
    settle(page)
    page.get_by_role("button", name=name).filter(visible=True).first.dblclick()
    settle(page)


def open_menu(page, name):
    settle(page)
    click(page.get_by_test_id("stPopoverButton").filter(has_text=name).first)


def test_editions_a_correction_an_undo_and_a_page_that_is_out_of_date(serve, page, new_page):
    url = f"{serve().url}/documents"
    visit(page, url)
    drop(page, edition(2023, 8))
    expect(page.get_by_text("1 file saved and in use.")).to_be_visible()
    drop(page, edition(2019, 3))
    press(page, "New version")
    expect(page.get_by_text("filed by its date")).to_contain_text("today: Study.md (effective 1 January 2023)")
    drop(page, edition(2023, 9))
    press(page, "New version")
    press(page, "This is a correction")
    expect(page.get_by_text("It corrects Study.md")).to_be_visible()

    other = new_page()
    visit(other, f"{url}?file=Study.md")
    open_menu(other, "Remove")
    open_menu(page, "Undo")
    press(page, "Undo the upload of Study.md")
    expect(page.get_by_text("this upload has been undone")).to_be_visible()
    drop(page, edition(2024, 10))
    press(page, "New version")
    expect(page.get_by_text("It replaces Study.md")).to_be_visible()
    click(other.get_by_role("button", name="Remove Study.md", exact=True))
    expect(other.get_by_text("so nothing was done").first).to_be_visible()

    visit(other)
    open_menu(other, "Undo the replacement")
    press(other, "Undo the upload of Study.md")
    expect(other.get_by_text("You get 8 days")).to_be_visible()
    settle(other)
    click(other.get_by_test_id("stPopoverButton").filter(has_text="Remove").last)
    press(other, "Remove Study.md (1 January 2019")
    expect(other.get_by_text("Earlier versions")).to_have_count(0)
    open_menu(other, "Remove")
    press(other, "Remove Study.md")
    expect(other.get_by_text("made-up company")).to_be_visible()
    actions = [entry.action for entry in Desk(load_settings()).store.audit.entries(LOCAL_USER)]
    assert actions[:5] == [
        "removed a document",
        "removed an earlier version",
        "undid an upload",
        "replaced a document",
        "undid an upload",
    ]
    click(other.get_by_text("Recently removed (4)"))
    click(other.get_by_role("button", name="Restore", exact=True).first)
    expect(other.get_by_text("In force from 1 January 2023")).to_be_visible()

    drop(other, text_file("study.md", "# Study leave\n\nIssued 6 May 2021\n\nYou get 2 days of study leave."))
    press(other, "New version")
    expect(other.get_by_text("1 question for you")).to_be_visible()
    press(other, "It is the newest")
    expect(other.get_by_text("In force today: this one")).to_be_visible()


def test_a_batch_finishes_while_hr_is_away_and_an_original_shows_its_text(serve, page, tmp_path):
    url = serve().url
    with zipfile.ZipFile(tmp_path / "Oslo.zip", "w") as archive:
        for number in range(150):
            archive.writestr(f"{number}.md", f"Rule {number} applies.\n\n" * 20)
        archive.writestr("Study.md", "You get 4 days of study leave.")
        archive.writestr("NOTES", "Text.")
    packed = text_file("Oslo.zip", "") | {"buffer": (tmp_path / "Oslo.zip").read_bytes()}
    visit(page, f"{url}/documents")
    drop(page, edition(2023, 8), packed, text_file("~$Study.docx", "owner"))
    expect(page.get_by_text("You can leave this page").or_(page.get_by_text("files saved")).first).to_be_visible()
    visit(page, f"{url}/history")
    click(page.get_by_role("link", name="Documents").first)
    expect(page.get_by_text("151 files saved and in use.")).to_be_visible()
    expect(page.get_by_text("NOTES (from Oslo.zip) was not added.")).to_be_visible()
    expect(page.get_by_text("It is a lock file")).to_be_visible()
    press(page, "Keep both")
    expect(page.get_by_text("152 files saved and in use.")).to_be_visible()
    visit(page, f"{url}/original?file=Study (Oslo).md")
    expect(page.locator(".pd-passage")).to_contain_text("You get 4 days")


def test_hr_undoes_an_ending_in_a_folder_and_an_open_original_is_refused_once_hr_only(serve, new_page, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "Old.md").write_text("# Gym Policy\n\nThe gym subsidy is $20.")
    (tmp_path / "docs" / "New.md").write_text("Effective 1 May 2023\n\nThis policy replaces the Gym Policy.")
    settings = {"POLICYDESK_BEHIND_PROXY": "on", "POLICYDESK_HR_EMAILS": "hr@example.com", "POLICYDESK_DOCS": "docs"}
    url = serve('--server.trustedUserHeaders={"X-Forwarded-Email": "email"}', **settings).url
    hr, employee, downloads = new_page(), new_page(), []
    hr.context.set_extra_http_headers({"X-Forwarded-Email": "hr@example.com"})
    employee.context.set_extra_http_headers({"X-Forwarded-Email": "employee@example.com"})
    visit(hr, f"{url}/documents")
    press(hr, "Yes, end it on 30 April 2023")
    expect(hr.get_by_text("Ended 30 April 2023")).to_be_visible()
    press(hr, "Undo: keep it in force")
    expect(hr.get_by_text("HR keeps it in force")).to_be_visible()

    visit(employee, f"{url}/original?file=Old.md")
    expect(employee.locator(".pd-passage")).to_contain_text("$20")
    settle(employee)
    with employee.expect_download() as first:
        click(employee.get_by_role("button", name="Download the original"))
    assert "$20" in employee.request.get(first.value.url).text()  # Chromium itself leaves out the added header
    employee.on("download", lambda download: downloads.append(download))
    click(hr.get_by_role("button", name="Old.md"))
    click(hr.get_by_test_id("stCheckbox").get_by_text("HR only"))
    expect(hr.locator(".stMarkdownBadge", has_text="HR only")).to_be_visible()  # drawn from what is stored
    assert employee.request.get(first.value.url).status == 404
    click(employee.get_by_role("button", name="Download the original"))
    expect(employee.get_by_text("no longer among the documents").first).to_be_visible()
    expect(employee.locator(".pd-passage")).to_have_count(0)
    settle(employee)
    assert not downloads
