"""Runs in each export format, and one person's runs with whatever else is kept of them."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from agent import clock
from agent.insights.exports.answers import inert
from agent.insights.exports.log import write_log
from agent.records import Run

ExportFormat = Literal["md", "json", "csv", "json_array"]  # json: a line for each run
FORMATS: tuple[ExportFormat, ...] = ("md", "json", "csv")  # of the command line

CSV_COLUMNS = (
    *("id", "started_at", "question", "outcome", "answer", "cited_sources", "error"),
    *("model", "steps", "model_calls", "ms", "rating", "comment", "conversation_id", "corrections", "claims"),
    *("approved", "replies"),
)
# Legal inside JSON text, but some readers take them for the end of a line.
_LINE_BREAKS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}

ALSO_KEPT = "also_kept"

# Excel's limit. It spills a longer cell into rows of its own, where the rest could be read as a formula.
MAX_CELL = 32_767
CUT_SHORT = " [cut short]"
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def export_runs(runs: Iterable[Run], format: ExportFormat, also_kept: Sequence[object] = ()) -> Iterator[str]:
    """Return the file in pieces, to be written as UTF-8 with its line ends unchanged.

    What is `also_kept` of a person takes no line or row from which a run would be read.
    """
    kept = to_jsonable_python(also_kept)
    if format == "md":  # before the first run's title, where an import does not look
        whose = "".join(f" of {inert(' '.join(row['address'].split()))}" for row in kept if row.get("kind") == "person")
        heading = f"# What is kept{whose}\n\nFirst what is kept besides the runs, and then each run.\n\n"
        return chain([heading, *(f"    {_json_line(row)}" for row in kept), "\n"] if kept else [], map(write_log, runs))
    if format == "csv":  # a row each, as a cell holds only so much
        others = ([*[""] * len(CSV_COLUMNS), json.dumps(row, ensure_ascii=False)] for row in kept)
        rows = (_csv_row(run) + ([""] if kept else []) for run in runs)
        return csv_lines([*CSV_COLUMNS, ALSO_KEPT] if kept else CSV_COLUMNS, chain(rows, others))
    items: Iterator[dict[str, Any]] = (run.to_json() for run in runs)
    if kept:
        items = chain([next(items, {}) | {ALSO_KEPT: kept}], items)
    return map(_json_line, items) if format == "json" else _json_array(items)


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Yield CSV that a spreadsheet opens with its text intact, and runs none of."""
    echo = SimpleNamespace(write=str)  # so that `writerow` returns its line
    # Without the byte-order mark, Excel reads UTF-8 as the computer's old code page.
    yield "\ufeff" + csv.writer(echo).writerow(map(_inert, header))
    for row in rows:
        yield csv.writer(echo, quoting=csv.QUOTE_ALL).writerow(map(_inert, row))


def _json_line(item: dict[str, Any]) -> str:
    return json.dumps(item, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def _json_array(items: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield "["
    for number, item in enumerate(items):
        yield (",\n" if number else "\n") + _json_line(item).rstrip("\n")
    yield "\n]\n"


def _csv_row(run: Run) -> list[object]:
    worked_out = {
        "started_at": f"{clock.local(run.started_at):%Y-%m-%d %H:%M:%S}",
        "cited_sources": "\n".join(f"[{source.n}] {source.place}: {source.heading}" for source in run.cited_sources),
        "claims": "\n".join(f"{claim.verdict}: {claim.text}" for claim in run.claims),
        "replies": "\n\n".join(reply.text for reply in run.replies),
        "steps": len(run.steps),
        "ms": round(run.ms),
    }
    return [worked_out[column] if column in worked_out else getattr(run, column) for column in CSV_COLUMNS]


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.replace("\0", "")
    if text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_SIGNS):
        text = "'" + text
    units = text.encode("utf-16-le", "replace")  # as Excel counts
    if len(units) > 2 * MAX_CELL:
        return units[: 2 * (MAX_CELL - len(CUT_SHORT))].decode("utf-16-le", "ignore") + CUT_SHORT
    return text
