import io
import json
import os
import zipfile

import pytest

import rag.readers
from agent.desk import Desk
from agent.errors import InputError, SettingsError
from agent.handbook.files import Readings, read_file
from agent.handbook.sources import Entry
from agent.handbook.uploads import safe_name, upload
from agent.request import Request
from agent.settings import load_settings
from agent.store.document_store import UPLOADS, FileOptions
from agent.viewer import LOCAL_USER
from cli.main import main
from rag.documents import Document
from tests.support.desks import at

LEAVE = "How many days of annual leave do I get?"


def leave(days):
    return f"# Annual leave\n\nYou get {days} days of annual leave a year.\n".encode()


def add(desk, name, content, **options):
    return list(upload(desk.library, LOCAL_USER, Document(name, content), **options))


def names(desk):
    return [file.name for file in desk.library.shelf(LOCAL_USER).files]


@pytest.fixture
def desk():
    return Desk(load_settings())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "policies").mkdir()
    (tmp_path / "policies" / "leave.md").write_bytes(leave(12))
    return tmp_path / "policies"


@pytest.mark.parametrize(
    ("docs", "cause"),
    [("gone", "does not exist"), ("empty", "no documents"), ("blank/a.md", "is a file"), ("blank", "a.md: .*empty")],
)
def test_an_unusable_folder_names_the_cause(tmp_path, docs, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "blank").mkdir()
    (tmp_path / "blank" / "a.md").touch()
    with pytest.raises(SettingsError, match=cause):
        at(Desk(load_settings(docs=tmp_path / docs))).ask(Request(LEAVE))


def test_subfolders_are_read_lock_files_skipped_and_a_bad_file_spoils_nothing(folder, capsys):
    (folder / "hr").mkdir()
    for name in ("hr/HOURS.TXT", ".draft.md", "~$lock.docx", "photo.png"):
        (folder / name).write_text("Work starts at nine.")
    (folder / "cut.docx").write_bytes(b"PK\x03\x04 cut short")
    assert main(["docs", "--docs", str(folder), "--json"]) == 0
    report = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["file"], row["status"], row["passages"]) for row in report] == [
        ("cut.docx", "unreadable", 0),
        ("hr/HOURS.TXT", "ok", 1),
        ("leave.md", "ok", 1),
    ]
    assert main(["ask", LEAVE, "--docs", str(folder)]) == 0
    printed = capsys.readouterr()
    assert "12 days" in printed.out and "cut.docx is not in use" in printed.err


def test_a_change_in_the_folder_reaches_the_next_question_and_old_runs_keep_their_text(folder):
    desk = Desk(load_settings(docs=folder))
    first = at(desk).ask(Request(LEAVE))
    before = (folder / "leave.md").stat()
    (folder / "leave.md").write_bytes(leave(14))
    os.utime(folder / "leave.md", ns=(before.st_atime_ns, before.st_mtime_ns + 1000))
    assert "14 days" in at(desk).ask(Request(LEAVE)).answer
    (folder / "hours.md").write_text("# Hours\n\nWork starts at nine.")
    (folder / "leave.md").unlink()
    assert [passage.file for passage in at(desk).documents.handbook().passages] == ["hours.md"]
    assert "12 days" in desk.store.get(LOCAL_USER, first.id).sources[0].text


def test_only_a_changed_file_is_read_again_and_a_slow_one_not_even_after_a_restart(folder, monkeypatch, home):
    read, real = [], rag.readers.read_document
    monkeypatch.setattr("rag.readers.read_document", lambda document: read.append(document.name) or real(document))
    monkeypatch.setattr("agent.handbook.files.WORTH_KEEPING_SECONDS", -1)
    names(Desk(load_settings(docs=folder)))
    (folder / "more.md").write_bytes(leave(3))
    desk = Desk(load_settings(docs=folder))
    assert names(desk) == read == ["leave.md", "more.md"]
    (folder / "more.md").unlink()
    names(desk)
    kept = {path.name.partition("-")[0] for path in (home / "index" / "readings").iterdir()}
    assert kept == {file.id for file in at(desk).documents.shelf().files}


@pytest.mark.parametrize("name", ["travel.md", "caf\udce9.md"])
def test_a_restart_finds_the_same_passages_dates_and_replacements_without_working_them_out(tmp_path, monkeypatch, name):
    text = "# Travel\nEffective 1 March 2024.\n\nThis policy replaces the Trips Policy 2020.\n\n"
    text += "| Grade | Days |\n|---|---|\n| A | 2 |"
    monkeypatch.setattr("agent.handbook.files.WORTH_KEEPING_SECONDS", -1)
    readings, entry = Readings(tmp_path), Entry(name, (), text.encode)
    first = read_file(entry, readings)
    assert first.stated and first.replacements and first.passages[-1].rows
    assert read_file(Entry("other.md", (), text.encode), readings).passages[0].file == "other.md"
    if name.isascii():  # JSON cannot hold the other, so that one is worked out again
        monkeypatch.setattr("agent.handbook.files.split_passages", None)
    assert vars(read_file(entry, readings)) == vars(first)


def test_a_folder_is_never_written_to(folder):
    with pytest.raises(InputError, match="only read"):
        add(Desk(load_settings(docs=folder)), "new.md", leave(1))


def test_the_first_readable_upload_takes_the_samples_place(desk):
    assert not add(desk, "empty.md", b"")[0].saved and desk.library.shelf(LOCAL_USER).is_sample
    add(desk, "leave.md", leave(12))
    assert names(Desk(load_settings())) == ["leave.md"]
    desk.library.store.remove(LOCAL_USER, {"leave.md": None})
    assert desk.library.shelf(LOCAL_USER).is_sample


def test_a_failed_replacement_leaves_the_old_version_and_a_good_one_keeps_the_label(desk):
    add(desk, "leave.md", leave(12))
    desk.library.store.change_options(LOCAL_USER, UPLOADS, {"leave.md": {"label": "Bangkok office"}})
    assert "old version stays" in add(desk, "leave.docx", b"PK\x03\x04", replacing="leave.md")[0].message
    assert "12 days" in at(desk).ask(Request(LEAVE)).answer
    add(desk, "leave-2.md", leave(14), replacing="leave.md")
    assert names(desk) == ["leave-2.md"]
    assert at(desk).ask(Request(LEAVE)).sources[0].label == "Bangkok office"


def test_a_zip_adds_what_it_can_under_plain_names(desk):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("hr/leave.md", leave(12))
        archive.writestr("hr/empty.md", b"")
    assert [(receipt.name, receipt.saved) for receipt in add(desk, "All.ZIP", packed.getvalue())] == [
        ("hr/leave.md", True),
        ("hr/empty.md", False),
    ]


@pytest.mark.parametrize("name", ["../../leave.md", "/leave.md", "C:\\..\\leave.md", "lea\0ve.md"])
def test_an_uploaded_name_is_made_plain(name):
    assert safe_name(name) == "leave.md"


def test_labels_filter_and_a_file_can_be_left_out(desk):
    chosen = {
        "a.md": FileOptions(label="Bangkok"),
        "b.md": FileOptions(label="Phuket"),
        "c.md": FileOptions(),
        "d.md": FileOptions(searched=False),
    }
    for days, (name, options) in enumerate(chosen.items(), 10):
        add(desk, name, leave(days))
        desk.library.store.change_options(LOCAL_USER, UPLOADS, {name: dict(options)})
    assert {source.file for source in at(desk).ask(Request(LEAVE, label="Phuket")).sources} == {"b.md", "c.md"}
    assert at(desk).documents.handbook().search("annual leave in Phuket")[0].passage.file == "b.md"
