"""The cases that are measured.

A question takes the ordinary way of an OpenAI-compatible model: the handbook is searched, one call writes the answer,
and a second judges its claim.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil
from playwright.async_api import async_playwright

from bench.load.chromium_tab import ChromiumTab
from bench.load.crowd import Crowd, Tab, opened
from bench.load.site import Site, running
from bench.report import Figure
from bench.server import CHROMIUM_FLAGS, find_chromium

PEOPLE = 50
FEW_PEOPLE = 15
IN_CHROMIUM = 2
TURNS = 5  # questions in a conversation
RUNS = 2000
LONG_CONVERSATION = 30
MINUTE = 60
WITH_MODELS = 15  # seconds that a crowd may wait


def measure(documents: Path) -> Iterator[Figure]:
    yield Figure("Load average before the load test", psutil.getloadavg()[0], "")
    crowds = []
    for local_models, cases in (("off", _without_local_models), ("small", _with_local_models), ("on", _only_quotes)):
        with running(documents, local_models) as site:
            yield from cases(site)
        crowds.append(site.crowd)
    yield from _faults(crowds)


def burst(documents: Path, local_models: str) -> Iterator[Figure]:
    with running(documents, local_models) as site:
        yield (alone := asyncio.run(_alone(site)))
        turns = TURNS if local_models == "off" else 1
        yield from asyncio.run(_all_at_once(site, alone, turns))
        yield asyncio.run(_without_browsers(site, alone, turns))
    yield from _faults([site.crowd])


def _without_local_models(site: Site) -> Iterator[Figure]:
    asyncio.run(site.warm_up())
    yield from asyncio.run(_memory(site))
    yield asyncio.run(_quote_mode(site, turns=2))
    yield asyncio.run(_long_conversation(site))


def _only_quotes(site: Site) -> Iterator[Figure]:
    asyncio.run(site.warm_up())
    yield asyncio.run(_quote_mode(site, turns=1, people=FEW_PEOPLE))


def _with_local_models(site: Site) -> Iterator[Figure]:
    alone = asyncio.run(_alone(site))
    yield alone
    yield from asyncio.run(_once_a_minute(site, alone))
    yield asyncio.run(_quote_mode(site, turns=1))


async def _all_at_once(site: Site, alone: Figure, turns: int) -> list[Figure]:
    async with _everyone(site) as tabs:
        cpu = site.cpu_seconds()
        waits = [await site.crowd.at_once(tabs) for _ in range(turns)]
        cpu = (site.cpu_seconds() - cpu) / (turns * len(tabs))
    models = site.settings.local_models
    return [
        *_waits(f"Models {models}, all at once", waits, alone, 2 * alone.value if models == "off" else WITH_MODELS),
        Figure("  the server's processor time a question", cpu * 1000, "ms"),
    ]


async def _without_browsers(site: Site, alone: Figure, turns: int) -> Figure:
    """People's browsers do not run on the server's cores, as the two in Chromium do."""
    async with opened(tabs := site.tabs(PEOPLE)):
        waits = [seconds for _ in range(turns) for seconds in await site.crowd.at_once(tabs)]
    baseline = f"{alone.value:.2f} s for one user"
    return Figure("  95th percentile with no browser on this machine", _slow(waits), "s", baseline=baseline)


def _slow(waits: list[float]) -> float:
    return quantiles(waits, n=20, method="inclusive")[-1]


async def _once_a_minute(site: Site, alone: Figure) -> list[Figure]:
    before = site.megabytes()
    async with _everyone(site) as tabs:
        steady = await site.crowd.spread(tabs, MINUTE)
        after = site.megabytes()
    return [
        *_waits("Models small, each once a minute", [steady], alone, 2 * alone.value),
        Figure("  memory", after, "MB", "the models loaded once", f"{before:.0f} MB with one user"),
    ]


async def _alone(site: Site) -> Figure:
    await site.warm_up()
    [tab], calls = site.tabs(1), len(site.model.requests)
    async with opened([tab]):
        seconds = median([await site.crowd.ask(tab) for _ in range(TURNS)])
    calls_each = (len(site.model.requests) - calls) / TURNS
    return Figure(f"Models {site.settings.local_models}, one user, {calls_each:g} model calls a run", seconds, "s")


@asynccontextmanager
async def _everyone(site: Site) -> AsyncIterator[Sequence[Tab]]:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        tabs: list[Tab] = [*site.tabs(PEOPLE)]
        tabs += [ChromiumTab(browser, site.port, f"chromium{number}@example.com") for number in range(IN_CHROMIUM)]
        async with opened(tabs):
            yield tabs


def _waits(case: str, rounds: list[list[float]], alone: Figure, most_seconds: float) -> list[Figure]:
    waits = [seconds for each in rounds for seconds in each]
    in_chromium = [seconds for each in rounds for seconds in each[PEOPLE:]]
    want = f"{most_seconds:.2f} s or less"
    return [
        Figure(f"{case}, 95th percentile", _slow(waits), "s", want, f"{alone.value:.2f} s for one user"),
        Figure(f"  median of {len(waits)}", median(waits), "s"),
        Figure(f"  slowest of the {len(in_chromium)} in Chromium", max(in_chromium), "s"),
    ]


async def _memory(site: Site) -> list[Figure]:
    """Each conversation has a new tab, so whatever a closed one leaves behind would show."""
    sizes = [(len(site.crowd.askers), site.megabytes())]
    while len(site.crowd.askers) < RUNS and not site.crowd.lost:
        async with opened(tabs := site.tabs(PEOPLE)):
            for _ in range(TURNS):
                await site.crowd.at_once(tabs)
        sizes.append((len(site.crowd.askers), site.megabytes()))
    (half_runs, half_megabytes), (runs, megabytes) = sizes[(len(sizes) - 1) // 2], sizes[-1]
    growth = (megabytes - half_megabytes) / max(runs - half_runs, 1) * 1000
    earlier = ", ".join(f"{size:.0f} MB after {asked:,}" for asked, size in sizes[:-1])
    return [
        Figure(f"Memory after {runs:,} runs", megabytes, "MB", baseline=earlier),
        Figure(f"  growth in 1,000 runs, after the first {half_runs:,}", growth, "MB", "flat"),
    ]


async def _quote_mode(site: Site, turns: int, people: int = PEOPLE) -> Figure:
    site.use_quote_mode()
    async with opened(tabs := site.tabs(people)):
        alone = median([await site.crowd.ask(tabs[0]) for _ in range(TURNS)])
        clock = time.perf_counter()
        for _ in range(turns):
            await site.crowd.at_once(tabs)
        rate = turns * people / (time.perf_counter() - clock)
    name = f"Quote mode, models {site.settings.local_models}, questions a second"
    return Figure(name, rate, "", baseline=f"{1 / alone:.1f} for one user")


async def _long_conversation(site: Site) -> Figure:
    [tab] = site.tabs(1)
    async with opened([tab]):
        waits = [await site.crowd.ask(tab) for _ in range(LONG_CONVERSATION)]
    name = f"Quote mode, last {TURNS} of {LONG_CONVERSATION} in one conversation"
    return Figure(name, median(waits[-TURNS:]), "s", baseline=f"{median(waits[:TURNS]):.2f} s for the first {TURNS}")


def _faults(crowds: list[Crowd]) -> Iterator[Figure]:
    asked = sum(len(crowd.askers) for crowd in crowds)
    errors = [message for crowd in crowds for message in crowd.errors.values()]
    yield Figure(f"Errors in {asked:,} runs{f' ({errors[0]})' if errors else ''}", len(errors), "", "0")
    yield Figure("Lost runs, in the pages or the store", sum(len(crowd.lost) for crowd in crowds), "", "0")
    yield Figure("Crossed runs, in the pages or the store", sum(len(crowd.crossed) for crowd in crowds), "", "0")
