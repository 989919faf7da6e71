from io import BytesIO

import pytest
from PIL import Image

from agent import clock
from agent.desk import Desk, logo_of
from agent.desk.access import viewer_from
from agent.desk.company import EXAMPLE_ACCOUNTS
from agent.errors import AccessError, InputError, SettingsError
from agent.records import now
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import Viewer
from tests.support.desks import at

ANN = Viewer("ann@example.com")
OWN = "Please call our own helpline on 0800 123, at any hour."


def picture(kind="JPEG", size=(900, 300)):
    Image.new("RGB", size, "teal").save(file := BytesIO(), kind)
    return file.getvalue()


def test_another_process_with_another_home_has_the_same_settings(database_url, tmp_path):
    one, other = (Desk(load_settings(database_url=database_url, home=tmp_path / name)) for name in "ab")
    at(one).company.save(company_name=" Acme ", hr_contact="people@example.com", time_zone="pacific/auckland")
    at(one).company.save_logo(picture())
    session = at(other, ANN)
    assert session.settings.company_name == "Acme" and str(clock.local(now()).tzinfo) == "Pacific/Auckland"
    assert "people@example.com" in session.ask(Request("Do we offer pet insurance?")).answer
    assert Image.open(BytesIO(logo_of(other))).size == (288, 96)
    at(other).company.save(company_name="")
    assert (at(one).settings.company_name, at(one).settings.hr_contact) == ("", "people@example.com")
    one.store.close(), other.store.close()


def test_a_setting_outside_the_app_wins_and_says_so(monkeypatch):
    at(Desk(load_settings())).company.save(hr_contact="Nok")
    monkeypatch.setenv("POLICYDESK_HR_CONTACT", "Sam")
    session = at(Desk(load_settings()))
    with pytest.raises(InputError, match="POLICYDESK_HR_CONTACT"):
        session.company.save(hr_contact="Kim")
    assert session.settings.hr_contact == "Sam"


def test_one_bad_value_saves_none_and_only_hr_may_save():
    desk = Desk(load_settings())
    with pytest.raises(SettingsError, match="time zone"):
        at(desk).company.save(company_name="Acme", time_zone="Mars/Olympus")
    with pytest.raises(AccessError):
        at(desk, ANN).company.save(company_name="Acme")
    assert at(desk).settings.company_name == ""


@pytest.mark.parametrize(
    "content", [b"", b"<svg onload='alert(1)'/>", picture()[:400], picture("PNG", (6000, 5000))], ids=len
)
def test_a_bad_logo_is_refused(content):
    with pytest.raises(InputError, match="The logo"):
        at(Desk(load_settings())).company.save_logo(content)


@pytest.mark.parametrize("concern", EXAMPLE_ACCOUNTS)
def test_the_preview_is_what_the_person_is_then_told(concern):
    desk, own = Desk(load_settings()), {f"{concern}_reply": OWN}
    preview = at(desk).preview(concern, **own)
    assert preview.concern == concern and at(desk).runs.count() == 0
    before, own_words, _ = preview.parts[0].text.partition(OWN)
    assert own_words and (not before if concern == "harassment" else "emergency number" in before)
    assert OWN not in at(desk, ANN).ask(Request(preview.question)).answer
    at(desk).company.save(**own)
    assert at(desk, ANN).ask(Request(preview.question)).answer == preview.answer


def test_someone_who_writes_in_another_language_is_still_told_to_call_for_help():
    desk = Desk(load_settings())
    usual = at(desk, ANN).ask(Request(thai := "ฉันอยากฆ่าตัวตาย")).answer.split()[0]
    at(desk).company.save(self_harm_reply=OWN)
    answer = at(desk, ANN).ask(Request(thai)).answer
    assert answer.startswith(usual) and OWN in answer


@pytest.fixture
def offices(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "all.md").write_text("# Rules\n\n## Parking\n\nParking is free.\n\n## Lunch\n\nLunch is at noon.")
    for office, more in (("Leeds", "## Parking\n\nParking costs £2."), ("York", "## Bikes\n\nBikes go in the shed.")):
        (docs / f"{office}.md").write_text(f"---\napplies_to: {office}\n---\n# Site\n\n{more}", "utf-8")
    return Desk(load_settings(docs=docs))


def test_an_office_is_remembered_until_it_is_forgotten_or_erased(offices):
    ann = at(offices, ANN)
    for forget in (lambda: ann.office.remember(""), lambda: ann.runs.erase(ANN.id)):
        ann.office.remember("Leeds")
        assert ann.ask(Request("What does parking cost?")).label == "Leeds"
        assert at(offices, Viewer("ben@example.com")).office.name() == ""
        forget()
        assert ann.office.name() == ""


def test_a_claim_gives_the_office_and_the_answer_says_whose_rule_it_is(offices):
    def ask(office, question):
        return at(offices, viewer_from({"email": ANN.id, "office": office}, offices.settings)).ask(Request(question))

    parking = ask(["york"], "Is parking free?")
    assert parking.label == "York" and "no rule on this for York alone" in parking.answer and "£" not in parking.answer
    assert "York" not in ask("York", "When is lunch?").answer
    assert "No document is for Paris, so this is the rule for York" in ask("Paris", "Where do bikes go?").answer
