"""Marks, labels and the order of editions hold wherever the documents come from."""

import os
import shutil
from datetime import date

import pytest

from agent.desk import Desk
from agent.errors import InputError
from agent.settings import load_settings
from agent.store import ChosenDates
from agent.viewer import LOCAL_USER, Viewer
from rag.documents import Document
from tests.support.desks import at
from tests.support.webdav import needs_rclone

EMPLOYEE = Viewer("mira@example.com")
BONUS = "# Bonus pool\n\nThe board sets aside 410,000 euros for partners. It is paid in March, after the audit.\n"
EDITED = BONUS.replace("410", "455") + "\nAsk the chair before you mention it.\n"
CANTEEN = "# Canteen\n\nLunch is served from noon, and soup is free.\n"
FERRY = "# Ferry pass\n\nStaff on the island get a ferry pass worth 62 euros each month from the harbour desk.\n"


class Source:
    """A folder that is read, or one that is synced."""

    def __init__(self, folder, is_synced=True, **environment):
        self.folder, self.is_synced = folder, is_synced
        folder.mkdir()
        environment["POLICYDESK_SYNC_FROM" if is_synced else "POLICYDESK_DOCS"] = str(folder)
        self.desk = Desk(load_settings(os.environ | environment))
        self.documents = at(self.desk).documents

    def put(self, **texts):
        """None deletes a file."""
        for stem, text in texts.items():
            path = self.folder / f"{stem}.md"
            path.write_text(text, "utf-8") if text else path.unlink()
        if self.is_synced:
            assert not at(self.desk).sync.run().error
        return self.documents.shelf()

    def mark(self, name, **options):
        shelf = self.documents.shelf()
        self.documents.change(shelf, shelf.file(name), **options)

    def open(self):
        return {file.name: file.options.label for file in at(self.desk, EMPLOYEE).documents.shelf().in_use}

    def text_on(self, year):
        return " ".join(p.text for p in self.desk.library.passages_in_force(self.documents.shelf(), date(year, 6, 1)))


@pytest.fixture(params=["folder", pytest.param("sync", marks=needs_rclone)])
def source(request, tmp_path, database_url):
    source = Source(tmp_path / "source", request.param == "sync", POLICYDESK_DATABASE_URL=database_url)
    source.put(bonus=BONUS, canteen=CANTEEN, ferry=FERRY)
    yield source
    source.desk.store.close()


def test_marks_and_citations_follow_a_rename(source):
    cited = source.documents.shelf().file("ferry.md")
    source.mark("bonus.md", hr_only=True)
    source.mark("ferry.md", label="Texel")
    shelf = source.put(bonus=None, ferry=None, pool=BONUS, boat=FERRY)
    assert source.open() == {"boat.md": "Texel", "canteen.md": ""} and not shelf.held
    assert at(source.desk, EMPLOYEE).documents.original(cited) == cited_bytes(source, "boat.md")


def cited_bytes(source, name):
    return (source.folder / name).read_bytes()


@pytest.mark.parametrize(
    "steps",
    [
        [{"copy": EDITED}],
        [{"bonus": None}, {"copy": EDITED}],
        [{"bonus": None, "copy": "# Rewritten\n\nPartners share what is left over.\n"}],
        [{"canteen": EDITED}],
    ],
)
def test_a_file_that_may_be_an_hr_only_one_is_held_until_hr_opens_it(source, steps):
    source.mark("bonus.md", hr_only=True)
    for step in steps:
        shelf = source.put(**step)
    [held] = shelf.held
    assert held.options.like == "bonus.md" and held.name not in source.open()
    source.documents.release(shelf, [held], hr_only=False)
    source.put(**{held.name.removesuffix(".md"): cited_bytes(source, held.name).decode() + "\nOne more line.\n"})
    assert held.name in source.open()


def test_an_unlike_file_is_not_held(source):
    source.mark("bonus.md", hr_only=True)
    source.mark("ferry.md", label="Texel")
    assert not source.put(lockers="# Lockers\n\nEach locker has its own code, which reception resets.\n").held


@pytest.mark.parametrize("first", [{"ferry": None}, {}])
def test_a_label_is_offered_to_a_file_that_was_moved_and_edited(source, first):
    source.mark("ferry.md", label="Texel")
    source.put(**first)
    shelf = source.put(boat=FERRY.replace("62", "70"))
    assert "boat.md" not in source.open() and shelf.file("boat.md").options.offered_label == "Texel"
    source.documents.release(shelf, shelf.held, False, "Texel")
    assert source.open()["boat.md"] == "Texel"


def test_a_cited_source_is_closed_by_a_later_mark_under_any_name_and_after_removal(source):
    bonus, ferry = (source.documents.shelf().file(name) for name in ("bonus.md", "ferry.md"))
    source.put(bonus=EDITED)
    source.put(bonus=None, pool=EDITED)
    assert source.desk.library.may_see(EMPLOYEE)(bonus.name, bonus.id)
    source.mark("pool.md", hr_only=True)
    for change in ({}, {"pool": None, "ferry": None}):
        source.put(**change)
        may_see = source.desk.library.may_see(EMPLOYEE)
        assert not may_see(bonus.name, bonus.id) and not may_see(bonus.name, "") and may_see(ferry.name, ferry.id)
    assert source.desk.library.may_see(LOCAL_USER)(bonus.name, bonus.id)


def test_marks_follow_a_folder_that_is_moved(tmp_path):
    source = Source(tmp_path / "here", is_synced=False)
    source.put(bonus=BONUS, canteen=CANTEEN)
    source.mark("bonus.md", hr_only=True)
    moved = Desk(load_settings(docs=shutil.move(source.folder, tmp_path / "there")))
    assert [file.name for file in at(moved, EMPLOYEE).documents.shelf().files] == ["canteen.md"]


def test_an_upload_like_a_removed_hr_only_one_is_held():
    desk = Desk(load_settings())
    documents = at(desk).documents
    documents.upload([Document("bonus.md", BONUS.encode())], hr_only=True).result()
    [file] = documents.shelf().files
    documents.remove(file)
    documents.upload([Document("pool.md", EDITED.encode())]).result()
    assert documents.shelf().held and not desk.library.may_see(EMPLOYEE)(file.name, file.id)


def test_offices_are_one_list_however_they_are_typed(source):
    for name, label in [("bonus.md", "Ghent office"), ("canteen.md", "ghent and Porto"), ("ferry.md", "Ghent")]:
        source.mark(name, label=label)
    shelf = source.documents.shelf()
    assert shelf.choices == ["Ghent", "Porto"] and shelf.label_named("Ghent Office") == "Ghent"
    source.documents.set_offices(shelf, [shelf.file("bonus.md")], ["porto office", "Research and Development"])
    assert source.open()["bonus.md"] == "Porto, Research and Development"


def edition(dated, euros):
    return f"# Ferry pass\n\n{dated}\n\nThe ferry pass is worth {euros} euros a month.\n"


@needs_rclone
@pytest.mark.parametrize("dated", ["Effective 1 January 2019", "Issued: 4 May 2019"])
def test_an_older_edition_that_is_synced_by_mistake_changes_no_answer(tmp_path, dated):
    source, right = Source(tmp_path / "source"), edition("Effective 1 January 2024", 60)
    source.put(ferry=edition("Effective 1 January 2022", 50))
    source.put(ferry=right)
    for text in (edition(dated, 30), right):
        shelf = source.put(ferry=text)
        assert ["50" in source.text_on(2023), "60" in source.text_on(2025), "60" in source.text_on(2090)] == [True] * 3
        assert "30" not in source.text_on(2023) + source.text_on(2090)
        assert len(shelf.files[0].versions) == 3 and (shelf.open_versions or text == right)


@needs_rclone
def test_with_sign_in_synced_files_are_held_until_hr_says_otherwise(tmp_path):
    source = Source(tmp_path / "source", POLICYDESK_BEHIND_PROXY="on", POLICYDESK_HR_EMAILS="hr@example.com")
    shelf = source.put(canteen=CANTEEN, ferry=FERRY)
    assert source.open() == {}
    source.documents.release(shelf, shelf.held, hr_only=False)
    at(source.desk).sync.hold_new_files(False)
    source.put(bonus=BONUS)
    assert len(source.open()) == 3


def test_a_copy_that_was_there_before_the_mark_is_held_once(source):
    source.put(draft=EDITED)
    source.mark("bonus.md", hr_only=True)
    shelf = source.documents.shelf()
    assert [(file.name, file.options.like) for file in shelf.held] == [("draft.md", "bonus.md")]
    source.documents.release(shelf, shelf.held, hr_only=False)
    source.mark("bonus.md", hr_only=True)
    assert set(source.open()) == {"canteen.md", "draft.md", "ferry.md"}


def test_a_mark_reaches_the_upload_that_a_folder_took_over_from(tmp_path):
    uploads = Desk(load_settings())
    at(uploads).documents.upload([Document("bonus.md", BONUS.encode()), Document("soup.md", CANTEEN.encode())]).result()
    at(uploads).documents.shelf()
    source = Source(tmp_path / "source", is_synced=False)
    source.put(pool=EDITED)
    source.mark("pool.md", hr_only=True)
    assert [file.name for file in at(uploads, EMPLOYEE).documents.shelf().files] == ["soup.md"]


def test_a_draft_that_never_was_open_leaves_the_edition_in_use_open(tmp_path):
    source = Source(tmp_path / "source", is_synced=False)
    source.put(bonus=BONUS, canteen=CANTEEN)
    source.mark("canteen.md", hr_only=True)
    shelf = source.put(draft=f"{CANTEEN}\n{EDITED}")
    source.documents.release(shelf, shelf.held, hr_only=True)
    assert set(source.open()) == {"bonus.md"}


def test_a_labelled_file_that_is_saved_over_another_is_held_but_one_that_is_merged_in_is_not(source):
    source.mark("ferry.md", label="Skye")
    shelf = source.put(ferry=None, canteen=FERRY.replace("62", "70"), bonus=f"{BONUS}\n{FERRY}")
    assert [(file.name, file.options.offered_label) for file in shelf.held] == [("canteen.md", "Skye")]


@pytest.mark.parametrize("dated", ["Effective 03/04/2089", "Valid until 03/04/2019"])
def test_a_rule_that_is_out_of_force_however_its_date_is_read_does_not_answer_and_hr_is_asked(tmp_path, dated):
    source = Source(tmp_path / "source", is_synced=False)
    shelf = source.put(canteen=CANTEEN, ferry=FERRY.replace("\n\n", f"\n\n{dated}\n\n"))
    assert "62 euros" not in source.text_on(2040) and [file.name for file in shelf.open_dates] == ["ferry.md"]
    source.mark("ferry.md", dates=(ChosenDates(effective=date(2030, 4, 3)),))
    assert "62 euros" in source.text_on(2040) and not source.documents.shelf().open_questions


def test_a_page_that_is_out_of_date_undoes_no_colleagues_choice(tmp_path):
    source = Source(tmp_path / "source", is_synced=False)
    source.put(bonus=BONUS, ferry=FERRY)
    source.mark("bonus.md", hr_only=True)
    documents, shown = source.documents, source.put(draft=EDITED)
    for _ in range(2):
        documents.release(shown, shown.held, hr_only=True)
        documents.set_offices(shown, [shown.file("ferry.md")], ["Skye"])
    with pytest.raises(InputError, match="has changed"):
        documents.release(shown, shown.held, hr_only=False)
    with pytest.raises(InputError, match="has changed"):
        documents.set_offices(shown, [shown.file("ferry.md")], ["Mull"])
    assert source.open() == {"ferry.md": "Skye"}
