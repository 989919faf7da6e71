"""`policydesk eval`: try a list of questions, and print what was right, wrong and declined."""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

from agent.desk import Session
from agent.errors import InputError
from agent.insights.evaluation import MAX_MEGABYTES, SAMPLE_QUESTIONS, Mark, read_cases
from cli.batch import read_start
from cli.docs import with_consent
from cli.options import add_docs
from cli.output import indented, print_json, print_text

MARGIN = 10


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("eval", help="try a list of questions against the facts that you expect")
    parser.add_argument(
        "file", metavar="FILE", type=Path, nargs="?", help="Excel, CSV or JSON Lines; by default, the sample's list"
    )
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each question")
    add_docs(parser)
    parser.set_defaults(handler=evaluate)


def evaluate(args: argparse.Namespace, session: Session) -> int:
    if args.file is None and not session.documents.shelf().is_sample:
        raise InputError(f"Name a file of questions on your documents. {SAMPLE_QUESTIONS} shows the form.")
    path = args.file or SAMPLE_QUESTIONS
    cases = read_cases(str(path), read_start(path, MAX_MEGABYTES * 2**20 + 1))

    marks = []
    for mark in with_consent(session).insights.mark(cases):
        marks.append(mark)
        if args.json:
            run = mark.run.model_dump(include={"question", "outcome", "answer", "error"})
            print_json({**run, "expected": mark.case.facts, "verdict": mark.grade})
        else:
            _print_mark(mark)
    if not args.json:
        _print_tally(marks)
    return int(any(mark.grade == "failed" for mark in marks))


def _print_mark(mark: Mark) -> None:
    print_text(f"{mark.grade:<{MARGIN}}{' '.join(mark.case.question.split())}")
    expected = " && ".join(" | ".join(fact) for fact in mark.case.facts) or "not covered"
    got = " ".join((mark.run.answer or mark.run.error).split())
    print_text(indented(f"Expected: {expected}\nGot: {got}", MARGIN))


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
