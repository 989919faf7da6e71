import json

import pytest

from agent.errors import SettingsError
from bench import model
from tests.support.model_server import ModelServer
from tests.support.scripted import answering

QUESTIONS = """question,expected
How many days of annual leave do I get?,15 days
How long is maternity leave?,120 days
Do we offer pet insurance?,
"""


def reply(request):
    """In the loop it knows annual leave alone. Asked plainly, it always says 120 days."""
    if request.messages[0][0] != "system":
        return json.dumps({"answer": "It is 120 days."})
    if "annual leave do I get" in request.messages[1][1]:
        return answering("Full-time employees get 15 days of paid annual leave a year.")
    return answering("", "not_covered")


def test_the_loop_is_counted_beside_quote_mode_and_a_plain_prompt(tmp_path, monkeypatch):
    questions, record = tmp_path / "questions.csv", tmp_path / "replies.jsonl"
    questions.write_text(QUESTIONS)
    with ModelServer(reply) as server:
        for name, value in server.environ().items():
            monkeypatch.setenv(name, value)
        right, _, declined, own_words, calls, _ = model.measure(tmp_path / "bench", None, questions, record)
    assert (right.value, right.baseline) == (1, "quote mode 2, plain prompt 1")
    assert (declined.value, declined.baseline) == (1, "quote mode 1, plain prompt 0")
    assert (own_words.value, calls.value) == (1, 1)
    assert [len(json.loads(line)["replies"]) for line in record.read_text().splitlines()] == [1, 1, 1]


def test_with_no_model_it_says_what_to_set(tmp_path):
    with pytest.raises(SettingsError, match="POLICYDESK_MODEL"):
        list(model.measure(tmp_path, None, None, None))
