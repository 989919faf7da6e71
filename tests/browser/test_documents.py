from playwright.sync_api import expect

from tests.support.browser import ask, click, press, visit
from tests.support.office import word_file


def test_upload_a_word_file_ask_about_it_and_open_the_citation(serve, page, tmp_path):
    original = word_file("Bicycle loan", "The company lends up to 9,000 baht for a bicycle.")
    (tmp_path / "Bicycles.docx").write_bytes(original)
    (tmp_path / "Broken.docx").write_bytes(original[:200])
    visit(page, f"{serve().url}/documents")
    page.locator("input[type=file]").set_input_files([tmp_path / "Bicycles.docx", tmp_path / "Broken.docx"])
    expect(page.get_by_text("1 file saved and in use.")).to_be_visible()
    expect(page.get_by_text("Broken.docx was not added.")).to_be_visible()
    expect(page.get_by_text("made-up company")).to_have_count(0)

    press(page, "Bicycles.docx")
    expect(page.locator(".pd-passage")).to_contain_text("9,000 baht")
    page.get_by_role("combobox", name="Applies to").fill("Bangkok office")
    click(page.get_by_text("Add: Bangkok office"))
    expect(page.locator(".stMarkdownBadge", has_text="Bangkok office")).to_be_visible()

    click(page.get_by_role("link", name="Ask"))
    click(page.get_by_role("radio", name="Bangkok office"))
    card = ask(page, "How much does the company lend for a bicycle?")
    expect(card).to_contain_text("9,000 baht")
    expect(card.locator(".pd-sources .pd-label")).to_have_text("Bangkok office")
    click(card.locator(".pd-cite").first)
    with page.context.expect_page() as opened:
        click(page.locator(".st-key-reader").get_by_role("link", name="Open the original"))
    with opened.value.expect_download() as download:
        click(opened.value.get_by_role("button", name="Download the original"))
    assert download.value.path().read_bytes() == original
