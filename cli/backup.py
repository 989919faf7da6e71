"""`policydesk backup`: copy the run history and uploads to one file."""

import argparse
from pathlib import Path
from typing import Any

from agent.errors import SettingsError
from agent.settings import load_settings
from agent.store.backup import back_up
from agent.store.database import parse_url
from cli.output import print_text


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("backup", help="copy the run history and uploads to a file, even while the app runs")
    parser.add_argument("file", metavar="FILE", type=Path, help="a new file")
    parser.set_defaults(handler=backup, needs_desk=False)


def backup(args: argparse.Namespace) -> int:
    url = parse_url(load_settings().store_url)
    if url.get_backend_name() != "sqlite":
        raise SettingsError("The run history is in PostgreSQL. Back it up with pg_dump, as docs/deploying.md shows.")
    target = args.file.expanduser()
    back_up(Path(url.database or ""), target)
    print_text(f"Backed up to {target}. It holds everyone's questions, so keep it private.")
    return 0
