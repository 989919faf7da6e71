"""`policydesk ask`: answer a question, showing each step."""

import argparse
from typing import Any

from agent.desk import Desk
from agent.records import Mode, Run, new_id
from agent.request import Request
from cli.batch import Row, run_batch
from cli.docs import open_documents
from cli.options import add_question
from cli.output import print_answer, print_event, print_json, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("ask", help="answer a question, showing each step")
    add_question(parser, "QUESTION")
    parser.add_argument("--mode", choices=["react", "plan"], default="react", help="plan: write a report, task by task")
    parser.set_defaults(handler=ask)


def ask(args: argparse.Namespace, desk: Desk) -> int:
    open_documents(desk)
    if args.batch:
        refused = Run(question="", outcome="failed", model=desk.settings.model).to_json() | {"run_id": None}
        return run_batch(args.batch, lambda row: _converse(desk, row, args.mode).to_json(), refused)

    run = desk.ask(Request(args.question, mode=args.mode), on_event=None if args.json else print_event)
    if not args.json:
        print_answer(run)
    else:
        print_json(run.to_json())
        if run.error:
            say(run.error)
    return 1 if run.outcome in ("failed", "interrupted") else 0


def _converse(desk: Desk, row: Row, mode: Mode) -> Run:
    conversation_id = new_id()
    for earlier in row.history:
        run = desk.ask(Request(earlier, conversation_id=conversation_id))
        if run.outcome == "failed":
            say(f"The earlier question “{earlier[:80]}” failed: {run.error}")
    return desk.ask(Request(row.question, conversation_id=conversation_id, mode=mode))
