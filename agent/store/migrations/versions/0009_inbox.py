"""Approved answers, questions sent to HR, waiting mail, the company's own settings and each person's office."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _of_a_run() -> sa.ForeignKey:
    return sa.ForeignKey("runs.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "approved_answers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("approved_at", sa.DateTime, nullable=False),
        sa.Column("approved_by", sa.Text, nullable=False),
        sa.Column("scope", sa.Text, nullable=False, unique=True),
        sa.Column("record", sa.Text, nullable=False),
    )
    op.create_table(
        "approved_wordings",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("answer_id", sa.Text, sa.ForeignKey("approved_answers.id", ondelete="CASCADE"), nullable=False),
        sa.Column("run_id", sa.Text, _of_a_run()),
        sa.Column("wording", sa.Text, nullable=False),
        sa.Column("is_same", sa.Boolean, nullable=False),
    )
    op.create_index("wordings_by_run", "approved_wordings", ["run_id"])
    op.create_table(
        "inbox",
        sa.Column("run_id", sa.Text, _of_a_run(), primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("sent_at", sa.DateTime, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("earlier", sa.Text, nullable=False),
        sa.Column("was_unsaved", sa.Boolean, nullable=False),
        sa.Column("replies", sa.Text, nullable=False),
        sa.Column("new_replies", sa.Integer, nullable=False),
    )
    op.create_index("inbox_by_status", "inbox", ["status", "sent_at"])
    op.create_table(
        "outbox",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("run_id", sa.Text, _of_a_run()),
        sa.Column("recipient", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("tried_at", sa.DateTime, nullable=False),
        sa.Column("is_sending", sa.Boolean, nullable=False),
        sa.Column("error", sa.Text, nullable=False),
    )
    op.create_index("outbox_by_run", "outbox", ["run_id"])
    op.create_table(
        "company",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "offices",
        sa.Column("address", sa.Text, primary_key=True),
        sa.Column("label", sa.Text, nullable=False),
    )
