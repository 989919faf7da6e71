"""The real app on loopback, and programs that hold its tokens."""

import os
from contextlib import ExitStack, contextmanager
from uuid import uuid4

import httpx
import pytest

from agent.desk import Desk
from agent.settings import load_settings
from tests.support.browser import AppServer
from tests.support.desks import at

FILES = {
    "leave.md": "# Leave\n\n## Annual leave\n\nEmployees get 15 days of annual leave a year.\n",
    "pay.md": "# Pay bands\n\n## Director salary\n\nA director's salary is 90,000 baht a month.\n",
}


class Site:
    def __init__(self, server, hr, clients):
        self.server, self.hr, self._clients = server, hr, clients
        self.url = f"{server.url}/api/v1"

    def program(self, role="employee", name=None):
        return self.holding(self.hr.tokens.create(name or uuid4().hex, role))

    def holding(self, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self._clients.enter_context(httpx.Client(base_url=self.url, headers=headers, timeout=60))


@contextmanager
def running(folder, **settings):
    (folder / "docs").mkdir()
    for name, text in FILES.items():
        (folder / "docs" / name).write_text(text, encoding="utf-8")
    places = {"POLICYDESK_HOME": str(folder / "home"), "POLICYDESK_DOCS": str(folder / "docs")}
    environment = places | {"POLICYDESK_LOCAL_MODELS": "off", "POLICYDESK_WEB": "off", "POLICYDESK_MODEL": "quotes"}
    hr = at(Desk(load_settings(environment)))
    shelf = hr.documents.shelf()
    hr.documents.change(shelf, shelf.file("pay.md"), hr_only=True)
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in [name for name in os.environ if name.startswith("POLICYDESK_") or name.endswith("_API_KEY")]:
            patch.delenv(name)
        yield Site(stack.enter_context(AppServer(**environment | settings)), hr, stack)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(tmp_path_factory.mktemp("site"), POLICYDESK_QUESTIONS_A_MINUTE=1000) as site:
        yield site


@pytest.fixture
def site_with(tmp_path):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running(tmp_path, **settings))
