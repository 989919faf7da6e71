"""`policydesk ask` answers a question, showing each step. `search` only lists passages, and saves no run."""

import time
from argparse import Namespace
from typing import Any

from agent.desk import Session
from agent.errors import InputError
from agent.records import SEARCH_WEB, Run, new_id
from agent.request import Request, checked_question
from cli.batch import QUESTIONS, QuestionRow, run_rows
from cli.docs import open_documents, with_consent
from cli.options import ONE_LINE, Commands, add_question, day, whole_number
from cli.output import indented, print_answer, print_event, print_json, print_line, print_text, say


def add_commands(commands: Commands) -> None:
    asking = commands.add("ask", ask, "answer a question, showing each step", ONE_LINE, docs=True)
    add_question(asking, "QUESTION")
    asking.add_argument("--mode", choices=["react", "plan"], default="react", help="plan: write a report, task by task")
    asking.add_argument("--as-of", metavar="YYYY-MM-DD", type=day, help="use the rules in force on this day")
    asking.add_argument("--applies-to", metavar="LABEL", default="", help="the asker's office or group")
    asking.add_argument("--web-query", metavar="WORDS", default="", help="search the web for these words first")
    searching = commands.add("search", search, "list the passages that match some words", ONE_LINE, docs=True)
    add_question(searching, "QUERY")
    searching.add_argument("--top", metavar="N", type=whole_number(1, 1000), default=10, help="at most N passages (10)")


def ask(args: Namespace, session: Session) -> int:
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


def _converse(session: Session, row: QuestionRow, args: Namespace) -> Run:
    conversation_id = new_id()
    for earlier in row.history:
        run = session.ask(Request(earlier, conversation_id, label=args.applies_to, as_of=args.as_of))
        if run.outcome == "failed":
            say(f"The earlier question “{earlier[:80]}” failed: {run.error}")
    return session.ask(Request(row.question, conversation_id, mode=args.mode, label=args.applies_to, as_of=args.as_of))


def search(args: Namespace, session: Session) -> int:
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
