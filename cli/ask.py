"""`policydesk ask`: answer a question, showing each step."""

import argparse
from typing import Any

from agent.desk import Session
from agent.errors import InputError
from agent.records import SEARCH_WEB, Run, new_id
from agent.request import Request
from cli.batch import QUESTIONS, QuestionRow, run_rows
from cli.docs import open_documents, with_consent
from cli.options import add_question, day
from cli.output import print_answer, print_event, print_json, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("ask", help="answer a question, showing each step")
    add_question(parser, "QUESTION")
    parser.add_argument("--mode", choices=["react", "plan"], default="react", help="plan: write a report, task by task")
    parser.add_argument("--as-of", metavar="YYYY-MM-DD", type=day, help="use the rules in force on this day")
    parser.add_argument("--applies-to", metavar="LABEL", default="", help="the asker's office or group")
    parser.add_argument("--web-query", metavar="WORDS", default="", help="search the web for these words first")
    parser.set_defaults(handler=ask)


def ask(args: argparse.Namespace, session: Session) -> int:
    if args.batch and args.web_query:
        raise InputError("--web-query goes with one question, and not with --batch.")
    session = with_consent(open_documents(session))
    if args.applies_to:  # refused once, and not for each row of a batch
        session.documents.shelf().label_named(args.applies_to)
    if args.batch:
        refused = Run(question="", outcome="failed", model=session.settings.model).to_json() | {"run_id": None}
        return run_rows(args.batch, QUESTIONS, lambda row: _converse(session, row, args).to_json(), refused)

    request = Request(args.question, mode=args.mode, label=args.applies_to, as_of=args.as_of, web_query=args.web_query)
    run = session.ask(request, on_event=None if args.json else print_event)
    if not args.json:
        print_answer(run)
        if any(step.action == SEARCH_WEB and not step.sent for step in run.steps) and (query := session.web_query(run)):
            say(f"To search the web for “{query}”, ask again with those words, or your own, as --web-query.")
    else:
        print_json(run.to_json())
        if run.error:
            say(run.error)
    return 1 if run.outcome in ("failed", "interrupted") else 0


def _converse(session: Session, row: QuestionRow, args: argparse.Namespace) -> Run:
    conversation_id = new_id()
    for earlier in row.history:
        run = session.ask(Request(earlier, conversation_id, label=args.applies_to, as_of=args.as_of))
        if run.outcome == "failed":
            say(f"The earlier question “{earlier[:80]}” failed: {run.error}")
    return session.ask(Request(row.question, conversation_id, mode=args.mode, label=args.applies_to, as_of=args.as_of))
