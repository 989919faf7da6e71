"""Tokens for the HTTP API. Only a digest of each is kept."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Row, delete, select

from agent.errors import InputError
from agent.language.wording import storable
from agent.records import now
from agent.store import audit
from agent.store.database import Database, upsert
from agent.store.rows import stored_time
from agent.store.tables import token_table
from agent.viewer import Viewer

Role = Literal["employee", "hr"]
OF_A_TOKEN = "token:"  # with its name, whose its runs are. Nobody can sign in as that
NAME = re.compile(r"\w[\w .-]{0,59}")


@dataclass(frozen=True)
class ApiToken:
    name: str
    role: Role
    created_at: datetime


class TokenStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, viewer: Viewer, name: str, role: Role) -> str:
        """The token itself, which can never be shown again."""
        viewer.require_hr()
        if not NAME.fullmatch(name := _tidied(name)):
            raise InputError(
                "A token needs a name of up to 60 letters, digits, spaces, dots and dashes, like intranet."
            )
        secret = f"pd_{secrets.token_urlsafe(32)}"
        row = {"name": name, "digest": _digest(secret), "role": role, "created_at": stored_time(now())}
        with self._database.transaction() as connection:
            adding = upsert(connection, token_table).values(row).on_conflict_do_nothing()
            if not connection.scalar(adding.returning(token_table.c.name)):
                raise InputError(f"There is already a token named “{name}”. Revoke it, or choose another name.")
            audit.record(connection, viewer, f"made a token ({role})", name)
        return secret

    def all(self, viewer: Viewer) -> list[ApiToken]:
        viewer.require_hr()
        return sorted(map(_to_token, self._database.read(select(token_table))), key=lambda token: token.name)

    def revoke(self, viewer: Viewer, name: str) -> None:
        viewer.require_hr()
        with self._database.transaction() as connection:
            if not connection.execute(delete(token_table).filter_by(name=_tidied(name))).rowcount:
                raise InputError(f"There is no token named “{_tidied(name)[:80]}”. It may have been revoked already.")
            audit.record(connection, viewer, "revoked a token", _tidied(name))

    def find(self, secret: str) -> ApiToken | None:
        rows = self._database.read(select(token_table).filter_by(digest=_digest(secret)))
        return _to_token(rows[0]) if rows else None


def _tidied(name: str) -> str:
    return " ".join(storable(name).lower().split())


def _digest(secret: str) -> str:
    """A token has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _to_token(row: Row) -> ApiToken:
    return ApiToken(row.name, row.role, row.created_at.replace(tzinfo=UTC))
