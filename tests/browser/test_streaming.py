import threading

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.support.browser import click, open_steps, panels, settle, submit, visit
from tests.support.model_server import ModelServer, Streamed, Thinking
from tests.support.scripted import decision, verdicts
from ui.run.view import POLL_SECONDS

LEAVE = "How many days of annual leave do I get?"
ANSWER = "Full-time employees get 15 days of paid annual leave a year."


def trickle(first, until):
    """As a model does: it is never silent for long."""
    yield first
    while not until.wait(0.1):
        yield type(first)(" ")


def test_thinking_and_thought_show_as_they_are_written_and_the_answer_once_checked(serve, page):
    thinking_seen, thought_seen = threading.Event(), threading.Event()

    def pieces():
        yield from trickle(Thinking("Annual, <b>not</b> sick."), thinking_seen)
        reply = f'{{"thought": "Source 1 has it.", "action": "final_answer", "input": "", "answer": "{ANSWER}"'
        yield from trickle(reply, thought_seen)
        yield "}"

    with ModelServer(Streamed(pieces())) as model:
        visit(page, serve(**model.environ()).url)
        page.locator(".pd-welcome").wait_for()
        submit(page, LEAVE)
        expect(page.get_by_text("Annual, <b>not</b> sick.")).to_be_visible()
        thinking_seen.set()
        expect(page.get_by_text("Source 1 has it.")).to_be_visible()
        expect(page.get_by_text(ANSWER[:-1]).filter(visible=True)).to_have_count(0)
        thought_seen.set()
        expect(page.locator(".pd-answer")).to_contain_text("✓ Checked")
        open_steps(page)
        click(panels(page, "Thought").filter(has_text="Source 1 has it."))
        expect(page.get_by_text("Annual, <b>not</b> sick.")).to_be_visible()


def test_stop_ends_the_request(serve, page):
    with ModelServer(Streamed(trickle('{"thought": "Let me see', threading.Event()))) as model:
        visit(page, serve(**model.environ()).url)
        page.locator(".pd-welcome").wait_for()
        submit(page, LEAVE)
        expect(page.get_by_text("Let me see")).to_be_visible()
        click(page.locator("[class*=st-key-stop-] button"))
        expect(page.locator(".pd-answer")).to_contain_text("Interrupted")
        assert model.hung_up.wait(30)


def test_a_live_step_opens_to_its_passages_and_the_polls_end_with_the_run(serve, page):
    seen, requests = threading.Event(), []

    def pieces():
        yield from trickle(f'{{"thought": "Source 1 has it.", "action": "final_answer", "answer": "{ANSWER}"', seen)
        yield "}"

    page.on("websocket", lambda connection: connection.on("framesent", requests.append))
    with ModelServer(Streamed(pieces())) as model:
        visit(page, serve(**model.environ()).url)
        page.locator(".pd-welcome").wait_for()
        submit(page, LEAVE)
        panels(page, "Observation").click()
        expect(page.locator(".pd-passage").first).to_contain_text("Annual leave")
        seen.set()
        expect(page.locator(".pd-answer")).to_contain_text("✓ Checked")
        expect(page.locator("#pd-ready")).to_be_attached()
        expect(page.locator(".st-key-chats")).to_contain_text(LEAVE)
    requests.clear()
    page.wait_for_timeout(6000 * POLL_SECONDS)
    assert sum(BackMsg.FromString(frame).rerun_script.is_auto_rerun for frame in requests) < 3


def test_a_panel_that_was_opened_while_it_waited_stays_open_with_its_result(serve, page):
    opened, seen = threading.Event(), threading.Event()
    draft = decision("final_answer", "Those who work full time have 15 paid days off a year [1].")
    replies = [lambda _: opened.wait(60) and verdicts(("unsupported", "")), lambda _: seen.wait(60) and draft]
    with ModelServer(draft, *replies) as model:
        visit(page, serve(**model.environ()).url)
        page.locator(".pd-welcome").wait_for()
        submit(page, LEAVE)
        click(panels(page, "Check"))
        settle(page)
        opened.set()
        expect(page.locator(".pd-claim")).to_be_visible()
        seen.set()
