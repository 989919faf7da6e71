import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from agent.desk import Desk
from agent.errors import SettingsError
from agent.handbook.library import NO_DOCUMENTS
from agent.request import Request
from agent.viewer import Viewer
from cli import ask as asking
from cli.main import main
from tests.support.desks import at
from tests.support.insights import LEAVE, QUESTION, RULE, desk_on

ASKER = Viewer("asker@example.com")
FOLDER = Path("policies")
FILE = FOLDER / "leave.md"


@pytest.fixture
def desk():
    desk = desk_on(leave_md=LEAVE)
    assert not warned(desk)
    return desk


def warned(desk, question=QUESTION, **choices):
    run = at(desk, ASKER).ask(Request(question, **choices))
    assert "leave.md" not in run.answer
    return any(part.kind == "note" and part.role == "unavailable" for part in run.parts)


def choose(desk, name="leave.md", **options):
    documents = at(desk).documents
    documents.change(documents.shelf(), documents.shelf().file(name), **options)


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02" * 50], ids=["empty", "damaged"])
def test_a_lost_file_is_noted_until_it_is_mended_also_after_a_restart(desk, content):
    FILE.write_bytes(content)
    assert warned(desk) and warned(desk, "When does the office open?") and not warned(desk, "Thanks!")
    assert warned(Desk(desk.settings))
    assert at(desk).documents.shelf().unavailable() == ["leave.md"]
    FILE.write_text(LEAVE)
    assert not warned(desk)


def test_a_file_that_broke_while_the_app_was_off_is_noted(desk):
    FILE.write_text("")
    assert warned(Desk(desk.settings))


def test_a_file_that_never_was_readable_or_was_deleted_is_no_loss(desk):
    (FOLDER / "scan.pdf").write_bytes(b"not a PDF")
    FILE.unlink()
    assert not warned(desk)
    FILE.write_text("")
    assert not warned(desk)


@pytest.mark.parametrize(
    ("options", "label", "expected"),
    [
        ({"hr_only": True}, "", False),
        ({"searched": False}, "", False),
        ({"label": "Hanoi"}, "Lima", False),
        ({"label": "Hanoi"}, "Hanoi", True),
    ],
)
def test_only_those_who_would_have_searched_it_are_told(desk, options, label, expected):
    (FOLDER / "lima.md").write_text("---\napplies_to: Lima\n---\n# Canteen\nLunch is free.")
    choose(desk, **options)
    FILE.write_text("")
    assert warned(desk, label=label) == expected


def test_a_lost_file_keeps_its_label_on_offer(desk):
    choose(desk, label="Hanoi")
    FILE.write_text("")
    assert at(desk, ASKER).documents.shelf().labels == ["Hanoi"]


def test_a_lost_file_keeps_the_label_of_its_front_matter_after_a_restart(desk):
    FILE.write_text(f"---\napplies_to: Hanoi\n---\n{LEAVE}")
    assert not warned(desk, label="Hanoi")
    FILE.write_text("")
    assert warned(Desk(desk.settings), label="Hanoi")


def test_a_report_and_a_draft_say_it_once(desk):
    FILE.write_text("")
    report = at(desk, ASKER).ask(Request("Office hours and smoking", mode="plan"))
    assert report.answer.count("is unavailable") == 1
    assert "is unavailable" in at(desk).check_draft(RULE).notes[-1]


def refusing(real, name):
    def call(path):
        if Path(path).name == name:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    return call


def test_a_locked_file_comes_back_though_it_has_not_changed(desk, monkeypatch):
    FILE.write_text(LEAVE.replace("15", "140"))
    with monkeypatch.context() as patched:
        patched.setattr(Path, "read_bytes", refusing(Path.read_bytes, "leave.md"))
        assert warned(desk)
    assert "140 days" in at(desk).ask(Request(QUESTION)).answer and not warned(desk)


def test_the_files_of_a_subfolder_that_cannot_be_listed_are_lost(desk, monkeypatch):
    (FOLDER / "time").mkdir()
    FILE.rename(FOLDER / "time" / "leave.md")
    assert not warned(desk)
    monkeypatch.setattr(os, "scandir", refusing(os.scandir, "time"))
    assert warned(desk) and at(desk).documents.shelf().unavailable() == ["time/leave.md"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: shutil.rmtree(FOLDER),
        lambda: [file.unlink() for file in FOLDER.iterdir()],
        lambda: [file.write_text("") for file in FOLDER.iterdir()],
    ],
    ids=["vanished", "emptied", "unreadable"],
)
def test_only_hr_is_given_the_path_of_a_folder_that_cannot_be_used(desk, spoil):
    spoil()
    for use in (lambda session: session.ask(Request(QUESTION)), lambda session: session.check_draft(RULE)):
        with pytest.raises(SettingsError) as refusal:
            use(at(desk, ASKER))
        assert str(refusal.value) == NO_DOCUMENTS
        with pytest.raises(SettingsError, match="policies"):
            use(at(desk))


@pytest.mark.parametrize("command", ["ask", "search"])
def test_a_batch_gives_every_row_a_line_while_the_folder_is_away(desk, command, monkeypatch):
    Path("rows.jsonl").write_text(f"{json.dumps({'question': QUESTION})}\n" * 4)
    lines = []

    def take(line):
        lines.append(line)
        if len(lines) == 1:
            FOLDER.rename("away")
        elif len(lines) == 3:
            Path("away").rename(FOLDER)

    monkeypatch.setattr(asking, "print_json", take)
    assert main([command, "--batch", "rows.jsonl", "--docs", str(FOLDER)]) == 2
    assert [line["id"] for line in lines] == [1, 2, 3, 4]
    assert ["does not exist" in line.get("error", "") for line in lines] == [False, True, True, False]
