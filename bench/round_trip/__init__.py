"""Generated policies, saved by LibreOffice in five formats and read back: how many facts survive, and how fast."""

import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import pypdfium2
from platformdirs import user_cache_path

from bench.reading import pdf_speed
from bench.report import Figure
from bench.round_trip.converting import FORMATS, convert
from bench.round_trip.policies import Policy, policy
from bench.round_trip.scoring import Mark, Result, judge, score
from rag.documents import Document, Passage
from rag.readers import read_document

SEEDS = range(100)
FOLDER = user_cache_path("policydesk-bench") / "round-trip"


def measure(documents: Path) -> Iterator[Figure]:
    results = round_trip(SEEDS, FORMATS, FOLDER)
    baseline = (
        f"{_percent_right([mark for seed in SEEDS for mark in _plain_text_marks(seed)]):.1f}% for the PDFs' bare text"
    )
    yield from _figures(f"{len(results)} generated files", results, baseline)
    for extension in FORMATS:
        yield from _figures(f"  {extension}", [result for result in results if result.path.suffix == f".{extension}"])
    yield pdf_speed("Read the generated PDF files", [(FOLDER / f"{seed}.pdf").read_bytes() for seed in SEEDS])
    yield rich_text_speed(FOLDER)


def round_trip(seeds: Sequence[int], formats: Sequence[str], folder: Path) -> list[Result]:
    policies = {str(seed): policy(seed) for seed in seeds}
    convert(policies, formats, folder)
    return [score(folder / f"{name}.{extension}", policies[name]) for extension in formats for name in policies]


def rich_text_speed(folder: Path) -> Figure:
    """Time one long handbook, made of all the policies, as RTF and as Word."""
    convert({"long": Policy([part for seed in SEEDS for part in policy(seed).sections])}, ("rtf", "docx"), folder)
    rich_text, word = folder / "long.rtf", folder / "long.docx"
    seconds, for_word = (min(_seconds_to_read(path) for _ in range(2)) for path in (rich_text, word))
    name = f"Read an RTF file of {rich_text.stat().st_size / 1e6:.1f} MB"
    return Figure(name, seconds, "s", "no slower than Word", f"{for_word:.2f} s for the same text as Word")


def _figures(name: str, results: Sequence[Result], baseline: str = "") -> Iterator[Figure]:
    marks = [mark for result in results for mark in result.marks]
    yield Figure(f"{name}: facts right, of {len(marks):,}", _percent_right(marks), "%", "99 or more", baseline)
    silent = sum(len(result.misses) for result in results if not result.unread)
    yield Figure(f"{name}: missed with no warning", silent, "", "0")
    yield Figure(f"{name}: sound files called partly read", sum(result.is_false_alarm for result in results), "", "0")


def _plain_text_marks(seed: int) -> list[Mark]:
    """Judge pypdfium2's text of the whole file as one passage."""
    with pypdfium2.PdfDocument(FOLDER / f"{seed}.pdf") as pdf:
        text = "\n".join(line for page in pdf for line in page.get_textpage().get_text_range().splitlines())
    text = re.sub(r"\n(?=[a-z$\d])", " ", text)  # a sentence that wraps is still there
    return judge(policy(seed), [Passage("", "", text)])


def _percent_right(marks: Sequence[Mark]) -> float:
    return 100 * sum(not mark.fault for mark in marks) / len(marks)


def _seconds_to_read(path: Path) -> float:
    clock = time.process_time()
    read_document(Document(path.name, path.read_bytes()))
    return time.process_time() - clock
