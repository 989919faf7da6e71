"""What holds for MCP, Slack and Teams whether or not their SDKs are installed."""

import json
import os
import re
import sys

import pytest
from PIL import Image
from starlette.testclient import TestClient

from agent.desk import Desk
from agent.errors import InputError
from agent.settings import load_settings
from api.app import build_api
from tests.support.desks import at
from tests.support.servers import ROOT

SCOPES = {  # that Slack asks for each method and event
    "auth.test": "",
    "users.info": "users:read users:read.email",
    "conversations.open": "im:write",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "app_mention": "app_mentions:read",
    "message.im": "im:history",
}


def test_a_long_section_is_read_whole_in_parts(tmp_path):
    rules = [f"Depot {n} closes at noon. " + "Its keys stay with the porter. " * 14 for n in range(100)]
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "depots.md").write_text("# Depots\n\n" + "\n\n".join(rules), encoding="utf-8")
    session = at(Desk(load_settings(docs=tmp_path / "docs")))
    parts = session.read_section("depots.md", "Depots")["parts"]
    text = " ".join(session.read_section("depots.md", "Depots", n + 1)["text"] for n in range(parts))
    assert parts > 1 and [text.count(f"Depot {n} closes") for n in range(100)] == [1] * 100
    with pytest.raises(InputError, match=f"{parts} parts"):
        session.read_section("depots.md", "Depots", parts + 1)


def test_without_the_extra_the_reply_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    token = at(Desk(load_settings())).tokens.create("assistant", "employee")
    reply = TestClient(build_api(os.environ)).post("/api/v1/mcp", headers={"Authorization": f"Bearer {token}"})
    assert reply.status_code == 503 and 'pip install ".[mcp]"' in reply.json()["detail"]


def test_the_manifests_ask_for_what_is_used():
    slack = json.loads((ROOT / "deploy" / "slack-manifest.json").read_text("utf-8"))
    used = re.findall(r'_call\(\s*"([\w.]+)"', (ROOT / "api" / "slack.py").read_text("utf-8"))
    used += slack["settings"]["event_subscriptions"]["bot_events"]
    assert set(slack["oauth_config"]["scopes"]["bot"]) == {scope for name in used for scope in SCOPES[name].split()}
    teams = json.loads((ROOT / "deploy" / "teams" / "manifest.json").read_text("utf-8"))
    for name, side in ("color", 192), ("outline", 32):
        with Image.open(ROOT / "deploy" / "teams" / teams["icons"][name]) as icon:
            assert icon.size == (side, side)
