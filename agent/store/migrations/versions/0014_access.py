"""Tokens expire and own their runs, a release outlasts an erasure, and an offered answer names its documents."""

import hashlib
import json
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    connection = op.get_bind()
    _tokens(connection)
    _releases(connection)
    _offers(connection)


def _tokens(connection: sa.Connection) -> None:
    """Each gets a year from today, and keeps the owner that its runs have."""
    op.add_column("tokens", sa.Column("expires_at", sa.DateTime))
    op.add_column("tokens", sa.Column("owner", sa.Text))
    tokens = sa.table("tokens", sa.column("expires_at", sa.DateTime), sa.column("owner"))
    owner = sa.text("'token:' || name || CASE role WHEN 'hr' THEN ' (hr)' ELSE '' END")
    in_a_year = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=365)
    connection.execute(tokens.update().values(expires_at=in_a_year, owner=owner))
    with op.batch_alter_table("tokens") as table:
        table.alter_column("expires_at", existing_type=sa.DateTime, nullable=False)
        table.alter_column("owner", existing_type=sa.Text, nullable=False)


def _releases(connection: sa.Connection) -> None:
    accounts = sa.table(
        "accounts", *map(sa.column, ("address", "issuer", "subject")), sa.column("released_at", sa.DateTime)
    )
    sign_outs = sa.table("sign_outs", sa.column("sign_in"), sa.column("at", sa.DateTime))
    for *account, at in connection.execute(sa.select(accounts).where(accounts.c.released_at.is_not(None))).all():
        digest = hashlib.sha256(json.dumps(account).encode()).hexdigest()
        connection.execute(sign_outs.insert().values(sign_in=digest, at=at))


def _offers(connection: sa.Connection) -> None:
    answers = connection.execute(sa.text("SELECT id, record FROM approved_answers")).all()
    runs = sa.text("SELECT run_id, record FROM run_records JOIN runs ON id = run_id WHERE approved_id = :answer")
    save = sa.text("UPDATE run_records SET record = :record WHERE run_id = :run")
    for answer_id, answer in answers:
        rests_on = [[each["file"], each.get("document_id", "")] for each in json.loads(answer).get("clauses", [])]
        for run_id, stored in connection.execute(runs, {"answer": answer_id}).all():
            try:
                record = json.loads(stored)
            except ValueError:  # a damaged run must not stop the upgrade
                continue
            if record.get("offers"):
                record["offers"] = [offer | {"rests_on": rests_on} for offer in record["offers"]]
                connection.execute(save, {"run": run_id, "record": json.dumps(record, ensure_ascii=False)})
