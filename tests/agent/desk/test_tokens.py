from datetime import timedelta

import pytest

from agent.desk import Desk, token_holder
from agent.errors import InputError, SignInEnded
from agent.records import Run, now
from agent.settings import load_settings
from cli.main import main
from tests.support.desks import at


@pytest.fixture
def desk():
    return Desk(load_settings())


def holding(desk, secret):
    return at(desk, token_holder(desk, secret))


def test_a_token_lasts_a_year_and_is_renewed_with_its_runs(desk, monkeypatch, capsys):
    program = holding(desk, secret := at(desk).tokens.create("intranet", "employee"))
    program.runs.add(Run(question="Is there a gym?", outcome="not_covered"))
    monkeypatch.setattr("agent.store.account_store.now", lambda: now() + timedelta(days=364))
    assert program.runs.count() == 1
    monkeypatch.setattr("agent.store.account_store.now", lambda: now() + timedelta(days=366))
    for call in (program.runs.count, lambda: holding(desk, secret)):
        with pytest.raises(SignInEnded, match="expired"):
            call()
    assert main(["token", "list"]) == 0 and "expired" in capsys.readouterr().out
    assert main(["token", "renew", "intranet", "--days", "7"]) == 0
    assert holding(desk, secret).runs.count() == 1


@pytest.mark.parametrize("role", ["employee", "hr"])
def test_a_new_token_with_an_old_name_does_not_own_its_runs(desk, role):
    tokens, run = at(desk).tokens, Run(question="Is there a gym?", outcome="not_covered")
    holding(desk, tokens.create("bot", role)).runs.add(run)
    tokens.revoke("bot")
    new = holding(desk, tokens.create("bot", role))
    assert new.runs.conversation(run.conversation_id) == [] and not new.runs.rate(run.id, "up")
    assert at(desk).runs.get(run.id)


@pytest.mark.parametrize("name", ["ระบบเงินเดือน ปี ๒๕๗๐", "वेतन सूची", "نرم\u200cافزار", "cafe\u0301", "人事"])
def test_a_name_may_be_in_any_script(desk, name):
    secret = at(desk).tokens.create(name, "employee")
    assert holding(desk, secret).runs.count() == 0
    at(desk).tokens.revoke(name)
    assert at(desk).tokens.all() == []


@pytest.mark.parametrize("name", ["", "\u0e48", "a (until 2026-01-01)", "a #1", "a\u202eb", "x" * 61])
def test_a_name_that_could_mislead_is_refused(desk, name):
    with pytest.raises(InputError, match="needs a name"):
        at(desk).tokens.create(name, "employee")
