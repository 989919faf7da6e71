"""`policydesk copy-to-postgres`: move from one computer's home to a shared database."""

import argparse
from contextlib import closing
from pathlib import Path
from typing import Any

from agent.errors import SettingsError
from agent.settings import load_settings
from agent.store.copy import copy_to_postgres
from agent.store.database import Database, parse_url
from cli.output import print_text


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "copy-to-postgres", help="copy a SQLite home to the empty database in POLICYDESK_DATABASE_URL"
    )
    parser.add_argument("source", metavar="FROM", type=Path, nargs="?", help="a home or a backup (POLICYDESK_HOME)")
    parser.set_defaults(handler=copy, needs_desk=False)


def copy(args: argparse.Namespace) -> int:
    settings = load_settings()
    if parse_url(settings.store_url).get_backend_name() == "sqlite":
        raise SettingsError(
            "There is no PostgreSQL database to copy to. "
            "Set POLICYDESK_DATABASE_URL to one, like postgresql://user:password@host/database."
        )
    source = (args.source or settings.home).expanduser()
    source = source / "runs.db" if source.is_dir() else source
    with closing(Database(settings.store_url)) as target:
        copied = copy_to_postgres(source, target)
    for table, rows in copied.items():
        print_text(f"{rows:>9,}  {table}")
    print_text(f"Copied to PostgreSQL. {source} is unchanged.")
    return 0
