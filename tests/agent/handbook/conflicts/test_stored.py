"""The look-alikes that one process has stored are the ones that another would have found."""

import pytest

from agent.handbook.conflicts import look_alikes, prepare_rivals, scan
from agent.handbook.corpus import Corpus
from rag.documents import Passage


def handbook(days):
    return [
        Passage("leave.md", "Annual leave", "Ask early. Employees get 20 days of annual leave a year."),
        Passage("hours.md", "Hours", "The office opens at 09:00."),
        Passage("faq.md", "Annual leave", f"Employees get {days} days of annual leave a year."),
    ]


@pytest.fixture(autouse=True)
def any_size_is_worth_storing(monkeypatch):
    monkeypatch.setattr(look_alikes, "WORTH_STORING", 1)


def test_a_later_process_finds_the_same_conflict_without_searching(tmp_path, monkeypatch):
    [expected] = scan(Corpus(handbook(25)))
    prepare_rivals(Corpus(handbook(25), index_folder=tmp_path), wait=True)
    [file] = (tmp_path / "look-alikes").iterdir()
    assert not any(map(str.isalpha, file.read_text()))
    assert scan(Corpus(handbook(20), index_folder=tmp_path)) == []  # other documents do not use it

    monkeypatch.setattr(look_alikes.Candidates, "_nearest_passages", lambda self, rule: pytest.fail("It searched."))
    assert scan(Corpus(handbook(25), index_folder=tmp_path)) == [expected]


def test_a_half_written_file_or_a_folder_that_cannot_be_made_costs_no_conflict(tmp_path):
    prepare_rivals(Corpus(handbook(25), index_folder=tmp_path), wait=True)
    [file] = (tmp_path / "look-alikes").iterdir()
    file.write_bytes(file.read_bytes()[:-3])
    for folder in (tmp_path, file):
        prepare_rivals(corpus := Corpus(handbook(25), index_folder=folder), wait=True)
        assert len(scan(corpus)) == 1
