"""Who may come in, and in which role."""

import ipaddress
import re
from collections.abc import Mapping

from agent.errors import AccessError
from agent.settings import Settings
from agent.viewer import Viewer

NEEDS_SIGN_IN = (
    "Other computers can reach this address, and sign-in is not set up, so anyone could read everyone's questions. "
    "Set up sign-in under [auth] in .streamlit/secrets.toml, or listen on 127.0.0.1. "
    "Behind a proxy that signs people in, set POLICYDESK_BEHIND_PROXY=on."
)
NO_IDENTITY = (
    "The sign-in did not say who you are. It must give an email address: as the email claim or, "
    "behind a proxy, in a header that server.trustedUserHeaders maps to email."
)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def viewer_from(claims: Mapping[str, object], settings: Settings) -> Viewer:
    """Raises AccessError for someone who may not come in."""
    email = str(claims.get("email") or "").strip().lower()
    if not email:
        raise AccessError(NO_IDENTITY)
    if str(claims.get("email_verified")).lower() == "false":
        raise AccessError(f"{email} is not verified. Verify it with your sign-in provider, then sign in again.")
    domains = {domain.lstrip("@") for domain in _listed(settings.allowed_domains, ",; ")}
    if domains and ("@" not in email or email.rpartition("@")[2] not in domains):
        raise AccessError(f"{email} may not use this app. Sign in with your work address.")
    in_hr_group = _listed(claims.get(settings.group_claim), ",") & _listed(settings.hr_groups, ",")
    return Viewer(email, is_hr=email in _listed(settings.hr_emails, ",; ") or bool(in_hr_group))


def _listed(value: object, separators: str) -> set[str]:
    """A claim is a list; a setting or a proxy's header is one line."""
    parts = value if isinstance(value, list | tuple) else re.split(f"[{separators}]", str(value or ""))
    return {str(part).strip().lower() for part in parts} - {""}
