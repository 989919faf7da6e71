"""Options that several commands share."""

import argparse
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from agent.language.dates import FIRST_DAY, LAST_DAY


def add_docs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--docs", metavar="DIR", type=_folder, help="the folder of policy documents")


def add_question(parser: argparse.ArgumentParser, name: str, fields: str = '"id", "question"') -> None:
    """One question or text, or a file of them."""
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument("question", metavar=name, nargs="?", help="in quotation marks")
    either.add_argument(
        "--batch", metavar="FILE", type=Path, help=f"JSON Lines of {{{fields}}}; prints one JSON line a row"
    )
    parser.add_argument("--json", action="store_true", help="print one line of JSON")
    add_docs(parser)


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


def _folder(text: str) -> Path:
    if not text.strip():  # an unset shell variable must not mean the working folder
        raise argparse.ArgumentTypeError("give a folder")
    return Path(text)
