"""`policydesk answers`: the answers that HR has approved."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from agent.desk import ROLES, ProposedAnswer, Session
from agent.language.dates import period
from agent.store import ApprovedAnswer
from cli.importing import add_import_options, content_of, require_no_problem
from cli.options import Commands, day
from cli.output import indented, print_json, print_line, print_text, say


def add_commands(commands: Commands) -> None:
    answers = commands.group("answers", "add, list, import, keep or remove approved answers")
    action = partial(answers.add, docs=True)
    adding = action("add", add, "approve an answer, and print its id")
    adding.add_argument("question", metavar="QUESTION")
    adding.add_argument("answer", metavar="ANSWER")
    adding.add_argument("--applies-to", metavar="LABEL", default="", help="only for this office or group, or: everyone")
    adding.add_argument("--from", dest="since", metavar="YYYY-MM-DD", type=day, help="its first day")
    adding.add_argument("--until", metavar="YYYY-MM-DD", type=day, help="its last day")
    action("list", list_answers, "each, with whether it is in use", "one JSON line an answer")
    importing = action("import", import_file, "from CSV or Excel with the columns question and answer")
    importing.add_argument("file", metavar="FILE", type=Path)
    add_import_options(importing, ROLES)
    undoing = action("undo-import", undo_import, "remove an import's answers, and put back those that it replaced")
    undoing.add_argument("id", metavar="ID", nargs="?", default="", help="by default, the latest import")
    keeping = action("keep", keep, "keep one when whoever asked its question is erased")
    keeping.add_argument("id", metavar="ID")
    keeping.add_argument("question", metavar="QUESTION", nargs="?", default="", help="in your own words")
    action("remove", remove, "stop giving one").add_argument("id", metavar="ID")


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
        if args.json:
            print_json(listed.to_json())
            continue
        print_line(
            f"{listed.answer.id}  {listed.state.replace('_', ' '):<8}  {' '.join(listed.answer.question.split())}"
        )
        print_text(indented(listed.answer.text, 4))
        for change in listed.changes:
            print_line(f"    {change.summary}")


def import_file(args: Namespace, session: Session) -> None:
    approved = session.approved
    preview = approved.preview_import(args.file.name, content_of(args.file), dict(args.column))
    require_no_problem(preview, ROLES)
    batch = None if args.preview else approved.confirm_import(preview)
    for place, row in preview.rows.items():
        print_text(row.answer.id if batch else _described(place, row, place in preview.unchanged))
    for warning in preview.warnings:
        say(warning)
    if batch:
        say(f"Answers approved: {len(preview.rows)}.")
    if batch and len(preview.unchanged) < len(preview.rows):
        say(f"To undo it, run: policydesk answers undo-import {batch.id}")


def undo_import(args: Namespace, session: Session) -> None:
    latest = next((batch.id for batch, _ in session.approved.imports()), "")
    say(f"Answers removed, or put back as they were: {session.approved.undo_import(args.id.strip() or latest)}.")


def keep(args: Namespace, session: Session) -> None:
    session.approved.keep(args.id.strip(), args.question)
    say("It stays when whoever asked it is erased.")


def remove(args: Namespace, session: Session) -> None:
    session.approved.remove(args.id.strip())
    say("It is removed.")


def _described(place: str, row: ProposedAnswer, is_unchanged: bool) -> str:
    answer = row.answer
    effect = "unchanged" if is_unchanged else "replaces an answer" if row.replaces else "new"
    facts = filter(None, [effect, f"for {answer.label or 'everyone'}", period(answer.since, answer.until)])
    return f"{place} ({', '.join(facts)}): {' '.join(answer.question.split())}\n{indented(answer.text, 4)}"
