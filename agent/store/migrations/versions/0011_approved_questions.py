"""Runs refer to their approved answer in place of copying its question, and an answer knows whose words that is."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

ITS_QUESTION = "\ufffc"


def upgrade() -> None:
    op.add_column("runs", sa.Column("approved_id", sa.Text))
    op.add_column("approved_answers", sa.Column("worded_at", sa.DateTime))
    askers = op.create_table(
        "approved_askers",
        sa.Column("answer_id", sa.Text, sa.ForeignKey("approved_answers.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("address", sa.Text, primary_key=True),
    )
    connection = op.get_bind()
    answers = {row.id: row for row in connection.execute(sa.text("SELECT * FROM approved_answers"))}
    questions = {answer_id: json.loads(row.record)["question"] for answer_id, row in answers.items()}

    worded: dict[str, list[Any]] = {}
    for answer_id, question in questions.items():
        worded.setdefault(_folded(question), []).append(answers[answer_id])
    runs = connection.execute(sa.text("SELECT owner, question, started_at FROM runs WHERE owner <> ''"))
    found = {
        (answer.id, run.owner)
        for run in runs
        for answer in worded.get(_folded(run.question), ())
        if run.started_at <= answer.approved_at and run.owner != answer.approved_by
    }
    op.bulk_insert(askers, [{"answer_id": answer_id, "address": address} for answer_id, address in found])

    matched = sa.text("SELECT run_id FROM run_records WHERE record LIKE :action OR record LIKE :given")
    for run_id in connection.scalars(matched, {"action": "%match_approved%", "given": '%"approved":"%'}).all():
        _refer(connection, run_id, questions)


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _refer(connection: sa.Connection, run_id: str, questions: dict[str, str]) -> None:
    try:
        run = json.loads(
            connection.scalar(sa.text("SELECT record FROM run_records WHERE run_id = :id"), {"id": run_id})
        )
    except ValueError:  # a damaged run, which nobody can open
        return
    offer: dict[str, str] = next(iter(run.get("offers") or ()), {})
    answer_id, question = run.get("approved") or offer.get("id"), run.get("approved_question") or offer.get("question")
    if not question:
        return
    if offer:
        offer["question"] = ITS_QUESTION
    else:
        run["approved_question"] = ITS_QUESTION
    for step in run.get("steps", ()):
        if step.get("kind") == "approved":
            step |= {name: step.get(name, "").replace(question, ITS_QUESTION) for name in ("observation", "summary")}
    record = json.dumps(run, ensure_ascii=False, separators=(",", ":"))
    connection.execute(sa.text("UPDATE run_records SET record = :r WHERE run_id = :id"), {"r": record, "id": run_id})
    if _folded(questions.get(answer_id or "", "")) == _folded(question):
        connection.execute(sa.text("UPDATE runs SET approved_id = :a WHERE id = :id"), {"a": answer_id, "id": run_id})
