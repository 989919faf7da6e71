import json
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from agent.records import Run
from agent.viewer import Viewer
from tests.support.browser import ask, click, press, settle, submit, type_day, visit
from tests.support.desks import at
from tests.support.insights import LEAVE, QUESTION, desk_on
from tests.support.servers import free_port
from tests.support.web_server import WebServer


def test_choices_and_typed_text_outlast_a_reload_a_refusal_and_a_lost_file(serve, page, tmp_path):
    desk = desk_on(leave_md=LEAVE)
    documents, folder = at(desk).documents, desk.settings.docs
    documents.change(documents.shelf(), documents.shelf().file("leave.md"), label="Hanoi")
    desk.store.add(Viewer("asker@example.com"), Run(question="Is annual leave paid?", outcome="answered"))
    box = page.get_by_test_id("stChatInputTextArea")
    with WebServer(statuses=[202]) as web:
        visit(page, serve(POLICYDESK_DOCS=folder, **web.environment(tmp_path / "site")).url)
        ask(page, "Python programming language")
        for count in (2, 3):
            click(page.get_by_text("Look on the web instead"))
            press(page, "Search the web")
            expect(page.locator(".pd-answer")).to_have_count(count)
            settle(page)
        expect(page.locator(".pd-answer").last).to_contain_text("From the web")

    press(page, "New chat")
    page.locator(".pd-welcome").wait_for()
    click(page.get_by_text("Hanoi", exact=True))
    press(page, "As of today")
    type_day(page, "Answer with the rules in force on", "2024-04-02")
    click(box)
    expect(page.get_by_role("button", name="As of 2 April 2024")).to_be_visible()
    settle(page)
    visit(page)
    expect(page.get_by_role("button", name="As of 2 April 2024")).to_be_visible()
    expect(ask(page, QUESTION)).to_contain_text("15 days")
    latest = next(at(desk).runs.all())
    assert (latest.label, str(latest.as_of)) == ("Hanoi", "2024-04-02")

    for long in ["leave" * 900] * 2:
        submit(page, long)
        expect(page.get_by_text("The question is too long")).to_be_visible()
        settle(page)
        expect(box).to_have_value(long)

    (folder / "leave.md").write_text("")
    expect(ask(page, QUESTION)).to_contain_text("A policy document is unavailable")
    expect(page.get_by_text("No longer readable: leave.md")).to_be_visible()
    folder.rename(tmp_path / "away")
    submit(page, "And sick leave?")
    expect(page.get_by_text("does not exist")).to_be_visible()
    expect(box).to_have_value("And sick leave?")
    (tmp_path / "away").rename(folder)

    click(page.get_by_role("link", name="Check a draft"))
    page.get_by_label("Your draft").fill("The office opens at 08:30.")
    click(page.get_by_role("link", name="Run history"))
    page.get_by_label("Search runs").fill('"annual leave"')
    page.keyboard.press("Enter")
    expect(page.get_by_text("3 runs, newest first")).to_be_visible()
    click(page.get_by_role("link", name="Check a draft"))
    expect(page.get_by_label("Your draft")).to_have_value("The office opens at 08:30.")

    click(page.get_by_role("link", name="Run history"))
    press(page, "Export")
    with page.expect_download() as download:
        press(page, "JSON")
    assert len(json.loads(Path(download.value.path()).read_bytes())) == 3
    page.keyboard.press("Escape")
    press(page, "Filters")
    click(page.get_by_role("combobox", name="Person"))
    click(page.get_by_role("option", name="asker@example.com"))
    expect(page.get_by_text("1 run, newest first")).to_be_visible()
    visit(page)
    expect(page.get_by_text("1 run, newest first")).to_be_visible()
    expect(page.get_by_label("Search runs")).to_have_value('"annual leave"')
    assert "annual" not in page.url and "asker" not in page.url


def test_the_command_serves_the_folder_that_it_is_given(page):
    desk_on(leave_md=LEAVE.replace("15", "140"))
    port = free_port()
    command = [sys.executable, "-m", "cli.main", "--port", str(port), "--docs", "policies", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as launcher:
        try:
            assert any("Policy Desk is at" in line for line in launcher.stderr)
            visit(page, f"http://127.0.0.1:{port}")
            expect(ask(page, QUESTION)).to_contain_text("140 days")
        finally:
            launcher.terminate()
