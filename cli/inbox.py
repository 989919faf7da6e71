"""`policydesk inbox`: send a question to HR, and reply to those that were sent."""

import argparse
from typing import Any

from agent import clock
from agent.desk import Session
from cli.output import indented, print_json, print_line, print_text, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("inbox", help="send a question to HR, list those sent, or reply")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    sending = actions.add_parser("send", help="send a run of your own, and print the item's id")
    sending.add_argument("run_id", metavar="RUN_ID")
    sending.add_argument("--note", metavar="TEXT", default="")
    sending.set_defaults(handler=send)
    listing = actions.add_parser("list", help="the open ones, then the answered")
    listing.add_argument("--json", action="store_true", help="print one JSON line an item")
    listing.set_defaults(handler=list_items)
    replying = actions.add_parser("reply", help="reply to one")
    replying.add_argument("id", metavar="ID")
    replying.add_argument("text", metavar="TEXT")
    replying.set_defaults(handler=reply)


def send(args: argparse.Namespace, session: Session) -> int:
    print_line(session.inbox.send(args.run_id.strip(), args.note).id)
    return tell_of_mail(session)


def list_items(args: argparse.Namespace, session: Session) -> int:
    for item in (*session.inbox.page("open"), *session.inbox.page("answered")):
        if args.json:
            print_json(item.to_json())
            continue
        sent = f"{clock.local(item.sent_at):%Y-%m-%d %H:%M}"
        print_line(f"{item.id}  {item.status:<8}  {sent}  {' '.join(item.question.split())}")
        if item.note:
            print_text(indented(f"Note: {item.note}", 4))
    session.inbox.retry_mail()
    return tell_of_mail(session)


def reply(args: argparse.Namespace, session: Session) -> int:
    session.inbox.reply(args.id.strip(), args.text)
    say("The reply is in their conversation.")
    return tell_of_mail(session)


def tell_of_mail(session: Session) -> int:
    """A mail that waits has not failed the command."""
    if trouble := session.inbox.mail_trouble():
        say(trouble)
    return 0
