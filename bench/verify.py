"""The check of a three-claim answer with the local model, beside the same check by code alone."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from agent.checking.judges import ReaderJudge
from agent.checking.statements import statements_in
from agent.checking.verifier import Evidence, verify
from agent.handbook.files import passages_in
from agent.language.sentences import source_sentences
from agent.language.wording import unmarked
from agent.records import Source, as_source
from bench.report import Figure
from rag.models import LocalModels

ANSWERS = 15
CLAIMS = 3


def measure(documents: Path) -> Iterator[Figure]:
    models = LocalModels()
    if models.best_reader() is None:
        raise SystemExit("The local models are not available. Run `policydesk ask` once to see why.")
    passages = passages_in(documents)
    spread = passages[:: max(1, len(passages) // (ANSWERS * CLAIMS))]
    cases = [
        [as_source(spread[(i * CLAIMS + n) % len(spread)]).model_copy(update={"n": n + 1}) for n in range(CLAIMS)]
        for i in range(ANSWERS)
    ]
    by_code = _median_ms(ReaderJudge(LocalModels("off")), cases)
    whole = _median_ms(ReaderJudge(models), cases)
    yield Figure(
        "Check of a three-claim answer, median", whole, "ms", "1,000 ms or less", f"{by_code:.0f} ms by code alone"
    )


def _median_ms(judge: ReaderJudge, cases: Sequence[Sequence[Source]]) -> float:
    times = []
    for sources in cases:
        answer = " ".join(map(_reworded, sources))
        clock = time.perf_counter()
        verify(statements_in(answer), answer, Evidence(sources), judge)
        times.append((time.perf_counter() - clock) * 1000)
    return median(times)


def _reworded(source: Source) -> str:
    """Not word for word, or code would settle it with no model."""
    sentence = unmarked(max(source_sentences(source.text), key=len)).rstrip(".:")
    return f"Under this policy, {sentence[:1].lower()}{sentence[1:]} [{source.n}]."
