"""`policydesk backup` and `copy-to-postgres`: copies of the database."""

from argparse import Namespace
from pathlib import Path

from agent.desk import back_up, copy_to_postgres
from agent.settings import Settings
from cli.options import Commands
from cli.output import print_line


def add_commands(commands: Commands) -> None:
    backing_up = commands.add("backup", backup, "copy the run history and uploads to a file, even while the app runs")
    backing_up.add_argument("file", metavar="FILE", type=Path, help="a new file")
    summary = "copy a SQLite home to the empty database in POLICYDESK_DATABASE_URL"
    copying = commands.add("copy-to-postgres", copy, summary)
    copying.add_argument("source", metavar="FROM", type=Path, nargs="?", help="a home or a backup (POLICYDESK_HOME)")
    for each in (backing_up, copying):  # which must not first bring the database up to date
        each.set_defaults(needs_desk=False)


def backup(args: Namespace, settings: Settings) -> None:
    target = args.file.expanduser()
    back_up(settings, target)
    print_line(f"Backed up to {target}. It holds everyone's questions, so keep it private.")


def copy(args: Namespace, settings: Settings) -> None:
    source = (args.source or settings.home).expanduser()
    source = source / "runs.db" if source.is_dir() else source
    for table, rows in copy_to_postgres(settings, source).items():
        print_line(f"{rows:>9,}  {table}")
    print_line(f"Copied to PostgreSQL. {source} is unchanged.")
