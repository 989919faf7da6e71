"""Each destructive button, with a double click and with its list changing underneath."""

import threading

import pytest
from playwright.sync_api import expect

from agent.desk import Desk
from agent.records import Run
from agent.settings import load_settings
from agent.store import EvalQuestion
from agent.viewer import Viewer
from tests.support.browser import ask, click, option, press, settle, sign_in, submit, visit
from tests.support.desks import at
from tests.support.model_server import ModelServer
from tests.support.scripted import decision
from tests.support.servers import free_port
from tests.support.sign_in import provider, write_secrets

HR, FIRST, SECOND = Viewer("hr@example.com", True), Viewer("a@example.com"), Viewer("b@example.com")
SWITCH = "Don't save this conversation"


@pytest.fixture
def desk():
    return Desk(load_settings())


def saved(desk, viewer):
    run = Run(question="Leave?", outcome="answered", answer="15 days")
    desk.store.add(viewer, run)
    return run


def trail(desk):
    return [entry.action for entry in reversed(desk.store.audit.entries(HR))]


def press_twice(page, name, slowly=False):
    """Slowly, the second click comes when the button has gone. The name may hold word joiners."""
    button = page.locator("[class*=st-key-confirm-] button").filter(visible=True)
    assert name in button.inner_text().replace("\u2060", "")
    button.click(click_count=1 if slowly else 2)
    expect(button).to_have_count(0)
    if slowly:
        settle(page)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    settle(page)


@pytest.mark.parametrize("slowly", [False, True], ids=["quickly", "slowly"])
def test_only_what_the_button_names_is_destroyed_and_only_once(desk, serve, page, slowly):
    own, doomed, _ = saved(desk, HR), saved(desk, HR), saved(desk, SECOND)
    for number in range(3):
        at(desk, HR).insights.save_to_test_list(EvalQuestion(f"Question {number}?", ""))
    at(desk).save_settings(gemini_key="AQ.only-for-tests", server_url="http://127.0.0.1:1/v1", server_model="small")
    at(desk).save_settings(model="quotes")
    headers = '--server.trustedUserHeaders={"X-Forwarded-Email": "email"}'
    app = serve(headers, POLICYDESK_BEHIND_PROXY="on", POLICYDESK_HR_EMAILS=HR.id)
    page.context.set_extra_http_headers({"X-Forwarded-Email": HR.id})

    visit(page, f"{app.url}/privacy")
    click(page.get_by_role("combobox"))
    click(page.get_by_role("option", name=SECOND.id))
    expect(page.get_by_text("1 run", exact=True)).to_be_visible()
    settle(page)
    press(page, "Erase")
    saved(desk, FIRST)
    press_twice(page, f"Erase 1 run of {SECOND.id}", slowly)
    expect(page.get_by_text("Erased 1 run of")).to_be_visible()
    assert sorted(run.owner for run in desk.store.runs(HR)) == [FIRST.id, HR.id, HR.id]

    visit(page, f"{app.url}/history?run={doomed.id}")
    press(page, "Delete")
    saved(desk, FIRST)
    press_twice(page, "Delete this run", slowly)
    expect(page.get_by_text("3 runs, newest first")).to_be_visible()
    assert desk.store.get(HR, own.id)

    visit(page, f"{app.url}/insights?tab=Test list")
    click(page.get_by_role("button", name="Remove").nth(1))
    desk.store.reviews.remove_eval_question(HR, desk.store.reviews.eval_questions(HR)[0].id)
    press_twice(page, "Remove “Question 1?”", slowly)
    assert [each.question for each in desk.store.reviews.eval_questions(HR)] == ["Question 2?"]

    press(page, "Edit")
    page.get_by_label("The right fact").fill("3 days")
    press(page, "Save")
    expect(page.get_by_text("Expected: 3 days")).to_be_visible()

    visit(page, app.url)
    press(page, "Connect a model")
    press(page, "Remove key")
    at(desk).save_settings(gemini_key="AQ.a-newer-key")
    press_twice(page, "Remove the saved Gemini key", slowly)
    assert load_settings().gemini_key == "AQ.a-newer-key"
    visit(page)
    press(page, "Connect a model")
    press(page, "Remove key")
    press_twice(page, "Remove the saved Gemini key", slowly)
    expect(page.get_by_role("dialog")).to_have_count(0)
    visit(page)
    press(page, "Connect a model")
    click(page.get_by_role("tab", name="Your own server"))
    press(page, "Forget this server")
    press_twice(page, "Forget small at 127.0.0.1", slowly)
    removals = ["removed a test question"] * 2 + ["removed the Gemini key", "forgot the model server"]
    assert trail(desk) == ["erased", "deleted a run", *removals]
    assert desk.store.count(HR) == 3  # under the dialog lie the example questions
    assert "Traceback" not in app.log()


def test_dont_save_asks_first_lets_the_answer_finish_and_outlasts_signing_in(desk, serve, page):
    release = threading.Event()
    with (
        ModelServer(lambda request: release.wait(60) and decision("not_covered", "It is not covered.")) as model,
        provider({"email": FIRST.id}) as provider_url,
    ):
        port = free_port()
        write_secrets(port, provider_url)
        app = serve(port=port, **model.environ())
        sign_in(page, app.url, FIRST.id)
        submit(page, "Is there a quokka allowance?")
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        option(page, SWITCH)
        expect(page.get_by_role("dialog").filter(has_text="for good")).to_contain_text("for good: 1 question")
        press_twice(page, "Delete it from the history")
        release.set()
        expect(page.locator(".pd-answer")).to_contain_text("No answer found")
        assert (desk.store.count(HR), trail(desk)) == (0, ["deleted a conversation"])

        page.context.clear_cookies(name="_streamlit_user")
        sign_in(page, app.url, FIRST.id)
        expect(page.get_by_role("button", name="Options · not saved")).to_be_visible()
        ask(page, "Is there a wombat allowance?")
        assert desk.store.count(HR) == 0

        option(page, SWITCH)
        press_twice(page, "Discard it")
        visit(page, app.url)
        ask(page, "Is there a numbat allowance?")
        assert desk.store.count(HR) == 1
