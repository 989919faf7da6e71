"""Documents' versions in a table of their own, the contents that each has had, and what HR has removed."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

OLD_PLACE = "version:"


def upgrade() -> None:
    versions = op.create_table(
        "document_versions",
        sa.Column("id", sa.Text, sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("options", sa.Text, nullable=False),
    )
    op.create_table(
        "document_contents",
        sa.Column("place", sa.Text, primary_key=True),
        sa.Column("document", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("content_id", sa.Text, primary_key=True),
        sa.Column("sketch", sa.Text, nullable=False),
        sa.Column("is_present", sa.Boolean, nullable=False),
    )
    op.create_table(
        "document_removals",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("removed_at", sa.DateTime, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
    )
    connection = op.get_bind()
    options = sa.table("document_options", sa.column("place"), sa.column("name"), sa.column("options"))
    chosen = {(row.place, row.name): row.options for row in connection.execute(sa.select(options))}
    earlier = {place.removeprefix(OLD_PLACE): (name, each) for (place, name), each in chosen.items()}
    documents: dict[tuple[str, str], list[str]] = {}
    for row in connection.execute(sa.text("SELECT id, place, name FROM documents ORDER BY uploaded_at, id")).all():
        documents.setdefault(("uploads" if row.place == "uploads" else "synced", row.name), []).append(row.id)
    connection.execute(options.delete().where(options.c.place.like(f"{OLD_PLACE}%")))
    for (place, name), ids in documents.items():
        if len(ids) == 1:
            continue
        latest = next((each for each in reversed(ids) if each not in earlier), ids[-1])
        for upload_id in (each for each in ids if each != latest):
            own_name, own = earlier.get(upload_id, (name, chosen.get((place, name), "{}")))
            connection.execute(versions.insert().values(id=upload_id, name=own_name, options=_placed(own)))
        connection.execute(options.delete().where(options.c.place == place, options.c.name == name))
        own = _placed(chosen.get((place, name), "{}"))
        connection.execute(options.insert().values(place=place, name=name, options=own))


def _placed(options: str) -> str:
    """A version that has taken over is not put to HR, which would bring the one before it back into force."""
    return json.dumps(json.loads(options) | {"placed": "newest"})
