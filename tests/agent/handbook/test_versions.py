"""An upload never changes which rule is in force without saying so, and HR can undo it."""

import io
import threading
import zipfile
from datetime import date, timedelta

import pytest

import rag.readers
from agent.desk import Desk
from agent.errors import InputError, StoreError
from agent.handbook import effects_of
from agent.records import now
from agent.request import Request
from agent.settings import load_settings
from agent.store import ChosenDates
from agent.viewer import LOCAL_USER, Viewer
from rag.documents import Document
from tests.support.desks import at


def edition(year, days):
    dated = f"Effective 1 January {year}\n\n" if year else ""
    return f"# Study leave\n\n{dated}You get {days} days of study leave a year.\n".encode()


def zipped(*members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture
def desk(database_url, monkeypatch):
    monkeypatch.setenv("POLICYDESK_DATABASE_URL", database_url)
    desk = Desk(load_settings())
    yield desk
    desk.store.close()


@pytest.fixture
def documents(desk):
    return at(desk).documents


def add(documents, content, name="study.md", answer="version", **options):
    documents.upload([Document(name, content)], **options).result()
    if answer and documents.batch().receipts[-1].waiting:
        documents.answer([documents.batch().receipts[-1].id], answer).result()
    return documents.batch().receipts[-1]


def told(documents, receipt):
    shelf = documents.shelf()
    versions = ((file, each) for file in shelf.files for each in file.versions)
    return next(effects_of(shelf, *pair) for pair in versions if pair[1].entry.upload_id == receipt.upload_id)


def days(desk, year=None):
    passages = desk.library.passages_in_force(at(desk).documents.shelf(), date(year or 2090, 6, 1))
    return [int(each.text.partition("You get ")[2].split()[0]) for each in passages if "You get" in each.text]


def only(documents):
    (file,) = documents.shelf().files
    return file


def audited(desk):
    return [(entry.action, entry.subject) for entry in desk.store.audit.entries(LOCAL_USER)]


@pytest.mark.parametrize("years", [(2021, 2023, 2019), (2023, 2021, 2019), (2023, 2019, 2021), (2019, 2023, 2021)])
def test_editions_are_filed_by_date_in_whatever_order_they_come(desk, documents, years):
    add(documents, edition(years[0], years[0] - 2000), f"{years[0]}.md")
    for year in years[1:]:
        receipt = add(documents, edition(year, year - 2000), f"{year}.md", replacing=only(documents).name)
    assert only(documents).name == "2023.md"
    assert [days(desk, year) for year in (2018, 2020, 2022, 2024)] == [[], [19], [21], [23]]
    assert "filed by its date" in told(documents, receipt) and "today: 2023.md" in told(documents, receipt)


@pytest.mark.parametrize(
    ("name", "dated"),
    [
        ("study.md", "Effective 02/05/2020"),
        ("study.md", "02/05/2020"),
        ("study.md", "Published 2 May 2020"),
        ("study_2020.md", ""),
    ],
)
@pytest.mark.parametrize("year", [2023, None])
def test_an_edition_whose_turn_is_unclear_waits_for_hr_and_is_filed_by_the_date_that_they_set(
    desk, documents, name, dated, year
):
    add(documents, edition(year, 9))
    older = f"# Study leave\n\n{dated}\n\nYou get 4 days of study leave a year.".encode()
    assert "not in use" in told(documents, add(documents, older, name, replacing="study.md"))

    def answer(**options):
        shelf = documents.shelf()
        [(file, version)] = shelf.open_versions
        assert (days(desk, 2024), days(desk)) == ([9], [9])
        documents.change_version(shelf, file, version, **options)

    answer(dates=(ChosenDates(effective=date(2020, 5, 2)),))
    if not year:  # a date on one side alone does not say which is the later
        answer(placed="older")
    assert (days(desk, 2021), days(desk), documents.shelf().open_versions) == ([4], [9], [])


def test_hr_says_that_an_undated_edition_is_the_newest(desk, documents):
    add(documents, edition(2023, 9))
    add(documents, edition(None, 11), "new.md", replacing="study.md")
    documents.change_version(documents.shelf(), *documents.shelf().open_versions[0], placed="newest")
    assert (days(desk, 2024), days(desk), only(documents).name) == ([9], [11], "new.md")


def test_a_corrected_date_changes_the_order(desk, documents):
    add(documents, edition(2021, 5))
    add(documents, edition(2023, 7), "new.md", replacing="study.md")
    documents.change(documents.shelf(), only(documents), dates=(ChosenDates(effective=date(2019, 1, 1)),))
    assert (days(desk, 2020), days(desk, 2022), days(desk), only(documents).name) == ([7], [5], [5], "study.md")


@pytest.mark.parametrize("way", ["remove", "undo_upload", "remove_version"])
def test_what_hr_removes_can_be_restored_for_30_days(desk, documents, monkeypatch, way):
    def remove():
        file = only(documents)
        arguments = {"remove": [file], "undo_upload": [file, file], "remove_version": file.earlier}
        getattr(documents, way)(*arguments[way])
        return documents.removed()[0]

    add(documents, edition(2019, 5), hr_only=True)
    add(documents, edition(2021, 6), "new.md", replacing="study.md")
    documents.change(documents.shelf(), only(documents), label="Lyon")
    ids, removal = only(documents).upload_ids, remove()
    monkeypatch.setattr("agent.store.document_store.now", lambda: now() + timedelta(days=29))
    desk.library.store.purge()
    documents.restore(removal), documents.restore(removal)
    file = only(documents)
    assert (file.name, file.upload_ids, file.options.label, file.options.hr_only) == ("new.md", ids, "Lyon", True)
    assert (days(desk, 2020), days(desk), documents.removed()) == ([5], [6], [])
    remove()
    monkeypatch.setattr("agent.store.document_store.now", lambda: now() + timedelta(days=60))
    at(Desk(load_settings())).documents.shelf()
    assert not documents.removed() and None in map(desk.library.store.content, ids)


def test_an_upload_that_waits_outlasts_a_restart_and_a_refusal(desk, documents):
    add(documents, edition(2019, 5))
    add(documents, edition(2021, 6), answer=None)
    again = at(Desk(load_settings())).documents
    [waiting] = again.batch().receipts
    again.dismiss([waiting.id])
    assert not again.batch().receipts and not documents.batch().receipts
    again.restore(*again.removed())
    again.answer([waiting.id], "version").result()
    assert days(desk) == [6] and not again.removed()


@pytest.mark.parametrize(("name", "days_now"), [("v1/STUDY.md", 6), ("v2/study.md", 6), ("v1/courses.md", 5)])
def test_the_same_document_under_another_name_is_put_to_hr(desk, documents, name, days_now):
    add(documents, zipped(("v1/study.md", edition(None, 5))), "first.zip")
    receipt = add(documents, zipped((name, edition(None, days_now))), "second.zip", answer=None)
    assert receipt.waiting.twin == only(documents).name == "v1/study.md"
    documents.answer([receipt.id], "version").result()
    assert (only(documents).name, days(desk)) == (name, [days_now])


def test_one_zip_may_hold_a_file_of_one_name_for_each_office(documents):
    add(documents, zipped(("Lyon/study.md", edition(None, 5)), ("Oslo/study.md", edition(None, 8))), "all.zip", None)
    assert len(documents.shelf().files) == 2


def test_a_replacement_is_undone_once_and_name_dates_and_label_come_back(desk, documents):
    add(documents, edition(None, 5))
    chosen = (ChosenDates(effective=date(2020, 1, 1)),)
    documents.change(documents.shelf(), only(documents), label="Lyon", dates=chosen)
    receipt = add(documents, b"You get 9 days of study leave a year.", "new.txt", replacing="study.md")
    assert "replaces study.md" in told(documents, receipt) and "Lyon" in told(documents, receipt)
    shown = only(documents)
    assert [documents.undo_upload(shown, shown) for _ in range(2)] == ["study.md", ""]
    file = only(documents)
    assert (file.name, file.options.label, file.options.dates, file.earlier) == ("study.md", "Lyon", chosen, ())
    assert days(desk) == [5] and audited(desk).count(("undid an upload", "new.txt")) == 1


def test_an_undo_neither_takes_another_files_name_nor_opens_an_hr_only_file(documents):
    add(documents, edition(2019, 5))
    add(documents, edition(2021, 6), "new.md", replacing="study.md")
    documents.change(documents.shelf(), only(documents), hr_only=True)
    add(documents, b"Courses are booked with your manager.")
    shown = documents.shelf().file("new.md")
    assert documents.undo_upload(shown, shown) == "study (2).md"
    assert [(file.options.hr_only, file.earlier) for file in documents.shelf().files] == [(True, ()), (False, ())]


def test_a_change_is_refused_when_the_file_is_not_as_the_page_showed_it(desk, documents):
    add(documents, edition(2019, 5))
    add(documents, edition(2021, 6))
    shelf, shown = documents.shelf(), only(documents)
    add(documents, edition(2023, 7))
    before = audited(desk)
    for change in (
        lambda: documents.remove(shown),
        lambda: documents.undo_upload(shown, shown),
        lambda: documents.mark_correction(shelf, shown),
        lambda: documents.change(shelf, shown, dates=()),
        lambda: documents.remove_version(only(documents)),  # as if an undo had made it the newest again
    ):
        with pytest.raises(InputError, match="has changed"):
            change()
    assert len(only(documents).versions) == 3 and audited(desk) == before


def test_a_removal_happens_once(desk, documents):
    add(documents, edition(2019, 5))
    add(documents, edition(2021, 6))
    shown = only(documents)
    for remove in [lambda: documents.remove_version(shown.earlier[0])] * 2 + [lambda: documents.remove(shown)] * 2:
        remove()
    assert [action for action, _ in audited(desk)][:3] == [
        "removed a document",
        "removed an earlier version",
        "replaced a document",
    ]


@pytest.mark.parametrize("year", [2021, None])
def test_a_correction_answers_for_the_past_whether_hr_says_so_before_or_after(desk, documents, year):
    add(documents, edition(year, 51))
    add(documents, edition(year, 15))
    assert days(desk, 2022) == [51]
    for is_correction, then in [(True, 15), (True, 15), (False, 51), (True, 15)]:
        documents.mark_correction(documents.shelf(), only(documents), is_correction)
        assert days(desk, 2022) == [then]
    assert "It corrects study.md" in told(documents, add(documents, edition(year, 16), answer="correction"))
    assert [passage.text for passage in documents.handbook().corpus.passages if "16" not in passage.text] == []
    documents.undo_upload(only(documents), only(documents).earlier[0])
    assert days(desk, 2022) == [16]


def test_a_correction_of_an_earlier_edition_leaves_todays_rule(desk, documents):
    add(documents, edition(2019, 51))
    add(documents, edition(2023, 20))
    add(documents, edition(2019, 15), replacing="study.md", correction=True)
    assert (days(desk, 2020), days(desk)) == ([15], [20])


def test_a_second_file_of_one_name_waits_for_hr_and_both_can_be_kept(desk, documents):
    offices = [
        Document(f"{city}.zip", zipped(("study.md", edition(None, n)))) for city, n in [("Lyon", 5), ("Oslo", 8)]
    ]
    documents.upload(offices).result()
    documents.change(documents.shelf(), only(documents), label="Lyon")
    add(documents, b"Work starts at nine.", "hours.md")
    waiting, _ = documents.batch().receipts
    assert (waiting.archive, waiting.saved, days(desk)) == ("Oslo.zip", False, [5])
    for kinship in ("separate", "separate", "version"):
        documents.answer([waiting.id], kinship).result()
    labels = {file.name: file.options.label for file in documents.shelf().files}
    assert labels == {"hours.md": "", "study (Oslo).md": "", "study.md": "Lyon"} and days(desk) == [5]
    documents.release(documents.shelf(), documents.shelf().held, False, "Oslo")
    assert sorted(days(desk)) == [5, 8]


def test_the_same_file_again_changes_nothing(documents):
    add(documents, edition(None, 5))
    assert "already here" in add(documents, edition(None, 5), answer=None).message and not only(documents).earlier


def test_a_batch_goes_on_by_itself_past_any_fault_and_its_receipt_waits_for_its_owner(desk, documents, monkeypatch):
    go, read, store = threading.Event(), rag.readers.read_document, desk.library.store.add

    def refusing_b(viewer, name, *rest):
        if name == "b.md":
            raise StoreError("The disk is full.")
        return store(viewer, name, *rest)

    monkeypatch.setattr(rag.readers, "read_document", lambda document: go.wait(30) and read(document))
    monkeypatch.setattr(desk.library.store, "add", refusing_b)
    started = documents.upload([Document(f"{name}.md", edition(None, n)) for n, name in enumerate("abc")])
    assert documents.batch().unread == ("a.md", "b.md", "c.md")
    go.set()
    started.result()
    batch = at(desk).documents.batch()
    assert not batch.unread and [each.message for each in batch.receipts] == ["", "The disk is full.", ""]
    assert not at(desk, Viewer("hr@example.com", is_hr=True)).documents.batch().receipts


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_member_of_a_zip_vanishes(documents):
    members = [
        ("NOTES", b"Text."),
        ("bad.md", b"Soon spoilt."),
        ("scan.png", b"x"),
        ("a.md", b"One."),
        ("a.md", b"Two."),
    ]
    add(documents, zipped(*members).replace(b"Soon", b"Moon"), "all.zip", answer=None)
    receipts = documents.batch().receipts
    assert [each.name for each in receipts] == [name for name, _ in members]
    for receipt, cause in zip(receipts, ["Rename it", "damaged", "not read"], strict=False):
        assert cause in receipt.message and not receipt.saved
    assert receipts[3].saved and receipts[4].waiting


@pytest.mark.parametrize("name", ["~$ndbook.docx", "~$Rates.xlsx", ".~lock.Rates.xlsx#"])
def test_a_lock_file_is_called_one(documents, name):
    assert "lock file" in add(documents, b"\x05owner\0\0", name).message


def test_an_original_is_refused_once_it_is_for_hr_only(desk, documents):
    add(documents, edition(2019, 5))
    add(documents, edition(2021, 6))
    employee = at(desk, Viewer("employee@example.com")).documents
    shelf, shown = documents.shelf(), only(employee)
    assert employee.original(shown.earlier[0]) == edition(2019, 5)
    documents.change(shelf, shelf.files[0], hr_only=True)
    documents.change(shelf, shelf.files[0], label="Lyon")  # from a page drawn before that
    for version in shown.versions:
        with pytest.raises(InputError, match="no longer among"):
            employee.original(version)


def test_a_version_that_comes_back_is_not_said_to_have_ended(desk, documents):
    for number in (9, 4, 9):
        add(documents, edition(None, number))
    assert at(desk).ask(Request("How many days of study leave do I get?")).answer.count("until") == 0
    assert days(desk) == [9]


def test_a_date_without_separators_in_the_name_raises_a_doubt(desk, documents):
    add(documents, edition(None, 9))
    add(documents, edition(None, 4), "study_20190301.md", replacing="study.md")
    assert days(desk) == [9] and documents.shelf().open_versions


@pytest.mark.parametrize("name", ["study (1).md", "Copy of study.md", "courses 2031.md"])
@pytest.mark.parametrize(("years", "is_asked"), [((None, None), True), ((None, 2031), True), ((2020, 2031), False)])
def test_an_edited_copy_under_any_name_is_put_to_hr(documents, name, years, is_asked):
    add(documents, edition(years[0], 9))
    assert bool(add(documents, edition(years[1], 4), name, answer="").waiting) == is_asked
    assert is_asked or documents.shelf().open_endings


def test_an_extract_or_a_file_sent_with_it_is_not_taken_for_a_version(documents):
    rest = " ".join(f"Course {letter} is booked through the {letter} desk." for letter in "ABCDEFG").encode()
    add(documents, edition(None, 9) + b"\n" + rest, "handbook.md")
    documents.upload([Document("Lyon.md", edition(None, 5)), Document("Oslo.md", edition(None, 8))]).result()
    assert len(documents.shelf().in_use) == 3


@pytest.mark.parametrize(
    ("in_use", "other", "is_older"),
    [
        ("Issue 3.10", "Issue 3.9", True),
        ("FY26 edition", "FY23 edition", True),
        ("Agreed by the board, spring 2024.", "Agreed by the board, autumn 2021.", True),
        ("", "Effective 1 June 2019 to 31 May 2020", True),
        ("Issue 3.9", "Issue 4", False),
        ("Issue 9, May 2021", "Issue 1, May 2089", False),
        ("Allowance: 12 days", "Allowance: 10 days", False),
    ],
)
def test_a_version_that_looks_older_by_its_number_or_year_waits_for_hr(desk, documents, in_use, other, is_older):
    for line, number in [(in_use, 9), (other, 4)]:
        add(documents, f"# Study leave\n\n{line}\n\nYou get {number} days of study leave a year.".encode())
    assert (days(desk), bool(documents.shelf().open_versions)) == ([9 if is_older else 4], is_older)


def test_a_colleagues_word_on_a_version_stands(desk, documents):
    add(documents, edition(None, 9), "study v4.md")
    add(documents, edition(None, 4), "study v2.md", replacing="study v4.md")
    shown = documents.shelf()
    documents.change_version(shown, *shown.open_versions[0], placed="older")
    with pytest.raises(InputError, match="has changed"):
        documents.change_version(shown, *shown.open_versions[0], placed="newest")
    assert days(desk) == [9] and "as an older edition" in told(documents, documents.batch().receipts[-1])


def open_to_employees(desk):
    return [file.name for file in at(desk, Viewer("employee@example.com")).documents.shelf().in_use]


@pytest.mark.parametrize(
    ("name", "hr_only", "still_open"),
    [("study.md", True, []), ("secret.md", True, []), ("study.md", False, ["study.md"]), ("new.md", False, ["new.md"])],
)
def test_a_restored_file_is_held_if_another_has_taken_its_place(desk, documents, name, hr_only, still_open):
    add(documents, edition(None, 9))
    documents.remove(only(documents))
    add(documents, edition(None, 4), name, hr_only=hr_only)
    documents.restore(*documents.removed())
    assert open_to_employees(desk) == still_open and [file.options.like for file in documents.shelf().held] == [name]


@pytest.mark.parametrize(
    ("name", "content"), [("study.md", b"Courses are rewritten."), ("courses.md", edition(None, 4))]
)
def test_a_labelled_file_that_is_removed_and_added_again_is_offered_its_label(desk, documents, name, content):
    add(documents, edition(None, 9))
    documents.change(documents.shelf(), only(documents), label="Lyon")
    documents.remove(only(documents))
    add(documents, content, name)
    assert open_to_employees(desk) == [] and only(documents).options.offered_label == "Lyon"


def test_an_upload_for_hr_only_holds_a_file_that_has_it_as_an_earlier_version(desk, documents):
    secret = b"# Exits\n\nThe Lille depot closes in spring."
    add(documents, secret)
    add(documents, edition(None, 9), replacing="study.md")
    add(documents, secret, "exits.md", hr_only=True)
    assert open_to_employees(desk) == []


def test_a_file_that_is_added_again_for_hr_only_holds_its_copies_and_the_receipt_says_who_sees_it(desk, documents):
    documents.upload([Document("study.md", edition(None, 9)), Document("draft.md", edition(None, 4))]).result()
    add(documents, edition(None, 9), hr_only=True)
    assert open_to_employees(desk) == []
    assert "employees see none" in told(documents, add(documents, edition(2089, 12)))
