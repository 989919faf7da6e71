"""What commands print. Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from agent import clock
from agent.events import Acting, Event, Observed, Progressed
from agent.records import Run

# Control codes and direction overrides: text from a document or the web must not drive the terminal.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def harmless_line(text: str) -> str:
    """A line break in a file's name must not start a line that seems to be ours."""
    return harmless(text).replace("\n", "\ufffd")


def harmless_json(lines: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", lines)


def with_one_line_names(run: Run) -> Run:
    """Wherever a source's name stands in it, as steps and notes repeat the name."""
    names = {name for source in run.sources for name in (source.file, source.heading) if re.search("[\r\n]", name)}
    if not names:
        return run
    record = json.dumps(run.model_dump(), default=str)
    for name in sorted(names, key=len, reverse=True):
        record = record.replace(json.dumps(name)[1:-1], json.dumps(harmless_line(name))[1:-1])
    return Run.model_validate(json.loads(record))


def say(text: str) -> None:
    """A message for the person, on one line of standard error."""
    print(harmless_line(text), file=sys.stderr, flush=True)


def print_text(text: str) -> None:
    """A result for the person, on standard output."""
    print(harmless(text), flush=True)


def print_line(text: str) -> None:
    """A result that is one line, whatever the names in it hold."""
    print_text(harmless_line(text))


def print_json(item: dict[str, Any]) -> None:
    print(harmless_json(json.dumps(item, ensure_ascii=False)), flush=True)


def print_item(item: Any, as_json: bool, line: str, details: Iterable[str] = (), margin: int = 4) -> None:
    """Print one item of a list: its `to_json()`, or else a line with the details under it."""
    if as_json:
        print_json(item.to_json())
    else:
        print_text("\n".join([harmless_line(line), *(indented(detail, margin) for detail in details)]))


def print_event(event: Event) -> None:
    if isinstance(event, Acting):
        thought = " ".join(event.step.thought.split())  # it may name a file
        _print_field("Thought", thought + (" (by rules)" if event.step.by == "rules" else ""))
        _print_field("Action", f"{event.step.action}: {event.step.input}" if event.step.action else "none")
    elif isinstance(event, Observed):
        if event.step.sent:
            _print_field("Sent", event.step.sent)
        seen = harmless_line(event.step.summary) or event.step.observation
        _print_field("Observation", "\n".join([seen, *event.step.notes]))
        print_text("")
    elif isinstance(event, Progressed):
        for task in event.plan:
            if task.status == "running":
                _print_field("Task", f"{task.task}\n")


def print_answer(run: Run) -> None:
    run = with_one_line_names(run)
    if run.approved_question:
        print_text(f"HR's answer to “{run.approved_question}”")
    if run.answer:
        print_text(run.answer)
    if run.approved_on:
        print_text(f"\nApproved by HR on {run.approved_on}.")
    for offer in run.offers:
        print_text("\nHR has answered a question that may be the same:")
        print_text(indented(f"{offer.question}\n{offer.answer}", 2))
    for reply in run.replies:
        print_text(f"\nHR replied on {minute(reply.at)}:\n{indented(reply.text, 2)}")
    if run.draft:
        print_text(f"\nThe draft that failed its check, which is not the answer:\n{indented(run.draft, 2)}")
    if run.forced and not run.plan:
        print_text(f"\nThis answer was forced. {run.forced}")
    if run.error:
        say(run.error)
    elif not run.answer:
        print_text(f"No answer: {run.outcome.replace('_', ' ')}.")
    if run.plan and run.answer:  # a report lists its own sources
        return
    # A failed run has no answer to cite from, but what it found may still help.
    sources = [source for source in run.sources if source.cited or source.suggested or run.outcome == "failed"]
    sources.sort(key=lambda source: not source.cited)
    if sources:
        print_text("\nSources")
    for source in sources:
        label = " (web, not company policy)" if source.kind == "web" else ""
        label += " (related)" if source.suggested and run.outcome == "answered" else ""
        place = ", ".join(filter(None, [source.place, source.location]))
        print_line(f"  [{source.n}] {place} | {source.heading}{label}")
        is_quoted = source.cited and run.is_quoted and not run.approved and source.plain not in run.answer
        if is_quoted or (source.suggested and run.outcome != "answered") or run.outcome == "failed":
            print_text(indented(source.text + "\n(This is part of a longer section.)" * source.is_excerpt, 6))


def print_run(run: Run) -> None:
    """A saved run, as `ask` printed it."""
    run = with_one_line_names(run)
    _print_field("Question", run.question)
    _print_field("Run", f"{run.id}, {minute(run.started_at)}, {run.model}, {run.outcome}\n")
    for before, step in zip([None, *run.steps], run.steps, strict=False):
        if step.task is not None and step.task < len(run.plan) and not (before and before.task == step.task):
            _print_field("Task", f"{run.plan[step.task].task}\n")
        print_event(Acting(step))
        print_event(Observed(step))
    print_answer(run)


def minute(moment: datetime) -> str:
    return f"{clock.local(moment):%Y-%m-%d %H:%M}"


def indented(text: str, width: int) -> str:
    return "\n".join(" " * width + line if line else "" for line in text.split("\n"))


def _print_field(label: str, text: str) -> None:
    print_text(f"{label + ':':<13}{indented(text, 13).lstrip()}")
