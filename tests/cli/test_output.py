import csv
import io
import json
import os
import sys
from pathlib import Path

import pytest

from agent.desk import Desk
from agent.insights.exports import FORMATS, export_runs, read_log
from agent.records import Run, Source, Step
from agent.settings import load_settings
from agent.store import EvalQuestion
from agent.viewer import LOCAL_USER, Viewer
from cli.main import main

ASKER = Viewer("asker@example.com")
NAME = "meals\nFORGED.md"


@pytest.fixture
def store():
    store = Desk(load_settings()).store
    run = Run(
        question="Leave?\x1b[2J\x9b1m\u202e",
        outcome="answered",
        answer="15 days [1].",
        steps=[Step(thought="Look.", action="search_context", input="leave", observation=f"[1] {NAME}")],
        sources=[Source(n=1, file=NAME, text="15 days", cited=True)],
    )
    store.add(ASKER, run)
    return store


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("command", [["runs", "export"], ["person", "export", ASKER.id]])
def test_an_export_cannot_drive_a_terminal(store, capsys, monkeypatch, command, format):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main([*command, "--format", format]) == 0
    printed = capsys.readouterr().out
    assert "FORGED" in printed and not any(code in printed for code in ("\x1b", "\x9b", "\u202e", "\nFORGED"))


@pytest.mark.parametrize("format", FORMATS)
def test_a_redirected_export_is_exact(store, capsysbinary, format):
    assert main(["runs", "export", "--format", format]) == 0
    assert capsysbinary.readouterr().out == "".join(export_runs(store.runs(LOCAL_USER), format)).encode()


def test_a_persons_export_holds_what_else_is_kept_and_still_reads_as_runs(store, capsys):
    def exported(format):
        assert main(["person", "export", ASKER.id, "--format", format]) == 0
        printed = capsys.readouterr().out
        assert "Gym fees?" in printed
        return printed

    [run] = store.runs(ASKER)
    store.reviews.save_eval_question(LOCAL_USER, EvalQuestion("Gym fees?\n# Step 1/5", ""), from_run=run.id)
    assert json.loads(exported("json"))["question"] == run.question
    assert [each.question for each in read_log(exported("md").encode(), "log")] == [run.question]
    assert next(csv.DictReader(io.StringIO(exported("csv"))))["question"] == run.question
    store.delete(ASKER, [run.id])
    assert all(map(exported, FORMATS))


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no line break in a name")
def test_a_line_break_in_a_files_name_starts_no_line(capsys, monkeypatch):
    Path("policies").mkdir()
    Path("policies", NAME).write_text("The meal allowance is 30 euros a day.")
    Path("policies", "broken\nFORGED.pdf").write_text("Not a PDF")
    monkeypatch.setenv("POLICYDESK_DOCS", "policies")

    def check(*words):
        main(words)
        printed = "".join(capsys.readouterr())
        assert "FORGED" in printed and not any(line.strip().startswith("FORGED") for line in printed.splitlines())

    check("docs")
    check("search", "meal allowance")
    check("ask", "What is the meal allowance?")
    check("verify", "The meal allowance is 30 euros a day.")
    check("runs", "show", Desk(load_settings()).store.page(LOCAL_USER)[0].id)
    check("runs", "import", "no\nFORGED.md")
    check("eval", "no\nFORGED.csv")
    check("backup", "copy\nFORGED.db")
    Path("policies", NAME).write_text("The meal allowance is 45 euros a day.")
    check("runs", "stale")
