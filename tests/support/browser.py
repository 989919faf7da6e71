"""The real app on loopback, and Chromium to drive it."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from weakref import WeakKeyDictionary

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.support.servers import ROOT, free_port, wait_for_start
from tests.support.waiting import until

QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
DROPPED_SECONDS = 10  # the server never answers a press in a fragment that has just gone
# A skeleton stands in for an element whose code the browser is still fetching.
_IS_DRAWN = """seen => {
    const drawn = '[data-test-script-state="notRunning"]:not(:has([data-testid$="Skeleton"]))';
    const isElsewhere = document.readyState === "complete" && !document.getElementById("root");
    seen.frames = isElsewhere || document.querySelector(drawn) ? seen.frames + 1 : 0;
    return seen.frames > 1;
}"""
# A spinner turns for ever, and moves nothing.
_IS_STILL = """seen => {
    const moves = each => each.playState === "running" && each.effect.getComputedTiming().endTime < Infinity;
    seen.frames = document.getAnimations().some(moves) ? 0 : seen.frames + 1;
    return seen.frames > 1;
}"""
_asked = WeakKeyDictionary()  # when each page sent a rerun that is yet to be answered


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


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
        wait_for_start(self.process, self._is_healthy, self.log)
        return self

    def _is_healthy(self):
        with suppress(OSError), urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=2):
            return True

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
    settle(page)


def ask(page, question):
    """Ask, wait for the answer's card and return it."""
    page.locator(".pd-welcome, .pd-answer").first.wait_for()
    settle(page)
    card = page.locator(".pd-answer").nth(page.locator(".pd-answer").count())
    submit(page, question)
    card.wait_for()
    settle(page)
    return card


def type_day(page, label, day):
    _click_when_still(page.get_by_role("group", name=label).get_by_role("spinbutton").first)
    page.keyboard.type(day.replace("-", ""))
    page.keyboard.press("Tab")


def watch_reruns(page):
    """Streamlit's page calls itself running only once the server has said so, so `settle` needs the requests too."""

    def sent(frame):
        request = BackMsg.FromString(frame)
        if request.HasField("rerun_script") and not request.rerun_script.is_auto_rerun:
            _asked[page] = time.monotonic()

    def received(frame):
        reply = ForwardMsg.FromString(frame)
        if reply.HasField("script_finished") and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            _asked.pop(page, None)

    def watch(connection):
        connection.on("framesent", sent)
        connection.on("framereceived", received)
        connection.on("close", lambda _: _asked.pop(page, None))

    page.on("websocket", watch)


def settle(page):
    """Wait until the server has answered the last press, and the page is wholly drawn."""

    def is_answered():
        page.wait_for_function(_IS_DRAWN, arg={"frames": 0})
        return page not in _asked or time.monotonic() > _asked[page] + DROPPED_SECONDS

    until(is_answered)
    page.wait_for_function(_IS_DRAWN, arg={"frames": 0})


def visit(page, address=None):
    """Open the address, or reload. Until the page is wholly drawn, its buttons move and its scripts are missing."""
    page.goto(address) if address else page.reload()
    settle(page)


def click(locator):
    """Until the page is drawn again, it holds old and new elements side by side."""
    _click_when_still(locator)
    settle(locator.page)


def _click_when_still(locator):
    """A panel that unfolds can take the element away between the button's down and its up, and the click is lost.

    Playwright asks only that the element rests for two frames, as it does before the panel's first one is drawn.
    """
    locator.wait_for()
    locator.page.wait_for_function(_IS_STILL, arg={"frames": 0})
    locator.click()


def press(holder, name):
    click(holder.get_by_role("button", name=name).first)


def sign_in(page, address, email):
    page.route("**/pico*.css", lambda route: route.abort())  # the provider's page wants an outside stylesheet
    visit(page, address)
    press(page, "Sign in")
    page.wait_for_url("**/oauth2/authorize*")
    press(page, email)
    return page


def open_steps(page):
    """Unfold the last answer's steps."""
    rows = page.locator('[class*="st-key-trace-"]').last.locator("summary")
    click(rows.first)
    rows.nth(1).wait_for()


def option(page, name):
    """Press a switch or a button in the chat's Options menu."""
    press(page, "Options")
    click(page.get_by_test_id("stPopoverBody").get_by_text(name, exact=True))


def panels(page, name):
    """The headers in view that start with Thought, Action or Observation."""
    return page.locator("summary").filter(has=page.locator(f"strong:text-is('{name}')")).filter(visible=True)
