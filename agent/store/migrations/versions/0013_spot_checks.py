"""HR's verdicts on the answers of the weekly check."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "spot_checks",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("verdict", sa.Text, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("marked_at", sa.DateTime, nullable=False),
    )
