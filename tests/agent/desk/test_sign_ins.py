from contextlib import closing
from datetime import timedelta

import pytest

from agent.desk import Desk, Memory, SignIn, access
from agent.errors import AccessError, InputError, SettingsError, SignInEnded
from agent.records import Run, now
from agent.request import Request
from agent.settings import load_settings
from agent.store import EvalQuestion
from agent.viewer import Viewer
from cli.main import main
from tests.support.desks import at
from tests.support.postgres import database_url, new_postgres_url, postgres, postgres_url  # noqa: F401
from tests.support.sign_in import token

HR, ANN = "hr@example.com", "ann@example.com"


@pytest.fixture
def desk(database_url, monkeypatch):  # noqa: F811
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
    monkeypatch.setenv("POLICYDESK_HR_EMAILS", HR)
    desk = Desk(load_settings())
    with closing(desk.store):
        yield desk


def sign_in(desk, claims, **settings):
    return SignIn(desk, claims, desk.settings.changed(**settings), now())


def enter(desk, claims, **settings):
    return at(desk, sign_in(desk, claims, **settings).admit())


def with_a_run(session):
    run = Run(question="Is a dentist's visit sick leave?", outcome="answered")
    session.runs.add(run)
    session.runs.pin(run.id)
    return run


def holder(desk, address):
    return next(each for each in at(desk).addresses.holders() if each.address == address)


def test_signing_out_ends_all_that_a_tab_holds_in_any_process(desk):
    claims = token(HR)
    tab, other_browser = enter(desk, claims), enter(desk, token(HR))
    run = with_a_run(tab)
    held = [
        *(tab.runs.count, tab.documents.shelf, tab.insights.test_list, tab.addresses.holders, tab.save_settings),
        *(lambda: tab.runs.get(run.id), lambda: tab.stop(run.id), lambda: tab.start(Request("Hello"))),
        *(lambda: tab.check_draft("Hello"), lambda: tab.trying(Memory()), lambda: enter(desk, claims)),
    ]
    with closing((other_process := Desk(load_settings())).store):
        sign_in(other_process, claims).end()
        sign_in(other_process, claims).end()
    for call in held:
        with pytest.raises(SignInEnded):
            call()
    assert other_browser.runs.count() == enter(desk, token(HR)).runs.count() == 1


def test_a_sign_in_lasts_twelve_hours_unless_that_is_set(desk, monkeypatch):
    tab = enter(desk, token(ANN, hours_ago=11.9))
    assert enter(desk, token(ANN, hours_ago=13), session_hours=24).viewer == tab.viewer
    with pytest.raises(SignInEnded, match="at most 12 hours"):
        enter(desk, token(ANN, hours_ago=12.1))
    monkeypatch.setattr(access, "now", lambda: now() + timedelta(minutes=10))
    with pytest.raises(SignInEnded):
        tab.runs.count()


@pytest.mark.parametrize("hours", ["0", "-1", "721", "nan", "a day"])
def test_a_bad_longest_session_is_refused(hours):
    with pytest.raises(SettingsError, match="POLICYDESK_SESSION_HOURS"):
        load_settings({"POLICYDESK_SESSION_HOURS": hours})


@pytest.mark.parametrize("other", [{"sub": "another"}, {"iss": "https://id.example.org"}, {"sub": None}, {"iat": None}])
def test_the_first_account_keeps_the_address_and_its_runs(desk, other):
    with_a_run(enter(desk, token(ANN)))
    with pytest.raises(AccessError):
        enter(desk, token(ANN.upper(), **other))
    assert enter(desk, token(ANN)).runs.count() == 1


@pytest.mark.parametrize("behind_proxy", [False, True])
def test_runs_of_no_known_account_are_set_aside_and_can_be_given_back(desk, behind_proxy):
    run = with_a_run(at(desk, Viewer(ANN)))
    newcomer = enter(desk, token(ANN), behind_proxy=behind_proxy)
    assert (newcomer.runs.count(), newcomer.runs.pinned()) == (0, [])
    at(desk).addresses.give_back(holder(desk, at(desk).runs.get(run.id).owner))
    assert newcomer.runs.get(run.id).question == run.question
    with pytest.raises(AccessError, match="another account"):
        enter(desk, token(ANN, sub="new"), behind_proxy=behind_proxy)


def test_hr_can_say_beforehand_that_everyone_is_the_same_person(desk):
    with_a_run(at(desk, Viewer(ANN)))
    assert main(["address", "release", "--all", "--same-person"]) == 0
    assert enter(desk, token(ANN)).runs.count() == 1


@pytest.mark.parametrize("newcomer_came", [False, True])
def test_a_released_sign_in_stays_ended_when_the_address_is_erased(desk, newcomer_came):
    leaver = token(ANN, hours_ago=1)
    with_a_run(old_tab := enter(desk, leaver))
    set_aside = at(desk).addresses.release(holder(desk, ANN), same_person=False)
    if newcomer_came:
        enter(desk, token(ANN, sub="new"))
    for address in (ANN, set_aside):
        at(desk).runs.erase(address)
    for call in (old_tab.runs.count, lambda: enter(desk, leaver)):
        with pytest.raises(SignInEnded):
            call()
    assert enter(desk, token(ANN, sub="new")).runs.count() == 0


def test_behind_a_proxy_nothing_is_bound_and_the_proxy_is_asked_again(desk):
    enter(desk, token(ANN))
    assert enter(desk, {"email": ANN}, behind_proxy=True).runs.count() == 0
    assert enter(desk, {"email": HR}, behind_proxy=True).viewer.is_hr
    assert [each.address for each in at(desk).addresses.holders()] == [ANN]
    with pytest.raises(SignInEnded):
        SignIn(desk, {"email": ANN}, desk.settings.changed(behind_proxy=True), now() - timedelta(hours=13)).admit()


def test_a_newcomer_inherits_nothing_until_hr_says_it_is_the_same_person(desk):
    earlier, hr = token(ANN), enter(desk, token(HR))
    old_tab = enter(desk, earlier)
    run = with_a_run(old_tab)
    hr.insights.save_to_test_list(EvalQuestion(run.question, ""), from_run=run.id)
    set_aside = hr.addresses.release(holder(desk, ANN), same_person=False)
    for call in (old_tab.runs.count, lambda: enter(desk, earlier), lambda: enter(desk, token(set_aside))):
        with pytest.raises(AccessError):
            call()
    newcomer = enter(desk, token(ANN, sub="new"))
    assert (newcomer.runs.count(), newcomer.runs.get(run.id), newcomer.runs.is_pinned(run.id)) == (0, None, False)
    assert newcomer.runs.kept(ANN) == {"sign-in account": 1}
    assert [(each.who, each.action, each.whose) for each in hr.runs.audit_entries(limit=1)] == [
        (HR, "released an address", set_aside)
    ]
    assert hr.runs.get(run.id).owner == set_aside
    with pytest.raises(AccessError, match="another account"):
        enter(desk, token(ANN))

    hr.addresses.give_back(holder(desk, set_aside))
    assert [each.id for each in newcomer.runs.pinned()] == [run.id]
    assert hr.runs.audit_entries()[0].action == "gave runs back"


def test_each_earlier_holder_is_kept_apart_bound_or_not(desk):
    for _ in range(2):
        with_a_run(at(desk, Viewer(ANN)))
        at(desk).addresses.release(holder(desk, ANN), same_person=False)
    assert len({run.owner for run in at(desk).runs.all()} - {ANN}) == 2


@pytest.mark.parametrize("same_person", [True, False])
def test_a_second_press_releases_nobody_else(desk, same_person):
    with_a_run(enter(desk, token(ANN)))
    shown = holder(desk, ANN)
    at(desk).addresses.release(shown, same_person)
    with pytest.raises(InputError):
        at(desk).addresses.release(shown, same_person)
    newcomer = enter(desk, token(ANN, sub="new"))
    with_a_run(newcomer)
    with pytest.raises(InputError):
        at(desk).addresses.release(shown, same_person)
    assert (newcomer.runs.count(), at(desk).runs.audit_count()) == (1 + same_person, 1)


def test_addresses_are_for_hr(desk):
    addresses, own = enter(desk, token(ANN)).addresses, holder(desk, ANN)
    for call in (addresses.holders, lambda: addresses.release(own, True), lambda: addresses.give_back(own)):
        with pytest.raises(AccessError, match="HR only"):
            call()


def test_an_account_can_be_listed_exported_and_erased(desk):
    enter(desk, token(ANN))
    runs = at(desk).runs
    assert (runs.people(), runs.kept(ANN)) == ([ANN], {"sign-in account": 1})
    assert f"id-{ANN}" in "".join(runs.export_person(ANN, "json"))
    runs.erase(ANN)
    assert runs.people() == at(desk).addresses.holders() == []


def test_the_command_lets_a_locked_out_hr_back_in(desk, capsys):
    enter(desk, token(HR)), with_a_run(enter(desk, token(ANN)))
    assert main(["address", "list"]) == 0
    assert f"{HR}\thttps://id.example.com\tid-{HR}" in capsys.readouterr().out
    for mistake in ([HR], ["x@example.com", "--same-person"], ["--all", "--new-person"]):
        assert main(["address", "release", *mistake]) == 2
    assert main(["address", "release", "--all", "--same-person"]) == 0
    assert enter(desk, token(HR, iss="https://id.example.org")).viewer.is_hr

    assert main(["address", "release", ANN.upper(), "--new-person"]) == 0
    newcomer = enter(desk, token(ANN, sub="new"))
    assert newcomer.runs.count() == 0
    assert main(["address", "give-back", next(at(desk).runs.all()).owner]) == 0
    assert newcomer.runs.count() == 1
