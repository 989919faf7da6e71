import json
from contextlib import closing
from pathlib import Path

import pytest

from agent.records import Run
from agent.store import RunStore
from agent.viewer import LOCAL_USER
from cli.main import main


@pytest.fixture
def saved(home):
    run = Run(question="ลาได้กี่วัน Zoë?", outcome="answered", answer="15 days")
    with closing(RunStore(f"sqlite:///{home / 'runs.db'}")) as store:
        store.add(LOCAL_USER, run)
    return run


@pytest.fixture
def runs(capsys):
    def command(*arguments, status=0):
        assert main(["runs", *arguments]) == status
        return capsys.readouterr()

    return command


def test_list_and_show(saved, runs):
    assert json.loads(runs("list", "--json").out) == json.loads(runs("show", saved.id, "--json").out) == saved.to_json()
    assert saved.id in runs("list").out
    assert "15 days" in "".join(runs("show", saved.id))
    assert "runs list" in runs("show", "missing", status=2).err


def test_an_empty_history(runs):
    assert runs("list", "--json").out == ""
    assert "No runs" in runs("list").err


def test_import_adds_a_run_once_and_carries_on_past_a_bad_file(saved, runs, monkeypatch, tmp_path):
    Path("log.md").write_text(runs("export").out, encoding="utf-16")
    assert "0 added, 1 already" in runs("import", "log.md").err

    monkeypatch.setenv("POLICYDESK_HOME", str(tmp_path / "another"))
    said = runs("import", "missing.md", "*.md", "log.md", status=2).err
    assert "missing.md cannot be read" in said and "1 added" in said and "1 already" in said
    assert json.loads(runs("list", "--json").out) == saved.to_json()
