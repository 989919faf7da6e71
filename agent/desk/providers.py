"""Google and Microsoft sign in the whole world, so an address in their tokens is not yet proof of whose it is."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from agent.errors import AccessError
from agent.settings import OPEN_TO_GOOGLE

GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
GOOGLE_ISSUERS = ("https://accounts.google.com", "accounts.google.com")
GOOGLES_OWN_DOMAINS = ("gmail.com", "googlemail.com")
ANY_TENANT = {"common", "organizations", "consumers"}


def require_own_workspace(claims: Mapping[str, object], email: str, domains: set[str]) -> None:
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


def require_own_tenant(claims: Mapping[str, object], listed: set[str], sign_in: Mapping[str, Any]) -> None:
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
