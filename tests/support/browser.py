"""The real app on loopback, and Chromium to drive it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[2]
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class AppServer:
    """`streamlit run app.py` with these settings."""

    def __init__(self, *flags, port=None, script=ROOT / "app.py", **settings):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={self.port}"]
        self.command += ["--server.headless=true", *flags]
        self.environment = os.environ | {name: str(value) for name, value in settings.items()}
        self.output = tempfile.TemporaryFile()  # noqa: SIM115

    def start(self):
        self.process = subprocess.Popen(self.command, env=self.environment, stdout=self.output, stderr=self.output)
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=2).close()
                return self
            except OSError:
                time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"The app did not start:\n{self.log()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log(self):
        self.output.seek(0)
        return self.output.read().decode("utf-8", "replace")

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()


def submit(page, question):
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill(question)
    box.press("Enter")


def ask(page, question):
    """Ask, wait for the answer's card and return it."""
    page.locator(".pd-welcome, .pd-answer").first.wait_for()
    card = page.locator(".pd-answer").nth(page.locator(".pd-answer").count())
    submit(page, question)
    card.wait_for()
    settle(page)
    return card


def type_day(page, label, day):
    page.get_by_role("group", name=label).get_by_role("spinbutton").first.click()
    page.keyboard.type(day.replace("-", ""))
    page.keyboard.press("Tab")


def settle(page):
    page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()


def open_steps(page):
    """Unfold the last answer's steps."""
    rows = page.locator('[class*="st-key-trace-"]').last.locator("summary")
    rows.first.click()
    rows.nth(1).wait_for()
    settle(page)


def option(page, name):
    """Press a switch or a button in the chat's Options menu."""
    page.get_by_role("button", name="Options").click()
    (choice := page.get_by_test_id("stPopoverBody").get_by_text(name, exact=True)).wait_for()
    settle(page)
    choice.click()


def panels(page, name):
    """The headers in view that start with Thought, Action or Observation."""
    return page.locator("summary").filter(has=page.locator(f"strong:text-is('{name}')")).filter(visible=True)
