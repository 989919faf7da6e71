import tomllib
from collections import Counter

import pytest

from fitting.clause_questions import FOLDER, Clause, Pair, pairs

CLAUSE = '[[clause]]\ntopic = "parking"\nheading = "Cars"\ntext = "Parking is free."\n'


def conversation(pair):
    return tuple(turn.casefold().rstrip("?. ") for turn in (*pair.history, pair.question))


def test_a_question_takes_its_label_from_its_kind_and_keeps_its_history(tmp_path):
    questions = 'follow_up = ["can I drive in || where do I park || cost?"]\nabsent = ["is it covered"]\n'
    (tmp_path / "site.toml").write_text(CLAUSE + questions, encoding="utf-8")
    clause = Clause("parking", "Cars", "Parking is free.")
    assert list(pairs(tmp_path)) == [
        Pair(("can I drive in", "where do I park"), "cost?", clause, True, "follow_up"),
        Pair((), "is it covered", clause, False, "absent"),
    ]


def test_a_misspelt_kind_is_refused(tmp_path):
    (tmp_path / "site.toml").write_text(CLAUSE + 'idom = ["is it on the house"]\n', encoding="utf-8")
    with pytest.raises(ValueError, match=r"site\.toml: 'Cars' .* 'idom'"):
        list(pairs(tmp_path))


def test_every_clause_loads_with_questions_of_both_labels():
    written = sum(len(tomllib.loads(path.read_text(encoding="utf-8"))["clause"]) for path in FOLDER.glob("*.toml"))
    assert len({(pair.clause, pair.answers) for pair in pairs()}) == 2 * written > 0


def test_follow_ups_and_nothing_else_have_a_history():
    assert [pair for pair in pairs() if bool(pair.history) != pair.kind.startswith("follow_up")] == []


def test_no_question_is_twice_on_one_clause():
    counts = Counter((pair.clause, conversation(pair)) for pair in pairs())
    assert [key for key, count in counts.items() if count > 1] == []
