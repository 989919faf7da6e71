"""Messages and button presses from Slack and Teams."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    texts = ("service", "account", "message_id", "action", "text", "target", "chat", "thread", "origin", "posted")
    op.create_table(
        "chat_events",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE")),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("replies_sent", "owed", "tries")),
        *(sa.Column(name, sa.DateTime, nullable=False) for name in ("received_at", "due_at")),
        sa.Column("is_answered", sa.Boolean, nullable=False),
    )
    op.create_index("chat_events_by_run", "chat_events", ["run_id"])
    op.create_index("chat_events_by_account", "chat_events", ["account", "received_at"])
    op.create_index("chat_events_owed", "chat_events", ["service", "owed"])
