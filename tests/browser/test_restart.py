"""Tabs that outlive their session, and tabs of two people."""

from playwright.sync_api import expect

from agent.records import Run, new_id
from agent.viewer import LOCAL_USER, Viewer
from tests.support.browser import ask, click, option, settle, sign_in, submit, visit
from tests.support.desks import at
from tests.support.insights import LEAVE, QUESTION, desk_on
from tests.support.servers import free_port
from tests.support.sign_in import provider, write_secrets
from tests.support.waiting import until

ANN = "ann@example.com"


def restart(server, *pages):
    """Returns as soon as they have reconnected, when the new server has yet to draw anything."""
    server.kill()
    for page in pages:
        page.locator('[data-testid="stApp"]:not([data-test-connection-state="CONNECTED"])').wait_for()
    server.start()
    for page in pages:
        page.locator('[data-test-connection-state="CONNECTED"]').wait_for()


def press(page, name):
    click(page.get_by_role("button", name=name).last)


def test_the_first_press_after_a_restart_works(serve, page):
    desk = desk_on(leave_md=LEAVE)
    server = serve(POLICYDESK_DOCS=desk.settings.docs)
    visit(page, server.url)
    box = page.get_by_test_id("stChatInputTextArea")
    submit(page, "leave" * 900)
    expect(page.get_by_text("The question is too long")).to_be_visible()
    settle(page)
    box.fill(QUESTION)
    restart(server, page)
    box.press("Enter")
    expect(page.locator(".pd-answer")).to_contain_text("15 days")
    settle(page)

    press(page, "Ask HR")
    page.get_by_label("A note for HR").fill("I start in May.")
    restart(server, page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Ask HR")
    expect(page.get_by_label("A note for HR")).to_have_value("I start in May.")
    press(page, "Cancel")
    expect(page.get_by_role("dialog")).to_have_count(0)
    settle(page)

    box.fill("And sick leave?")
    restart(server, page)
    option(page, "Don't save this conversation")
    press(page, "Delete it from the history")
    page.wait_for_url("**unsaved=1**")
    assert desk.store.count(LOCAL_USER) == 0
    expect(box).to_have_value("And sick leave?")


def test_no_save_on_settings_undoes_a_colleagues(serve, new_page):
    desk = desk_on(leave_md=LEAVE)
    at(desk).company.save(company_name="Old Co", time_zone="Europe/Oslo")
    server, first, second = serve(POLICYDESK_DOCS=desk.settings.docs), new_page(), new_page()
    for page in (first, second):
        visit(page, f"{server.url}/settings")
        page.get_by_text("Where to get support").wait_for()
        settle(page)

    def save(page, expected):
        press(page, "Save")
        until(lambda: desk.store.company.read() == expected)
        settle(page)

    first.get_by_label("Company name").fill("Fjord AS")
    first.get_by_role("combobox", name="Time zone").fill("Asia/Tokyo")
    click(first.get_by_role("option", name="Asia/Tokyo"))
    save(first, saved := {"company_name": "Fjord AS", "time_zone": "Asia/Tokyo"})
    second.get_by_label("HR contact").fill("Kari, desk 4")
    save(second, saved := saved | {"hr_contact": "Kari, desk 4"})
    expect(second.get_by_label("Company name")).to_have_value("Fjord AS")

    first.get_by_label("HR contact").fill("Ola, desk 9")
    save(first, saved)
    expect(first.get_by_text("changed the HR contact to “Kari, desk 4”")).to_be_visible()
    save(first, saved := saved | {"hr_contact": "Ola, desk 9"})

    second.get_by_label("Company name").fill("Fjord Group")
    restart(server, second)
    save(second, saved | {"company_name": "Fjord Group"})


def test_a_mailed_reply_a_bookmark_and_signing_out(serve, page):
    desk, ann, conversation = desk_on(leave_md=LEAVE), Viewer(ANN), new_id()
    runs = [Run(question=f"Is perk {n} free?", outcome="not_covered", conversation_id=conversation) for n in range(7)]
    with provider({"email": ANN}) as provider_url:
        write_secrets(port := free_port(), provider_url)
        server = serve(port=port, POLICYDESK_DOCS=desk.settings.docs, POLICYDESK_HR_EMAILS="hr@example.com")
        expect(sign_in(page, server.url, ANN).get_by_text(f"{ANN} · Employee")).to_be_visible()
        for run in runs:
            desk.store.add(ann, run)
        at(desk).inbox.reply(at(desk, ann).inbox.send(runs[0].id).id, "Only on Fridays.")
        restart(server, page)
        press(page, "Sign out")
        page.wait_for_url(f"{provider_url}/oauth2/end_session*")

        bookmark = f"{server.url}/?chat={conversation}"
        sign_in(page, f"{bookmark}&reply={runs[0].id}", ANN)
        expect(page.get_by_text("Only on Fridays.")).to_be_in_viewport()
        settle(page)

        press(page, "New chat")
        page.locator(".pd-welcome").wait_for()
        option(page, "Don't save this conversation")
        page.wait_for_function("document.cookie.includes('policydesk-unsaved=1')")
        second = page.context.new_page()
        visit(second, bookmark)
        expect(second.locator(".pd-question")).to_have_count(len(runs))
        settle(second)
        expect(ask(second, QUESTION)).to_contain_text("15 days")
        assert desk.store.count(ann) == len(runs)
