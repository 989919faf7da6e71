"""`policydesk answers` and `people`: the lists that HR imports, of approved answers and of employees' records."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from agent.desk import PEOPLE_ROLES, ROLES, ImportPreview, PeopleFile, Session
from agent.errors import InputError
from agent.language.dates import period
from agent.store import ApprovedAnswer, Person
from cli.options import Commands, day, read_file
from cli.output import harmless_line, indented, print_item, print_json, print_line, print_text, say
from rag.readers.limits import MAX_FILE_MB


def add_commands(commands: Commands) -> None:
    answers = commands.group("answers", "add, list, import, keep or remove approved answers")
    action = partial(answers.add, docs=True)
    adding = action("add QUESTION ANSWER", add, "approve an answer, and print its id")
    adding.add_argument("--applies-to", metavar="LABEL", default="", help="only for this office or group, or: everyone")
    adding.add_argument("--from", dest="since", metavar="YYYY-MM-DD", type=day, help="its first day")
    adding.add_argument("--until", metavar="YYYY-MM-DD", type=day, help="its last day")
    action("list", list_answers, "each, with whether it is in use", "one JSON line an answer")
    importing = action("import FILE", import_answers, "from CSV or Excel with the columns question and answer")
    _add_import_options(importing, ROLES)
    undoing = action("undo-import", undo_import, "remove an import's answers, and put back those that it replaced")
    undoing.add_argument("id", metavar="ID", nargs="?", default="", help="by default, the latest import")
    keeping = action("keep ID", keep, "keep one when whoever asked its question is erased")
    keeping.add_argument("question", metavar="QUESTION", nargs="?", default="", help="in your own words")
    action("remove ID", remove_answer, "stop giving one")

    people = commands.group("people", "import, sync, list or remove the employees' records")
    importing = people.add("import", import_people, "replace them all, from CSV or Excel with a column of addresses")
    importing.add_argument("file", metavar="FILE", type=Path, nargs="?", help="by default, POLICYDESK_PEOPLE_FROM")
    importing.add_argument("--as-of", metavar="YYYY-MM-DD", type=day, help="the sheet's date (its last change)")
    _add_import_options(importing, PEOPLE_ROLES)
    people.add("sync", sync, "fetch them from POLICYDESK_PEOPLE_FROM now")
    people.add("list", list_people, "each person, with their fields", "one JSON line a person")
    hosted = people.add("hosted COLUMN", allow_hosted, "say whether a column may go to a hosted model")
    hosted.add_argument("switch", choices=["on", "off"])
    people.add("remove", remove_people, "remove them all")


def add(args: Namespace, session: Session) -> None:
    typed = ApprovedAnswer.model_construct(
        question=args.question, answer=args.answer, label=args.applies_to, since=args.since, until=args.until
    )
    saved = session.approved.approve(typed, for_everyone=bool(args.applies_to))
    print_line(saved.answer.id)
    for warning in saved.warnings:
        say(warning)
    for old in saved.replaces:
        say(f"It replaces an earlier answer to the same question: {old.text}")
    for other in saved.resembles:
        say(f"“{other.question}” may be the same question. If so, run: policydesk answers remove {other.id}")


def list_answers(args: Namespace, session: Session) -> None:
    for listed in session.approved.listed():
        answer, changes = listed.answer, [harmless_line(change.summary) for change in listed.changes]
        line = f"{answer.id}  {listed.state.replace('_', ' '):<8}  {' '.join(answer.question.split())}"
        print_item(listed, args.json, line, [answer.text, *changes])


def import_answers(args: Namespace, session: Session) -> None:
    preview = session.approved.preview_import(args.file.name, read_file(args.file, MAX_FILE_MB), dict(args.column))
    _report(preview, ROLES)
    if args.preview:
        for place, row in preview.rows.items():
            answer = row.answer
            effect = "unchanged" if place in preview.unchanged else "replaces an answer" if row.replaces else "new"
            facts = filter(None, [effect, f"for {answer.label or 'everyone'}", period(answer.since, answer.until)])
            print_text(f"{place} ({', '.join(facts)}): {' '.join(answer.question.split())}\n{indented(answer.text, 4)}")
        return
    batch = session.approved.confirm_import(preview)
    for row in preview.rows.values():
        print_line(row.answer.id)
    say(f"Answers approved: {len(preview.rows)}.")
    if len(preview.unchanged) < len(preview.rows):
        say(f"To undo it, run: policydesk answers undo-import {batch.id}")


def undo_import(args: Namespace, session: Session) -> None:
    latest = next((batch.id for batch, _ in session.approved.imports()), "")
    say(f"Answers removed, or put back as they were: {session.approved.undo_import(args.id.strip() or latest)}.")


def keep(args: Namespace, session: Session) -> None:
    session.approved.keep(args.id.strip(), args.question)
    say("It stays when whoever asked it is erased.")


def remove_answer(args: Namespace, session: Session) -> None:
    session.approved.remove(args.id.strip())
    say("It is removed.")


def import_people(args: Namespace, session: Session) -> None:
    people, path = session.people, args.file
    file = PeopleFile.at(path, read_file(path, MAX_FILE_MB)) if path else people.fetch()
    file = replace(file, as_of=args.as_of or file.as_of)
    preview = people.preview_import(file, dict(args.column))
    _report(preview, PEOPLE_ROLES)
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


def remove_people(args: Namespace, session: Session) -> None:
    session.people.remove_all()
    say("All records are removed. Earlier answers keep what they showed.")


def _line(person: Person) -> str:
    return f"{person.email}  {'; '.join(f'{column}: {value}' for column, value in person.fields.items())}"


def _add_import_options(parser: ArgumentParser, roles: Sequence[str]) -> None:
    def column(text: str) -> tuple[str, str]:
        header, _, role = text.rpartition("=")
        if not header.strip() or (role := "-".join(role.lower().split())) not in roles:
            raise ArgumentTypeError(f'write it like "Notes=ignore", with one of: {", ".join(roles)}')
        return " ".join(header.split()), role

    holds = f"what a column holds: {', '.join(roles)}"
    parser.add_argument("--column", metavar="HEADER=ROLE", type=column, action="append", default=[], help=holds)
    parser.add_argument("--preview", action="store_true", help="print what it would do, and import nothing")


def _report(preview: ImportPreview, roles: Sequence[str]) -> None:
    """Say what is wrong and refuse the import, or else give the warnings."""
    for message in preview.problems or preview.warnings:
        say(message)
    if preview.problems:
        if not preview.rows:
            say(f'Add --column "HEADER=ROLE" to say what a column holds. ROLE is one of: {", ".join(roles)}.')
        raise InputError(f"{preview.file} was not imported.")
