import json

from cli.main import main


def test_text_is_checked_against_the_documents(tmp_path, capsys):
    (docs := tmp_path / "docs").mkdir()
    (docs / "leave.md").write_text("# Leave\n\nEmployees get 15 days of annual leave a year.\n")
    words = ["verify", "Kind regards. You get 25 days of annual leave.", "--docs", str(docs)]
    assert main(words) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("Unsupported:", "“Employees get 15 days", "Skipped:      Kind regards."))
    assert main([*words, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["verdict"], result["skipped"], result["corrected"]) == ("unsupported", ["Kind regards."], "")


def test_a_dated_source_is_printed_as_json(tmp_path, capsys):
    (docs := tmp_path / "docs").mkdir()
    (docs / "leave.md").write_text("# Leave\n\nEffective 1 March 2025\n\nStaff get 15 days of annual leave.\n")
    assert main(["verify", "You get 25 days of annual leave.", "--docs", str(docs), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sources"][0]["effective"] == "2025-03-01"


def test_a_batch_goes_on_after_a_bad_row(tmp_path, capsys):
    rows = [
        {"id": "a", "claim": "Leave is 25 days.", "evidence": "Leave is 15 days."},
        {"id": "b", "claim": "Leave is 15 days."},
        {"id": "c", "claim": "Leave is 15 days.", "evidence": "Leave is 15 days."},
        {"id": "d", "claim": "Thanks!", "evidence": ""},
    ]
    (path := tmp_path / "claims.jsonl").write_text("\n".join([*map(json.dumps, rows), "oops"]), "utf-16")
    assert main(["verify", "--batch", str(path)]) == 2
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["id"], row["verdict"]) for row in results] == [
        ("a", "unsupported"),
        ("b", "unchecked"),
        ("c", "supported"),
        ("d", "unsupported"),
        (5, "unchecked"),
    ]
    assert results[0]["quote"] == "Leave is 15 days." and '"claim"' in results[4]["error"]
