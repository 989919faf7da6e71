"""Reads Markdown logs: this app's exports, and those of older command-line agents."""

import json
import re
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from pydantic import ValidationError

from agent import clock
from agent.errors import InputError
from agent.insights.exports import log_layout as layout
from agent.insights.exports.log_sections import Fields, Sections, split_log
from agent.records import Run
from rag.decoding import UNMARKED_UTF16, decode
from rag.documents import UnreadableDocument

UNKNOWN_MODEL = "unknown"
UNFINISHED = "The log ends before this run had an answer. Ask again to get one."
OLDER_ANSWER_MARK = "FINAL_ANSWER:"

_OLDER_BANNER = re.compile(r"^## .*\n\s*\**Maximum Steps:\** *(\d{1,4})\b", re.MULTILINE)
_ALL_LABELS = [*(labels for _, labels in layout.PARTS.values()), layout.STEP_LABELS, layout.RUN_LABELS]
_LABEL_OF = {field: label for labels in _ALL_LABELS for label, field in labels.items()}


def read_log(content: bytes, name: str) -> list[Run]:
    """Every run in the file. The same run always gets the same id, so a second import adds nothing."""
    try:
        runs = [_read_run(sections) for sections in split_log(decode(content, UNMARKED_UTF16))]
    except UnreadableDocument as error:
        raise InputError(f"{name} cannot be imported. {error}") from None
    except ValueError as error:
        raise InputError(f"{name} cannot be imported: {error}. Correct the file, or export it again.") from None
    if not runs:
        raise InputError(f"{name} is not a run log: it has no line “{layout.TITLE}”. Choose a Markdown log or export.")
    return runs


def _read_run(sections: Sections) -> Run:
    where = f"the run at line {sections.line}"
    try:
        run = Run.model_validate(_values(sections))
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][-1])
        raise ValueError(f"{where} has a missing or wrong “{_LABEL_OF.get(field, field)}”") from None
    except ValueError as error:
        raise ValueError(f"{where} {error}") from None
    if run.outcome == "running":
        run.outcome, run.error = "interrupted", UNFINISHED
    run.settle_plan()
    for step in run.steps:
        step.started_at = run.started_at
        step.task = step.task - 1 if step.task and 0 < step.task <= len(run.plan) else None
    return run


def _values(sections: Sections) -> dict[str, Any]:
    def texts(fields: Fields) -> dict[str, Any]:
        return {name: sections.text(lines) for name, lines in fields.items()}

    run = texts(sections.run)
    run["steps"] = [texts(step) for step in sections.steps]
    run["generated"] = run.get("generated", "").partition("\n")[0].strip()
    if sections.is_older:
        _complete_older(run, sections.step_limit)
    elif not run["id"]:
        raise ValueError(f"has an empty “{layout.RUN_ID}”")
    elif run.get("outcome") in ("answered", "not_covered") and "answer" not in run:
        raise ValueError("is cut short before its answer")
    for step in run["steps"]:
        for name in layout.CORE_STEP_LABELS.values():
            step.setdefault(name, "")
        step["matches"] = [{"n": n} for n in step.get("matches", "").replace(",", " ").split()]
    run["started_at"] = _moment(run.get("started_at") or run["generated"])
    for name, fields in sections.parts:
        run.setdefault(layout.PARTS[name][0], []).append(texts(fields))
    for source in run.get("sources", []):
        source["marked"] = list(filter(None, source.get("marked", "").split("\n")))
    for conflict in run.get("conflicts", []):
        conflict["sources"] = conflict.get("sources", "").replace(",", " ").split()
    return run


def _complete_older(run: dict[str, Any], step_limit: int) -> None:
    """Work out what an older log does not state."""
    if banner := _OLDER_BANNER.search(run.get("question", "")):
        run["question"], step_limit = run["question"][: banner.start()].strip(), int(banner[1])
    # By words alone, so that a copy saved with other spacing is still the same run.
    parts = [run.get(name, "") for name in ("generated", "question", "answer", "fallback")]
    parts += [text for step in run["steps"] for text in step.values()]
    run["id"] = run["conversation_id"] = sha256(json.dumps([part.split() for part in parts]).encode()).hexdigest()[:32]

    last_observation = run["steps"][-1].get("observation", "") if run["steps"] else ""
    if not run.get("answer") and last_observation.startswith(OLDER_ANSWER_MARK):
        run["answer"] = last_observation.removeprefix(OLDER_ANSWER_MARK).strip()
    if "fallback" in run:
        run["answer"], run["forced"] = run["fallback"] or run.get("answer", ""), "The step limit was reached."
    run["outcome"] = "answered" if run.get("answer") else "running"
    run["model"] = UNKNOWN_MODEL
    if step_limit:
        run["max_steps"] = step_limit


def _moment(text: str) -> datetime:
    """A time with no zone is taken as this computer's."""
    try:
        moment = clock.local(datetime.fromisoformat(text)).astimezone(UTC)
        clock.local(moment)  # it must also be possible to show it
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"needs a time like 2026-03-02 09:15:00, not “{text[:40]}”") from None
    return moment
