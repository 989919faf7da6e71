import pytest

from agent.desk import Desk, SignIn
from agent.errors import StoreUnavailable
from agent.records import now
from agent.settings import load_settings
from tests.support.desks import at
from tests.support.pages import button, open_app, shown
from tests.support.sign_in import recipe, token, use_secrets
from ui.frame import ACCOUNT_PAGE

HR, ANN = "hr@example.com", "ann@example.com"


@pytest.fixture
def desk():
    use_secrets(recipe("Okta")[0])
    return Desk(load_settings())


def account_page(claims):
    app = open_app(ACCOUNT_PAGE)
    app.user = claims
    assert not app.run().exception
    return app


def test_someone_whose_groups_did_not_arrive_is_told_why(desk):
    words = shown(account_page(token(HR, department="<b>People</b>")))
    assert all(part in words for part in ("In HR?", "groups scope", "<b>People</b>", "at most 12 hours"))
    assert "An address belongs" not in words


def test_googles_sign_in_without_domains_shows_no_page_and_says_what_to_set():
    use_secrets(recipe("Google")[0].replace("POLICYDESK_ALLOWED_DOMAINS", "# "))
    app = open_app(ACCOUNT_PAGE)
    assert "ALLOWED" in app.error[0].value and not app.button


def test_an_old_sign_in_is_asked_to_sign_in_again(desk):
    app = account_page(token(ANN, hours_ago=13))
    assert "Yours has ended" in shown(app) and [each.label for each in app.button] == ["Sign in"]


def test_hr_releases_the_address_of_someone_who_was_refused(desk):
    account_page(token(ANN))
    refusal = shown(account_page(token(ANN, sub="newcomer")))
    assert "ask HR to release" in refusal and "newcomer" in refusal
    app = account_page(token(HR, groups=["People Team"]))
    button(app.selectbox(key="address").select(ANN).run(), "without its runs").click().run()
    assert f"{ANN} is released" in shown(app) and at(desk).runs.audit_entries()[0].who == HR
    assert "an employee" in shown(account_page(token(ANN, sub="newcomer")))


def test_a_button_drawn_before_signing_out_does_nothing(desk):
    account_page(token(ANN))
    claims = token(HR, groups=["People Team"])
    app = account_page(claims).selectbox(key="address").select(ANN).run()
    SignIn(desk, claims, desk.settings, now()).end()
    button(app, "without its runs").click().run()
    assert all(holder.is_bound for holder in at(desk).addresses.holders())


def test_an_open_tab_outlasts_an_outage(desk, monkeypatch):
    def away(self):
        raise StoreUnavailable("The database is away.")

    app = account_page(token(ANN))
    monkeypatch.setattr(SignIn, "admit", away)
    assert "an employee" in shown(app.run())
    assert "an employee" not in shown(account_page(token(ANN)))
