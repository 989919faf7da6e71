"""A question through MCP, Slack and Teams beside the API: the real app, with stand-ins for the two services."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from agent.desk import Desk, open_session
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from bench.documents import questions
from bench.report import Figure
from tests.support.chat_services import SlackService, TeamsService, app_with
from tests.support.waiting import until

QUESTIONS = 30


def measure(documents: Path) -> Iterator[Figure]:
    token = open_session(Desk(load_settings(local_models="off")), LOCAL_USER).tokens.create("bench", "employee")
    settings = {"POLICYDESK_DOCS": documents, "POLICYDESK_LOCAL_MODELS": "off", "POLICYDESK_QUESTIONS_A_MINUTE": 10_000}
    with (
        closing(SlackService(Path.cwd())) as slack,
        closing(TeamsService(Path.cwd())) as teams,
        app_with(slack, teams, **settings) as app,
    ):
        times = asyncio.run(_times(f"{app.url}/api/v1", token, {"Slack": slack, "Teams": teams}))
    baseline = f"{median(times.pop('API')):.0f} ms through the API"
    for name, ms in times.items():
        yield Figure(f"A question through {name}, median of {QUESTIONS}", median(ms), "ms", baseline=baseline)


async def _times(url: str, token: str, services: dict[str, Any]) -> dict[str, list[float]]:
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=600, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):

        async def by_api(question: str) -> None:
            (await http.post(f"{url}/ask", json={"question": question})).raise_for_status()

        async def by_mcp(question: str) -> None:
            if (result := await client.call_tool("ask", {"question": question})).is_error:
                raise SystemExit(f"MCP gave no answer: {result.content}")

        ways: dict[str, Callable[[str], Awaitable[None]]] = {"API": by_api, "MCP": by_mcp}
        ways |= {name: partial(_by_chat, service) for name, service in services.items()}
        times: dict[str, list[float]] = {name: [] for name in ways}
        for question in questions(QUESTIONS + 1):
            await by_api(question)  # so that no way pays for what the first search of it leaves cached
            for name, way in ways.items():
                clock = time.perf_counter()
                await way(question)
                times[name].append((time.perf_counter() - clock) * 1000)
    return {name: ms[1:] for name, ms in times.items()}  # the first also connects and gets tokens


async def _by_chat(service: Any, question: str) -> None:
    """Someone new asks each time, so that no question is a follow-up."""
    await asyncio.to_thread(service.say, person := f"asker{len(service.messages)}", question)
    await asyncio.to_thread(until, lambda: any(message.buttons for message in service.to(person)))
