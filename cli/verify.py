"""`policydesk verify`: check the claims of a text against the handbook, or a file of claims against their evidence."""

import argparse
import time
from collections.abc import Callable
from typing import Any

from agent.checking import MAX_DRAFT_CHARS, Checked, DraftCheck
from agent.desk import Session
from agent.errors import InputError
from agent.records import new_id
from cli.batch import Shape, run_rows
from cli.docs import open_documents, unattended, with_consent
from cli.options import add_question
from cli.output import harmless_line, indented, print_json, print_text, say

MAX_EVIDENCE_CHARS = 200_000
ROW_SHAPE = 'Write each line as {"id": "1", "claim": "...", "evidence": "..."}.'


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("verify", help="check each claim of a text against the handbook")
    add_question(parser, "TEXT", '"id", "claim", "evidence"')
    parser.set_defaults(handler=verify)


def verify(args: argparse.Namespace, session: Session) -> int:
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
    if len(value) > limit:
        raise InputError(f"The {name} has {len(value):,} characters and the limit is {limit:,}. Shorten it.")
    return value.strip()
