"""Who may come in, in which role, and for how long their sign-in or token holds."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

from agent.desk.desk import Desk
from agent.errors import AccessError, SignInEnded
from agent.records import now
from agent.settings import ENTRA_ID, OPEN_TO_GOOGLE, Settings, listed, sign_in_section
from agent.store.account_store import OF_A_TOKEN, UNTIL, AccountStore, ApiToken, Holder, TokenStore
from agent.viewer import Viewer

NO_IDENTITY = (
    "The sign-in did not say who you are. It must give an email address: as the email claim or, "
    "behind a proxy, in a header that server.trustedUserHeaders maps to email."
)
Part = TypeVar("Part")
NO_TOKEN = "This needs a valid token, sent as “Authorization: Bearer TOKEN”. HR makes one on the Settings page."
LONGEST_OFFICE = 80  # characters
# Streamlit's own, and what nobody should paste into a request for help.
NOT_SHOWN = ("is_logged_in", "tokens", "nonce", "at_hash", "c_hash", "sid", "aio", "rh", "uti")

# Google and Microsoft sign in the whole world, so an address in their tokens is not yet proof of whose it is.
GUID = re.compile(ENTRA_ID)
GOOGLE_ISSUERS = ("https://accounts.google.com", "accounts.google.com")
GOOGLES_OWN_DOMAINS = ("gmail.com", "googlemail.com")
ANY_TENANT = {"common", "organizations", "consumers"}


def viewer_from(claims: Mapping[str, object], settings: Settings) -> Viewer:
    """Raises AccessError for someone who may not come in."""
    email = str(claims.get("email") or "").strip().lower()
    if not email or UNTIL in email or email.startswith(OF_A_TOKEN):
        raise AccessError(NO_IDENTITY)
    if any(str(claims.get(name)).lower() in ("false", "0") for name in ("email_verified", "xms_edov")):
        raise AccessError(f"{email} is not verified. Verify it with your sign-in provider, then sign in again.")
    domains = {domain.lstrip("@") for domain in listed(settings.allowed_domains)}
    if domains and ("@" not in email or email.rpartition("@")[2] not in domains):
        raise AccessError(f"{email} may not use this app. Sign in with your work address.")
    if not settings.behind_proxy:
        _require_own_workspace(claims, email, domains)
        _require_own_tenant(claims, listed(settings.allowed_tenants), sign_in_section())
    in_hr_group = listed(claims.get(settings.group_claim), ",") & listed(settings.hr_groups, ",")
    office = claims.get(settings.office_claim) or ""
    office = " ".join(str(office[0] if isinstance(office, list | tuple) else office).split())[:LONGEST_OFFICE]
    return Viewer(email, email in listed(settings.hr_emails) or bool(in_hr_group), office)


def trouble_with_groups(claims: Mapping[str, object], settings: Settings) -> str:
    """Why a member of HR's group would not be known as one from these claims. Empty if they would."""
    name, wanted = settings.group_claim, listed(settings.hr_groups, ",")
    groups, elsewhere = listed(claims.get(name), ","), claims.get("_claim_names")
    if not wanted or groups & wanted:
        return ""
    if (isinstance(elsewhere, dict) and name in elsewhere) or (name == "groups" and claims.get("hasgroups")):
        return (
            "You are in too many groups, so Microsoft sent none. Whoever runs Policy Desk can have it send only "
            "the groups assigned to the application, or use an app role."
        )
    if not groups:
        return (
            f"Your sign-in has no “{name}” claim. Okta and Entra send groups only once a "
            "groups claim is added to the ID token, and Google never. Okta's org server may leave them out "
            "even with the groups scope, so use its /oauth2/default server."
        )
    if all(map(GUID.fullmatch, groups)) and not any(map(GUID.fullmatch, wanted)):
        return "Your groups arrived as ids, but POLICYDESK_HR_GROUPS holds names. It needs the group's object id."
    return ""


def claims_to_show(claims: Mapping[str, object]) -> list[tuple[str, str]]:
    return [
        (name, ", ".join(map(str, value)) if isinstance(value, list) else str(value))
        for name, value in sorted(claims.items())
        if name not in NOT_SHOWN and value is not None
    ]


def _require_own_workspace(claims: Mapping[str, object], email: str, domains: set[str]) -> None:
    """Anyone can make a personal Google account with a work address. Only a company's accounts have `hd`."""
    if claims.get("iss") not in GOOGLE_ISSUERS and claims.get("provider") != "google":
        return
    if not domains:
        raise AccessError(OPEN_TO_GOOGLE)
    domain, workspace = email.rpartition("@")[2], str(claims.get("hd") or "").lower()
    if domain not in GOOGLES_OWN_DOMAINS and workspace not in {domain, *domains}:
        raise AccessError(
            f"This Google account is not managed by {domain}, so it cannot stand for {email}. "
            "Sign in with your work account."
        )


def _require_own_tenant(claims: Mapping[str, object], tenants: set[str], sign_in: Mapping[str, Any]) -> None:
    """The administrator of any Entra tenant can give a user any address. `sign_in` is the [auth] section."""
    tenant = str(claims.get("tid") or "").lower()
    if not GUID.fullmatch(tenant):
        return
    provider = sign_in.get(str(claims.get("provider")), sign_in)
    path = urlsplit(str(provider.get("server_metadata_url", "")).lower()).path.split("/")
    allowed = tenants | {part for part in path[:2] if GUID.fullmatch(part)}
    if not allowed and ANY_TENANT.intersection(path):
        raise AccessError(
            "Sign-in is open to every Microsoft tenant, so nobody is let in. Whoever runs Policy Desk must put the "
            "company's tenant id in server_metadata_url or in POLICYDESK_ALLOWED_TENANTS."
        )
    allowed = allowed or {tenant}  # the URL names one tenant by its domain, and Streamlit has checked the issuer
    home = str(claims.get("idp") or tenant).lower()  # a guest's own tenant
    if tenant not in allowed or not allowed.intersection(GUID.findall(home)):
        raise AccessError("This Microsoft account belongs to another organisation. Sign in with your work account.")


class SignIn:
    """What the provider or the proxy said of someone. Every tab and process makes the same one from the cookie."""

    def __init__(self, desk: Desk, claims: Mapping[str, Any], settings: Settings, connected_at: datetime) -> None:
        """A proxy names no time, and perhaps no account. Its word begins when a tab connects."""
        self._store, self._claims, self._settings = AccountStore(desk.store.database), claims, settings
        self._account = ("proxy", str(claims["sub"])) if claims.get("sub") else None  # issuer and subject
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
