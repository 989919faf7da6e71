"""`policydesk token`: make, list, renew and revoke the tokens of the HTTP API."""

from argparse import Namespace
from typing import get_args

from agent import clock
from agent.desk import Session
from agent.store import MOST_TOKEN_DAYS, TOKEN_DAYS, Role
from cli.options import Commands, whole_number
from cli.output import print_line, say


def add_commands(commands: Commands) -> None:
    tokens = commands.group("token", "make, list, renew or revoke tokens for the HTTP API")
    making = tokens.add("create", create, "print a new token, this once")
    making.add_argument("name", metavar="NAME", help="of the program that will use it")
    making.add_argument("--role", choices=get_args(Role), default="employee", help="what it may see and do (employee)")
    tokens.add("list", list_tokens, "each token's first and last day, role and name")
    renewing = tokens.add("renew", renew, "let one last longer, with its secret and its runs")
    renewing.add_argument("name", metavar="NAME")
    for each in (making, renewing):
        days = whole_number(1, MOST_TOKEN_DAYS)
        each.add_argument("--days", metavar="N", type=days, default=TOKEN_DAYS, help=f"until it expires ({TOKEN_DAYS})")
    tokens.add("revoke", revoke, "end one at once").add_argument("name", metavar="NAME")


def create(args: Namespace, session: Session) -> None:
    print_line(session.tokens.create(args.name, args.role, args.days))
    say("Keep it somewhere safe. It cannot be shown again.")


def list_tokens(args: Namespace, session: Session) -> None:
    for token in session.tokens.all():
        ends = f"{'expired' if token.has_expired else 'expires'} {clock.local(token.expires_at):%Y-%m-%d}"
        print_line(f"{clock.local(token.created_at):%Y-%m-%d}  {ends}  {token.role:<8}  {token.name}")


def renew(args: Namespace, session: Session) -> None:
    session.tokens.renew(args.name, args.days)
    say("It is renewed.")


def revoke(args: Namespace, session: Session) -> None:
    session.tokens.revoke(args.name)
    say("It is revoked. Its runs stay in the history.")
