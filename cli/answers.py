"""`policydesk answers`: the answers that HR has approved."""

import argparse
from pathlib import Path
from typing import Any

from agent.desk import Saved, Session
from agent.errors import InputError
from agent.store import ApprovedAnswer
from cli.options import add_docs, day
from cli.output import indented, print_json, print_line, print_text, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("answers", help="add, list, import or remove approved answers")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    adding = actions.add_parser("add", help="approve an answer, and print its id")
    adding.add_argument("question", metavar="QUESTION")
    adding.add_argument("answer", metavar="ANSWER")
    adding.add_argument("--applies-to", metavar="LABEL", default="", help="only for this office or group")
    adding.add_argument("--from", dest="since", metavar="YYYY-MM-DD", type=day, help="its first day")
    adding.add_argument("--until", metavar="YYYY-MM-DD", type=day, help="its last day")
    listing = actions.add_parser("list", help="each, with whether it is in use")
    listing.add_argument("--json", action="store_true", help="print one JSON line an answer")
    importing = actions.add_parser("import", help="from CSV or Excel with the columns question and answer")
    importing.add_argument("file", metavar="FILE", type=Path)
    removing = actions.add_parser("remove", help="stop giving one")
    removing.add_argument("id", metavar="ID")
    for action, handler in ((adding, add), (listing, list_answers), (importing, import_file), (removing, remove)):
        action.set_defaults(handler=handler)
        add_docs(action)


def add(args: argparse.Namespace, session: Session) -> int:
    typed = ApprovedAnswer.model_construct(
        question=args.question, answer=args.answer, label=args.applies_to, since=args.since, until=args.until
    )
    _print_saved(session.approved.approve(typed))
    return 0


def list_answers(args: argparse.Namespace, session: Session) -> int:
    for listed in session.approved.listed():
        if args.json:
            print_json(listed.to_json())
            continue
        print_line(
            f"{listed.answer.id}  {listed.state.replace('_', ' '):<8}  {' '.join(listed.answer.question.split())}"
        )
        print_text(indented(listed.answer.text, 4))
        for clause in listed.changed:
            print_line(f"    No longer in {clause.file}: {' '.join(clause.text.split())}")
    return 0


def import_file(args: argparse.Namespace, session: Session) -> int:
    try:
        content = args.file.read_bytes()
    except OSError as error:
        raise InputError(f"{args.file} cannot be read: {error.strerror}. Check its name.") from None
    imported = session.approved.import_file(args.file.name, content)
    for saved in imported:
        _print_saved(saved)
    say(f"Answers approved: {len(imported)}.")
    return 0


def remove(args: argparse.Namespace, session: Session) -> int:
    session.approved.remove(args.id.strip())
    say("It is removed.")
    return 0


def _print_saved(saved: Saved) -> None:
    print_line(saved.answer.id)
    for warning in saved.warnings:
        say(warning)
