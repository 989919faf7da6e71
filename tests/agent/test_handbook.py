from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.errors import SettingsError
from agent.examples import example_questions
from agent.handbook import Handbook
from agent.tools.handbook import handbook_tool
from tests.support.quoting import ask


@pytest.mark.parametrize(
    ("folder", "cause"),
    [("gone", "does not exist"), ("empty", "no Markdown files"), ("blank/a.md", "is a file"), ("blank", "are empty")],
)
def test_an_unusable_folder_names_the_cause_and_the_next_step(tmp_path, folder, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "blank").mkdir()
    (tmp_path / "blank" / "a.md").touch()
    handbook = Handbook(tmp_path / folder)
    with pytest.raises(SettingsError, match=f"{cause}.*POLICYDESK_DOCS"):
        handbook.load()


def test_subfolders_are_read_and_hidden_files_skipped(tmp_path):
    (tmp_path / "hr").mkdir()
    for name in ("hr/LEAVE.MD", ".draft.md", "~$lock.md", "photo.png"):
        (tmp_path / name).write_text("Rest.")
    assert [passage.file for passage in Handbook(tmp_path).passages] == ["hr/LEAVE.MD"]


def test_an_unreadable_file_is_named(tmp_path):
    (tmp_path / "word.md").write_bytes(b"PK\0\0x")
    with pytest.raises(SettingsError, match=r"word\.md cannot be read"):
        Handbook(tmp_path).load()


def test_threads_share_one_index():
    handbook = Handbook()
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: handbook.load(), range(4))
    assert all(index is first for index in others)


def test_the_tool_sums_up_what_it_found():
    tool = handbook_tool(Handbook())
    result = tool.run("sick leave")
    assert result.summary == "5 passages; best: Leave > Sick leave (searched by words only)"
    assert "Sick" in result.findings[0].match.words
    assert tool.run("giraffe").findings == []


def test_examples_come_from_the_handbook_and_are_answered(tmp_path):
    (tmp_path / "a.md").write_text("# Welcome\nHi.\n# 2. Bicycle Loans\nUp to $500.\n# Sick Leave\n9 days.")
    own, sample = Handbook(tmp_path), Handbook()
    assert example_questions(own) == [
        "How much sick leave can I take?",
        "What does the handbook say about bicycle loans?",
    ]
    assert [ask(sample, question).outcome for question in example_questions(sample)] == ["answered"] * 4
