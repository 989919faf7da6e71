import re

from playwright.sync_api import expect

from tests.support.browser import ask, click, panels, visit
from tests.support.model_server import ModelServer
from tests.support.scripted import decision

LEAVE = "How many days of annual leave do I get?"
SENTENCE = "Full-time employees get {} days of paid annual leave a year"


def press(page, name):
    click(page.get_by_role("button", name=re.compile(rf"\b{name}\b")).filter(visible=True).first)


def test_a_replay_calls_no_model_and_the_run_downloads_as_a_working_page(serve, page, tmp_path):
    with ModelServer(*(decision("final_answer", f"{SENTENCE.format(days)} [1].") for days in (25, 15))) as model:
        visit(page, serve(**model.environ()).url)
        ask(page, LEAVE)
        calls = len(model.requests)
        press(page, "More")
        with page.expect_download() as download:
            press(page, "Download as a web page")
        download.value.save_as(tmp_path / "run.html")
        press(page, "Replay step by step")

        caption, lit = page.locator(".pd-caption"), page.locator(".pd-lit").filter(visible=True)
        expect(caption).to_contain_text("A question arrives")
        for node in ("Think", "Act", "Observe"):
            expect(panels(page, "Observation").filter(has_text="sections")).to_have_count(0)
            press(page, "Forward")
            expect(lit).to_have_text(node)
        expect(caption).to_contain_text("Annual leave")
        press(page, "Back")
        expect(caption).to_contain_text("It searches the handbook")
        expect(page.locator(".pd-answer")).to_have_count(0)

        click(page.get_by_role("combobox", name="Pace"))
        click(page.get_by_role("option", name="Fast"))
        press(page, "Play")
        expect(lit).to_have_text("Answer")
        expect(page.locator(".pd-back.pd-taken")).to_be_visible()
        expect(page.locator(".pd-answer")).to_contain_text("15 days")
        expect(page.get_by_role("button", name="Pause")).to_have_count(0)
        assert len(model.requests) == calls

    page.set_content((tmp_path / "run.html").read_text("utf-8"))
    expect(page.get_by_text("Unsupported").last).to_be_hidden()
    click(page.locator("summary", has_text="1 unsupported"))
    expect(page.locator(".pd-unsupported")).to_be_visible()


def test_asking_again_after_a_policy_changed_compares_the_two_runs(serve, page, tmp_path):
    policy = tmp_path / "docs" / "leave.md"
    policy.parent.mkdir()
    policy.write_text(f"# Annual leave\n\n{SENTENCE.format(15)}.")
    visit(page, serve(POLICYDESK_DOCS=policy.parent).url)
    ask(page, LEAVE)
    policy.write_text(f"# Annual leave\n\n{SENTENCE.format(18)}.")
    press(page, "More")
    press(page, "Ask again")
    press(page, "Ask and compare")
    expect(page.locator(".pd-answers del")).to_have_text("15")
    visit(page)
    expect(page.locator(".pd-answers ins")).to_have_text("18")
    expect(page.get_by_text("Wording changed")).to_have_count(2)

    press(page, "Open run B")
    press(page, "Compare")
    click(page.get_by_role("dialog").get_by_role("button", name=LEAVE))
    expect(page.locator(".pd-answers del")).to_have_text("18")
