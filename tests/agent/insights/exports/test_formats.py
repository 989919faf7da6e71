import csv
import json
from io import StringIO

import pytest

from agent.insights.exports import export_runs
from agent.insights.exports.formats import MAX_CELL
from agent.records import Run


def csv_row(run):
    content = "".join(export_runs([run], "csv")).encode()
    assert content.startswith(b"\xef\xbb\xbf")
    (row,) = csv.DictReader(StringIO(content.decode("utf-8-sig"), newline=""))
    return row


def test_json_is_one_readable_line_a_run():
    runs = [Run(question="ลา\n年假\u2028Zoë"), Run(question="b")]
    text = "".join(export_runs(runs, "json"))
    assert [json.loads(line) for line in text.splitlines()] == [run.to_json() for run in runs]
    assert "年假" in text


def test_csv_keeps_text():
    question = 'ลา, "年假"\nZoë 1+1=2'
    row = csv_row(Run(question=question, ms=12.4))
    assert (row["question"], row["rating"], row["ms"]) == (question, "", "12")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " \n=1", "＝1+1"])
def test_csv_cells_are_never_formulas(text):
    row = csv_row(Run(question=text, answer=text, comment=text))
    assert row["question"] == row["answer"] == row["comment"] == "'" + text


def test_a_cell_too_long_for_excel_says_that_it_was_cut():
    answer = csv_row(Run(question="q", answer="a" * 40_000))["answer"]
    assert len(answer) == MAX_CELL and answer.endswith("[cut short]")


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_json_array_is_one_document(count):
    runs = [Run(question=f"ลา\n{number}") for number in range(count)]
    assert json.loads("".join(export_runs(runs, "json_array"))) == [run.to_json() for run in runs]
    lines, array = ("".join(export_runs(runs, format, [{"pin": "a"}])) for format in ("json", "json_array"))
    assert json.loads(array) == [json.loads(line) for line in lines.splitlines()]
