from datetime import date

import pytest

from agent.desk import Desk
from agent.request import Request
from agent.settings import load_settings
from cli.main import main
from tests.support.desks import at

OLD = (
    "# Phone and Internet Policy 2021\n\nEffective 1 March 2021\n\n## Calls\n\nThe allowance for calls is $20 a month."
)
NEW = "# Staying Connected\n\nEffective 1 May 2023\n\n{}\n\nWe pay up to $45 towards your phone bill each month.\n"
SAID = "This policy replaces the Phone and Internet Policy 2021."


def folder_with(tmp_path, said=SAID, old=OLD, new=NEW):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "mobiles.md").write_text(old, "utf-8")
    (tmp_path / "docs" / "new.md").write_text(new.format(said), "utf-8")
    return at(Desk(load_settings(docs=tmp_path / "docs")))


def last_day(session):
    """Once HR has confirmed whatever is put to them."""
    shelf = session.documents.shelf()
    for file, ending in shelf.open_endings:
        assert file.period[1] is None
        session.documents.keep_in_force(shelf, file, ending, False)
    return session.documents.shelf().file("mobiles.md").period[1]


@pytest.mark.parametrize(
    "said",
    [
        SAID,
        "It supersedes our 2021 phone & internet policy in its entirety.",
        "This document cancels and replaces the previous “Phone and Internet Policy” dated 1 March 2021.",
        "Supersedes: Phone and Internet Policy (2021)",
        "From 1 May 2023, this policy takes the place of the Car Policy and the Phone and Internet Policy.",
        "Staying Connected replaces mobiles.md.",
        "The Phone and Internet Policy 2021 is withdrawn.",
        "The Phone and Internet Policy is superseded by this one.",
        "The Phone and Internet Policy no longer applies.",
        "This policy replaces the Phone and Internet Policy 2021, which no longer applies.",
        "| Owner | People team |\n|---|---|\n| Replaces | Phone and Internet Policy |",
    ],
)
def test_a_dated_file_ends_the_one_that_it_names(tmp_path, said):
    assert last_day(folder_with(tmp_path, said)) == date(2023, 4, 30)


@pytest.mark.parametrize(
    "said",
    [
        "This policy replaces section 2 of the Phone and Internet Policy.",
        "This policy replaces the allowance in the Phone and Internet Policy.",
        "This policy replaces the Phone and Internet Policy's allowance.",
        "This policy replaces the Phone and Internet Policy, section 2.",
        "This policy replaces the Phone and Internet Policy (clause 4).",
        "This policy replaces the Phone and Internet Policy for contractors.",
        "This policy replaces the Phone and Internet Policy 2018.",
        "This policy replaces the Internet Policy.",
        "This policy replaces the Tablets and Mobiles Policy.",
        "This policy replaces the Mobiles and Tablets Policy.",
        "This policy replaces the Car Policy and supplements the Phone and Internet Policy.",
        "This policy does not replace the Phone and Internet Policy.",
        "Nothing here replaces the Phone and Internet Policy.",
        "This policy supersedes the Phone and Internet Policy, where they conflict.",
        "Your contract supersedes the Phone and Internet Policy.",
        "Section 3 of the Phone and Internet Policy is withdrawn.",
    ],
)
def test_a_part_a_condition_or_another_title_ends_nothing(tmp_path, said):
    assert last_day(folder_with(tmp_path, said)) is None


@pytest.mark.parametrize("dates", ["", "Effective 1 May 2020", "Valid from 1 May 2023 to 30 June 2023"])
def test_an_undated_older_or_temporary_file_ends_nothing(tmp_path, dates):
    assert last_day(folder_with(tmp_path, new=NEW.replace("Effective 1 May 2023", dates))) is None


def test_a_thai_title(tmp_path):
    old = "# ระเบียบค่าโทรศัพท์\n\nค่าโทรศัพท์เดือนละ 500 บาท"
    assert last_day(folder_with(tmp_path, "ให้ยกเลิกระเบียบค่าโทรศัพท์ พ.ศ. 2564", old)) == date(2023, 4, 30)


@pytest.mark.parametrize("choice", [{"label": "Oslo"}, {"hr_only": True}, {"searched": False}])
def test_a_file_for_some_does_not_end_everyones(tmp_path, choice):
    session = folder_with(tmp_path)
    shelf = session.documents.shelf()
    session.documents.change(shelf, shelf.file("new.md"), **choice)
    assert last_day(session) is None


@pytest.mark.parametrize("question", ["What is the allowance for calls?", "How much do you pay towards my phone bill?"])
def test_both_rules_are_shown_until_hr_confirms_the_newer_first(tmp_path, question):
    run = folder_with(tmp_path).ask(Request(question))
    assert len(run.conflicts) == 1 and run.answer.index("$45") < run.answer.index("$20")
    assert "Earlier rule" not in run.answer


def test_the_old_figure_answers_only_for_the_past_until_hr_undoes_that(tmp_path, capsys):
    session, question = folder_with(tmp_path), "What is the allowance for calls?"
    last_day(session)
    today, then = (session.ask(Request(question, as_of=day)).answer for day in (None, date(2022, 1, 1)))
    assert "$20" not in today.partition("Earlier rule")[0] and "$20" in then.partition("Earlier rule")[0]
    assert main(["docs", "--docs", str(tmp_path / "docs")]) == 0
    assert "until 30 April 2023 (new.md says" in capsys.readouterr().out
    shelf = session.documents.shelf()
    old = shelf.file("mobiles.md")
    for keep, last in [(True, None), (True, None), (False, date(2023, 4, 30))]:
        session.documents.keep_in_force(shelf, old, old.endings[0], keep)
        assert last_day(session) == last
    assert len(session.runs.audit_entries()) == 3


def test_hr_is_asked_whether_a_later_file_of_one_title_is_the_next_edition(tmp_path):
    edition = OLD.replace("2021", "2023").replace("$20", "$45")
    session = folder_with(tmp_path, old=f"{OLD}\n\n## Roaming\n\nRoaming is refunded.", new=edition)
    before = session.ask(Request("What is the allowance for calls?"))
    assert "$20" not in before.answer.partition("Earlier rule")[0] and not before.conflicts
    assert last_day(session) == date(2023, 2, 28) and not session.documents.shelf().open_questions
    assert session.ask(Request("Is roaming refunded?")).outcome == "not_covered"


@pytest.mark.parametrize(
    ("said", "replaced"),
    [("The allowance for calls is $45 a month.", ["The allowance for calls is $20 a month."]), ("Read 45 for 20.", [])],
)
def test_hr_is_shown_what_an_amendment_would_replace(tmp_path, said, replaced):
    documents = folder_with(tmp_path, said, new="# Amendment\n\nEffective 1 May 2023\n\n{}").documents
    [amendment] = (shelf := documents.shelf()).open_amendments
    assert [each.text for each in documents.amended_by(shelf, amendment)] == replaced
