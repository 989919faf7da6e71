from agent.desk import Desk
from agent.records import now
from agent.settings import load_settings
from tests.support.desks import at
from tests.support.pages import button, open_app, reloaded, shown
from ui.frame import PRIVACY_PAGE, SETTINGS_PAGE


def test_a_token_is_shown_until_it_is_put_away_and_never_again():
    app = button(open_app(SETTINGS_PAGE), "Make a token").click().run()
    assert "A token needs a name" in shown(app)
    next(box for box in app.text_input if box.label == "Name of the program").set_value("Intranet")
    token = button(app, "Make a token").click().run().code[0].value
    assert Desk(load_settings()).store.tokens.find(token).role == "employee"
    assert button(app, "Make a token").click().run().code[0].value == token
    assert "already a token" in shown(app)
    assert not reloaded(app, SETTINGS_PAGE).code
    assert not button(app, "I have copied it").click().run().code


def test_a_token_shows_its_end_and_is_renewed():
    tokens = at(Desk(load_settings())).tokens
    tokens.create("ระบบเงินเดือน", "employee", days=1)
    app = open_app(SETTINGS_PAGE)
    assert "ระบบเงินเดือน" in shown(app) and "expires" in shown(app)
    button(app, "Renew for a year").click().run()
    assert (tokens.all()[0].expires_at - now()).days == 364


def test_consent_is_withdrawn_where_the_model_is_connected():
    company = at(Desk(load_settings())).company
    company.save_consent(True)
    app = button(open_app(), "Connect a model").click().run()
    assert not button(app, "Withdraw consent").click().run().exception
    assert not company.has_consent()


def test_privacy_says_where_traces_go_and_not_their_key(monkeypatch):
    monkeypatch.setenv("POLICYDESK_TRACES_URL", "http://pk:s3cret@127.0.0.1:6006")
    said = shown(open_app(PRIVACY_PAGE))
    assert "127.0.0.1" in next(line for line in said.splitlines() if "trace" in line.lower())
    assert "s3cret" not in said
