"""`policydesk readiness`: what to put right before launch."""

import argparse
from typing import Any

from agent.desk import Session
from agent.handbook import Shelf
from cli.options import add_docs
from cli.output import print_json, print_line, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("readiness", help="list what to put right before launch")
    parser.add_argument("--json", action="store_true", help="print one JSON line an item")
    parser.add_argument("--questions", action="store_true", help="ask the common questions instead, in quote mode")
    add_docs(parser)
    parser.set_defaults(handler=readiness)


def readiness(args: argparse.Namespace, session: Session) -> int:
    shelf = session.documents.shelf()
    if args.questions:
        return _ask_questions(session, shelf, args.json)
    for task in session.readiness.checklist(shelf).unfinished.values():
        task.get(wait=True)
    checklist = session.readiness.checklist(shelf)
    for item in checklist.open:
        if args.json:
            print_json(item.to_json())
        else:
            print_line(f"{item.kind:<20}{': '.join(filter(None, [item.file, item.message]))}")
    for kind, task in checklist.unfinished.items():
        say(f"The check for {kind} was not made. {task.problem}")
    if not (checklist.open or checklist.unfinished):
        say("There is nothing to put right.")
    return 1 if checklist.unfinished else 0


def _ask_questions(session: Session, shelf: Shelf, as_json: bool) -> int:
    asking = session.readiness.ask_questions(shelf)
    if asking.get(wait=True) is None:
        say(asking.problem)
        return 1
    for asked in session.readiness.questions(shelf):
        if as_json:
            print_json(asked.to_json())
        else:
            print_line(f"{asked.state:<11}{asked.question}")
    return 0
