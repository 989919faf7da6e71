"""What the commands that import a spreadsheet share."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agent.desk import ImportPreview
from agent.errors import InputError
from cli.options import read_file
from cli.output import say
from rag.readers.limits import MAX_FILE_MB


def add_import_options(parser: argparse.ArgumentParser, roles: Sequence[str]) -> None:
    parser.add_argument(
        "--column",
        metavar="HEADER=ROLE",
        type=partial(_column, roles),
        action="append",
        default=[],
        help=f"what a column holds: {', '.join(roles)}",
    )
    parser.add_argument("--preview", action="store_true", help="print what it would do, and import nothing")


def content_of(file: Path) -> bytes:
    return read_file(file, MAX_FILE_MB)


def require_no_problem(preview: ImportPreview, roles: Sequence[str]) -> None:
    for problem in preview.problems:
        say(problem)
    if preview.problems and not preview.rows:
        say(f'Add --column "HEADER=ROLE" to say what a column holds. ROLE is one of: {", ".join(roles)}.')
    if preview.problems:
        raise InputError(f"{preview.file} was not imported.")


def _column(roles: Sequence[str], text: str) -> tuple[str, str]:
    header, _, role = text.rpartition("=")
    if not header.strip() or (role := "-".join(role.lower().split())) not in roles:
        raise argparse.ArgumentTypeError(f'write it like "Notes=ignore", with one of: {", ".join(roles)}')
    return " ".join(header.split()), role
