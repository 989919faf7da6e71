"""Writes a run as a Markdown log."""

import re
from collections.abc import Iterator
from typing import Any

from agent import clock
from agent.insights.exports import log_layout as layout
from agent.records import Run

# What the reader could take for the log's own structure, or a Markdown viewer for an image, HTML or code.
_MARKUP = re.compile(r"^(?:[^\S\n]|\ufeff)*(?:#|===|\*\*[^*\n]*:\*\*)|```|~~~|!\[|<[A-Za-z/!?]", re.MULTILINE)
_WRITTEN_WHEN_EMPTY = {"question", "model", "text", "cited", *layout.CORE_STEP_LABELS.values()}


def write_log(run: Run) -> str:
    lines = [layout.TITLE, f"**{layout.GENERATED}:** {clock.local(run.started_at):%Y-%m-%d %H:%M:%S}"]
    lines += _fields(layout.RUN_LABELS, dict(run, started_at=run.started_at.isoformat(), ms=round(run.ms, 1)))
    for number, step in enumerate(run.steps, 1):
        found = ", ".join(str(match.n) for match in step.matches)
        lines += ["", f"# Step {number}/{run.max_steps}"]
        task = None if step.task is None else step.task + 1  # as its heading numbers it
        lines += _fields(layout.STEP_LABELS, dict(step, task=task, matches=found, ms=round(step.ms, 1)))
    if run.answer or run.outcome in ("answered", "not_covered"):
        lines += ["", layout.FINAL_ANSWER_HEADING, _literal(run.answer).removeprefix("\n")]
    for name, (field, labels) in layout.PARTS.items():
        for number, part in enumerate(getattr(run, field), 1):
            lines += ["", f"## {name} [{getattr(part, 'n', number)}]", *_fields(labels, dict(part))]
    return "\n".join(lines) + "\n\n"


def _fields(labels: dict[str, str], values: dict[str, Any]) -> Iterator[str]:
    for label, field in labels.items():
        value = values[field]
        if isinstance(value, list):
            value = ("\n" if field == "marked" else ", ").join(map(str, value))
        if (value or field in _WRITTEN_WHEN_EMPTY) and (field, value) != ("standing", "in_force"):
            text = ("yes" if value else "no") if isinstance(value, bool) else _literal(str(value))
            yield f"**{label}:**{text}" if text[:1] in ("", "\n") else f"**{label}:** {text}"


def _literal(text: str) -> str:
    """Plain text as it is, and anything else in a code fence, which needs no backslashes."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text == text.strip() and not _MARKUP.search(text):
        return text
    fence = "```"
    while fence in text:
        fence += "`"
    return f"\n{fence}text\n{text}\n{fence}"
