"""Each person's row of the sheet that HR imports."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "people",
        sa.Column("address", sa.Text, primary_key=True),
        sa.Column("fields", sa.Text, nullable=False),
        sa.Column("office_column", sa.Text, nullable=False),
        sa.Column("as_of", sa.Date, nullable=False),
    )
    op.create_table(
        "people_sheet",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
