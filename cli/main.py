"""The `policydesk` command."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from agent.errors import InputError, PolicyDeskError, SettingsError
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from cli.options import Commands
from cli.output import say

# Each has `add_commands(commands)`. A handler with `needs_desk=False` gets the settings in place of a session.
MODULES = ("serve", "ask", "docs", "runs", "lists", "inbox", "admin")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows writes a pipe in its legacy code page, which has no Thai
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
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
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words = ["serve", *words]
    parser = argparse.ArgumentParser(
        prog="policydesk", description="Ask your handbook HR questions. With no command, the app opens."
    )
    commands = Commands(parser)
    for module in ["serve"] if words[0] == "serve" else MODULES:  # the others are slow to import
        importlib.import_module(f"cli.{module}").add_commands(commands)
    args = parser.parse_args(words)
    if not args.needs_desk:
        return args.handler(args, load_settings()) or 0
    from agent.desk import Desk, open_session

    return args.handler(args, open_session(Desk(load_settings(docs=args.docs)), LOCAL_USER)) or 0


if __name__ == "__main__":
    sys.exit(main())
