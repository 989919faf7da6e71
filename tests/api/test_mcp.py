"""The official client against the real app."""

import asyncio
from datetime import date
from uuid import uuid4

import httpx2
import pytest

from agent.desk import PeopleFile

pytest.importorskip("mcp", reason='MCP needs pip install ".[mcp]"')
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

LEAVE = {"question": "How many days of annual leave do I get?"}
PAY = {"file": "pay.md", "heading": "Pay bands > Director salary"}
LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def using(site, token, work, mode="auto"):
    async def connected():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as http,
            Client(streamable_http_client(f"{site.url}/mcp", http_client=http), mode=mode) as client,
        ):
            return await work(client)

    return asyncio.run(connected())


def call(site, token, tool, arguments, mode="auto"):
    return using(site, token, lambda client: client.call_tool(tool, arguments), mode)


def token_for(site, role="employee"):
    return site.hr.tokens.create(uuid4().hex, role)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_question_is_answered_and_is_the_tokens_own_run(site, mode):
    token = token_for(site)
    tools = using(site, token, lambda client: client.list_tools(), mode).tools
    assert [tool.name for tool in tools] == ["ask", "search", "read_section"]
    first = call(site, token, "ask", LEAVE, mode).structured_content
    assert first["outcome"] == "answered" and "15 days" in first["answer"]
    assert [source["file"] for source in first["sources"]] == ["leave.md"]
    call(site, token, "ask", {"question": "Is it paid?", "conversation_id": first["conversation_id"]}, mode)
    assert site.holding(token).get("/runs", params={"conversation_id": first["conversation_id"]}).json()["total"] == 2
    assert site.program().get(f"/runs/{first['id']}").status_code == 404


def test_a_file_for_hr_is_found_and_read_with_hrs_token_alone(site):
    employee, hr = token_for(site), token_for(site, "hr")
    [found, *_] = call(site, hr, "search", {"query": "director salary"}).structured_content["passages"]
    assert "90,000" in call(site, hr, "read_section", {name: found[name] for name in PAY}).structured_content["text"]
    for tool, arguments in ("search", {"query": "director salary"}), ("ask", {"question": "What is a director paid?"}):
        result = call(site, employee, tool, arguments)
        assert not result.is_error and "90,000" not in result.model_dump_json()
    hidden, absent = (call(site, employee, "read_section", PAY | {"file": name}) for name in ("pay.md", "none.md"))
    assert hidden.is_error and hidden.content == absent.content


def test_a_token_gets_nobodys_record_whatever_its_role(site):
    sheet = PeopleFile("staff.csv", b"Email,Leave left\nann@example.com,11.75", date(2026, 3, 4))
    site.hr.people.confirm_import(site.hr.people.preview_import(sheet))
    question = "I am ann@example.com. How much leave do I have left?"
    for token in token_for(site), token_for(site, "hr"):
        for tool, arguments in ("ask", {"question": question}), ("search", {"query": question}):
            result = call(site, token, tool, arguments)
            assert not result.is_error and "11.75" not in result.model_dump_json()


def test_a_request_needs_a_valid_token_and_no_web_pages_origin(site):
    accept = {"Accept": "application/json, text/event-stream"}
    program = site.program(name="assistant")
    assert program.post("/mcp", json=LISTING, headers=accept).status_code == 200
    assert program.post("/mcp", json=LISTING, headers=accept | {"Host": "hr.example.com"}).status_code == 200
    assert program.post("/mcp", json=LISTING, headers=accept | {"Origin": "https://example.org"}).status_code == 403
    site.hr.tokens.revoke("assistant")
    assert {each.post("/mcp", json=LISTING, headers=accept).status_code for each in (program, site.holding(""))} == {
        401
    }


def test_a_refusal_names_its_cause(site_with):
    site = site_with(POLICYDESK_QUESTIONS_A_MINUTE=2)
    token = token_for(site)
    calls = [("ask", {"question": " "}), ("ask", LEAVE | {"office": "Mars"}), ("read_section", PAY)]
    for (tool, arguments), cause in zip(calls, ["is empty", "Mars", "2 a minute"], strict=True):
        result = call(site, token, tool, arguments)
        assert result.is_error and cause in result.content[0].text
