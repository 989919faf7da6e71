"""What is in view while asking and reading."""

import threading

import pytest
from playwright.sync_api import expect

from agent.records import Run
from agent.viewer import Viewer
from tests.support import pdfs
from tests.support.browser import ask, click, option, panels, press, settle, submit, visit
from tests.support.desks import at
from tests.support.insights import LEAVE, QUESTION, desk_on
from tests.support.model_server import ModelServer
from tests.support.scripted import decision
from tests.support.waiting import until

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 780}
MILEAGE = "Mileage is repaid at 7 baht a kilometre."
ANN, HR = Viewer("ann@example.com"), Viewer("hr@example.com", True)


def behind_a_proxy(serve):
    headers = '--server.trustedUserHeaders={"X-Forwarded-Email": "email"}'
    return serve(headers, POLICYDESK_BEHIND_PROXY="on", POLICYDESK_HR_EMAILS=HR.id)


def is_uncovered(locator):
    """In the window, and under no header, question box or pane."""
    test = """element => {
        const box = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
    }"""
    return until(lambda: locator.evaluate(test))


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_long_answer_opens_at_its_question_and_a_citation_at_its_page(serve, page, tmp_path, screen):
    (folder := tmp_path / "docs").mkdir()
    forms = "\n\n".join(f"Form {n} goes to the front desk in room {n}." for n in range(25))
    (folder / "leave.md").write_text(f"{LEAVE}\n\n{forms}")
    desks = [pdfs.text(f"Desk {n} is by the window.") for n in range(24)]
    (folder / "travel.pdf").write_bytes(
        pdfs.flowed(pdfs.text("Desks", 16, True), *desks, pdfs.text("Mileage", 16, True), pdfs.text(MILEAGE))
    )
    page.set_viewport_size(screen)
    visit(page, serve(POLICYDESK_DOCS=folder).url)
    for _ in range(2):
        card = ask(page, QUESTION)
        assert card.bounding_box()["height"] > screen["height"]
        assert is_uncovered(page.locator(".pd-question").last) and is_uncovered(card.locator(".pd-kicker"))

    visit(page, page.url.partition("?")[0])
    citation, reader = ask(page, "How is mileage repaid?").locator(".pd-cite"), page.locator(".st-key-reader")
    click(citation)
    expect(reader.locator("img")).to_be_visible()
    assert is_uncovered(citation)
    expect(reader.locator("i.pd-marked")).to_be_in_viewport()
    pane, cited = reader.bounding_box(), citation.bounding_box()
    assert pane["x"] > cited["x"] if screen is LAPTOP else pane["y"] > cited["y"]
    click(reader.get_by_role("tab", name="Text"))
    expect(reader.locator("mark")).to_contain_text("7 baht")
    press(reader, "Close")
    expect(reader).to_have_count(0)


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_menus_and_ask_hr_keep_their_buttons_in_view_under_a_long_answer(serve, page, screen):
    desk = desk_on(leave_md=LEAVE)
    run = Run(question="Is parking free?", outcome="answered", answer="\n\n".join(["A long answer."] * 40))
    desk.store.add(HR, run)
    page.context.set_extra_http_headers({"X-Forwarded-Email": HR.id})
    page.set_viewport_size(screen)
    late = []  # Streamlit fetches the code that draws HTML on demand, so on a slow line the buttons come first
    page.route("**/Html.*.js", lambda route: late.append(route))
    page.goto(f"{behind_a_proxy(serve).url}/?chat={run.conversation_id}")
    page.get_by_role("button", name="More").click()
    page.get_by_role("button", name="Pin to the tour").wait_for()
    late.pop().continue_()
    page.locator(".pd-answer").wait_for()
    settle(page)
    assert is_uncovered(page.get_by_role("button", name="Pin to the tour"))
    page.keyboard.press("Escape")
    press(page, "Ask HR")
    assert is_uncovered(page.get_by_role("button", name="Send to HR"))
    assert is_uncovered(page.get_by_role("dialog").get_by_role("button", name="Close"))


def test_what_comes_of_a_press_is_in_view_on_the_tour_and_in_settings(serve, page):
    page.set_viewport_size(LAPTOP)
    visit(page, f"{(url := serve().url)}/tour")
    press(page, "Run it live")
    assert is_uncovered(page.locator(".pd-answer > p").first)
    settle(page)
    assert is_uncovered(page.get_by_role("button", name="Next stop"))

    visit(page, f"{url}/settings")
    page.get_by_label("Name of the program").fill("intranet")
    page.keyboard.press("Tab")
    settle(page)
    (make := page.get_by_role("button", name="Make a token")).evaluate("button => button.scrollIntoView(false)")
    click(make)
    assert is_uncovered(page.locator(".stCode code"))


def test_steps_fold_unless_they_are_being_read_or_kept_open(serve, page):
    gates = [threading.Event() for _ in range(3)]
    replies = [lambda _, gate=gate: gate.wait(60) and decision("not_covered") for gate in gates]
    with ModelServer(*replies) as model:
        visit(page, serve(**model.environ()).url)
        page.locator(".pd-welcome").wait_for()
        for number, (gate, stay_open) in enumerate(zip(gates, (0, 1, 3), strict=True)):
            turn = page.locator('[class*="st-key-run-"]').nth(number)
            submit(page, QUESTION)
            expect(turn.locator(panels(page, "Observation"))).to_be_visible()
            if number == 1:
                click(turn.locator(panels(page, "Observation")))
                expect(turn.locator(".pd-passage").first).to_be_visible()
                settle(page)
            gate.set()
            expect(turn.get_by_text("Searched once")).to_be_visible()
            settle(page)
            if number == 2:
                option(page, "Keep the steps open")
            expect(panels(page, "Observation")).to_have_count(stay_open)
        expect(page.get_by_text("Say that no answer was found")).to_have_count(0)


def test_a_new_question_and_its_reply_arrive_without_a_click(serve, new_page):
    desk, run = desk_on(leave_md=LEAVE), Run(question="Is parking free?", outcome="not_covered")
    desk.store.add(ANN, run)
    app = behind_a_proxy(serve)
    hr, ann = new_page(), new_page()
    for page, viewer in ((hr, HR), (ann, ANN)):
        page.context.set_extra_http_headers({"X-Forwarded-Email": viewer.id})
        visit(page, app.url)
        page.locator(".pd-welcome").wait_for()
    for name in ("Check a draft", "Tour"):
        expect(ann.get_by_role("link", name=name)).to_have_count(0)

    press(ann, "Is parking free?")
    press(ann, "Ask HR")
    expect(ann.get_by_role("dialog").get_by_role("button", name="Close")).to_be_visible()
    ann.get_by_label("A note for HR").fill("Never mind.")
    press(ann, "Cancel")
    expect(ann.get_by_role("dialog")).to_have_count(0)
    press(ann, "Ask HR")
    expect(ann.get_by_label("A note for HR")).to_have_value("")
    press(ann, "Send to HR")
    expect(hr.get_by_role("link", name="Inbox 1")).to_be_visible()
    inbox = at(desk, HR).inbox
    inbox.reply(inbox.item(run.id).id, "Only on Fridays.")
    press(ann, "HR has replied")
    expect(ann.get_by_text("Only on Fridays.")).to_be_in_viewport()


def test_a_cancelled_edit_does_not_come_back(serve, page):
    visit(page, f"{serve().url}/approved")
    for _ in range(2):
        press(page, "New answer")
        expect(box := page.get_by_role("dialog").get_by_label("Answer", exact=True)).to_have_value("")
        box.fill("Not meant.")
        press(page, "Cancel")
        expect(page.get_by_role("dialog")).to_have_count(0)
        settle(page)
