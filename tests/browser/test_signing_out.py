import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from agent.desk import Desk
from agent.settings import load_settings
from tests.support.browser import ask, click, press, settle, visit
from tests.support.desks import at
from tests.support.servers import free_port
from tests.support.sign_in import provider, recipe, use_secrets

QUESTION, HR = "How long is maternity leave?", "hr@example.com"


@pytest.fixture
def signed_in(serve, page):
    """HR's first tab, on an app set up by the manual's recipe for Okta."""
    with provider({"email": HR, "groups": ["People Team"]}) as provider_url:
        port = free_port()
        secrets = recipe("Okta")[0].replace("https://example.okta.com/oauth2/default", provider_url)
        use_secrets(secrets.replace("https://hr.example.com", f"http://127.0.0.1:{port}"))
        page.route("**/pico*.css", lambda route: route.abort())  # the provider's page wants an outside stylesheet
        visit(page, serve(port=port).url)
        sign_in(page)
        yield page


def sign_in(page):
    press(page, "Sign in")
    page.wait_for_url(re.compile("scope=openid.email.profile"))
    press(page, HR)
    expect(page.get_by_text(f"{HR} · HR")).to_be_visible()


def beside(page, address):
    tab = page.context.new_page()
    visit(tab, address)
    expect(tab.get_by_text(f"{HR} · HR")).to_be_visible()
    settle(tab)
    return tab


def expect_signed_out(page, why=""):
    expect(page.get_by_role("heading", name="Sign in to Policy Desk")).to_be_visible()
    expect(page.get_by_text(QUESTION)).to_have_count(0)
    expect(page.locator("body")).to_contain_text(why)


def test_signing_out_ends_every_tab(signed_in, new_page):
    ask(signed_in, QUESTION)
    click(signed_in.get_by_role("link", name="Run history"))
    press(signed_in, QUESTION)
    signed_in.wait_for_url("**run=**")
    second = beside(signed_in, signed_in.url)

    # Tabs that the browser does not tell, so that only the server can stop them.
    untold = new_page()
    untold.context.add_cookies(signed_in.context.cookies())
    in_dialog, pressing, downloading = (beside(untold, signed_in.url) for _ in range(3))
    press(in_dialog, "Compare")
    in_dialog.get_by_label("Find the other run").fill("leave")
    press(downloading, "Export")
    download = downloading.get_by_test_id("stDownloadButton").get_by_role("button").filter(visible=True).first
    with downloading.expect_download():
        click(download)

    press(signed_in, "Sign out")
    expect_signed_out(second)
    in_dialog.get_by_label("Find the other run").press("Enter")
    expect_signed_out(in_dialog, "You have signed out")
    click(pressing.get_by_test_id("stFeedback").get_by_role("radio").first)
    expect_signed_out(pressing, "You have signed out")
    downloads = []
    downloading.on("download", lambda file: downloads.append(file))
    click(download)
    expect_signed_out(downloading, "You have signed out")
    visit(signed_in, second.url)
    sign_in(signed_in)
    assert not downloads


def test_idle_tabs_end_with_the_longest_session(signed_in):
    ask(signed_in, QUESTION)
    second = beside(signed_in, signed_in.url)
    click(second.get_by_role("link", name="Your sign-in"))
    expect(second.get_by_text("at most 12 hours")).to_be_visible()
    secrets = Path(".streamlit/secrets.toml").read_text()
    use_secrets(f"POLICYDESK_SESSION_HOURS = 0.0001\n{secrets}")
    for tab in (signed_in, second):
        tab.evaluate("const real = Date.now; Date.now = () => real() + 12 * 3600 * 1000; 0")
        expect_signed_out(tab, "Yours has ended")


def test_a_download_works_for_its_asker_until_the_run_is_deleted(signed_in, new_page):
    ask(signed_in, QUESTION)
    tab = beside(signed_in, signed_in.url)
    click(tab.get_by_role("link", name="Run history"))
    press(tab, QUESTION)
    expect(tab.get_by_role("button", name="Continue in chat")).to_be_visible()
    settle(tab)
    press(tab, "Export")
    button = tab.get_by_role("button", name="Web page")
    with tab.expect_download() as pressed:
        click(button)
    assert QUESTION in Path(pressed.value.path()).read_text("utf-8")
    address = pressed.value.url
    for _ in range(2):  # on a busy server, other pages are drawn before the browser has asked for the file
        visit(signed_in)
    assert new_page().request.get(address).status == 403
    assert QUESTION in tab.request.get(address).text()

    runs = at(Desk(load_settings())).runs
    runs.delete([run.id for run in runs.all()])
    assert "There is no such run" in tab.request.get(address).text()
    click(button)
    expect(tab.get_by_text("There is no such run").first).to_be_visible()
