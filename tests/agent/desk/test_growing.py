"""What is skipped to stay fast still reaches the answer."""

from agent.desk import Desk, runs
from agent.handbook import sources
from agent.request import Request
from agent.settings import load_settings
from tests.support.desks import at

LEAVE = "How many days of annual leave do I get?"


def leave(days, office=""):
    front = f"---\napplies_to: {office}\n---\n" if office else ""
    return f"{front}# Annual leave\n\nEmployees get {days} days of annual leave a year.\n"


def test_a_large_folder_is_listed_for_each_question_but_not_for_each_click(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MANY_FILES", 0)
    (docs := tmp_path / "docs").mkdir()
    (docs / "leave.md").write_text(leave(15))
    hr = at(Desk(load_settings(docs=docs)))
    assert "15 days" in hr.ask(Request(LEAVE)).answer
    (docs / "leave.md").write_text(leave(120))
    (docs / "meals.md").write_text("# Meals\n\nLunch is free.\n")
    assert len(hr.documents.shelf(at_a_glance=True).files) == 1
    assert "120 days" in hr.ask(Request(LEAVE)).answer
    assert len(hr.documents.shelf(at_a_glance=True).files) == 2


def test_an_office_and_an_account_of_harm_are_remembered_however_long_ago(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "RUNS_IN_MIND", 1)
    (docs := tmp_path / "docs").mkdir()
    (docs / "bangkok.md").write_text(leave(15, "Bangkok"))
    (docs / "london.md").write_text(leave(28, "London"))
    hr = at(Desk(load_settings(docs=docs)))
    for message in ("I work in London. " + LEAVE, "My manager is sexually harassing me.", "Thanks", "Thanks", LEAVE):
        run = hr.ask(Request(message, "long"))
    assert (run.label, run.web_barred) == ("London", True)
    assert "15 days" not in run.answer
