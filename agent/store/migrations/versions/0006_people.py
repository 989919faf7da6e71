"""The audit list, which run each one repeats, and indexes for HR, who sees every owner's runs."""

import json
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

WITHOUT_OWNER = {
    "runs_by_conversation": ["conversation_id", "started_at", "id"],
    "runs_by_model": ["model", "owner"],
    "runs_by_tools": ["tools", "owner"],
    "runs_by_rating": ["rating", "started_at", "id"],
    "runs_for_counts": ["started_at", "id", "outcome", "rating", "ms", "heartbeat_at"],
}


def upgrade() -> None:
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("who", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("whose", sa.Text, nullable=False),
    )
    op.create_index("audit_by_time", "audit", ["at"])
    for name, columns in WITHOUT_OWNER.items():
        op.drop_index(name, "runs")
        op.create_index(name, "runs", columns)

    op.add_column("runs", sa.Column("repeats", sa.Text, nullable=False, server_default=""))
    connection = op.get_bind()
    repeated = sa.text("""SELECT run_id, record FROM run_records WHERE record LIKE :some AND record NOT LIKE :none""")
    for run_id, record in connection.execute(repeated, {"some": '%"repeats":"%', "none": '%"repeats":""%'}).all():
        if original := _repeats(record):
            values = {"id": run_id, "repeats": original}
            connection.execute(sa.text("UPDATE runs SET repeats = :repeats WHERE id = :id"), values)


def _repeats(record: str) -> str:
    with suppress(ValueError, TypeError, KeyError, RecursionError):  # one damaged run must not lock the history
        original = json.loads(record)["repeats"]
        return original if isinstance(original, str) and original.isprintable() else ""
    return ""
