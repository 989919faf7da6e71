from playwright.sync_api import expect

from tests.support.browser import ask, free_port
from tests.support.sign_in import provider, write_secrets

QUESTION = "How long is maternity leave?"
ASKER, COLLEAGUE, HR, OUTSIDER = "asker@example.com", "colleague@example.com", "hr@example.com", "x@example.org"


def test_people_see_their_own_runs_and_hr_sees_all(serve, new_page):
    def signed_in(email, link):
        page = new_page()
        page.route("**/pico*.css", lambda route: route.abort())  # the provider's page wants an outside stylesheet
        page.goto(link)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name=email).first.click()
        return page

    people = [{"email": email} for email in (ASKER, COLLEAGUE, OUTSIDER)]
    with provider(*people, {"email": HR, "groups": ["People Team"]}) as provider_url:
        port = free_port()
        write_secrets(port, provider_url)
        app = serve(port=port, POLICYDESK_HR_GROUPS="People Team", POLICYDESK_ALLOWED_DOMAINS="example.com")

        asker = signed_in(ASKER, app.url)
        expect(asker.get_by_text(f"{ASKER} · Employee")).to_be_visible()
        asker.get_by_text("Privacy, model and documents").click()
        expect(asker.get_by_text("You and HR")).to_be_visible()
        expect(asker.get_by_role("link", name="Documents")).to_have_count(0)
        expect(asker.get_by_role("button", name="Connect a model")).to_have_count(0)
        ask(asker, QUESTION)
        chat_link = asker.url
        asker.get_by_role("link", name="Run history").click()
        asker.get_by_role("button", name=QUESTION).click()
        asker.wait_for_url("**run=**")
        run_link = asker.url

        colleague = signed_in(COLLEAGUE, run_link)
        expect(colleague.get_by_text("There is no such run.")).to_be_visible()
        colleague.goto(chat_link)
        expect(colleague.locator(".pd-welcome")).to_contain_text("What would you like to know?")
        colleague.goto(f"{app.url}/insights")
        expect(colleague.get_by_text("This is for HR only.")).to_be_visible()

        hr = signed_in(HR, run_link)  # the link survives signing in
        expect(hr.locator(".pd-question")).to_have_text(QUESTION)
        hr.get_by_role("link", name="Privacy").click()
        expect(hr.get_by_role("row").filter(has_text="opened a run")).to_contain_text(ASKER)

        expect(signed_in(OUTSIDER, app.url).get_by_text("may not use this app")).to_be_visible()


def test_behind_a_proxy_the_header_says_who_is_asking(serve, page):
    app = serve('--server.trustedUserHeaders={"X-Forwarded-Email": "email"}', POLICYDESK_BEHIND_PROXY="on")
    page.goto(app.url)
    expect(page.get_by_text("did not say who you are")).to_be_visible()
    page.context.set_extra_http_headers({"X-Forwarded-Email": ASKER})
    page.reload()
    expect(page.get_by_text(f"{ASKER} · Employee")).to_be_visible()
