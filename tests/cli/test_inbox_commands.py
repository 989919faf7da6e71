import json

import pytest

from cli.main import main
from tests.support.mail_server import MailServer

PETS = "Do we offer pet insurance?"


@pytest.fixture
def command(capsys):
    def command(*words, status=0):
        assert main(words) == status
        out, command.said = capsys.readouterr()
        return [json.loads(line) for line in out.splitlines()] if "--json" in words else out.strip()

    return command


def test_from_no_answer_to_an_approved_one(command):
    (run,) = command("ask", PETS, "--json")
    assert (run["approved"], run["replies"]) == (None, [])
    item_id = command("inbox", "send", run["run_id"], "--note", "For a cat.")
    wanted = {"id": item_id, "run_id": run["run_id"], "question": PETS, "note": "For a cat.", "status": "open"}
    assert wanted.items() <= command("inbox", "list", "--json")[0].items()
    assert [each["kind"] for each in command("digest", "--json")[0]["to_do"]] == ["inbox", "no_policy"]

    command("inbox", "reply", item_id, "Not yet.")
    (reply,) = command("runs", "show", run["run_id"], "--json")[0]["replies"]
    assert reply.keys() == {"text", "at"} and "Not yet." in command("runs", "show", run["run_id"])
    answer_id = command("answers", "add", PETS, "Not yet.")
    assert command("ask", PETS, "--json")[0]["approved"] == answer_id and "Approved by HR on" in command("ask", PETS)
    assert [(each["id"], each["status"]) for each in command("answers", "list", "--json")] == [(answer_id, "in_use")]
    assert command("digest").endswith("To do\n- 2 random answers are waiting for the weekly check.")
    command("answers", "remove", answer_id)
    assert command("answers", "list") == ""


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("inbox", "send", "nothing"), "no such run"),
        (("inbox", "reply", "nothing", "Hello."), "no such question"),
        (("answers", "remove", "nothing"), "no such approved answer"),
        (("answers", "import", "nothing.csv"), "cannot be read"),
        (("answers", "add", "\udcff", "Soon."), "empty"),
        (("digest", "--days", "0"), "whole number"),
        (("digest", "--mail"), "POLICYDESK_SMTP_URL"),
    ],
)
def test_bad_input_names_its_cause(command, words, cause):
    command(*words, status=2)
    assert cause in command.said


def test_the_digest_is_mailed_without_anyones_words(command, monkeypatch):
    for question in (PETS, "How long is maternity leave, please?", "My manager keeps harassing me."):
        command("ask", question)
    printed = command("digest")
    assert PETS in printed and "Leave > Maternity leave: 1" in printed and "harassing" not in printed
    with MailServer() as server:
        monkeypatch.setenv("POLICYDESK_SMTP_URL", server.url)
        monkeypatch.setenv("POLICYDESK_HR_EMAILS", "hr@example.com")
        command("digest", "--mail")
    body = server.mails[0].get_content()
    assert "Maternity leave: 1" in body and "No answer was found" in body and "insurance" not in body
