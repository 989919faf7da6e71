"""`policydesk ask`, `search`, `verify` and `eval`: put one question or text to the handbook, or a file of them."""

import json
import re
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from itertools import compress
from pathlib import Path
from typing import Any

from agent.checking import MAX_DRAFT_CHARS, DraftCheck, Judgement
from agent.desk import Session
from agent.errors import InputError, SettingsError
from agent.insights.evaluation import SAMPLE_QUESTIONS, Mark, read_cases
from agent.records import SEARCH_WEB, Run, new_id
from agent.request import Request, checked_question, require_short
from cli.docs import open_documents, unattended, with_consent
from cli.options import ONE_LINE, Commands, add_question, day, read_file, whole_number
from cli.output import harmless_line, indented, print_answer, print_event, print_json, print_line, print_text, say
from rag.decoding import UNMARKED_UTF16, decode
from rag.documents import UnreadableDocument

ROW_HINTS = {
    "questions": 'Write each line as {"id": "1", "question": "..."}.',
    "claims": 'Write each line as {"id": "1", "claim": "...", "evidence": "..."}.',
}
Row = dict[str, Any]  # one line of JSON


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
    verifying = commands.add("verify", verify, "check each claim of a text against the handbook", ONE_LINE, docs=True)
    add_question(verifying, "TEXT", '"id", "claim", "evidence"')
    summary = "try a list of questions against the facts that you expect"
    evaluating = commands.add("eval", evaluate, summary, "one line of JSON for each question", docs=True)
    kinds = "Excel, CSV or JSON Lines; by default, the sample's list"
    evaluating.add_argument("file", metavar="FILE", type=Path, nargs="?", help=kinds)


def ask(args: Namespace, session: Session) -> int:
    if args.batch and args.web_query:
        raise InputError("--web-query goes with one question, and not with --batch.")
    session = with_consent(open_documents(session))
    if args.applies_to:  # refused once, and not for each row of a batch
        session.documents.shelf().label_named(args.applies_to)
    if args.batch:
        refused = Run(question="", outcome="failed", model=session.settings.model).to_json() | {"run_id": None}
        return _run_rows(args.batch, "questions", lambda row: _converse(session, row, args), refused)

    request = Request(args.question, mode=args.mode, label=args.applies_to, as_of=args.as_of, web_query=args.web_query)
    run = session.ask(request, on_event=None if args.json else print_event)
    if args.json:
        print_json(run.to_json())
        if run.error:
            say(run.error)
    else:
        print_answer(run)
        if any(step.action == SEARCH_WEB and not step.sent for step in run.steps) and (query := session.web_query(run)):
            say(f"To search the web for “{query}”, ask again with those words, or your own, as --web-query.")
    return 1 if run.outcome in ("failed", "interrupted") else 0


def _converse(session: Session, row: Row, args: Namespace) -> Row:
    (*history, question), conversation_id = _questions(row), new_id()
    for earlier in history:
        run = session.ask(Request(earlier, conversation_id, label=args.applies_to, as_of=args.as_of))
        if run.outcome == "failed":
            say(f"The earlier question “{earlier[:80]}” failed: {run.error}")
    last = Request(question, conversation_id, mode=args.mode, label=args.applies_to, as_of=args.as_of)
    return session.ask(last).to_json()


def search(args: Namespace, session: Session) -> int:
    open_documents(session.choosing(model="quotes"))  # a search asks no chat model, and saves no run
    if args.batch:
        refused = {"ms": 0, "passages": []}
        return _run_rows(args.batch, "questions", lambda row: _found(session, _questions(row)[-1], args.top), refused)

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


def _found(session: Session, query: str, top: int) -> Row:
    session.documents.handbook(session.documents.shelf(at_a_glance=True)).corpus.prepare([query])
    clock = time.perf_counter()
    passages = session.search(query, top)
    return {"id": new_id(), "ms": (time.perf_counter() - clock) * 1000, "passages": passages}


def verify(args: Namespace, session: Session) -> int:
    if args.batch:
        refused, check = {"ms": 0, "verdict": "unchecked", "quote": ""}, unattended(session).claim_checker()
        return _run_rows(args.batch, "claims", lambda row: _checked(row, check), refused)

    session = with_consent(open_documents(session))
    session.documents.handbook().warm_up([args.question])
    clock = time.perf_counter()
    draft = session.check_draft(args.question)
    for note in draft.notes:
        say(note)
    if not draft.claims:
        say("The text holds no claim to check.")
    if args.json:
        print_json({"id": new_id(), "ms": (time.perf_counter() - clock) * 1000, **draft.to_json()})
    else:
        _print_draft(draft)
    return 0


def _print_draft(draft: DraftCheck) -> None:
    places = {source.n: harmless_line(f"{source.file} | {source.heading}") for source in draft.sources}
    for claim in draft.claims:
        print_text(f"{claim.verdict.capitalize() + ':':<14}{claim.text}")
        lines = [claim.reason, claim.working, claim.quote and f"“{claim.quote}”", places.get(claim.source or 0)]
        print_text(indented("\n".join(filter(None, lines)), 14) + "\n")
    for text in draft.skipped:
        print_text(f"{'Skipped:':<14}{text}")


def _checked(row: Row, check: Callable[[str, str], Judgement]) -> Row:
    claim, evidence = _text_in(row, "claim", "claims"), _text_in(row, "evidence", "claims")
    require_short(claim, "claim", MAX_DRAFT_CHARS)
    require_short(evidence, "evidence", longest=200_000)
    if not claim.strip():
        raise InputError(f"The claim is empty. {ROW_HINTS['claims']}")
    clock = time.perf_counter()
    checked = check(claim.strip(), evidence.strip())
    for note in checked.notes:
        say(note)
    found = checked.claims[0].model_dump(include={"verdict", "quote", "reason"})
    return {"ms": (time.perf_counter() - clock) * 1000, **found}


def evaluate(args: Namespace, session: Session) -> int:
    if args.file is None and not session.documents.shelf().is_sample:
        raise InputError(f"Name a file of questions on your documents. {SAMPLE_QUESTIONS} shows the form.")
    path = args.file or SAMPLE_QUESTIONS
    cases = read_cases(str(path), read_file(path, most_megabytes=5))

    marks = []
    for mark in with_consent(session).insights.mark(cases):
        marks.append(mark)
        if args.json:
            run = mark.run.model_dump(include={"question", "outcome", "answer", "error"})
            print_json({**run, "expected": mark.case.facts, "verdict": mark.grade})
        else:
            expected = " && ".join(" | ".join(fact) for fact in mark.case.facts) or "not covered"
            got = " ".join((mark.run.answer or mark.run.error).split())
            print_text(f"{mark.grade:<10}{' '.join(mark.case.question.split())}")
            print_text(indented(f"Expected: {expected}\nGot: {got}", 10))
    if not args.json:
        _print_tally(marks)
    return int(any(mark.grade == "failed" for mark in marks))


def _print_tally(marks: list[Mark]) -> None:
    known = Counter(mark.grade for mark in marks if mark.case.facts)
    silent = Counter(mark.grade for mark in marks if not mark.case.facts)
    print_text("")
    if known:
        counts = f"{known['right']} right, {known['wrong']} wrong, {known['declined']} declined"
        print_text(f"With an expected fact ({known.total()}): {counts}")
    if silent:
        print_text(f"To be declined ({silent.total()}): {silent['right']} declined, {silent['wrong']} wrongly answered")
    if failed := known["failed"] + silent["failed"]:
        print_text(f"Failed, with no answer: {failed}")


def _run_rows(path: Path, kind: str, work: Callable[[Row], Row], refused: Row) -> int:
    """Print a line for each row of a JSON Lines file. A bad row gets `refused` and its error, and the rest go on."""
    try:
        text = decode(read_file(path, most_megabytes=50), UNMARKED_UTF16)
    except UnreadableDocument as error:
        raise InputError(f"{path} cannot be read. {error}") from None
    # Not splitlines, which also splits at characters that a JSON string may hold.
    lines = [line.lstrip("\ufeff").strip() for line in re.split("\r\n|\r|\n", text)]
    if not any(lines):
        raise InputError(f"{path} holds no {kind}. {ROW_HINTS[kind]}")
    status = 0
    for number, line in compress(enumerate(lines, 1), lines):
        row: Row = {}
        try:
            row = _parsed(line, kind)
            result = work(row)
        except (InputError, SettingsError) as error:  # the folder may vanish, and come back
            say(message := f"{path}, line {number}: {error}")
            result, status = {**refused, "error": message}, 2
        if result.get("outcome") == "failed":
            status = max(status, 1)
        print_json({**result, "id": row.get("id", number)})
    return status


def _parsed(line: str, kind: str) -> Row:
    try:
        row = json.loads(line, parse_constant=str)
    except (ValueError, RecursionError):
        raise InputError(f"This is not JSON. {ROW_HINTS[kind]}") from None
    if not isinstance(row, dict):
        raise InputError(f"This is not a JSON object. {ROW_HINTS[kind]}")
    return row


def _questions(row: Row) -> list[str]:
    """Return the earlier questions of a row, and last its own."""
    question, history = _text_in(row, "question", "questions"), row.get("history") or []
    if not isinstance(history, list) or not all(isinstance(earlier, str) for earlier in history):
        raise InputError('"history" must be a list of earlier questions, such as ["How much leave do I get?"].')
    return [checked_question(each) for each in (*history, question)]


def _text_in(row: Row, name: str, kind: str) -> str:
    if not isinstance(text := row.get(name), str):
        raise InputError(f'There is no "{name}" in quotation marks. {ROW_HINTS[kind]}')
    return text
