"""`policydesk person` and `address`: all that is kept of someone, and which account holds their address."""

from argparse import Namespace
from functools import partial

from agent.desk import Session
from agent.errors import InputError
from agent.insights.exports import FORMATS
from agent.store import Holder
from cli.options import Commands
from cli.output import harmless_line, print_text, say
from cli.runs import write_export


def add_commands(commands: Commands) -> None:
    person = commands.group("person", "export or erase all that is kept of one person")
    exporting = person.add("export", export, "write it to standard output")
    exporting.add_argument("email", metavar="EMAIL")
    exporting.add_argument("--format", choices=FORMATS, default="json")
    person.add("erase", erase, "erase it for good").add_argument("email", metavar="EMAIL")

    address = commands.group("address", "see which account holds each address, or release one")
    address.add("list", list_holders, "each address, with its issuer and subject")
    releasing = address.add("release", release, "let another account sign in with it")
    which = releasing.add_mutually_exclusive_group(required=True)
    which.add_argument("email", metavar="EMAIL", nargs="?")
    every = "every address, after a change of provider or when sign-in begins"
    which.add_argument("--all", action="store_true", help=every)
    whom = releasing.add_mutually_exclusive_group(required=True)
    whom.add_argument("--same-person", action="store_true", help="the next account keeps the runs")
    whom.add_argument("--new-person", action="store_true", help="the runs are set aside, for HR only")
    giving = address.add("give-back", give_back, "return runs that were set aside to the address's holder")
    giving.add_argument("name", metavar="NAME", help="as the list has it, in quotation marks")


def export(args: Namespace, session: Session) -> None:
    write_export(partial(session.runs.export_person, _known(args.email, session)), args.format)


def erase(args: Namespace, session: Session) -> None:
    person = _known(args.email, session)
    answers = session.runs.approved_in_words_of(person)
    say(f"Runs erased: {session.runs.erase(person)}. Nothing else of {person} is kept.")
    for answer in answers:
        say(f"An approved answer was removed, as its question was in their words. It said: {answer.text}")


def _known(email: str, session: Session) -> str:
    person = email.strip().lower()
    if not person or person not in session.runs.people():
        raise InputError(f"Nothing of “{email}” is kept. Check the address, as they signed in with it.")
    return person


def list_holders(args: Namespace, session: Session) -> None:
    for holder in session.addresses.holders():
        state = [holder.issuer, holder.subject] if holder.is_bound else ["set aside" if holder.is_earlier else "free"]
        print_text("\t".join(map(harmless_line, [holder.address, *state])))


def release(args: Namespace, session: Session) -> None:
    if args.all and not args.same_person:
        raise InputError("--all goes with --same-person. Release an address to someone new by naming it.")
    bound = [holder for holder in session.addresses.holders() if holder.is_bound or holder.is_unclaimed]
    for holder in bound if args.all else [_named(args.email, session)]:
        owner = session.addresses.release(holder, args.same_person)
        runs = "stay with it" if args.same_person else f"are set aside as “{owner}”"
        say(f"{holder.address} is released. Its runs {runs}.")


def give_back(args: Namespace, session: Session) -> None:
    earlier = _named(args.name, session)
    session.addresses.give_back(earlier)
    say(f"The runs belong to {earlier.bare_address} again.")


def _named(typed: str, session: Session) -> Holder:
    for holder in session.addresses.holders():
        if holder.address == typed.strip().lower():
            return holder
    raise InputError(f"Nobody is known as “{typed}”. `policydesk address list` shows who is.")
