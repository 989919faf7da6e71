"""What Insights counts, filled in for the runs already saved, and what HR decides there."""

from contextlib import suppress

import sqlalchemy as sa
from alembic import op
from pydantic import ValidationError

from agent.records import Run
from agent.store.insight_rows import write_insight_rows

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "citations",
        _run_id(),
        sa.Column("wording", sa.Text, primary_key=True),
        sa.Column("section", sa.Text, nullable=False),
    )
    op.create_table("gaps", _run_id(), sa.Column("asked", sa.Text, nullable=False))
    op.create_table(
        "reviews",
        _run_id(),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("resolved", sa.Boolean, nullable=False),
    )
    op.create_table("dismissed_conflicts", sa.Column("conflict", sa.Text, primary_key=True))
    op.create_table(
        "eval_questions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("folded", sa.Text, nullable=False),
        sa.Column("expected", sa.Text, nullable=False),
    )
    _fill()
    op.create_index("citations_by_wording", "citations", ["wording", "run_id"])
    op.create_index("citations_by_section", "citations", ["section", "run_id"])
    op.create_index("gaps_by_question", "gaps", ["asked", "run_id"])
    op.create_index("runs_for_counts", "runs", ["owner", "started_at", "id", "outcome", "rating", "ms", "heartbeat_at"])
    op.create_index("runs_by_rating", "runs", ["owner", "rating", "started_at", "id"])


def _run_id() -> sa.Column[str]:
    return sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


def _fill() -> None:
    connection, last = op.get_bind(), ""
    query = sa.text("SELECT run_id, record FROM run_records WHERE run_id > :last ORDER BY run_id LIMIT 500")
    while batch := connection.execute(query, {"last": last}).all():
        runs = []
        for run_id, record in batch:
            with suppress(ValidationError):  # one damaged run must not lock the history
                runs.append(Run.model_validate_json(record).model_copy(update={"id": run_id}))
        write_insight_rows(connection, runs)
        last = batch[-1].run_id
