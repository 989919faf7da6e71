import threading
from dataclasses import replace

import pytest

from agent.desk import Desk
from agent.handbook.conflicts import Candidates, rivals, scan
from agent.handbook.corpus import Corpus
from agent.settings import load_settings
from rag.documents import Passage
from rag.models.catalogue import ENGLISH, READER
from tests.support.desks import at
from tests.support.models import real_models

CLAUSE = "Eligible employees receive 12 weeks of paid parental leave after the birth or adoption of a child."
POLICY = [
    Passage("policy-2024.md", f"Leave policy 2024 > {heading}", text)
    for heading, text in {
        "Scope": "Effective 1 January 2024\nThis policy is reviewed every 2 years.",
        "Parental leave": f"{CLAUSE}\nGive 4 weeks of notice before parental leave.\n"
        "Parental leave must be taken within 52 weeks of the birth.\nYou need 6 months of service for parental leave.",
        "Returning from parental leave": "After parental leave you may work short days for 8 weeks.",
        "Sick leave": "Employees receive 2 weeks of paid sick leave.",
        "Annual leave": "Employees get 15 days of annual leave a year. "
        "Up to 5 days of annual leave can be carried over.",
        "Sabbatical": "A sabbatical lasts 12 weeks.",
        "Hotels": "Hotel costs are reimbursed up to $150 a night.",
    }.items()
]


@pytest.fixture(params=["off", "on"])
def models(request):
    return real_models(ENGLISH, READER) if request.param == "on" else None


def passages(one, other):
    """Each is a sentence, or a heading and a sentence with a bar between."""
    parts = [text.rpartition("|") for text in (one, other)]
    return [Passage(f"{n}.md", heading or "Policy", text) for n, (heading, _, text) in enumerate(parts)]


@pytest.mark.parametrize(
    ("amendment", "replaced"),
    [
        ("Parental leave is increased from 12 to 16 weeks.", CLAUSE),
        ("Parental leave is now 16 weeks.", CLAUSE),
        ("Paid parental leave is 16 weeks instead of 12 weeks.", CLAUSE),
        ("Employees are entitled to 16 weeks of paid parental leave.", CLAUSE),
        ("Parental leave is 16 weeks.", CLAUSE),
        ("From 1 March 2026, parental leave rises to 16 weeks.", CLAUSE),
        ("The notice for parental leave is now 6 weeks.", "Give 4 weeks of notice before parental leave."),
        ("Annual leave is now 20 days.", "Employees get 15 days of annual leave a year."),
        ("You can now carry over 10 days of annual leave.", "Up to 5 days of annual leave can be carried over."),
        ("The hotel limit is raised from $150 to $200.", "Hotel costs are reimbursed up to $150 a night."),
    ],
)
def test_an_amendment_matches_its_clause_and_no_other(amendment, replaced, models):
    added = Passage("amendment-2026.md", "Amendment 2026", f"Effective 1 March 2026\n{amendment}")
    handbook = Corpus([*POLICY, added], models)
    assert [(d.first, d.first_quote, d.second_quote) for d in rivals(added, handbook)] == [(added, amendment, replaced)]
    assert [d.first_quote for passage in POLICY for d in rivals(passage, handbook)] == [replaced]


@pytest.mark.parametrize(
    ("one", "other", "said"),
    [
        ("Staff get 15 days of annual leave.", "Staff get 20 days of annual leave.", "15 days and the other 20 days"),
        ("Sick leave|You get 10 days a year.", "Sick leave|Staff get 12 days of sick leave a year.", "10 days and"),
        ("Full-time staff get 15 days of vacation.", "Employees get 20 days of vacation.", "15 days and"),
        ("Vacation is 3 weeks (15 days).", "Vacation is 4 weeks (20 days).", "3 weeks and the other 4 weeks"),
        ("The pension match is 4%.", "The pension match is 6%.", "4% and the other 6%"),
        ("The office opens at 8:30 am.", "The office opens at 9:00 am.", "8:30 am and"),
        ("Timesheets are due on Friday.", "Timesheets are due on Monday.", "Friday and the other Monday"),
        ("Grade: A; Days of leave: 20", "Grade: A; Days of leave: 25", "20 and the other 25"),
        ("Dogs are allowed in the office.", "Dogs are not allowed in the office.", "allowed and the other that"),
        ("Jury duty is paid.", "Jury duty is unpaid.", "it is unpaid"),
        ("Fire training is mandatory.", "Fire training is optional.", "it is optional"),
        ("พนักงานมีสิทธิลาพักร้อนปีละ 10 วัน", "พนักงานลาพักร้อนได้ปีละ 12 วัน", "10 วัน and the other 12 วัน"),
        ("ลาคลอด|พนักงานหญิงมีสิทธิลาคลอดได้ 98 วัน โดยได้รับค่าจ้าง", "เพิ่มวันลาคลอดจาก 98 วัน เป็น 120 วัน", "120 วัน"),
    ],
)
def test_different_rules_on_one_matter_disagree(one, other, said, models):
    both = passages(one, other)
    [found] = rivals(both[0], Corpus(both, models))
    assert (found.first_quote, found.second_quote) == (both[0].text, both[1].text)
    assert said in found.note


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Full-time staff get 20 days of vacation.", "Part-time staff get 10 days of vacation."),
        ("Staff get 20 days of vacation.", "Part-time staff get 10 days of vacation."),
        ("Canada > Vacation|Staff get 20 days of vacation.", "US > Vacation|Staff get 10 days of vacation."),
        (
            "Leeds office > Vacation|Staff get 20 days of vacation.",
            "Lyon office > Vacation|Staff get 25 days of vacation.",
        ),
        ("Hotels in Oslo are capped at $200.", "Hotels in Lima are capped at $120."),
        ("Managers must give 8 weeks of notice.", "Engineers must give 4 weeks of notice."),
        ("Sick leave|You get 10 days a year.", "Annual leave|You get 20 days a year."),
        ("Laptops|They are replaced every 3 years.", "Phones|They are replaced every 2 years."),
        ("Grade: A; Days of leave: 20", "Grade: B; Days of leave: 25"),
        ("After 2 years of service, vacation is 20 days.", "After 5 years of service, vacation is 25 days."),
        ("Vacation is 15 days.", "After 5 years of service, vacation is 25 days."),
        ("Holidays 2025|The office party is on 12 December.", "Holidays 2026|The office party is on 11 December."),
        ("Staff get 20 days of vacation.", "For example, a new starter gets 10 days of vacation."),
        ("Vacation is 3 weeks (15 days).", "Vacation is 15 days."),
        ("Probation lasts 12 months.", "Probation lasts 1 year."),
        ("Leave|Effective 1 March 2026", "Leave|Effective 1 January 2024"),
        ("Leave|This policy takes effect on 1 March.", "Leave|This policy takes effect on 1 June."),
        ("Leave|Effective Monday 2 March 2026", "Leave|Effective Friday 5 January 2024"),
        ("Receipts are required over $25.", "Receipts are not required under $25."),
        ("พนักงานลาป่วยได้ปีละ 30 วัน", "พนักงานลากิจได้ปีละ 3 วัน"),
        ("มีผลตั้งแต่วันที่ 1 มีนาคม 2569", "มีผลตั้งแต่วันที่ 1 มกราคม 2567"),
    ],
)
def test_rules_for_different_cases_do_not(one, other, models):
    assert scan(Corpus(passages(one, other), models)) == []


def test_a_rewording_needs_the_models():
    both = passages(
        "Expenses|Expense claims must be submitted within 30 days of the purchase.",
        "Finance|Send in your expense claims within 60 days of buying something.",
    )
    assert scan(Corpus(both)) == []
    assert len(scan(Corpus(both, real_models(ENGLISH, READER)))) == 1


def test_labels_keep_rules_apart():
    one, other = passages("Vacation is 15 days.", "Vacation is 20 days.")
    assert scan(Corpus([replace(one, label="North"), replace(other, label="South")])) == []
    assert scan(Corpus([replace(one, label="North"), replace(other, label="North")]))


def test_one_document_can_disagree_with_itself():
    summary = Passage(POLICY[0].file, "Leave policy 2024 > At a glance", "Staff get 18 days of annual leave a year.")
    assert scan(Corpus(POLICY)) == []
    assert [d.note for d in scan(Corpus([*POLICY, summary]))] == ["One says 15 days and the other 18 days."]


def test_quotes_narrow_the_search():
    both = passages("Vacation is 15 days. Probation is 3 months.", "Vacation is 20 days. Probation is 6 months.")
    handbook = Corpus(both)
    assert len(rivals(both[0], handbook)) == 2
    assert [d.second_quote for d in rivals(both[0], handbook, ["probation is 3 months"])] == ["Probation is 6 months."]


def test_a_key_outlasts_moving_and_reformatting_but_not_a_new_figure():
    def key(*texts):
        [found] = scan(Corpus(passages(*texts)))
        return found.key

    before = key("Vacation is 15 days.", "Vacation is 20 days.")
    assert key("Vacation|• Vacation is  20 days", "VACATION is 15 days.") == before
    assert key("Vacation is 15 days.", "Vacation is 21 days.") != before


def test_a_scan_reports_its_progress():
    told = []
    scan(Corpus(POLICY), told.append)
    fractions = [progress.fraction for progress in told]
    assert (fractions[0], fractions[-1]) == (0, 1) and fractions == sorted(set(fractions))


def test_the_app_prepares_for_conflicts_once_and_without_waiting(monkeypatch):
    begun, go_on, built = threading.Event(), threading.Event(), []

    def held_up(passages):
        begun.set()
        built.append(go_on.wait(60))
        return Candidates(passages)

    monkeypatch.setattr("agent.handbook.conflicts.Candidates", held_up)
    desk = Desk(load_settings(), wait=False)
    handbook = at(desk).documents.handbook()
    handbook.warm_up()
    assert begun.wait(60) and not built
    go_on.set()
    rivals(handbook.passages[0], handbook.corpus)
    assert built == [True]
