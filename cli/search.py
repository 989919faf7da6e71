"""`policydesk search`: list the passages that match, with no model and no saved run."""

import argparse
import time
from typing import Any

from agent.desk import Session
from agent.records import new_id
from agent.request import checked_question
from cli.batch import QUESTIONS, run_rows
from cli.docs import open_documents
from cli.options import add_question, whole_number
from cli.output import indented, print_json, print_line, print_text, say


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("search", help="list the passages that match some words")
    add_question(parser, "QUERY")
    parser.add_argument("--top", metavar="N", type=whole_number(1, 1000), default=10, help="at most N passages (10)")
    parser.set_defaults(handler=search)


def search(args: argparse.Namespace, session: Session) -> int:
    open_documents(session.choosing(model="quotes"))  # a search asks no chat model
    if args.batch:
        refused = {"ms": 0, "passages": []}
        return run_rows(args.batch, QUESTIONS, lambda row: _found(session, row.question, args.top), refused)

    found = _found(session, checked_question(args.question), args.top)
    if args.json:
        print_json(found)
        return 0
    for rank, passage in enumerate(found["passages"], 1):
        print_line(f"{rank}. {passage['file']} | {passage['heading']} (score {passage['score']:.2f})")
        print_text(indented(passage["text"], 3) + "\n")
    if not found["passages"]:
        say("No passage matches. Try other words.")
    return 0


def _found(session: Session, query: str, top: int) -> dict[str, Any]:
    session.documents.handbook().corpus.prepare([query])
    clock = time.perf_counter()
    passages = session.search(query, top)
    return {"id": new_id(), "ms": (time.perf_counter() - clock) * 1000, "passages": passages}
