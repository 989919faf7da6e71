"""A program that was written for 42bcc01 keeps working."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer, error
from tests.support.scripted import decision
from tests.support.servers import ROOT

PROGRAM = Path(__file__).parent / "42bcc01" / "program.py"
# The program's questions to a chat model, each with the model's replies.
REPLIES = {
    "What are 12 ACME shares worth?": [
        decision("share_price", "NOPE"),
        decision("share_price", "ACME"),
        decision("calculate", "185.50 * 12"),
        decision("final_answer", "12 ACME shares are worth 2226."),
    ],
    "When is my notice over?": [
        decision("search_context", "annual leave"),
        decision("last_day", '{"given": "2024-03-01", "days": 30}'),
        decision("offices", "none"),
        decision("payroll", "me"),
        decision("not_covered", "The handbook does not say."),
    ],
    "What does parking cost?": [
        decision("intranet", "parking"),
        decision("final_answer", "Parking costs $9 a day [1]."),
        decision("final_answer", "Parking costs $4 a day [1]."),
    ],
    "Who signs my contract?": [error(400, "The stand-in refuses.")],
}


def by_question():
    """A call that is not for a step, such as one to check a claim, uses up no reply."""
    waiting = {question: list(replies) for question, replies in REPLIES.items()}

    def reply(request):
        prompt = "\n".join(text for _, text in request.messages)
        if "share_price" not in prompt:
            return "{}"
        replies = next(replies for question, replies in waiting.items() if question in prompt)
        return replies.pop(0) if replies[1:] else replies[0]

    return reply


@pytest.mark.parametrize("provider", ["gemini", "openai"])
def test_a_program_that_uses_every_public_name(home, provider):
    """It sends its own documents to the model with nobody at the keyboard, and that consent is not saved."""
    with ModelServer(by_question()) as server:
        settings = server.environ(provider) | {"POLICYDESK_WEB": "off", "POLICYDESK_SEARCH_FIRST": "off"}
        ended = subprocess.run(
            [sys.executable, PROGRAM, settings["POLICYDESK_MODEL"]],
            env=os.environ | settings | {"PYTHONPATH": str(ROOT)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
    assert (ended.returncode, ended.stdout) == (0, "Done.\n"), ended.stderr
    assert {request.provider for request in server.requests} == {provider}
    assert any("15 days of annual leave" in str(request.messages) for request in server.requests)
    assert (home / "runs.db").exists() and not (home / "settings.json").exists()
