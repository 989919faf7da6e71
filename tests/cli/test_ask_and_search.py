import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from agent.desk import Desk
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from cli.main import main
from tests.support.model_server import ModelServer, error
from tests.support.scripted import decision, supporting
from tests.support.web_server import WebServer

LEAVE = "How many days of annual leave do I get?"
COMMAND = [sys.executable, "-m", "cli.main"]


@pytest.fixture(autouse=True)
def documents(home, monkeypatch):
    Path("docs").mkdir()
    Path("docs/leave.md").write_text(
        "# Leave\n\n## Annual leave\n\nStaff get 15 days of annual leave a year.\n\n"
        "## Sick leave\n\nStaff get 30 days of sick leave (ลาป่วย) a year.\n",
        encoding="utf-8",
    )
    monkeypatch.setenv("POLICYDESK_DOCS", "docs")


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        for name, value in server.environ().items():
            monkeypatch.setenv(name, value)
        yield server


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def saved_runs():
    return list(Desk(load_settings()).store.runs(LOCAL_USER))


def test_ask_prints_the_trace_then_the_answer(capsys):
    assert main(["ask", LEAVE]) == 0
    printed = capsys.readouterr().out
    places = [printed.index(part) for part in ("Thought:", "Action:", "Observation:", "Sources", "[1] leave.md")]
    assert places == sorted(places)
    assert "15 days" in printed


def test_ask_prints_json_and_saves_the_run(capsys):
    assert main(["ask", LEAVE, "--json"]) == 0
    [run] = json_lines(capsys.readouterr().out)
    assert run["outcome"] == "answered" and "15 days" in run["answer"]
    assert [saved.id for saved in saved_runs()] == [run["run_id"]]


def test_not_covered_is_no_failure(capsys):
    assert main(["ask", "Are parrots welcome?", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["outcome"] == "not_covered"


def test_a_failed_run_is_still_printed(model, capsys):
    model.replies = [error(404, "model not found")]
    assert main(["ask", LEAVE, "--json"]) == 1
    printed = capsys.readouterr()
    run = json.loads(printed.out)
    assert run["outcome"] == "failed" and run["error"] and run["error"] in printed.err


def test_web_sources_are_labelled_and_text_cannot_drive_the_terminal(model, capsys):
    answer = decision("final_answer", "A \x1b[Jlanguage\x9b\r [1].")
    model.replies = [answer, supporting]
    with WebServer():
        assert main(["ask", "What is Python?", "--web-query", "Python"]) == 0
    printed = capsys.readouterr().out
    assert "(web, not company policy)" in printed and "Sent:        Python" in printed
    assert not set(printed) & set("\x1b\x9b\r")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["ask", " "], "empty"),
        (["search", "x" * 1_000_000], "too long"),
        (["ask", LEAVE, "--docs", "nowhere"], "nowhere"),
        (["ask", LEAVE, "--docs", ""], "give a folder"),
        (["ask"], "QUESTION"),
        (["ask", LEAVE, "--batch", "rows.jsonl"], "not allowed"),
        (["ask", "--batch", "rows.jsonl"], "rows.jsonl cannot be read"),
        (["search", "leave", "--top", "0"], "from 1 to"),
        (["aks"], "invalid choice"),
    ],
)
def test_bad_input_is_named(words, cause, capsys):
    assert main(words) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and not printed.out


def test_a_bad_setting_is_named(monkeypatch, capsys):
    monkeypatch.setenv("POLICYDESK_MAX_STEPS", "many")
    assert main(["ask", LEAVE]) == 2
    assert "POLICYDESK_MAX_STEPS" in capsys.readouterr().err


def test_search_lists_the_best_passages(capsys):
    assert main(["search", "sick leave", "--top", "1", "--json"]) == 0
    [passage] = json.loads(capsys.readouterr().out)["passages"]
    assert passage.keys() == {"file", "heading", "text", "score", "page", "sheet"} and "30 days" in passage["text"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_as_windows_saves_it(encoding, capsys):
    Path("rows.jsonl").write_bytes('{"id": "ก", "question": "sick"}\r\n\r\n{"question": "annual"}'.encode(encoding))
    assert main(["search", "--batch", "rows.jsonl"]) == 0
    first, second = json_lines(capsys.readouterr().out)
    assert (first["id"], second["id"]) == ("ก", 3)
    assert "30 days" in first["passages"][0]["text"]


@pytest.mark.parametrize("bad", ["{oops", "[1]", '{"id": 2}', '{"question": ""}', '{"question": "a", "history": "b"}'])
def test_a_bad_row_does_not_lose_the_others(bad, capsys):
    good = json.dumps({"id": "good", "question": LEAVE})
    Path("rows.jsonl").write_text(f"{good}\n{bad}\n{good}\n")
    assert main(["ask", "--batch", "rows.jsonl"]) == 2
    printed = capsys.readouterr()
    rows = [(row["id"], row["outcome"]) for row in json_lines(printed.out)]
    assert rows == [("good", "answered"), (2, "failed"), ("good", "answered")]
    assert "rows.jsonl, line 2" in printed.err and len(saved_runs()) == 2


def test_history_is_run_first_in_the_same_conversation(capsys):
    Path("rows.jsonl").write_text(json.dumps({"id": 7, "question": "And sick leave?", "history": [LEAVE]}))
    assert main(["ask", "--batch", "rows.jsonl"]) == 0
    [row] = json_lines(capsys.readouterr().out)
    follow_up, earlier = saved_runs()
    assert (row["id"], row["run_id"]) == (7, follow_up.id)
    assert (earlier.question, earlier.conversation_id) == (LEAVE, follow_up.conversation_id)


def test_output_is_utf8_whatever_the_code_page():
    printed = subprocess.check_output([*COMMAND, "search", "sick"], env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert "ลาป่วย" in printed.decode()


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*COMMAND, "ask", LEAVE], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
    assert [run.outcome for run in saved_runs()] == ["interrupted"]


def test_ctrl_c_is_quiet_and_keeps_the_run(monkeypatch, capsys):
    def press_ctrl_c(event):
        raise KeyboardInterrupt

    monkeypatch.setattr("cli.ask.print_event", press_ctrl_c)
    assert main(["ask", LEAVE]) == 130
    assert capsys.readouterr().err == ""
    assert [run.outcome for run in saved_runs()] == ["interrupted"]
