"""The look-alikes that one process has stored are the ones that another would have found."""

from datetime import date
from unittest.mock import patch

import pytest

from agent.handbook import stored
from agent.handbook.conflicts import Candidates, prepare_rivals, rivals, scan
from agent.handbook.conflicts.rules import rule_in
from agent.handbook.corpus import Corpus
from agent.handbook.dates.timeline import Changes, Timeline, clauses_of
from rag.documents import Passage


def handbook(days):
    return [
        Passage("leave.md", "Annual leave", "Ask early. Employees get 20 days of annual leave a year."),
        Passage("hours.md", "Hours", "The office opens at 09:00."),
        Passage("faq.md", "Annual leave", f"Employees get {days} days of annual leave a year."),
    ]


@pytest.fixture(autouse=True)
def any_size_is_worth_storing(monkeypatch):
    monkeypatch.setattr(stored, "WORTH_STORING", 1)


def test_a_later_process_finds_the_same_conflict_without_searching(tmp_path, monkeypatch):
    [expected] = scan(Corpus(handbook(25)))
    prepare_rivals(Corpus(handbook(25), index_folder=tmp_path), wait=True)
    [file] = (tmp_path / "look-alikes").iterdir()
    assert not any(map(str.isalpha, file.read_text()))
    assert scan(Corpus(handbook(20), index_folder=tmp_path)) == []  # other documents do not use it

    monkeypatch.setattr(Candidates, "_nearest_passages", lambda self, rule: pytest.fail("It searched."))
    assert scan(Corpus(handbook(25), index_folder=tmp_path)) == [expected]


def test_a_half_written_file_or_a_folder_that_cannot_be_made_costs_no_conflict(tmp_path):
    prepare_rivals(Corpus(handbook(25), index_folder=tmp_path), wait=True)
    [file] = (tmp_path / "look-alikes").iterdir()
    file.write_bytes(file.read_bytes()[:-3])
    for folder in (tmp_path, file):
        prepare_rivals(corpus := Corpus(handbook(25), index_folder=folder), wait=True)
        assert len(scan(corpus)) == 1


def editions(**newest):
    text = "Ask early. Employees get {} days of annual leave a year."
    return [
        Passage("2024.md", "Annual leave", text.format(20), document_id="a", effective=date(2024, 1, 1)),
        Passage("2025.md", "Annual leave", text.format(25), document_id="b", effective=date(2025, 1, 1), **newest),
    ]


def compared(timeline):
    timeline.compare(passages := timeline.corpus.passages)
    return [(timeline.disputes(each), list(map(timeline.counterparts, clauses_of(each)))) for each in passages]


def test_a_later_process_knows_what_replaces_what_without_comparing(tmp_path, monkeypatch):
    expected = compared(Timeline(Corpus(editions())))
    assert expected[0] == ([], [[clause] for clause in clauses_of(editions()[1])])
    Timeline(Corpus(editions(), index_folder=tmp_path)).prepare(wait=True)
    assert not any(letter.isalpha() for file in (tmp_path / "look-alikes").iterdir() for letter in file.read_text())

    monkeypatch.setattr(Changes, "_differing", lambda self, passage: pytest.fail("It compared."))
    assert compared(Timeline(Corpus(editions(), index_folder=tmp_path))) == expected


def test_a_dispute_is_not_lost_by_storing(tmp_path):
    expected = compared(Timeline(Corpus(editions(unconfirmed=True))))
    assert all(disputes for disputes, _ in expected)
    Timeline(Corpus(editions(unconfirmed=True), index_folder=tmp_path)).prepare(wait=True)
    assert compared(Timeline(Corpus(editions(unconfirmed=True), index_folder=tmp_path))) == expected


def test_a_stored_rule_is_read_only_when_its_note_is_wanted(tmp_path):
    [expected] = scan(Corpus(handbook(25)))
    prepare_rivals(Corpus(handbook(25), index_folder=tmp_path), wait=True)
    with patch("agent.handbook.conflicts.rule_in", wraps=rule_in) as read:
        [found] = rivals(expected.first, Corpus(handbook(25), index_folder=tmp_path))
        assert found.key == expected.key and not read.called
        assert found.note == expected.note == "One says 20 days and the other 25 days." and read.called
