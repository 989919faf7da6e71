"""`policydesk digest`: what was asked lately, and what to do about it."""

import argparse
from dataclasses import replace
from typing import Any

from agent.desk import Session
from cli.inbox import tell_of_mail
from cli.options import add_docs, whole_number
from cli.output import print_json, print_text, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("digest", help="print or mail the week's summary")
    parser.add_argument("--days", metavar="N", type=whole_number(1, 3660), default=7, help="up to today (7)")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--json", action="store_true", help="print one line of JSON")
    how.add_argument("--mail", action="store_true", help="mail it to HR, without anyone's words")
    add_docs(parser)
    parser.set_defaults(handler=digest)


def digest(args: argparse.Namespace, session: Session) -> int:
    week = session.week(args.days)
    finding = session.insights.gaps_to_close(session.documents.shelf(), week.since)
    week = replace(week, to_do=[*week.to_do, *(finding.get(wait=True) or ())])
    if finding.problem:
        say(f"The questions that got no answer are left out. {finding.problem}")
    if args.mail:
        link = f"{session.settings.public_url}/insights"
        session.inbox.mail_to_hr(week.title, f"{week.text(with_questions=False)}\n\n{link}\n")
        return tell_of_mail(session)
    if args.json:
        print_json(week.to_json())
    else:
        print_text(week.text(with_questions=True))
    session.inbox.retry_mail()
    return 0
