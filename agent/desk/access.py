"""Who may come in, and in which role."""

import re
from collections.abc import Mapping

from agent.desk.providers import GUID, require_own_tenant, require_own_workspace
from agent.errors import AccessError
from agent.settings import Settings, sign_in_section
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
        require_own_workspace(claims, email, domains)
        require_own_tenant(claims, _listed(settings.allowed_tenants, ",; "), sign_in_section())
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
