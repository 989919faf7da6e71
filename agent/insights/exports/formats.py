"""Runs in each export format."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from agent import clock
from agent.errors import InputError
from agent.insights.exports.log_writer import write_log
from agent.insights.exports.spreadsheet import csv_lines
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


def export_runs(runs: Iterable[Run], format: ExportFormat) -> Iterator[str]:
    """The file in pieces, to be written as UTF-8 with its line ends unchanged."""
    if format == "md":
        return map(write_log, runs)
    if format == "json":
        return (json_line(run.to_json()) for run in runs)
    if format == "json_array":
        return json_array(run.to_json() for run in runs)
    if format == "csv":
        return csv_lines(CSV_COLUMNS, map(csv_row, runs))
    raise InputError(f"“{format}” is not an export format. Choose one of {', '.join(FORMATS)}.")


def json_line(item: dict[str, Any]) -> str:
    return json.dumps(item, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def json_array(items: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield "["
    for number, item in enumerate(items):
        yield (",\n" if number else "\n") + json_line(item).rstrip("\n")
    yield "\n]\n"


def csv_row(run: Run) -> list[object]:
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
