"""The app as a company runs it, on loopback: behind a proxy's sign-in, with the stand-in as its model."""

import asyncio
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from agent.settings import Settings, load_settings, save_settings
from agent.store import RunStore
from bench.load.crowd import Crowd, opened
from bench.load.script import reply
from bench.load.tab import EMAIL_HEADER, SocketTab
from bench.server import free_port, serving
from cli.serve import streamlit_arguments
from tests.support.model_server import ModelServer

HR = "hr@example.com"
SECONDS_A_CALL = 1.0
SECONDS_TO_LOAD = 600  # a first run downloads the models


@dataclass(frozen=True)
class Site:
    port: int
    settings: Settings
    process: psutil.Process
    model: ModelServer
    crowd: Crowd

    def tabs(self, people: int, in_hr: bool = False) -> list[SocketTab]:
        return [SocketTab(self.port, HR if in_hr else f"person{number}@example.com") for number in range(people)]

    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in [self.process, *self.process.children(recursive=True)]) / 1e6

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def use_quote_mode(self) -> None:
        save_settings(self.settings, model="quotes")

    async def warm_up(self) -> None:
        """Until the index, the look-alikes and any local models are ready, and a question has been answered."""
        [tab] = self.tabs(1)
        async with opened([tab]):
            await self.crowd.ask(tab)
            for _ in range(SECONDS_TO_LOAD):
                if not (tab.shows_progress() or self.process.children()):
                    break
                await asyncio.sleep(1)
            await self.crowd.ask(tab)
            newest = (await tab.content()).rpartition("pd-text pd-question")[2]
            if self.settings.local_models != "off" and "words only" in newest:
                raise SystemExit("The local models could not be loaded, so they cannot be measured.")


@contextmanager
def running(documents: Path, local_models: str, quote_mode: bool = False) -> Iterator[Site]:
    """On leaving, the crowd's questions are checked against the store."""
    environment = os.environ | {
        "POLICYDESK_HOME": str(Path(tempfile.mkdtemp(dir=".")).absolute()),
        "POLICYDESK_HR_EMAILS": HR,
        "POLICYDESK_DOCS": str(documents),
        "POLICYDESK_LOCAL_MODELS": local_models,
        "POLICYDESK_TRUST_MODEL": "on",  # the stand-in is on this computer, but stands for a hosted model
        "POLICYDESK_BEHIND_PROXY": "on",
        "POLICYDESK_QUESTIONS_A_MINUTE": "1000",
    }
    settings, port, crowd = load_settings(environment), free_port(), Crowd()
    identity = f"--server.trustedUserHeaders={json.dumps({EMAIL_HEADER: 'email'})}"
    with ModelServer(reply, delay=SECONDS_A_CALL) as model:
        save_settings(settings, model="quotes" if quote_mode else "openai:stand-in", server_url=model.openai_url)
        command = [sys.executable, "-P", "-m", "streamlit", *streamlit_arguments("127.0.0.1", port), identity]
        with serving(command, port, environment) as server:
            yield Site(port, settings, psutil.Process(server.pid), model, crowd)
    with closing(RunStore(settings.store_url)) as store:
        crowd.check_store(store)
