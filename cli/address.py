"""`policydesk address`: see which account holds each address, and release one, even while HR cannot sign in."""

import argparse
from typing import Any

from agent.desk import Session
from agent.errors import InputError
from agent.store import Holder
from cli.output import harmless_line, print_text, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("address", help="see which account holds each address, or release one")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    actions.add_parser("list", help="each address, with its issuer and subject").set_defaults(handler=list_holders)

    releasing = actions.add_parser("release", help="let another account sign in with it")
    which = releasing.add_mutually_exclusive_group(required=True)
    which.add_argument("email", metavar="EMAIL", nargs="?")
    which.add_argument(
        "--all", action="store_true", help="every address, after a change of provider or when sign-in begins"
    )
    whom = releasing.add_mutually_exclusive_group(required=True)
    whom.add_argument("--same-person", action="store_true", help="the next account keeps the runs")
    whom.add_argument("--new-person", action="store_true", help="the runs are set aside, for HR only")
    releasing.set_defaults(handler=release)

    giving = actions.add_parser("give-back", help="return runs that were set aside to the address's holder")
    giving.add_argument("name", metavar="NAME", help="as the list has it, in quotation marks")
    giving.set_defaults(handler=give_back)


def list_holders(args: argparse.Namespace, session: Session) -> int:
    for holder in session.addresses.holders():
        state = [holder.issuer, holder.subject] if holder.is_bound else ["set aside" if holder.is_earlier else "free"]
        print_text("\t".join(map(harmless_line, [holder.address, *state])))
    return 0


def release(args: argparse.Namespace, session: Session) -> int:
    if args.all and not args.same_person:
        raise InputError("--all goes with --same-person. Release an address to someone new by naming it.")
    bound = [holder for holder in session.addresses.holders() if holder.is_bound or holder.is_unclaimed]
    for holder in bound if args.all else [_named(args.email, session)]:
        owner = session.addresses.release(holder, args.same_person)
        runs = "stay with it" if args.same_person else f"are set aside as “{owner}”"
        say(f"{holder.address} is released. Its runs {runs}.")
    return 0


def give_back(args: argparse.Namespace, session: Session) -> int:
    earlier = _named(args.name, session)
    session.addresses.give_back(earlier)
    say(f"The runs belong to {earlier.bare_address} again.")
    return 0


def _named(typed: str, session: Session) -> Holder:
    for holder in session.addresses.holders():
        if holder.address == typed.strip().lower():
            return holder
    raise InputError(f"Nobody is known as “{typed}”. `policydesk address list` shows who is.")
