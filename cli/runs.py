"""`policydesk runs`: list, show, export and import saved runs, and find gaps and stale answers in them."""

import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from glob import glob
from pathlib import Path

from agent.desk import Session
from agent.errors import InputError, PolicyDeskError
from agent.insights.exports import FORMATS, ExportFormat, read_log
from agent.store import RunFilter
from cli import output
from cli.options import Commands, read_file
from cli.output import harmless_line, indented, minute, print_item, print_json, print_line, print_text, say
from rag.progress import Result, Task


def add_commands(commands: Commands) -> None:
    runs = commands.group("runs", "list, show, export or import saved runs; find gaps and stale answers")
    whole_runs = "whole runs, one JSON line each"
    runs.add("list", _list, "list every run, newest first", whole_runs)
    showing = runs.add("show", _show, "show one run's steps and answer", "the run as JSON")
    showing.add_argument("id", metavar="ID", help="as `runs list` prints it")
    exporting = runs.add("export", _export, "write every run to standard output")
    exporting.add_argument("--format", choices=FORMATS, default="md", help="default: md")
    importing = runs.add("import", _import, "add the runs in Markdown logs to the history")
    importing.add_argument("files", metavar="FILE", nargs="+")
    uncovered = "list what the documents did not cover, the most asked first"
    runs.add("gaps", _gaps, uncovered, "one JSON line for each gap", docs=True)
    runs.add("stale", _stale, "list the answers whose cited wording has since changed", whole_runs, docs=True)


def _list(args: Namespace, session: Session) -> None:
    if not args.json and not session.runs.count():
        say("No runs are saved yet. Ask a question with `policydesk ask`.")
    for run in session.runs.all():
        question = " ".join(run.question[:120].split())
        print_item(run, args.json, f"{run.id}  {minute(run.started_at)}  {run.outcome:<11}  {question}")


def _show(args: Namespace, session: Session) -> None:
    if not (run := session.runs.get(args.id.strip())):
        raise InputError(f"No saved run has the id “{args.id[:80]}”. See the ids with `policydesk runs list`.")
    if args.json:
        print_json(run.to_json())
    else:
        output.print_run(run)


def _export(args: Namespace, session: Session) -> None:
    write_export(partial(session.runs.export, RunFilter()), args.format)


def write_export(export: Callable[..., Iterator[str]], format: ExportFormat) -> None:
    """A file or a pipe gets the text exactly. A terminal would obey the control codes in it."""
    if not sys.stdout.isatty():
        pieces = export(format)
    elif format == "json":
        pieces = map(output.harmless_json, export(format))
    else:
        pieces = map(output.harmless, export(format, output.with_one_line_names))
    # As bytes, so that Windows changes neither the encoding nor the line ends.
    for piece in pieces:
        sys.stdout.buffer.write(piece.encode())
    sys.stdout.buffer.flush()


def _import(args: Namespace, session: Session) -> int:
    """One bad file does not hold up the others."""
    status = 0
    for path in (path for name in args.files for path in _paths(name)):
        try:
            runs = read_log(read_file(path, most_megabytes=500), str(path))
        except InputError as error:
            say(str(error))
            status = 2
            continue
        added = sum(session.runs.add(run) for run in runs)
        say(f"{path}: {added} added, {len(runs) - added} already in the history.")
    return status


def _gaps(args: Namespace, session: Session) -> None:
    insights, shelf = session.insights, session.documents.shelf()
    gaps = _finished(insights.find_gaps())
    _finished(insights.try_gaps(shelf, gaps))
    if not gaps:
        say("No gaps: no saved question ended as not covered.")
    for gap in insights.open_first(shelf, gaps):
        topic = " ".join(gap.topic.split()) + (f" ({gap.label})" if gap.label else "")
        line = f"{gap.count:>5}  {'closed' if gap.closed_by else 'open':<6}  {topic}"
        print_item(gap, args.json, line, (" ".join(question.split()) for question in gap.questions[1:]), margin=17)


def _stale(args: Namespace, session: Session) -> None:
    insights, shelf = session.insights, session.documents.shelf()
    changes = defaultdict(list)
    for stale in _finished(insights.find_stale(shelf)):
        for run_id in stale.run_ids:
            changes[run_id].append(stale.change)
    say(f"{len(changes):,} stale, compared with: {shelf.name}.")
    for run in insights.whole_runs(list(changes)):
        if args.json:
            print_json(run.to_json() | {"changes": [change.to_json() for change in changes[run.id]]})
            continue
        print_line(f"{run.id}  {minute(run.started_at)}  {' '.join(run.question[:120].split())}")
        for change in changes[run.id]:
            new = change.new
            now = f"{new.sentence} ({harmless_line(new.passage.file)})" if new else "nothing in its place"
            then = f"{change.kind.capitalize()}: {change.old} ({harmless_line(change.file)})"
            print_text(indented(f"{then}\nNow: {now}", 4))


def _finished(task: Task[Result]) -> Result:
    """Quick work says nothing."""
    if (result := task.get(wait=True, report=lambda progress: say(progress.message))) is None:
        raise PolicyDeskError(task.problem)
    return result


def _paths(name: str) -> list[Path]:
    """Windows shells leave *.md for the program to expand."""
    matches = sorted(glob(name)) if "*" in name else []  # noqa: PTH207 (Path.glob refuses absolute patterns)
    return [Path(match) for match in matches or [name]]
