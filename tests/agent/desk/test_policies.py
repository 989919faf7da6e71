"""The handbook for reading, with its owners, review dates and changes in bulk."""

from datetime import date, timedelta

import pytest

from agent import clock
from agent.errors import AccessError, InputError
from agent.viewer import Viewer
from tests.support.desks import ScriptableDesk, at

ANN, HR = Viewer("ann@example.com"), Viewer("hr@example.com", True)
FILES = {
    "hr/time/leave.md": "# Time off\n\n## Sick days\n\nYou get 9 sick days.\n\n## Moving house\n\nYou get 1 day.",
    "hr/pay/bonus.md": "# Retention bonus\n\nA retention bonus is 71,500 baht.",
    "hr/parking-rules.txt": "Parking costs 40 baht a day.",
}


@pytest.fixture
def desk():
    desk = ScriptableDesk()
    for name, text in FILES.items():
        add(desk, name, text)
    return desk


def add(desk, name, text, **how):
    desk.library.store.add(HR, name, text.encode(), **how)


def study(year, days):
    return f"# Study leave\n\nEffective 1 January {year}\n\n## Days\n\nYou get {days} days of study leave."


def policies(desk, viewer=ANN):
    documents = at(desk, viewer).documents
    return documents.policies(documents.shelf())


def change(desk, *names, viewer=HR, **options):
    shelf = at(desk, HR).documents.shelf()
    at(desk, viewer).documents.change_all(shelf, [shelf.file(name) for name in names], **options)


def options(desk, name):
    return at(desk, HR).documents.shelf().file(name).options


def test_a_policy_has_its_own_title_or_its_files_and_sections_under_it(desk):
    add(
        desk, "hr/x.md", "Effective 1 May 2020\n\n# Canteen\n\n## Hours\n\nIt opens at 8.\n\n## Hours\n\nIt shuts at 3."
    )
    found = policies(desk)
    assert [each.title for each in found.listed()] == ["Canteen", "Parking rules", "Retention bonus", "Time off"]
    assert found.top_folder == ("hr",)
    assert [(each.key, each.path) for each in found.find("hr/x.md").sections] == [("text", ()), ("hours", ("Hours",))]


@pytest.mark.parametrize("mark", [{"hr_only": True}, {"searched": False}])
def test_an_employee_reads_only_what_their_questions_search(desk, mark):
    assert policies(desk).search("retention bonus")[0].policy.title == "Retention bonus"
    change(desk, "hr/pay/bonus.md", **mark)
    found = policies(desk)
    assert not (found.find("hr/pay/bonus.md") or found.search("retention bonus") or found.titled("retention"))
    assert len(found.listed()) == 2
    assert bool(policies(desk, HR).find("hr/pay/bonus.md")) == ("hr_only" in mark)


def test_the_edition_in_force_opens_and_one_for_hr_only_is_not_listed(desk):
    add(desk, "study.md", study(2015, 2), hr_only=True)
    change(desk, "study.md", owner="Learning")
    add(desk, "study.md", study(2020, 5))
    change(desk, "study.md", hr_only=False)
    add(desk, "Study leave.md", study(clock.today().year + 2, 9), replacing="study.md")
    policy = policies(desk, HR).find("study.md")
    assert policy.file.name == "Study leave.md" and policy.file.options.owner == "Learning"
    assert "5 days" in policy.sections[-1].text
    assert [each.standing for each in policy.editions] == ["coming", "in_force", "earlier"]
    closed = policy.editions[-1].edition
    assert "2 days" in policies(desk, HR).find("study.md", closed.id).sections[-1].text
    theirs = policies(desk).find("study.md", closed.id)
    assert "5 days" in theirs.sections[-1].text and len(theirs.editions) == 2
    assert policies(desk).search("days of study")[0].text == "You get 5 days of study leave."


def test_an_office_leaves_out_the_others_policies(desk):
    change(desk, "hr/parking-rules.txt", label="Porto")
    change(desk, "hr/time/leave.md", label="Oslo, Leeds")
    found = policies(desk)
    assert [each.title for each in found.listed("Oslo")] == ["Retention bonus", "Time off"]
    assert not found.search("parking", "Oslo") and found.search("parking", "Porto")
    assert found.search("sick days", "Leeds")[0].section.path == ("Sick days",)


def test_a_replaced_sentence_is_shown_with_the_rule_that_holds(desk):
    add(
        desk,
        "gym.md",
        "# Gym\n\nEffective 1 May 2020\n\n## Amount\n\nThe gym subsidy is $20 a month. Keep the receipt.",
    )
    add(desk, "memo.md", "# Amendment\n\nEffective 1 May 2024\n\nThe gym subsidy is $35 a month.")
    change(desk, "memo.md", amends=True)
    found = policies(desk)
    [old] = found.out_of_force(gym := found.find("gym.md"), gym.sections[-1])
    assert (old.text, old.instead.text) == ("The gym subsidy is $20 a month.", "The gym subsidy is $35 a month.")


def test_a_question_about_a_section_is_answered_from_that_edition_and_office(desk):
    for year, days in ((2015, 2), (2020, 5)):
        add(desk, "study.md", study(year, days))
    add(desk, "porto.md", study(2015, 30))
    change(desk, "study.md", label="Oslo")
    change(desk, "porto.md", label="Porto")
    found = policies(desk)
    old = found.find("study.md").editions[-1]
    request = found.request_about(old, old.sections[-1], "How many days do I get?", "Porto")
    assert (request.label, request.as_of) == ("Oslo", date(2019, 12, 31))
    assert "You get 2 days" in at(desk, ANN).ask(request).sources[0].text


def test_this_week_counts_the_overdue_and_setting_an_owner_keeps_the_index(desk):
    today, documents = clock.today(), at(desk, HR).documents
    add(desk, "old.md", "# Old\n\nThis policy expires on 1 May 2020.\n\nTea is free.")
    handbook = documents.handbook()
    change(desk, "hr/time/leave.md", "old.md", owner="  People\nteam ", review_by=today - timedelta(1))
    change(desk, "hr/pay/bonus.md", review_by=today)
    assert [(file.name, file.options.owner) for file in documents.shelf().overdue()] == [
        ("hr/time/leave.md", "People team")
    ]
    assert [each.summary for each in at(desk, HR).week().to_do] == ["1 policy is overdue for review."]
    assert documents.handbook() is handbook


def test_a_change_in_bulk_is_made_to_all_or_to_none(desk):
    documents = at(desk, HR).documents
    seen = documents.shelf()
    add(desk, "hr/time/leave.md", "# Time off\n\nYou get 10 sick days.")
    for attempt in (
        lambda: documents.change_all(seen, seen.files, hr_only=True),
        lambda: documents.set_offices(seen, seen.files, ["Oslo"]),
        lambda: documents.remove(*seen.files),
    ):
        with pytest.raises(InputError, match=r"leave\.md has changed"):
            attempt()
    assert [(each.options.hr_only, each.options.label) for each in documents.shelf().files] == [(False, "")] * 3
    documents.remove(*documents.shelf().files[:2])
    assert len(documents.shelf().files) == 1 and len(documents.removed()) == 2


def test_a_held_file_is_not_opened_in_bulk_and_only_hr_changes_anything(desk):
    desk.library.store.change_options(
        HR, "uploads", {"hr/pay/bonus.md": {"held": True, "hr_only": True, "searched": False}}
    )
    with pytest.raises(InputError, match="held for review"):
        change(desk, *FILES, hr_only=False)
    with pytest.raises(InputError, match="too long"):
        change(desk, *FILES, owner="x" * 81)
    with pytest.raises(AccessError):
        change(desk, "hr/time/leave.md", viewer=ANN, owner="Ann")
    assert options(desk, "hr/pay/bonus.md").hr_only and not options(desk, "hr/time/leave.md").owner
