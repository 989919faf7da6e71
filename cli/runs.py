"""`policydesk runs`: list, show, export and import saved runs."""

import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from glob import glob
from pathlib import Path

from agent.desk import Desk
from agent.errors import InputError
from agent.exports import FORMATS, export_runs, read_log
from agent.records import Run
from agent.viewer import LOCAL_USER
from cli.output import print_json, print_run, print_text, say

MAX_LOG_MB = 500


def add_parser(subparsers: "_SubParsersAction[ArgumentParser]") -> None:
    runs = subparsers.add_parser("runs", help="list, show, export or import saved runs")
    commands = runs.add_subparsers(dest="runs_command", metavar="COMMAND", required=True)

    parser = commands.add_parser("list", help="list every run, newest first")
    parser.add_argument("--json", action="store_true", help="print whole runs, one JSON line each")
    parser.set_defaults(handler=_list)

    parser = commands.add_parser("show", help="show one run's steps and answer")
    parser.add_argument("id", metavar="ID", help="as `runs list` prints it")
    parser.add_argument("--json", action="store_true", help="print the run as JSON")
    parser.set_defaults(handler=_show)

    parser = commands.add_parser("export", help="write every run to standard output")
    parser.add_argument("--format", choices=FORMATS, default="md", help="default: md")
    parser.set_defaults(handler=_export)

    parser = commands.add_parser("import", help="add the runs in Markdown logs to the history")
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.set_defaults(handler=_import)


def _list(args: Namespace, desk: Desk) -> int:
    if not args.json and not desk.store.count(LOCAL_USER):
        say("No runs are saved yet. Ask a question with `policydesk ask`.")
    for run in desk.store.runs(LOCAL_USER):
        if args.json:
            print_json(run.to_json())
        else:
            question = " ".join(run.question[:120].split())
            print_text(f"{run.id}  {run.started_at.astimezone():%Y-%m-%d %H:%M}  {run.outcome:<11}  {question}")
    return 0


def _show(args: Namespace, desk: Desk) -> int:
    run = desk.store.get(LOCAL_USER, args.id.strip())
    if run is None:
        raise InputError(f"No saved run has the id “{args.id[:80]}”. See the ids with `policydesk runs list`.")
    if args.json:
        print_json(run.to_json())
    else:
        print_run(run)
    return 0


def _export(args: Namespace, desk: Desk) -> int:
    # As bytes, so that Windows changes neither the encoding nor the line ends.
    for piece in export_runs(desk.store.runs(LOCAL_USER), args.format):
        sys.stdout.buffer.write(piece.encode())
    sys.stdout.buffer.flush()
    return 0


def _import(args: Namespace, desk: Desk) -> int:
    """One bad file does not hold up the others."""
    refusals = []
    for path in (path for name in args.files for path in _paths(name)):
        try:
            runs = _read(path)
        except InputError as error:
            refusals.append(str(error))
            continue
        added = sum(desk.store.add(LOCAL_USER, run) for run in runs)
        say(f"{path}: {added} added, {len(runs) - added} already in the history.")
    if refusals:
        raise InputError("\n".join(refusals))
    return 0


def _paths(name: str) -> list[Path]:
    """Windows shells leave *.md for the program to expand."""
    matches = sorted(glob(name)) if "*" in name else []  # noqa: PTH207 (Path.glob refuses absolute patterns)
    return [Path(match) for match in matches or [name]]


def _read(path: Path) -> list[Run]:
    try:
        if path.stat().st_size > MAX_LOG_MB * 1_000_000:
            raise InputError(f"{path} is over {MAX_LOG_MB} MB. Split it between two runs and import the parts.")
        return read_log(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Give the path of a Markdown log.") from None
