"""The processor time that a question costs the app, and how it grows with the files and with the conversation."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from agent.handbook.sources import SAMPLE
from bench.documents import write_notes
from bench.load.crowd import opened
from bench.load.site import Site, running
from bench.report import Figure
from rag.readers.limits import MAX_FILES

TURNS = 5  # of a conversation of the usual length
CONVERSATIONS = 4
LONG = 150
FEW_FILES = 50  # these answer the questions, which the sample mostly declines
MEASURED = 10  # turns at the end of the long one


def measure(documents: Path) -> Iterator[Figure]:
    with running(SAMPLE, "off", quote_mode=True) as site:
        sample, fifth = asyncio.run(_usual(site))
        late = asyncio.run(_long(site))
    yield Figure("A question in the app, models off: processor time", sample, "ms", "80 ms or less")
    yield Figure(f"Turn {LONG} against turn {TURNS}", late / fifth, "x", "1.5 or less", f"{fifth:.0f} ms at turn 5")
    few, many = (_cost(write_notes(Path(f"notes-{files}").absolute(), files)) for files in (FEW_FILES, MAX_FILES))
    name = f"A question on {MAX_FILES:,} files"
    yield Figure(f"{name}, against the sample", many / sample, "x", "1.5 or less", f"{sample:.0f} ms")
    yield Figure(f"{name}, against {FEW_FILES} of them", many / few, "x", "1.5 or less", f"{few:.0f} ms")


def _cost(documents: Path) -> float:
    with running(documents, "off", quote_mode=True) as site:
        return asyncio.run(_usual(site))[0]


async def _usual(site: Site) -> tuple[float, float]:
    """Milliseconds of any turn, and of the last."""
    await site.warm_up()
    turns = [await _costs(site, TURNS) for _ in range(CONVERSATIONS)]
    return sum(map(sum, turns)) / (CONVERSATIONS * TURNS), sum(each[-1] for each in turns) / CONVERSATIONS


async def _long(site: Site) -> float:
    return sum((await _costs(site, LONG))[-MEASURED:]) / MEASURED


async def _costs(site: Site, turns: int) -> list[float]:
    costs = []
    async with opened(tabs := site.tabs(1, in_hr=True)):  # who is drawn the most
        for _ in range(turns):
            before = site.cpu_seconds()
            await site.crowd.ask(tabs[0])
            costs.append((site.cpu_seconds() - before) * 1000)
    if faults := [*site.crowd.errors.values(), *site.crowd.lost]:
        raise SystemExit(f"A question was not answered: {faults[0]}")
    return costs
