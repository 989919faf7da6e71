"""How a command is declared, and the options that several share."""

import argparse
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from agent.errors import InputError
from agent.language.dates import FIRST_DAY, LAST_DAY

ONE_LINE = "one line of JSON"


class Commands:
    """One level of commands, such as those of `policydesk` or of `policydesk runs`."""

    def __init__(self, parser: argparse.ArgumentParser, kind: str = "command") -> None:
        self._parsers = parser.add_subparsers(title=f"{kind}s", metavar=kind.upper(), required=True)

    def add(
        self, usage: str, handler: Callable[..., int | None], help: str, json: str = "", docs: bool = False
    ) -> argparse.ArgumentParser:
        """Add a command, such as "reply ID TEXT". Its handler gets the arguments and a session, and returns any status.

        With `json`, it has --json, which prints that. With `docs`, it has --docs.
        """
        name, *arguments = usage.split()
        parser = self._parsers.add_parser(name, help=help)
        for argument in arguments:
            parser.add_argument(argument.lower(), metavar=argument, type=Path if argument == "FILE" else str)
        parser.set_defaults(handler=handler, needs_desk=True, docs=None)
        if json:
            parser.add_argument("--json", action="store_true", help=f"print {json}")
        if docs:
            parser.add_argument("--docs", metavar="DIR", type=_folder, help="the folder of policy documents")
        return parser

    def group(self, name: str, help: str) -> "Commands":
        return Commands(self._parsers.add_parser(name, help=help), "action")


def add_question(parser: argparse.ArgumentParser, name: str, fields: str = '"id", "question"') -> None:
    """One question or text, or a file of them."""
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument("question", metavar=name, nargs="?", help="in quotation marks")
    rows = f"JSON Lines of {{{fields}}}; prints one JSON line a row"
    either.add_argument("--batch", metavar="FILE", type=Path, help=rows)


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"give a whole number from {lowest} to {highest}")
        return int(text)

    return read


def day(text: str) -> date:
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text) and FIRST_DAY <= date.fromisoformat(text) <= LAST_DAY:
            return date.fromisoformat(text)
    raise argparse.ArgumentTypeError(f"give a day such as 2026-03-01, from {FIRST_DAY.year} to {LAST_DAY.year}")


def read_file(path: Path, most_megabytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most_megabytes * 2**20 + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file's name.") from None
    if len(content) > most_megabytes * 2**20:
        raise InputError(f"{path} is larger than {most_megabytes} MB. Split it into smaller files.")
    return content


def _folder(text: str) -> Path:
    if not text.strip():  # an unset shell variable must not mean the working folder
        raise argparse.ArgumentTypeError("give a folder")
    return Path(text)
