"""How long a sign-in or a token holds: until it is ended, grows too old, or its address goes to another account."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, TypeVar, cast

from agent.desk.access import viewer_from
from agent.desk.desk import Desk
from agent.errors import AccessError, SignInEnded
from agent.records import now
from agent.settings import Settings
from agent.store.account_store import AccountStore, Holder
from agent.store.token_store import ApiToken, TokenStore
from agent.viewer import Viewer

Part = TypeVar("Part")
PROXY = "proxy"  # the issuer of an account that a proxy names

NO_TOKEN = "This needs a valid token, sent as “Authorization: Bearer TOKEN”. HR makes one on the Settings page."


class SignIn:
    """What the provider or the proxy said of someone. Every tab and process makes the same one from the cookie."""

    def __init__(self, desk: Desk, claims: Mapping[str, Any], settings: Settings, connected_at: datetime) -> None:
        """A proxy names no time, and perhaps no account. Its word begins when a tab connects."""
        self._store, self._claims, self._settings = AccountStore(desk.store.database), claims, settings
        self._account = (PROXY, str(claims["sub"])) if claims.get("sub") else None
        self._began = connected_at
        if not settings.behind_proxy:
            if missing := [name for name in ("iss", "sub", "iat") if not claims.get(name)]:
                raise AccessError(f"The sign-in lacks {', '.join(missing)}, which OpenID Connect providers must send.")
            self._account = (str(claims["iss"]), str(claims["sub"]))
            self._began = datetime.fromtimestamp(float(claims["iat"]), UTC)
        marks = json.dumps([claims.get(name) for name in ("iss", "sub", "iat", "nonce")])
        self._key = hashlib.sha256(marks.encode()).hexdigest()
        # Not the token's exp, which is about an hour away and which Streamlit never renews.
        self.ends_at = self._began + timedelta(hours=settings.session_hours)

    def admit(self) -> Viewer:
        """Raises AccessError for someone who may not come in. The first use of an address binds it to the account."""
        self._require_current()
        viewer = viewer_from(self._claims, self._settings)
        if self._account and not self._holder(viewer.id, self._account).is_bound:
            self._store.bind(viewer.id, *self._account)
            self._holder(viewer.id, self._account)  # another account may have been quicker
        return replace(viewer, check=partial(self._check, viewer.id))

    def end(self) -> None:
        if not self._settings.behind_proxy:
            self._store.sign_out(self._key)

    def _check(self, address: str) -> None:
        self._require_current()
        if self._account:
            self._holder(address, self._account)

    def _require_current(self) -> None:
        if now() >= self.ends_at:
            raise SignInEnded(f"{how_long_signed_in(self._settings)} Yours has ended, so sign in again.")
        if not self._settings.behind_proxy and self._store.is_signed_out(self._key):
            raise SignInEnded("You have signed out. Sign in again to go on.")

    def _holder(self, address: str, account: tuple[str, str]) -> Holder:
        """Raises AccessError unless the address is this account's, or free for it to take."""
        holder = self._store.holder(address)
        if holder.is_bound and (holder.issuer, holder.subject) != account:
            raise AccessError(
                f"{address} was first used here by another account. Sign in with that one. "
                "If the address or your account is new, ask HR to release the address."
            )
        # Or a tab that the earlier holder left open would take the address straight back.
        if self._store.was_released(Holder(address, *account), since=self._began):
            raise SignInEnded(f"HR has released {address}. Sign in again to go on.")
        return holder


def how_long_signed_in(settings: Settings) -> str:
    return f"A sign-in lasts at most {settings.session_hours:g} hour{'' if settings.session_hours == 1 else 's'}."


class Addresses:
    """Who holds each address, for HR to see and release."""

    def __init__(self, store: AccountStore, viewer: Viewer) -> None:
        self.holders = partial(store.holders, viewer)
        self.release = partial(store.release, viewer)
        self.give_back = partial(store.give_back, viewer)


def while_signed_in(viewer: Viewer, part: Part) -> Part:
    """Each call asks anew, as a button or dialog keeps what it was drawn with, and calls it before any page runs."""
    return cast(Part, _Guarded(part, viewer.check)) if viewer.check else part


class _Guarded:
    def __init__(self, part: object, check: Callable[[], object]) -> None:
        self._part, self._check = part, check

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._part, name)

        def call(*args: Any, **options: Any) -> Any:
            self._check()
            return found(*args, **options)

        return call if callable(found) else found


def token_holder(desk: Desk, secret: str) -> Viewer:
    """Raises SignInEnded for a token that is unknown, and from any later call once it is revoked or expired."""

    def valid() -> ApiToken:
        if not (token := desk.store.tokens.find(secret)):
            raise SignInEnded(NO_TOKEN)
        if token.has_expired:
            raise SignInEnded("This token has expired. HR can renew it on the Settings page.")
        return token

    token = valid()
    return Viewer(token.owner, token.role == "hr", check=valid)


class Tokens:
    def __init__(self, store: TokenStore, viewer: Viewer) -> None:
        self.create = partial(store.create, viewer)
        self.all = partial(store.all, viewer)
        self.renew = partial(store.renew, viewer)
        self.revoke = partial(store.revoke, viewer)
