import shutil

from playwright.sync_api import expect

from agent.handbook.sources import SAMPLE
from tests.support.browser import ask, click, press, settle, visit
from tests.support.webdav import WebDav, needs_rclone


@needs_rclone
def test_hr_syncs_reviews_a_new_file_and_is_told_of_a_failure(serve, page, tmp_path):
    source = shutil.copytree(SAMPLE, tmp_path / "drive")
    with WebDav(source) as server:
        visit(page, serve(POLICYDESK_SYNC_FROM=server.source).url + "/documents")
        expect(page.get_by_text("Last synced").first).to_be_visible()
        expect(page.get_by_text("permissions are not carried over")).to_have_count(1)  # two while it is redrawn
        settle(page)
        click(page.get_by_text("Hold new files until"))
        (source / "parking.md").write_text("# Parking\n\nStaff parking costs 500 baht a month.\n")
        press(page, "Sync now")
        expect(page.get_by_text("1 new file to review")).to_be_visible()
        press(page, "Open to everyone")
        expect(page.get_by_text("1 new file to review")).to_have_count(0)
    press(page, "Sync now")
    expect(page.get_by_text("The last good copy stays in use.")).to_be_visible()
    click(page.get_by_role("link", name="Ask").first)
    expect(ask(page, "How much does staff parking cost?")).to_contain_text("500 baht")
    expect(page.get_by_role("link", name="The last sync failed")).to_be_visible()
