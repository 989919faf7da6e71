"""`policydesk token`: make, list and revoke the tokens of the HTTP API."""

import argparse
from typing import Any, get_args

from agent import clock
from agent.desk import Session
from agent.store import Role
from cli.output import print_line, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("token", help="make, list or revoke tokens for the HTTP API")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    making = actions.add_parser("create", help="print a new token, this once")
    making.add_argument("name", metavar="NAME", help="of the program that will use it")
    making.add_argument("--role", choices=get_args(Role), default="employee", help="what it may see and do (employee)")
    making.set_defaults(handler=create)
    actions.add_parser("list", help="each token's name, role and day").set_defaults(handler=list_tokens)
    revoking = actions.add_parser("revoke", help="end one at once")
    revoking.add_argument("name", metavar="NAME")
    revoking.set_defaults(handler=revoke)


def create(args: argparse.Namespace, session: Session) -> int:
    print_line(session.tokens.create(args.name, args.role))
    say("Keep it somewhere safe. It cannot be shown again.")
    return 0


def list_tokens(args: argparse.Namespace, session: Session) -> int:
    for token in session.tokens.all():
        print_line(f"{clock.local(token.created_at):%Y-%m-%d}  {token.role:<8}  {token.name}")
    return 0


def revoke(args: argparse.Namespace, session: Session) -> int:
    session.tokens.revoke(args.name)
    say("It is revoked. Its runs stay in the history.")
    return 0
