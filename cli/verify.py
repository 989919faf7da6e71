"""`policydesk verify` checks a text's claims, and `eval` marks the answers to a list of questions."""

import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agent.checking import MAX_DRAFT_CHARS, Checked, DraftCheck
from agent.desk import Session
from agent.errors import InputError
from agent.insights.evaluation import SAMPLE_QUESTIONS, Mark, read_cases
from agent.records import new_id
from agent.request import require_short
from cli.batch import Shape, run_rows
from cli.docs import open_documents, unattended, with_consent
from cli.options import ONE_LINE, Commands, add_question, read_file
from cli.output import harmless_line, indented, print_json, print_text, say

MAX_EVIDENCE_CHARS = 200_000
MAX_LIST_MB = 5
ROW_SHAPE = 'Write each line as {"id": "1", "claim": "...", "evidence": "..."}.'
MARGIN = 10


def add_commands(commands: Commands) -> None:
    verifying = commands.add("verify", verify, "check each claim of a text against the handbook", ONE_LINE, docs=True)
    add_question(verifying, "TEXT", '"id", "claim", "evidence"')
    summary = "try a list of questions against the facts that you expect"
    evaluating = commands.add("eval", evaluate, summary, "one line of JSON for each question", docs=True)
    kinds = "Excel, CSV or JSON Lines; by default, the sample's list"
    evaluating.add_argument("file", metavar="FILE", type=Path, nargs="?", help=kinds)


def verify(args: Namespace, session: Session) -> int:
    if args.batch:
        refused, check = {"ms": 0, "verdict": "unchecked", "quote": ""}, unattended(session).claim_checker()
        return run_rows(args.batch, Shape("claims", ROW_SHAPE, _row), lambda row: _checked(*row, check), refused)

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


def _row(fields: dict[str, Any]) -> tuple[str, str]:
    text, evidence = _field(fields, "claim", MAX_DRAFT_CHARS), _field(fields, "evidence", MAX_EVIDENCE_CHARS)
    if not text:
        raise InputError(f"The claim is empty. {ROW_SHAPE}")
    return text, evidence


def _checked(text: str, evidence: str, check: Callable[[str, str], Checked]) -> dict[str, Any]:
    clock = time.perf_counter()
    checked = check(text, evidence)
    for note in checked.notes:
        say(note)
    found = checked.claims[0].model_dump(include={"verdict", "quote", "reason"})
    return {"ms": (time.perf_counter() - clock) * 1000, **found}


def _field(fields: dict[str, Any], name: str, limit: int) -> str:
    value = fields.get(name)
    if not isinstance(value, str):
        raise InputError(f'There is no "{name}" in quotation marks. {ROW_SHAPE}')
    require_short(value, name, limit)
    return value.strip()


def evaluate(args: Namespace, session: Session) -> int:
    if args.file is None and not session.documents.shelf().is_sample:
        raise InputError(f"Name a file of questions on your documents. {SAMPLE_QUESTIONS} shows the form.")
    path = args.file or SAMPLE_QUESTIONS
    cases = read_cases(str(path), read_file(path, MAX_LIST_MB))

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
