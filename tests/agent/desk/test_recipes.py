"""The manual's recipes, as they are printed, against claims in each provider's form."""

import re

import pytest

from agent.desk.access import claims_to_show, trouble_with_groups, viewer_from
from agent.errors import AccessError, SettingsError
from agent.settings import load_settings
from cli.main import main
from tests.support.sign_in import recipe, token, use_secrets

HR, ANN = "hr@example.com", "ann@example.com"
OTHER = "99999999-9999-9999-9999-999999999999"
GOOGLE, (ENTRA, APP_ROLE), OKTA = recipe("Google")[0], recipe("Entra"), recipe("Okta")[0]
HR_GROUP, TENANT = re.findall(r"[0-9a-f-]{36}", ENTRA)


def role(secrets, claims):
    use_secrets(secrets)
    try:
        return "hr" if viewer_from(claims, load_settings()).is_hr else "employee"
    except AccessError:
        return "refused"


def entra(email, tid=TENANT, **claims):
    return token(email, iss=f"https://login.microsoftonline.com/{tid}/v2.0", tid=tid, **claims)


@pytest.mark.parametrize("issuer", ["https://accounts.google.com", "accounts.google.com"])
@pytest.mark.parametrize(
    ("email", "claims", "expected"),
    [
        (HR, {"hd": "example.com"}, "hr"),
        (ANN, {"hd": "Example.com"}, "employee"),
        (HR, {}, "refused"),
        (HR, {"hd": "example.org"}, "refused"),
        ("x@gmail.com", {}, "refused"),
    ],
)
def test_google(issuer, email, claims, expected):
    assert role(GOOGLE, token(email, iss=issuer, email_verified=True, **claims)) == expected


@pytest.mark.parametrize("domains", ["", 'POLICYDESK_ALLOWED_DOMAINS = " , "'])
def test_with_no_allowed_domains_google_lets_nobody_in_and_the_app_does_not_start(domains, capsys):
    secrets = re.sub("POLICYDESK_ALLOWED_DOMAINS.*", domains, GOOGLE)
    roles = [role(secrets, token(email, iss="https://accounts.google.com")) for email in (HR, "x@gmail.com")]
    assert roles == ["refused", "refused"]
    assert main(["serve", "--no-browser"]) == 2
    assert "POLICYDESK_ALLOWED_DOMAINS" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        (entra(HR, groups=[OTHER, HR_GROUP.upper()]), "hr"),
        (entra(ANN, groups=[OTHER]), "employee"),
        (entra(ANN, idp=f"https://sts.windows.net/{TENANT}/"), "employee"),
        (entra(HR, OTHER, groups=[HR_GROUP]), "refused"),
        (entra(HR, idp=f"https://sts.windows.net/{OTHER}/"), "refused"),
        (entra(HR, idp="live.com"), "refused"),
        (entra(HR, xms_edov=False), "refused"),
    ],
)
def test_entra(claims, expected):
    assert role(ENTRA, claims) == expected


@pytest.mark.parametrize("section", ["default", "microsoft"])
@pytest.mark.parametrize("any_tenant", ["common", "organizations"])
def test_entra_open_to_every_tenant_needs_a_list(any_tenant, section):
    secrets = ENTRA.replace(TENANT, any_tenant)
    if section != "default":
        secrets = secrets.replace("client_id", f"[auth.{section}]\nclient_id")
    own, other = (entra(HR, tenant, provider=section) for tenant in (TENANT, OTHER))
    assert [role(secrets, own), role(secrets, other)] == ["refused", "refused"]
    secrets = f'POLICYDESK_ALLOWED_TENANTS = "{TENANT}"\n{secrets}'
    assert [role(secrets, own), role(secrets, other)] == ["employee", "refused"]


def test_an_entra_tenant_named_by_its_domain_and_a_listed_guest_come_in():
    assert role(ENTRA.replace(TENANT, "example.com"), entra(ANN)) == "employee"
    guest = entra("guest@example.org", idp=f"https://sts.windows.net/{OTHER}/")
    assert role(f'POLICYDESK_ALLOWED_TENANTS = "{OTHER}"\n{ENTRA}', guest) == "employee"


def test_a_tenant_is_listed_by_id():
    with pytest.raises(SettingsError, match="tenant ids"):
        load_settings({"POLICYDESK_ALLOWED_TENANTS": "example.com"})


@pytest.mark.parametrize("overage", [{"_claim_names": {"groups": "src1"}}, {"hasgroups": True}])
def test_entras_overage_is_explained_and_an_app_role_gets_round_it(overage):
    claims = entra(HR, roles=["HR"], **overage)
    assert role(ENTRA, claims) == "employee"
    assert "too many groups" in trouble_with_groups(claims, load_settings())
    assert role(APP_ROLE + ENTRA.partition("\n")[2], claims) == "hr"


def test_a_group_name_where_entra_sends_ids_is_explained():
    claims = entra(HR, groups=[HR_GROUP])
    assert role(ENTRA.replace(HR_GROUP, "People Team"), claims) == "employee"
    assert "object id" in trouble_with_groups(claims, load_settings())


def okta(secrets, *groups):
    """The org server's ID token is thin."""
    claims = {"groups": groups} if "/oauth2/default/" in secrets else {}
    return token(ANN, iss="https://example.okta.com", idp="00o1", **claims)


def test_okta():
    assert role(OKTA, okta(OKTA, "Everyone", "People Team")) == "hr"
    assert role(OKTA, okta(OKTA, "Everyone")) == "employee"
    assert not trouble_with_groups(okta(OKTA, "Everyone"), load_settings())


def test_okta_on_the_org_server_is_explained():
    secrets = OKTA.replace("/oauth2/default", "")
    claims = okta(secrets, "People Team")
    assert role(secrets, claims) == "employee"
    assert "groups scope" in trouble_with_groups(claims, load_settings())


def test_claims_are_shown_without_tokens():
    shown = dict(claims_to_show(token(ANN, groups=["A", "B"], tokens={"id": "secret"})))
    assert shown["groups"] == "A, B" and not {"tokens", "nonce"} & set(shown)
