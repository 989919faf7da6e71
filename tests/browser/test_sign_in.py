from playwright.sync_api import expect

from tests.support.browser import ask, click, press, sign_in, visit
from tests.support.servers import free_port
from tests.support.sign_in import provider, write_secrets

QUESTION = "How long is maternity leave?"
ASKER, COLLEAGUE, HR, OUTSIDER = "asker@example.com", "colleague@example.com", "hr@example.com", "x@example.org"


def test_people_see_their_own_runs_and_hr_sees_all(serve, new_page):
    people = [{"email": email} for email in (ASKER, COLLEAGUE, OUTSIDER)]
    with provider(*people, {"email": HR, "groups": ["People Team"]}) as provider_url:
        port = free_port()
        write_secrets(port, provider_url)
        app = serve(port=port, POLICYDESK_HR_GROUPS="People Team", POLICYDESK_ALLOWED_DOMAINS="example.com")

        asker = sign_in(new_page(), app.url, ASKER)
        expect(asker.get_by_text(f"{ASKER} · Employee")).to_be_visible()
        click(asker.get_by_text("Privacy, model and documents"))
        expect(asker.get_by_text("You and HR")).to_be_visible()
        expect(asker.get_by_role("link", name="Documents")).to_have_count(0)
        expect(asker.get_by_role("button", name="Connect a model")).to_have_count(0)
        ask(asker, QUESTION)
        chat_link = asker.url
        click(asker.get_by_role("link", name="Run history"))
        press(asker, QUESTION)
        asker.wait_for_url("**run=**")
        run_link = asker.url

        colleague = sign_in(new_page(), run_link, COLLEAGUE)
        expect(colleague.get_by_text("There is no such run.")).to_be_visible()
        visit(colleague, chat_link)
        expect(colleague.locator(".pd-welcome")).to_contain_text("What would you like to know?")
        visit(colleague, f"{app.url}/insights")
        expect(colleague.get_by_text("This is for HR only.")).to_be_visible()

        hr = sign_in(new_page(), run_link, HR)  # the link survives signing in
        expect(hr.locator(".pd-question")).to_have_text(QUESTION)
        click(hr.get_by_role("link", name="Privacy"))
        expect(hr.get_by_role("row").filter(has_text="opened a run")).to_contain_text(ASKER)

        expect(sign_in(new_page(), app.url, OUTSIDER).get_by_text("may not use this app")).to_be_visible()


def test_behind_a_proxy_the_header_says_who_is_asking(serve, page):
    app = serve('--server.trustedUserHeaders={"X-Forwarded-Email": "email"}', POLICYDESK_BEHIND_PROXY="on")
    visit(page, app.url)
    expect(page.get_by_text("did not say who you are")).to_be_visible()
    page.context.set_extra_http_headers({"X-Forwarded-Email": ASKER})
    visit(page)
    expect(page.get_by_text(f"{ASKER} · Employee")).to_be_visible()
