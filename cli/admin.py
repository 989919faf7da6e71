"""`policydesk token`, `person`, `address`, `backup` and `copy-to-postgres`: for whoever runs Policy Desk."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import get_args

from agent import clock
from agent.desk import Session, back_up, copy_to_postgres
from agent.errors import InputError
from agent.insights.exports import FORMATS
from agent.settings import Settings
from agent.store import MOST_TOKEN_DAYS, TOKEN_DAYS, Holder, Role
from cli.options import Commands, whole_number
from cli.output import harmless_line, print_line, print_text, say
from cli.runs import write_export


def add_commands(commands: Commands) -> None:
    tokens = commands.group("token", "make, list, renew or revoke tokens for the HTTP API")
    making = tokens.add("create", create, "print a new token, this once")
    making.add_argument("name", metavar="NAME", help="of the program that will use it")
    making.add_argument("--role", choices=get_args(Role), default="employee", help="what it may see and do (employee)")
    tokens.add("list", list_tokens, "each token's first and last day, role and name")
    renewing = tokens.add("renew NAME", renew, "let one last longer, with its secret and its runs")
    for each in (making, renewing):
        days = whole_number(1, MOST_TOKEN_DAYS)
        each.add_argument("--days", metavar="N", type=days, default=TOKEN_DAYS, help=f"until it expires ({TOKEN_DAYS})")
    tokens.add("revoke NAME", revoke, "end one at once")

    person = commands.group("person", "export or erase all that is kept of one person")
    exporting = person.add("export EMAIL", export, "write it to standard output")
    exporting.add_argument("--format", choices=FORMATS, default="json")
    person.add("erase EMAIL", erase, "erase it for good")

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

    backing_up = commands.add("backup", backup, "copy the run history and uploads to a file, even while the app runs")
    backing_up.add_argument("file", metavar="FILE", type=Path, help="a new file")
    summary = "copy a SQLite home to the empty database in POLICYDESK_DATABASE_URL"
    copying = commands.add("copy-to-postgres", copy, summary)
    copying.add_argument("source", metavar="FROM", type=Path, nargs="?", help="a home or a backup (POLICYDESK_HOME)")
    for each in (backing_up, copying):  # which must not first bring the database up to date
        each.set_defaults(needs_desk=False)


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


def backup(args: Namespace, settings: Settings) -> None:
    target = args.file.expanduser()
    back_up(settings, target)
    print_line(f"Backed up to {target}. It holds everyone's questions, so keep it private.")


def copy(args: Namespace, settings: Settings) -> None:
    source = (args.source or settings.home).expanduser()
    source = source / "runs.db" if source.is_dir() else source
    for table, rows in copy_to_postgres(settings, source).items():
        print_line(f"{rows:>9,}  {table}")
    print_line(f"Copied to PostgreSQL. {source} is unchanged.")
