"""Runs in each export format, and one person's runs with whatever else is kept of them."""

import csv
import json
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from agent import clock
from agent.errors import InputError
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


def export_runs(runs: Iterable[Run], format: ExportFormat) -> Iterator[str]:
    """The file in pieces, to be written as UTF-8 with its line ends unchanged."""
    if format == "md":
        return map(write_log, runs)
    if format == "json":
        return (_json_line(run.to_json()) for run in runs)
    if format == "json_array":
        return _json_array(run.to_json() for run in runs)
    if format == "csv":
        return csv_lines(CSV_COLUMNS, map(_csv_row, runs))
    raise InputError(f"“{format}” is not an export format. Choose one of {', '.join(FORMATS)}.")


def _json_line(item: dict[str, Any]) -> str:
    return json.dumps(item, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def _json_array(items: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield "["
    for number, item in enumerate(items):
        yield (",\n" if number else "\n") + _json_line(item).rstrip("\n")
    yield "\n]\n"


def _csv_row(run: Run) -> list[object]:
    cited = (f"[{source.n}] {source.place}: {source.heading}" for source in run.cited_sources)
    worked_out = {
        "started_at": f"{clock.local(run.started_at):%Y-%m-%d %H:%M:%S}",
        "cited_sources": "\n".join(cited),
        "claims": "\n".join(f"{claim.verdict}: {claim.text}" for claim in run.claims),
        "approved": run.approved or "",
        "replies": "\n\n".join(reply.text for reply in run.replies),
        "steps": len(run.steps),
        "ms": round(run.ms),
    }
    return [worked_out[column] if column in worked_out else getattr(run, column) for column in CSV_COLUMNS]


def export_person(runs: Iterable[Run], also_kept: list[dict[str, Any]], format: ExportFormat) -> Iterator[str]:
    """What else is kept takes no line or row from which a run would be read."""
    if not also_kept:
        return export_runs(runs, format)
    rows, runs = to_jsonable_python(also_kept), iter(runs)
    if format == "md":  # before the first run's title, where an import does not look
        whose = "".join(f" of {inert(' '.join(row['address'].split()))}" for row in rows if row.get("kind") == "person")
        lines = (f"    {_json_line(row)}" for row in rows)
        heading = f"# What is kept{whose}\n\nFirst what is kept besides the runs, and then each run.\n\n"
        return chain([heading], lines, ["\n"], export_runs(runs, format))
    if format in ("json", "json_array"):
        first = next(runs, None)
        items = chain([(first.to_json() if first else {}) | {ALSO_KEPT: rows}], (run.to_json() for run in runs))
        return map(_json_line, items) if format == "json" else _json_array(items)
    # A row each, as a cell holds only so much.
    others = ([*[""] * len(CSV_COLUMNS), json.dumps(row, ensure_ascii=False)] for row in rows)
    return csv_lines([*CSV_COLUMNS, ALSO_KEPT], chain(([*_csv_row(run), ""] for run in runs), others))


# Excel's limit. It spills a longer cell into rows of its own, where the rest could be read as a formula.
MAX_CELL = 32_767
CUT_SHORT = " [cut short]"
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    # Without the byte-order mark, Excel reads UTF-8 as the computer's old code page.
    yield "\ufeff" + _line(header, quote_all=False)
    for row in rows:
        yield _line(row, quote_all=True)


def _line(cells: Iterable[object], quote_all: bool) -> str:
    line = StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerow(map(_inert, cells))
    return line.getvalue()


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
