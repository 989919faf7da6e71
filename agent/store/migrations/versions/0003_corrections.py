"""How often each run's answer was corrected, for the history's filter."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("runs", sa.Column("corrections", sa.Integer, nullable=False, server_default="0"))
