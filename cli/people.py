"""`policydesk people`: the employees' records, from which each person can be told of their own."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from agent.desk import PEOPLE_ROLES, PeopleFile, Session
from agent.store import Person
from cli.importing import add_import_options, content_of, require_no_problem
from cli.options import Commands, day
from cli.output import print_json, print_line, say


def add_commands(commands: Commands) -> None:
    action = commands.group("people", "import, sync, list or remove the employees' records").add
    importing = action("import", import_file, "replace them all, from CSV or Excel with a column of addresses")
    importing.add_argument("file", metavar="FILE", type=Path, nargs="?", help="by default, POLICYDESK_PEOPLE_FROM")
    importing.add_argument("--as-of", metavar="YYYY-MM-DD", type=day, help="the sheet's date (its last change)")
    add_import_options(importing, PEOPLE_ROLES)
    action("sync", sync, "fetch them from POLICYDESK_PEOPLE_FROM now")
    action("list", list_people, "each person, with their fields", "one JSON line a person")
    hosted = action("hosted", allow_hosted, "say whether a column may go to a hosted model")
    hosted.add_argument("column", metavar="COLUMN")
    hosted.add_argument("switch", choices=["on", "off"])
    action("remove", remove, "remove them all")


def import_file(args: Namespace, session: Session) -> None:
    people, path = session.people, args.file
    file = PeopleFile.at(path, content_of(path)) if path else people.fetch()
    file = replace(file, as_of=args.as_of or file.as_of)
    preview = people.preview_import(file, dict(args.column))
    require_no_problem(preview, PEOPLE_ROLES)
    for warning in preview.warnings:
        say(warning)
    if args.preview:
        for place, person in preview.rows.items():
            print_line(f"{place} ({'unchanged' if place in preview.unchanged else 'new or changed'}): {_line(person)}")
    else:
        people.confirm_import(preview)
        say(f"Records imported: {len(preview.rows):,}, as of {file.as_of}.")


def sync(args: Namespace, session: Session) -> None:
    say("The records are in step." if session.people.sync() else "Nothing has changed.")


def list_people(args: Namespace, session: Session) -> None:
    for person in session.people.listed():
        if args.json:
            print_json({"email": person.email, "fields": person.fields})
        else:
            print_line(_line(person))


def allow_hosted(args: Namespace, session: Session) -> None:
    session.people.allow_hosted(args.column, args.switch == "on")
    say(f"Columns that may go to a hosted model: {', '.join(session.people.sheet().hosted) or 'none'}.")


def remove(args: Namespace, session: Session) -> None:
    session.people.remove_all()
    say("All records are removed. Earlier answers keep what they showed.")


def _line(person: Person) -> str:
    return f"{person.email}  {'; '.join(f'{column}: {value}' for column, value in person.fields.items())}"
