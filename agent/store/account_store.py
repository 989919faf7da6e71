"""Who may come in: which account holds each address, which sign-ins were signed out, and the tokens of the API."""

import hashlib
import json
import secrets
import unicodedata
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from typing import Literal

from sqlalchemy import Connection, Delete, Update, delete, literal, select, tuple_, union, update

from agent import clock
from agent.errors import InputError
from agent.records import now
from agent.settings import MOST_SESSION_HOURS
from agent.store import audit
from agent.store.database import Store, insert_new, put
from agent.store.personal import PLACES
from agent.store.tables import account_table, chat_table, office_table, run_table, sign_out_table, token_table
from agent.viewer import Viewer

# An earlier holder's runs belong to "ann@example.com (until 2026-03-01)", as whom nobody can sign in.
UNTIL = " (until "
# Every column that says whose something is. The account's own row stays with the address.
NAMING_A_PERSON = {place.address for place in PLACES if place.address.table is not account_table}
Role = Literal["employee", "hr"]
OF_A_TOKEN = "token:"  # begins the owner of a token's runs. Nobody can sign in as that
LONGEST_NAME = 60
TOKEN_DAYS, MOST_TOKEN_DAYS = 365, 3650
_TOKENS = select(*token_table.c["name", "role", "created_at", "expires_at", "owner"])


@dataclass(frozen=True)
class Holder:
    """Without an issuer, the address has runs but was never bound."""

    address: str
    issuer: str = ""
    subject: str = ""
    bound_at: datetime | None = None
    released_at: datetime | None = None

    @property
    def is_bound(self) -> bool:
        return bool(self.issuer) and not self.released_at

    @property
    def is_unclaimed(self) -> bool:
        """Whether its runs are of no known account, so that the first one to sign in with it would not get them."""
        return not (self.issuer or self.released_at or self.is_earlier or self.address.startswith(OF_A_TOKEN))

    @property
    def is_earlier(self) -> bool:
        return UNTIL in self.address

    @property
    def bare_address(self) -> str:
        return self.address.partition(UNTIL)[0]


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


class AccountStore(Store):
    def holder(self, address: str) -> Holder:
        return self._database.transact(_holder, address)

    def bind(self, address: str, issuer: str, subject: str) -> None:
        """Give the address to this account, unless it is held. Runs of no known account are set aside."""
        with self._database.in_turn() as connection:
            holder = _holder(connection, address)
            has_runs = connection.scalar(select(run_table.c.id).where(run_table.c.owner == address).limit(1))
            if has_runs and holder.is_unclaimed:
                _rename(connection, address, earlier := _name_for_earlier_holder(connection, address))
                audit.record(connection, Viewer(address), "signed in for the first time", "runs set aside", earlier)
                _ask_the_chat_app(connection, earlier)
            if not holder.is_bound:
                put(connection, account_table, **asdict(Holder(address, issuer, subject, bound_at=now())))

    def sign_out(self, sign_in: str) -> None:
        self._database.transact(_sign_out, sign_in)

    def is_signed_out(self, sign_in: str) -> bool:
        return bool(self._database.read(select(sign_out_table.c.at).where(sign_out_table.c.sign_in == sign_in)))

    def was_released(self, account: Holder, since: datetime) -> bool:
        """Whether HR has taken the address from this account since then. That outlasts the erasure of the address."""
        ended = select(sign_out_table).filter_by(sign_in=_digest(account)).where(sign_out_table.c.at >= since)
        return bool(self._database.read(ended))

    def office(self, viewer: Viewer) -> str:
        return self._database.value(select(office_table.c.label).filter_by(address=viewer.id)) or ""

    def remember_office(self, viewer: Viewer, label: str) -> None:
        """An empty one forgets it."""
        if label:
            self._database.transact(put, office_table, address=viewer.id, label=label)
        else:
            self._database.write(delete(office_table).filter_by(address=viewer.id))

    def holders(self, viewer: Viewer) -> list[Holder]:
        """Of every address that is bound or has runs."""
        accounts = {row.address: Holder(*row) for row in self._for_hr(viewer).read(select(account_table))}
        owners = self._database.values(select(run_table.c.owner).distinct())
        return [accounts.get(address, Holder(address)) for address in sorted({*accounts, *owners} - {""})]

    def release(self, viewer: Viewer, holder: Holder, same_person: bool) -> str:
        """Open the address to the next account that signs in with it. Returns whose its runs are afterwards."""
        address = holder.address
        with self._change_by(viewer) as connection:
            stored = _holder(connection, address)
            # Only the account that HR was shown, never one that has taken its place.
            if stored != holder and not (stored.is_bound and _digest(stored) == _digest(holder)):
                raise InputError(f"{address} has just been released or signed in with. Look at it again first.")
            can_pass_on = _is_named(connection, address) and (stored.is_unclaimed or not same_person)
            if stored.is_earlier or not (stored.is_bound or can_pass_on):
                raise InputError(f"{address} is not bound to an account, so there is nothing to release.")
            if stored.is_bound:
                _sign_out(connection, _digest(stored))
            if stored.is_bound or same_person:  # an unclaimed address gets a row, so that its runs are not set aside
                released = replace(stored, bound_at=stored.bound_at or now(), released_at=now())
                put(connection, account_table, **asdict(released))
            owner = address if same_person else _name_for_earlier_holder(connection, address)
            to = "the same person" if same_person else "someone new"
            audit.record(connection, viewer, "released an address", to, address)
            if not same_person:  # their chat account may have passed on too
                connection.execute(delete(chat_table).filter_by(owner=address))
                _rename(connection, address, owner)
        return owner

    def give_back(self, viewer: Viewer, earlier: Holder) -> None:
        """The address's holder is the same person after all."""
        with self._change_by(viewer) as connection:
            if not (earlier.is_earlier and _rename(connection, earlier.address, earlier.bare_address)):
                raise InputError(f"No runs are set aside as {earlier.address}, so there is nothing to give back.")
            audit.record(connection, viewer, "gave runs back", "the same person", earlier.bare_address)

    def take_back(self, viewer: Viewer, earlier: str) -> None:
        """A chat app has shown that what a first sign-in set aside is this viewer's after all."""
        with self._database.transaction() as connection:
            if _rename(connection, earlier, viewer.id):
                audit.record(connection, viewer, "got runs back", "the same chat account", viewer.id)


def _ask_the_chat_app(connection: Connection, earlier: str) -> None:
    """Have their last question from Slack or Teams looked at again, which shows whether its account has the address."""
    theirs = select(chat_table.c.id).where(chat_table.c.owner == earlier, chat_table.c.run_id.is_not(None))
    last = connection.scalar(theirs.order_by(chat_table.c.received_at.desc()).limit(1))
    connection.execute(update(chat_table).filter_by(id=last).values(owed=chat_table.c.owed + 1))


def _holder(connection: Connection, address: str) -> Holder:
    row = connection.execute(select(account_table).where(account_table.c.address == address)).first()
    return Holder(*row) if row else Holder(address)


def _digest(account: Holder) -> str:
    return hashlib.sha256(json.dumps([account.address, account.issuer, account.subject]).encode()).hexdigest()


def _sign_out(connection: Connection, digest: str) -> None:
    too_old_to_use = sign_out_table.c.at < now() - timedelta(hours=MOST_SESSION_HOURS, days=1)
    connection.execute(delete(sign_out_table).where(too_old_to_use))
    put(connection, sign_out_table, sign_in=digest, at=now())


def _is_named(connection: Connection, person: str) -> bool:
    naming = union(*(select(column).where(column == person) for column in NAMING_A_PERSON))
    return connection.execute(naming).first() is not None


def _name_for_earlier_holder(connection: Connection, address: str) -> str:
    names = (f"{address}{UNTIL}{clock.today()}{f', {n}' if n > 1 else ''})" for n in count(1))
    return next(name for name in names if not _is_named(connection, name))


def _rename(connection: Connection, old: str, new: str) -> int:
    """How many rows changed."""
    for column in NAMING_A_PERSON:
        if column.name == "recipient":  # it is no longer their mailbox
            connection.execute(delete(column.table).where(column == old))
        elif column.primary_key:  # where both would have the same key, the row of the new name stays
            key = tuple_(*(literal(new, column.type) if part is column else part for part in column.table.primary_key))
            taken = select(*column.table.primary_key).where(column == new).correlate(None)
            connection.execute(delete(column.table).where(column == old, key.in_(taken)))
    changes = (update(column.table).where(column == old).values({column: new}) for column in NAMING_A_PERSON)
    return sum(connection.execute(change).rowcount for change in changes)


class TokenStore(Store):
    """Only a digest of each token is kept."""

    def create(self, viewer: Viewer, name: str, role: Role, days: int = TOKEN_DAYS) -> str:
        """The token itself, which can never be shown again."""
        viewer.require_hr()
        if not _is_name(name := _tidied(name)):
            raise InputError(
                f"A token needs a name of up to {LONGEST_NAME} letters, digits, spaces, dots and dashes, like intranet."
            )
        secret = f"pd_{secrets.token_urlsafe(32)}"
        token = ApiToken(name, role, now(), now() + timedelta(days), f"{OF_A_TOKEN}{name} #{secrets.token_hex(4)}")
        with self._database.transaction() as connection:
            if not insert_new(connection, token_table, digest=_token_digest(secret), **asdict(token)):
                raise InputError(f"There is already a token named “{name}”. Revoke it, or choose another name.")
            audit.record(connection, viewer, f"made a token ({role})", name)
        return secret

    def all(self, viewer: Viewer) -> list[ApiToken]:
        return sorted((ApiToken(*row) for row in self._for_hr(viewer).read(_TOKENS)), key=lambda token: token.name)

    def renew(self, viewer: Viewer, name: str, days: int = TOKEN_DAYS) -> None:
        """Let it last that many days from now, with its secret and its runs."""
        self._change(viewer, name, "renewed a token", update(token_table).values(expires_at=now() + timedelta(days)))

    def revoke(self, viewer: Viewer, name: str) -> None:
        self._change(viewer, name, "revoked a token", delete(token_table))

    def find(self, secret: str) -> ApiToken | None:
        rows = self._database.read(_TOKENS.filter_by(digest=_token_digest(secret)))
        return ApiToken(*rows[0]) if rows else None

    def _change(self, viewer: Viewer, name: str, action: str, change: Update | Delete) -> None:
        name = _tidied(name)
        with self._change_by(viewer) as connection:
            if not connection.execute(change.filter_by(name=name)).rowcount:
                raise InputError(f"There is no token named “{name[:80]}”. It may have been revoked already.")
            audit.record(connection, viewer, action, name)


def _tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).lower().split())


def _is_name(name: str) -> bool:
    """Thai and Hindi write vowels as combining marks, and Persian and Sinhala need joiners. None is alphanumeric."""
    others = (character for character in name if not (character.isalnum() or character in " ._-\u200c\u200d"))
    are_marks = all(unicodedata.category(character).startswith("M") for character in others)
    return len(name) <= LONGEST_NAME and (name[:1].isalnum() or name[:1] == "_") and are_marks


def _token_digest(secret: str) -> str:
    """A token has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
