"""Indexing, search and quote mode with the local models, on the documents and on ten times as many."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from agent.handbook.corpus import Corpus
from agent.handbook.files import passages_in
from agent.request import Request
from agent.settings import load_settings
from bench.apart import apart, peak_mb
from bench.dense import seconds_to_index
from bench.documents import questions
from bench.local import local_session
from bench.report import Figure
from rag.models import LocalModels
from rag.models.catalogue import LARGE_JUDGE, LARGE_SEARCH

QUESTIONS = 20
STARTS = 3
SCALE = 10
THAI_QUESTION = "ลาป่วยได้กี่วัน"


@dataclass(frozen=True)
class Measured:
    index_s: float
    search_ms: float
    reranked_ms: float
    answer_ms: float
    peak_mb: float


def measure(documents: Path) -> Iterator[Figure]:
    apart(_fetch_models)
    dense = apart(seconds_to_index, documents)
    one = apart(_session, documents, None)
    baseline = f"{dense:.1f} s for the usual dense pipeline"
    yield Figure("Search by meaning is ready", apart(_seconds_to_meaning, documents), "s", "the baseline", baseline)
    yield Figure("Cold index, whole", one.index_s, "s", "the baseline", baseline)
    yield Figure("Search without the reranker, median", one.search_ms, "ms", "100 ms or less")
    yield Figure("Search with the reranker, median", one.reranked_ms, "ms")
    yield Figure("Answer in quote mode, median", one.answer_ms, "ms", "400 ms or less")
    starts = [_seconds_to_search(documents) for _ in range(STARTS)]
    yield Figure(f"Warm start to a search's results, median of {STARTS}", median(starts), "s", "3 s or less")
    yield Figure("Peak memory", one.peak_mb, "MB", "2,500 MB or less")
    yield Figure("Peak memory, with the multilingual model", apart(_thai_peak_mb, documents), "MB", "2,500 MB or less")

    ten = apart(_session, multiplied(documents, Path("more").absolute(), SCALE), Path("other-home").absolute())
    growth = f"at most {SCALE} times the baseline"
    yield Figure(f"{SCALE} times the documents: cold index", ten.index_s, "s", growth, f"{one.index_s:.1f} s")
    yield Figure(f"{SCALE} times the documents: peak memory", ten.peak_mb, "MB", growth, f"{one.peak_mb:.0f} MB")
    yield Figure(f"{SCALE} times the documents: answer, median", ten.answer_ms, "ms", "1,500 ms or less")


def multiplied(documents: Path, folder: Path, times: int) -> Path:
    """Each copy gets a title of its own, or the index would embed the text once and reuse it."""
    folder.mkdir()
    for number, path in enumerate(documents.rglob("*.md")):
        text = path.read_text("utf-8", errors="replace")
        for copy in range(times):
            marked, titles = re.subn(r"(?m)^(#+ |title: *[\"']?)", rf"\g<1>{copy} ", text)
            (folder / f"{number}-{copy}.md").write_text(marked if titles else text, "utf-8")
    return folder


def _fetch_models() -> None:
    models = LocalModels(load_settings().local_models)
    if not all([models.embedder(), models.embedder(multilingual=True), models.reranker(), models.judge()]):
        raise SystemExit("The local models are not available. Run `policydesk ask` once to see why.")
    for model in (LARGE_SEARCH, LARGE_JUDGE):
        models.get(model)


def _seconds_to_meaning(documents: Path) -> float:
    """Questions use the small model's vectors while the large one's are made."""
    clock = time.perf_counter()
    Corpus(passages_in(documents), LocalModels("small")).prepare()
    return time.perf_counter() - clock


def _session(documents: Path, home: Path | None) -> Measured:
    session = local_session(docs=documents, home=home)
    clock = time.perf_counter()
    handbook = session.documents.handbook()
    handbook.corpus.prepare()
    index_s = time.perf_counter() - clock
    handbook.warm_up()
    return Measured(
        index_s,
        _median_ms(lambda question: handbook.search(question, rerank=False), seed=1),
        _median_ms(handbook.search, seed=2),
        _median_ms(lambda question: session.ask(Request(question)), seed=3),
        peak_mb(),
    )


def _thai_peak_mb(documents: Path) -> float:
    session = local_session(docs=documents)
    for question in [*questions(3), THAI_QUESTION]:
        session.ask(Request(question))
    return peak_mb()


def _median_ms(work: Callable[[str], object], seed: int) -> float:
    """Each figure has questions of its own, as the models' results are kept."""
    times = []
    for question in questions(QUESTIONS, seed):
        clock = time.perf_counter()
        work(question)
        times.append((time.perf_counter() - clock) * 1000)
    return median(times)


def _seconds_to_search(documents: Path) -> float:
    command = [sys.executable, "-m", "cli.main", "search", questions(1)[0], "--docs", str(documents)]
    clock = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - clock
