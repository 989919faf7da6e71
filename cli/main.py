"""The `policydesk` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from agent.desk import Desk
from agent.errors import InputError, PolicyDeskError, SettingsError
from agent.settings import load_settings
from cli import ask, runs, search, serve
from cli.output import say, use_utf8

COMMANDS = (serve, ask, search, runs)


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8()
    try:
        args = _parser().parse_args(_with_command(list(sys.argv[1:] if argv is None else argv)))
    except SystemExit as stop:  # argparse has printed the help or the mistake
        return int(stop.code or 0)
    try:
        status = args.handler(args, Desk(load_settings(docs=getattr(args, "docs", None))))
        sys.stdout.flush()
    except PolicyDeskError as error:
        say(str(error))
        return 2 if isinstance(error, InputError | SettingsError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="policydesk", description="Ask your handbook HR questions. With no command, the app opens."
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(subparsers)
    return parser


def _with_command(words: list[str]) -> list[str]:
    names_none = not words or (words[0].startswith("-") and words[0] not in ("-h", "--help"))
    return ["serve", *words] if names_none else words


if __name__ == "__main__":
    sys.exit(main())
