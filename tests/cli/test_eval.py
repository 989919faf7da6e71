import json

from cli.main import main

LIST = """question,expected
How long is maternity leave?,120 days
How long is maternity leave?,20 days
Zebra crossing?,stripes
Zebra crossing?,
How long is maternity leave?,
"""


def test_eval_prints_each_verdict_and_saves_no_run(tmp_path, capsys):
    (tmp_path / "list.csv").write_text(LIST)
    assert main(["eval", "list.csv"]) == 0
    printed = capsys.readouterr().out
    assert "With an expected fact (3): 1 right, 1 wrong, 1 declined" in printed
    assert "To be declined (2): 1 declined, 1 wrongly answered" in printed
    assert "Expected: 20 days" in printed

    assert main(["eval", "list.csv", "--json"]) == 0
    verdicts = [json.loads(line)["verdict"] for line in capsys.readouterr().out.splitlines()]
    assert verdicts == ["right", "wrong", "declined", "right", "wrong"]

    main(["runs", "list", "--json"])
    assert "maternity" not in capsys.readouterr().out


def test_a_missing_list_is_a_usage_error(capsys):
    assert main(["eval", "nowhere.csv"]) == 2
    assert "nowhere.csv cannot be read" in capsys.readouterr().err
