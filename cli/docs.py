"""`policydesk docs`: how each document was read."""

import argparse
from typing import Any

from agent.desk import GEMINI_NOT_NAMED, GEMINI_NOTICE, Session
from agent.language.dates import spelt
from cli.output import print_json, print_line, say

MARGIN = " " * 27


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("docs", help="show how each document was read")
    parser.add_argument("--docs", metavar="DIR", help="a folder of policy documents")
    parser.add_argument("--json", action="store_true", help="print one JSON line a file")
    parser.set_defaults(handler=report)


def open_documents(session: Session) -> Session:
    """Name each file that was not fully read, as the handbook would otherwise seem silent on what it says."""
    shelf = session.documents.shelf()
    session.documents.handbook(shelf).corpus.index()
    for file in shelf.files:
        if file.status != "ok":
            say(f"{file.name} is {'only partly in use' if file.passages else 'not in use'}. {file.message}")
    return session


def with_consent(session: Session) -> Session:
    return unattended(session) if session.needs_consent() else session


def unattended(session: Session) -> Session:
    """Where HR has not agreed to Gemini, say whether it is used."""
    if (allowed := session.unattended()) is not session:
        say(GEMINI_NOTICE if allowed.settings.provider == "gemini" else GEMINI_NOT_NAMED)
    return allowed


def report(args: argparse.Namespace, session: Session) -> int:
    for file in session.documents.shelf().files:
        if args.json:
            print_json(file.to_json())
            continue
        notes = [file.options.label, "" if file.options.searched else "left out of search"]
        notes.append("held for review on the Documents page" if file.options.held else "")
        print_line(f"{file.status:<11}{len(file.passages):>5} passages  {', '.join(filter(None, [file.name, *notes]))}")
        if file.message:
            print_line(MARGIN + file.message)
        for each in file.dates:
            part = "One clause: " if each.clause else f"{each.section}: " if each.section else ""
            print_line(f"{MARGIN}{part}{each.summary} ({each.provenance})")
        for old in file.earlier:
            print_line(f"{MARGIN}Earlier version: {old.name}, {old.tenure}")
        for version in (each for each in file.versions if each.doubt):
            print_line(f"{MARGIN}A version of {version.name} waits for HR on the Documents page. {version.doubt}")
        if file.unconfirmed:
            print_line(f"{MARGIN}It reads as an amendment, and retires no rule unless HR confirms that on Documents.")
        for ending in file.endings:
            standing = "Kept in force by HR" if ending.undone else f"In force until {spelt(ending.last_day)}"
            standing = "In force until HR confirms its end" if ending.is_open else standing
            print_line(f"{MARGIN}{standing} ({ending.by} says: “{ending.quote}”)")
    return 0
