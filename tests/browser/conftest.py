from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import QUIET_FLAGS, AppServer, find_chromium, watch_reruns

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def chromium():
    if not find_chromium():
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def new_page(chromium):
    """Opens a browser of its own each time. A request to any other host is refused, and fails the test."""
    contexts, outside = [], []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    def open_page():
        context = chromium.new_context(viewport={"width": 1280, "height": 900})
        context.set_default_timeout(PATIENCE_MS)
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), refuse)
        context.on("page", watch_reruns)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert outside == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda *flags, **settings: servers.enter_context(AppServer(*flags, **settings))
