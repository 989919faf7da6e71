"""Who may come in, and in which role."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from agent.errors import AccessError
from agent.settings import OPEN_TO_GOOGLE, Settings, sign_in_section
from agent.store.account_store import UNTIL
from agent.store.token_store import OF_A_TOKEN
from agent.viewer import Viewer

NO_IDENTITY = (
    "The sign-in did not say who you are. It must give an email address: as the email claim or, "
    "behind a proxy, in a header that server.trustedUserHeaders maps to email."
)
LONGEST_OFFICE = 80  # characters
# Streamlit's own, and what nobody should paste into a request for help.
NOT_SHOWN = ("is_logged_in", "tokens", "nonce", "at_hash", "c_hash", "sid", "aio", "rh", "uti")

# Google and Microsoft sign in the whole world, so an address in their tokens is not yet proof of whose it is.
GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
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
    domains = {domain.lstrip("@") for domain in _listed(settings.allowed_domains, ",; ")}
    if domains and ("@" not in email or email.rpartition("@")[2] not in domains):
        raise AccessError(f"{email} may not use this app. Sign in with your work address.")
    if not settings.behind_proxy:
        _require_own_workspace(claims, email, domains)
        _require_own_tenant(claims, _listed(settings.allowed_tenants, ",; "), sign_in_section())
    in_hr_group = _listed(claims.get(settings.group_claim), ",") & _listed(settings.hr_groups, ",")
    office = claims.get(settings.office_claim) or ""
    office = " ".join(str(office[0] if isinstance(office, list | tuple) else office).split())[:LONGEST_OFFICE]
    return Viewer(email, email in hr_addresses(settings) or bool(in_hr_group), office)


def hr_addresses(settings: Settings) -> set[str]:
    return _listed(settings.hr_emails, ",; ")


def trouble_with_groups(claims: Mapping[str, object], settings: Settings) -> str:
    """Why a member of HR's group would not be known as one from these claims. Empty if they would."""
    name, wanted = settings.group_claim, _listed(settings.hr_groups, ",")
    groups, elsewhere = _listed(claims.get(name), ","), claims.get("_claim_names")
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


def _listed(value: object, separators: str) -> set[str]:
    """A claim is a list; a setting or a proxy's header is one line."""
    parts = value if isinstance(value, list | tuple) else re.split(f"[{separators}]", str(value or ""))
    return {str(part).strip().lower() for part in parts} - {""}


def hr_mailboxes(settings: Settings) -> list[str]:
    """A group has no address, so then the HR contact's is used."""
    in_contact = [
        word.strip("<>()[],;.") for word in settings.hr_contact.removeprefix("mailto:").split() if "@" in word[1:]
    ]
    return sorted(hr_addresses(settings)) or in_contact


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


def _require_own_tenant(claims: Mapping[str, object], listed: set[str], sign_in: Mapping[str, Any]) -> None:
    """The administrator of any Entra tenant can give a user any address. `sign_in` is the [auth] section."""
    tenant = str(claims.get("tid") or "").lower()
    if not GUID.fullmatch(tenant):
        return
    provider = sign_in.get(str(claims.get("provider")), sign_in)
    path = urlsplit(str(provider.get("server_metadata_url", "")).lower()).path.split("/")
    allowed = listed | {part for part in path[:2] if GUID.fullmatch(part)}
    if not allowed and ANY_TENANT.intersection(path):
        raise AccessError(
            "Sign-in is open to every Microsoft tenant, so nobody is let in. Whoever runs Policy Desk must put the "
            "company's tenant id in server_metadata_url or in POLICYDESK_ALLOWED_TENANTS."
        )
    allowed = allowed or {tenant}  # the URL names one tenant by its domain, and Streamlit has checked the issuer
    home = str(claims.get("idp") or tenant).lower()  # a guest's own tenant
    if tenant not in allowed or not allowed.intersection(GUID.findall(home)):
        raise AccessError("This Microsoft account belongs to another organisation. Sign in with your work account.")
