from agent.desk import Desk
from agent.request import Request
from agent.settings import load_settings
from tests.support import insights
from tests.support.desks import at
from tests.support.pages import open_app, shown
from ui.frame import SETTINGS_PAGE

ACCOUNT = "My manager keeps harassing me and I don't know what to do."
REPORTING = "How to report harassment or violence"


def reporting(app):
    return next(box for box in app.selectbox if box.label == REPORTING)


def told():
    return at(Desk(load_settings())).ask(Request(ACCOUNT)).answer


def test_hr_is_shown_the_chosen_sections_and_confirms_one():
    app = open_app(SETTINGS_PAGE)
    assert "Where the handbook says to turn" in [each.value for each in app.subheader]
    assert "Speak Up form" in shown(app) and "confidential counselling" in shown(app)
    assert shown(app).count("Policy Desk chose it") == 2 and "Confirmed by HR" not in shown(app)
    app.button(key="confirm-reporting").click().run()
    words = shown(open_app(SETTINGS_PAGE))
    assert words.count("Policy Desk chose it") == words.count("Confirmed by HR") == 1


def test_another_section_is_used_only_once_it_is_confirmed():
    app = open_app(SETTINGS_PAGE)
    safety = next(place for place, name in enumerate(reporting(app).options) if "Safety at work" in name)
    key = list(at(Desk(load_settings())).route_choice("reporting").sections)[safety]
    words = shown(reporting(app).set_value(key).run())
    assert "Not in use yet" in words and "accident report" in words
    assert "Speak Up form" in told()
    app.button(key="confirm-reporting").click().run()
    assert "accident report" in shown(app) and "Confirmed by HR" in shown(app)
    assert "accident report" in told() and "Speak Up form" not in told()


def test_a_handbook_with_no_such_section_offers_nothing_to_confirm(monkeypatch):
    monkeypatch.setenv("POLICYDESK_DOCS", str(insights.write(leave_md=insights.LEAVE)))
    app = open_app(SETTINGS_PAGE)
    assert reporting(app).value is None and "None was found" in reporting(app).placeholder
    assert "Confirm this section" not in [each.label for each in app.button]
