"""`policydesk token`: make, list, renew and revoke the tokens of the HTTP API."""

import argparse
from typing import Any, get_args

from agent import clock
from agent.desk import Session
from agent.store import MOST_TOKEN_DAYS, TOKEN_DAYS, Role
from cli.options import whole_number
from cli.output import print_line, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("token", help="make, list, renew or revoke tokens for the HTTP API")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    making = actions.add_parser("create", help="print a new token, this once")
    making.add_argument("name", metavar="NAME", help="of the program that will use it")
    making.add_argument("--role", choices=get_args(Role), default="employee", help="what it may see and do (employee)")
    making.set_defaults(handler=create)
    actions.add_parser("list", help="each token's first and last day, role and name").set_defaults(handler=list_tokens)
    renewing = actions.add_parser("renew", help="let one last longer, with its secret and its runs")
    renewing.add_argument("name", metavar="NAME")
    renewing.set_defaults(handler=renew)
    for each in (making, renewing):
        days = whole_number(1, MOST_TOKEN_DAYS)
        each.add_argument("--days", metavar="N", type=days, default=TOKEN_DAYS, help=f"until it expires ({TOKEN_DAYS})")
    revoking = actions.add_parser("revoke", help="end one at once")
    revoking.add_argument("name", metavar="NAME")
    revoking.set_defaults(handler=revoke)


def create(args: argparse.Namespace, session: Session) -> int:
    print_line(session.tokens.create(args.name, args.role, args.days))
    say("Keep it somewhere safe. It cannot be shown again.")
    return 0


def list_tokens(args: argparse.Namespace, session: Session) -> int:
    for token in session.tokens.all():
        ends = f"{'expired' if token.has_expired else 'expires'} {clock.local(token.expires_at):%Y-%m-%d}"
        print_line(f"{clock.local(token.created_at):%Y-%m-%d}  {ends}  {token.role:<8}  {token.name}")
    return 0


def renew(args: argparse.Namespace, session: Session) -> int:
    session.tokens.renew(args.name, args.days)
    say("It is renewed.")
    return 0


def revoke(args: argparse.Namespace, session: Session) -> int:
    session.tokens.revoke(args.name)
    say("It is revoked. Its runs stay in the history.")
    return 0
