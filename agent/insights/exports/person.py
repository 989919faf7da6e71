"""One person's runs, with whatever else is kept of them. That takes no line or row from which a run would be read."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from pydantic_core import to_jsonable_python

from agent.insights.exports.formats import CSV_COLUMNS, ExportFormat, csv_row, export_runs, json_array, json_line
from agent.insights.exports.report import inert
from agent.insights.exports.spreadsheet import csv_lines
from agent.records import Run

FIELD = "also_kept"


def export_person(runs: Iterable[Run], also_kept: list[dict[str, Any]], format: ExportFormat) -> Iterator[str]:
    if not also_kept:
        return export_runs(runs, format)
    rows, runs = to_jsonable_python(also_kept), iter(runs)
    if format == "md":  # before the first run's title, where an import does not look
        whose = next(
            (f" of {inert(' '.join(row['address'].split()))}" for row in rows if row.get("kind") == "person"), ""
        )
        lines = (f"    {json_line(row)}" for row in rows)
        heading = f"# What is kept{whose}\n\nFirst what is kept besides the runs, and then each run.\n\n"
        return chain([heading], lines, ["\n"], export_runs(runs, format))
    if format in ("json", "json_array"):
        first = next(runs, None)
        items = chain([(first.to_json() if first else {}) | {FIELD: rows}], (run.to_json() for run in runs))
        return map(json_line, items) if format == "json" else json_array(items)
    # A row each, as a cell holds only so much.
    others = ([*[""] * len(CSV_COLUMNS), json.dumps(row, ensure_ascii=False)] for row in rows)
    return csv_lines([*CSV_COLUMNS, FIELD], chain(([*csv_row(run), ""] for run in runs), others))
