from datetime import date

import pytest

from agent.desk import Desk
from agent.handbook.uploads import upload
from agent.insights.stale import Wordings
from agent.records import Claim, Run, Source
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER, Viewer
from rag.documents import Document, Passage
from tests.support.desks import at, confirm_amendments
from tests.support.insights import LEAVE, QUESTION, RULE, desk_on, stale, write
from tests.support.office import word_file

AMENDMENT = "---\neffective: 2024-01-01\n---\n# Amendment\n\n## Annual leave\n\n" + RULE.replace("15", "18")
SOURCE = Source(n=1, file="leave.md", heading="Leave > Annual leave", text=LEAVE.split("\n")[-2], cited=True)


def quoting_the_rule():
    return Run(question=QUESTION, outcome="answered", answer=f"{RULE} [1]", sources=[SOURCE])


@pytest.fixture
def desk(database_url, monkeypatch):
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
    desk = desk_on(leave_md=LEAVE)
    desk.store.add(LOCAL_USER, quoting_the_rule())
    return desk


@pytest.mark.parametrize(
    "files",
    [
        {"leave_md": LEAVE},
        {"rules_md": f"# Rules\n\n## Time off\n\nRead this first. {RULE}"},
        {"leave_md": LEAVE.replace(" of ", "\nof ")},
        {"leave_md": LEAVE.replace(RULE + " ", f"- {RULE[:-1]}\n- ")},
        {"leave_md": LEAVE.replace(RULE, f"(a) {RULE}")},
        {"leave_md": LEAVE.replace("15 days", "**15\u00a0days**").replace("annual leave", "“annual leave”")},
        {"leave_md": LEAVE.lower()},
        {"leave_md": LEAVE.replace("your manager", "HR")},
        {"leave_docx": word_file("Annual leave", RULE)},
        {"leave_html": f"<h1>Leave</h1><ol><li>{RULE}</li></ol>"},
    ],
)
def test_moving_or_reformatting_is_not_stale(desk, files):
    write(**files)
    assert stale(desk) == []


@pytest.mark.parametrize(
    "new",
    [
        RULE.replace("15", "5"),
        RULE.replace("15", "1.5"),
        RULE.replace("year.", "year, unless on probation."),
        f"No {RULE.lower()}",
    ],
)
def test_an_edit_gives_the_old_and_new_wording(desk, new):
    desk.store.add(LOCAL_USER, quoting_the_rule())
    write(leave_md=LEAVE.replace(RULE, new))
    [found] = stale(desk)
    assert (found.change.kind, found.change.old, found.change.new.sentence) == ("changed", RULE, new)
    assert len(found.run_ids) == 2


def test_the_same_words_for_another_office_do_not_hide_an_edit(desk):
    write(leave_md=LEAVE.replace("15", "20"), laos_md=f"# Laos\n\n{RULE}")
    assert "20 days" in stale(desk)[0].change.new.sentence


def test_a_deleted_rule_is_gone_until_its_run_is_deleted(desk):
    write(leave_md=LEAVE.replace(RULE, ""), parking_md="# Parking\n\nEmployees get free parking.")
    [found] = stale(desk)
    assert (found.change.kind, found.change.new) == ("gone", None)
    assert desk.store.insights.wordings(Viewer("someone else")) == []
    desk.store.delete(LOCAL_USER, found.run_ids)
    assert stale(desk) == []


@pytest.mark.parametrize(
    "rest",
    [
        "## Annual leave\n\nAnnual leave is booked in the portal.",
        "## Annual leave\n\nUnused annual leave lapses after 15 days.",
        "## Sick leave\n\nEmployees get 15 days of sick leave a year.",
        "## Study\n\nEmployees get 5 days of study leave a year.",
    ],
)
def test_a_withdrawn_rule_is_not_changed_into_another(rest):
    desk = desk_on(leave_md=f"# Leave\n\n{rest}")
    desk.store.add(LOCAL_USER, quoting_the_rule())
    assert [(found.change.kind, found.change.new) for found in stale(desk)] == [("gone", None)]


def test_a_rule_that_already_stood_beside_the_withdrawn_one_is_not_its_new_wording():
    laos = f"# Laos\n\n## Annual leave\n\n{RULE.replace('15', '12')}"
    desk = desk_on(leave_md=LEAVE, laos_md=laos)
    assert "15 days" in at(desk).ask(Request(QUESTION)).answer
    write(laos_md=laos)
    assert [(found.change.kind, found.change.new) for found in stale(desk) if found.change.old == RULE] == [
        ("gone", None)
    ]


@pytest.mark.parametrize(
    ("headings", "new"),
    [
        ("# Leave\n\n## Annual leave", "Employees are given 18 days of annual leave a year."),
        ("# Handbook\n\n## Annual leave", "Employees receive 18 days a year."),
        ("# Time off", "Employees get 18 days of paid annual leave a year."),
    ],
)
def test_a_rule_that_was_moved_and_reworded_is_changed(headings, new):
    desk = desk_on(new_md=f"{headings}\n\n{new}")
    desk.store.add(LOCAL_USER, quoting_the_rule())
    assert [(found.change.kind, found.change.new.sentence) for found in stale(desk)] == [("changed", new)]


def test_an_amendment_supersedes_todays_answer_but_not_one_for_an_earlier_day():
    old = f"---\neffective: 2020-01-01\n---\n{LEAVE}"
    desk = desk_on(leave_md=old)
    today = at(desk).ask(Request(QUESTION))
    assert "15 days" in at(desk).ask(Request(QUESTION, as_of=date(2022, 6, 1))).answer
    write(leave_md=old, amendment_md=AMENDMENT)
    assert not stale(desk)
    confirm_amendments(desk)
    assert "18 days" in at(desk).ask(Request(QUESTION)).answer
    [found] = stale(desk)
    assert (found.change.kind, found.run_ids) == ("superseded", [today.id])
    assert "18 days" in found.change.new.sentence


@pytest.mark.parametrize(
    ("claims", "expected"), [([], 1), ([Claim(text="Three weeks.", source=1, quote="15 days")], 0)]
)
def test_a_paraphrase_relies_on_its_quotes_or_else_on_the_whole_passage(claims, expected):
    desk = desk_on(leave_md=LEAVE.replace("your manager", "HR"))
    run = Run(question=QUESTION, outcome="answered", answer="Three weeks [1].", sources=[SOURCE], claims=claims)
    desk.store.add(LOCAL_USER, run)
    assert len(stale(desk)) == expected


def test_answers_from_the_sample_are_left_alone_when_real_documents_arrive():
    desk = Desk(load_settings())
    assert at(desk).ask(Request(QUESTION)).outcome == "answered"

    def upload_leave(text):
        assert all(receipt.saved for receipt in upload(desk.library, LOCAL_USER, Document("leave.md", text.encode())))

    upload_leave(LEAVE)
    own = at(desk).ask(Request(QUESTION))
    assert stale(desk) == []
    upload_leave(LEAVE.replace("15", "20"))
    assert [found.run_ids for found in stale(desk)] == [[own.id]]


def test_thai_is_found_with_other_spacing_but_not_with_another_figure():
    wordings = Wordings([Passage("a.md", "ลา", "พนักงานลาป่วยได้\nปีละ 30 วัน โดยได้รับค่าจ้าง")])
    assert wordings.holds("พนักงานลาป่วยได้ปีละ 30 วัน")
    assert not wordings.holds("พนักงานลาป่วยได้ปีละ 3 วัน")
