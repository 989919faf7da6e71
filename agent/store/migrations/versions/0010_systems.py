"""Tokens for the HTTP API, and a synced copy of the documents beside the uploads."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.add_column("documents", sa.Column("place", sa.Text, nullable=False, server_default="uploads"))
    op.create_table(
        "sync_status",
        sa.Column("place", sa.Text, primary_key=True),
        sa.Column("record", sa.Text, nullable=False),
    )
