"""People who ask, how long each waits, and whether each gets their own run and no one else's."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Protocol

from websockets.exceptions import WebSocketException

from agent.store import RunStore
from agent.viewer import LOCAL_USER
from bench.load.script import ECHO, OFFICE, distinct_questions, echo_of

SECONDS_TO_ANSWER = 300


class Tab(Protocol):
    person: str

    async def open(self) -> None: ...
    async def close(self) -> None: ...
    async def ask(self, question: str) -> None: ...
    async def content(self) -> str: ...


class Crowd:
    def __init__(self) -> None:
        self.askers: dict[str, str] = {}  # by question
        self.errors: dict[str, str] = {}  # by question
        self.lost: set[str] = set()
        self.crossed: set[str] = set()
        self._offices: dict[str, str] = {}  # whose each is
        self._questions = distinct_questions()

    async def ask(self, tab: Tab, after: float = 0) -> float:
        """Seconds from Enter to the answer. One that never comes counts as the whole time limit."""
        await asyncio.sleep(after)
        question = next(self._questions)
        self.askers[question] = self._offices[OFFICE.findall(question)[0]] = tab.person
        clock = time.perf_counter()
        try:
            await asyncio.wait_for(tab.ask(question), SECONDS_TO_ANSWER)
        except TimeoutError:
            self.lost.add(question)
            return SECONDS_TO_ANSWER
        except (ConnectionError, WebSocketException) as error:
            self.errors[question] = str(error)
            return SECONDS_TO_ANSWER
        seconds = time.perf_counter() - clock
        page = await tab.content()
        if self._is_crossed(question, tab.person, page, page.partition(question)[2]):
            self.crossed.add(question)
        return seconds

    async def at_once(self, tabs: Sequence[Tab]) -> list[float]:
        return await asyncio.gather(*map(self.ask, tabs))

    async def spread(self, tabs: Sequence[Tab], seconds: float) -> list[float]:
        """Each asks once, at a moment of chance, so some come close together."""
        chance = random.Random(len(self.askers))
        return await asyncio.gather(*(self.ask(tab, chance.uniform(0, seconds)) for tab in tabs))

    def check_store(self, store: RunStore) -> None:
        saved: Counter[str] = Counter()
        for run in store.runs(LOCAL_USER):
            saved[run.question] += 1
            thoughts = " ".join(step.thought for step in run.steps)
            misfiled = self.askers.get(run.question) != run.owner or saved[run.question] > 1
            if misfiled or self._is_crossed(run.question, run.owner, run.model_dump_json(), thoughts):
                self.crossed.add(run.question)
            if run.outcome in ("running", "interrupted", "failed"):
                self.errors[run.question] = run.error or run.outcome
        self.lost |= self.askers.keys() - saved.keys()

    def _is_crossed(self, question: str, person: str, whole: str, own_part: str) -> bool:
        """It names someone else's office, or holds the model's reply to another question."""
        others = any(self._offices.get(office) != person for office in OFFICE.findall(whole))
        return others or (ECHO in own_part and echo_of(question) not in own_part)


@asynccontextmanager
async def opened(tabs: Sequence[Tab]) -> AsyncIterator[None]:
    await asyncio.wait_for(asyncio.gather(*(tab.open() for tab in tabs)), SECONDS_TO_ANSWER)
    try:
        yield
    finally:
        await asyncio.gather(*(tab.close() for tab in tabs))
