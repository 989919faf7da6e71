"""The scan for conflicts, and the look for them that each answer makes, beside the same by code alone."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from agent.handbook.conflicts import rivals, scan
from agent.handbook.corpus import Corpus
from agent.handbook.files import passages_in
from agent.language.sentences import source_sentences
from bench.apart import apart
from bench.documents import write_handbook
from bench.report import Figure
from rag.models import LocalModels

ANSWERS = 100
PAGES = 100


def measure(documents: Path) -> Iterator[Figure]:
    models = LocalModels()
    if models.embedder() is None or models.reader() is None:
        raise SystemExit("The local models are not available. Run `policydesk ask` once to see why.")
    by_code, whole = (_scan_seconds(Corpus(passages_in(documents), used)) for used in (None, models))
    yield Figure("Scan for conflicts", whole, "s", "120 s or less", f"{by_code:.1f} s by code alone")
    first, *times = _rivals_ms(Corpus(passages_in(documents), models))
    yield Figure("Conflicts of a quoted sentence, the first time", first, "ms")
    yield Figure("Conflicts of a quoted sentence, median", median(times), "ms")
    yield Figure("Conflicts of a quoted sentence, slowest in 20", quantiles(times, n=20)[-1], "ms", "about 200 ms")
    one, ten = (apart(_generated_seconds, pages) for pages in (PAGES, 10 * PAGES))
    yield Figure(
        "Scan of ten times the text, by code alone", ten / one, "x", "11 or less", f"{one:.1f} s for {PAGES} pages"
    )


def _generated_seconds(pages: int) -> float:
    return _scan_seconds(Corpus(passages_in(write_handbook(Path(f"pages-{pages}"), pages)), None))


def _scan_seconds(handbook: Corpus) -> float:
    handbook.index()
    clock = time.perf_counter()
    scan(handbook)
    return time.perf_counter() - clock


def _rivals_ms(handbook: Corpus) -> list[float]:
    """A sentence with a digit where there is one, as those are the costly ones."""
    times = []
    for n in range(ANSWERS):
        passage = handbook.passages[n * len(handbook.passages) // ANSWERS]
        quote = max(source_sentences(passage.text), key=lambda sentence: any(map(str.isdigit, sentence)))
        clock = time.perf_counter()
        rivals(passage, handbook, [quote])
        times.append((time.perf_counter() - clock) * 1000)
    return times
