"""The runs that a presenter has pinned as their tour."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "pins",
        sa.Column("viewer", sa.Text, primary_key=True),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("pinned_at", sa.DateTime, nullable=False),
    )
    op.create_index("pins_by_run", "pins", ["run_id"])
