"""A run as database rows, and back."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from sqlalchemy import ColumnElement, Row, Select, and_, bindparam, case, func, select, type_coerce

from agent.errors import StoreError
from agent.records import CHECK_CLAIMS, ENDINGS, HrReply, Outcome, Rating, Run, Step, now
from agent.store.columns import SharedTime, UtcTime, fold
from agent.store.tables import approved_table, inbox_table, record_table, run_table

HEARTBEAT_SECONDS = 5
STALE_AFTER = timedelta(seconds=20)
ITS_QUESTION = "\ufffc"  # in a stored step, where the approved answer's question is shown
REMOVED = "[…]"
REPLIES = TypeAdapter(list[HrReply])

STOPPED = "This run was stopped before it finished. Ask again to get an answer."
ABANDONED = "The app closed, or could no longer save, before this run finished. Ask again to get an answer."


@dataclass(frozen=True)
class RunSummary:
    """One line of the history."""

    id: str
    question: str
    outcome: Outcome
    model: str
    started_at: datetime
    rating: Rating | None
    step_count: int
    ms: float


@dataclass(frozen=True)
class Chat:
    """One line of the recent conversations."""

    id: str
    title: str  # its first question
    is_personal: bool


class _Brief(BaseModel):
    conversation_id: str
    question: str
    started_at: datetime
    repeats: str = ""
    label: str = ""
    overruled_label: str | None = None
    web_barred: bool = False


def shared_time(ago: timedelta = timedelta()) -> ColumnElement[datetime]:
    """By the clock that all processes share, so that one which is wrong never takes another's live run for dead."""
    # The time is read when the statement runs, so that one can be built once.
    return SharedTime(bindparam(None, type_=UtcTime(), callable_=lambda: now() - ago), ago.total_seconds())


def is_live() -> ColumnElement[bool]:
    return and_(run_table.c.outcome == "running", run_table.c.heartbeat_at >= shared_time(ago=STALE_AFTER))


def shown_outcome() -> ColumnElement[str]:
    """Worked out on reading, since a killed process cannot record its own end."""
    outcome = run_table.c.outcome
    return type_coerce(case((is_live(), "running"), (outcome == "running", "interrupted"), else_=outcome), outcome.type)


def new_columns(run: Run, owner: str) -> dict[str, Any]:
    return {
        "id": run.id,
        "owner": owner,
        "repeats": run.repeats,
        "conversation_id": run.conversation_id,
        "started_at": run.started_at,
        "heartbeat_at": run.started_at,
        **progress_columns(run),
        **rating_columns(run.rating, run.comment),
    }


def progress_columns(run: Run) -> dict[str, Any]:
    actions = {step.action for step in run.steps if step.status != "mistake" and step.kind != "plan"}
    tools = actions - {"", CHECK_CLAIMS, *ENDINGS}
    return {
        "outcome": run.outcome,
        "model": run.model,
        "tools": f" {' '.join(sorted(tools))} ",
        "step_count": len(run.steps),
        "corrections": run.corrections,
        "ms": run.ms,
        "approved_id": run.approved or next((offer.id for offer in run.offers), "") or None,
        "question": run.question,
        "search_text": fold(f"{run.question}\n{run.answer}"),
    }


def rating_columns(rating: Rating | None, comment: str) -> dict[str, Any]:
    return {"rating": rating, "comment": comment, "search_comment": fold(comment)}


def to_record(run: Run, keeps_question: bool = False) -> str:
    """Return the run as JSON, without its approved answer's question, which may be a colleague's words."""
    question = run.approved_question or next((offer.question for offer in run.offers), "")
    if question and not keeps_question:
        run = _with_question(run, question, ITS_QUESTION)
    fields = run.model_dump(exclude={"owner", "rating", "comment", "sent_to_hr", "new_replies"})
    # Pydantic's own JSON writer refuses a lone surrogate.
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"), default=lambda moment: moment.isoformat())


@cache
def select_runs() -> Select:
    columns = run_table.c["id", "owner", "started_at", "outcome", "rating", "comment"]
    whole = select(*columns, shown_outcome().label("shown"), record_table.c.record).join_from(run_table, record_table)
    whole = whole.add_columns(*inbox_table.c["replies", "new_replies"]).outerjoin_from(run_table, inbox_table)
    # An earlier "Yes" must not stand under a question that has been changed since.
    as_it_was = func.coalesce(approved_table.c.worded_at <= run_table.c.started_at, True)
    approved = and_(approved_table.c.id == run_table.c.approved_id, as_it_was)
    return whole.add_columns(approved_table.c.record.label("approved")).outerjoin(approved_table, approved)


def to_run(row: Row) -> Run:
    """Return the run, with its approved answer's question while that is kept."""
    run = to_stored_run(row)
    if not (run.approved or run.offers or any(step.kind == "approved" for step in run.steps)):
        return run
    return _with_question(run, ITS_QUESTION, json.loads(row.approved)["question"] if row.approved else REMOVED)


def _with_question(run: Run, old: str, new: str) -> Run:
    def step_with(step: Step) -> Step:
        texts = {name: getattr(step, name).replace(old, new) for name in ("observation", "summary")}
        return step.model_copy(update=texts) if step.kind == "approved" else step

    changes = {
        "approved_question": run.approved_question.replace(old, "" if new == REMOVED else new),
        "offers": [each.model_copy(update={"question": each.question.replace(old, new)}) for each in run.offers],
        "steps": list(map(step_with, run.steps)),
    }
    return run.model_copy(update=changes)


def to_stored_run(row: Row) -> Run:
    try:
        run = Run.model_validate_json(row.record)
    except ValidationError:
        raise StoreError(
            f"Run {row.id} is damaged, or was saved by a newer version. Update Policy Desk, or delete that run."
        ) from None
    if run.outcome == "running" and row.shown == "interrupted":
        run.error = ABANDONED if row.outcome == "running" else STOPPED
    run.owner, run.outcome, run.rating, run.comment = row.owner, row.shown, row.rating, row.comment
    if row.replies is not None:
        run.sent_to_hr, run.replies, run.new_replies = True, REPLIES.validate_json(row.replies), row.new_replies
    run.settle_plan()
    return run


def to_brief(row: Row) -> Run:
    """Only what was asked, and for whom. It is several times quicker to read."""
    try:
        return Run(id=row.id, owner=row.owner, outcome=row.shown, **vars(_Brief.model_validate_json(row.record)))
    except ValidationError:
        return to_run(row)  # which says what is wrong


def is_personal(row: Row) -> bool:
    """A record that cannot be read may be."""
    try:
        return _Brief.model_validate_json(row.record).web_barred
    except ValidationError:
        return True


def select_summaries() -> Select:
    """Its columns are RunSummary's fields."""
    rest = run_table.c["model", "started_at", "rating", "step_count", "ms"]
    return select(run_table.c.id, run_table.c.question, shown_outcome().label("outcome"), *rest)
