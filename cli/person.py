"""`policydesk person`: export or erase all that is kept of one person."""

import argparse
from functools import partial
from typing import Any

from agent.desk import Session
from agent.errors import InputError
from agent.insights.exports import FORMATS
from cli.output import say
from cli.runs import write_export


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("person", help="export or erase all that is kept of one person")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    exporting = actions.add_parser("export", help="write it to standard output")
    exporting.add_argument("--format", choices=FORMATS, default="json")
    exporting.set_defaults(handler=export)
    erasing = actions.add_parser("erase", help="erase it for good")
    erasing.set_defaults(handler=erase)
    for action in (exporting, erasing):
        action.add_argument("email", metavar="EMAIL")


def export(args: argparse.Namespace, session: Session) -> int:
    write_export(partial(session.runs.export_person, _known(args.email, session)), args.format)
    return 0


def erase(args: argparse.Namespace, session: Session) -> int:
    person = _known(args.email, session)
    answers = session.runs.approved_in_words_of(person)
    say(f"Runs erased: {session.runs.erase(person)}. Nothing else of {person} is kept.")
    for answer in answers:
        say(f"An approved answer was removed, as its question was in their words. It said: {answer.text}")
    return 0


def _known(email: str, session: Session) -> str:
    person = email.strip().lower()
    if not person or person not in session.runs.people():
        raise InputError(f"Nothing of “{email}” is kept. Check the address, as they signed in with it.")
    return person
