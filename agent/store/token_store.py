"""Tokens for the HTTP API. Only a digest of each is kept."""

import hashlib
import secrets
import unicodedata
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import delete, select, update

from agent.errors import InputError
from agent.records import now
from agent.store import audit
from agent.store.database import Store, insert_new
from agent.store.tables import token_table
from agent.viewer import Viewer

Role = Literal["employee", "hr"]
OF_A_TOKEN = "token:"  # begins the owner of a token's runs. Nobody can sign in as that
LONGEST_NAME = 60
TOKEN_DAYS, MOST_TOKEN_DAYS = 365, 3650
_TOKENS = select(*token_table.c["name", "role", "created_at", "expires_at", "owner"])


@dataclass(frozen=True)
class ApiToken:
    name: str
    role: Role
    created_at: datetime
    expires_at: datetime
    owner: str

    @property
    def has_expired(self) -> bool:
        return now() >= self.expires_at


class TokenStore(Store):
    def create(self, viewer: Viewer, name: str, role: Role, days: int = TOKEN_DAYS) -> str:
        """The token itself, which can never be shown again."""
        viewer.require_hr()
        if not _is_name(name := _tidied(name)):
            raise InputError(
                f"A token needs a name of up to {LONGEST_NAME} letters, digits, spaces, dots and dashes, like intranet."
            )
        secret = f"pd_{secrets.token_urlsafe(32)}"
        owner = f"{OF_A_TOKEN}{name} #{secrets.token_hex(4)}"
        token = ApiToken(name, role, now(), now() + timedelta(days), owner)
        with self._database.transaction() as connection:
            if not insert_new(connection, token_table, digest=_digest(secret), **asdict(token)):
                raise InputError(f"There is already a token named “{name}”. Revoke it, or choose another name.")
            audit.record(connection, viewer, f"made a token ({role})", name)
        return secret

    def all(self, viewer: Viewer) -> list[ApiToken]:
        viewer.require_hr()
        return sorted((ApiToken(*row) for row in self._database.read(_TOKENS)), key=lambda token: token.name)

    def renew(self, viewer: Viewer, name: str, days: int = TOKEN_DAYS) -> None:
        """Let it last that many days from now, with its secret and its runs."""
        viewer.require_hr()
        with self._database.transaction() as connection:
            renewing = update(token_table).filter_by(name=_tidied(name)).values(expires_at=now() + timedelta(days))
            if not connection.execute(renewing).rowcount:
                raise _no_such_token(name)
            audit.record(connection, viewer, "renewed a token", _tidied(name))

    def revoke(self, viewer: Viewer, name: str) -> None:
        viewer.require_hr()
        with self._database.transaction() as connection:
            if not connection.execute(delete(token_table).filter_by(name=_tidied(name))).rowcount:
                raise _no_such_token(name)
            audit.record(connection, viewer, "revoked a token", _tidied(name))

    def find(self, secret: str) -> ApiToken | None:
        rows = self._database.read(_TOKENS.filter_by(digest=_digest(secret)))
        return ApiToken(*rows[0]) if rows else None


def _tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).lower().split())


def _is_name(name: str) -> bool:
    """Thai and Hindi write vowels as combining marks, and Persian and Sinhala need joiners. None is alphanumeric."""
    allowed = (
        each.isalnum() or each in " ._-\u200c\u200d" or unicodedata.category(each).startswith("M") for each in name
    )
    return len(name) <= LONGEST_NAME and (name[:1].isalnum() or name[:1] == "_") and all(allowed)


def _no_such_token(name: str) -> InputError:
    return InputError(f"There is no token named “{_tidied(name)[:80]}”. It may have been revoked already.")


def _digest(secret: str) -> str:
    """A token has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
