"""The `policydesk` command."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from agent.errors import InputError, PolicyDeskError, SettingsError
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from cli.output import say, use_utf8

# Each is a module here with `add_parser(subparsers)`, which sets a `handler(args, session)`
# or, with `needs_desk=False`, a `handler(args)`.
COMMANDS = (
    "serve",
    "ask",
    "search",
    "docs",
    "readiness",
    "eval",
    "verify",
    "runs",
    "answers",
    "inbox",
    "digest",
    "sync",
    "token",
    "person",
    "address",
    "backup",
    "copy-to-postgres",
)


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8()
    try:
        status = _run(_with_command(list(sys.argv[1:] if argv is None else argv)))
        sys.stdout.flush()
    except SystemExit as stop:  # argparse has printed the help or the mistake
        return int(stop.code or 0)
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


def _run(words: list[str]) -> int:
    args = _parser([words[0]] if words[0] in COMMANDS else COMMANDS).parse_args(words)
    settings = load_settings(docs=getattr(args, "docs", None))
    # The app builds its own desk, and a backup must not first bring the database up to date.
    if not getattr(args, "needs_desk", True):
        return args.handler(args)
    from agent.desk import Desk, open_session

    return args.handler(args, open_session(Desk(settings), LOCAL_USER))


def _parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="policydesk", description="Ask your handbook HR questions. With no command, the app opens."
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in commands:
        importlib.import_module(f"cli.{command.replace('-', '_')}").add_parser(subparsers)
    return parser


def _with_command(words: list[str]) -> list[str]:
    names_none = not words or (words[0].startswith("-") and words[0] not in ("-h", "--help"))
    return ["serve", *words] if names_none else words


if __name__ == "__main__":
    sys.exit(main())
