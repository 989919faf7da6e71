"""What a strong model replied about the sample handbook, in the form that `make bench ARGS="model --record"` saves."""

import json
import re
from pathlib import Path

import pytest

from agent.insights.evaluation import mark_each, read_cases
from tests.support.desks import ScriptableDesk, at
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel

FILES = sorted((Path(__file__).parent / "recorded").glob("*.jsonl"))
LINES = [line for file in FILES for line in file.read_text(encoding="utf-8").splitlines()]


class Replaying(ScriptedModel):
    """Search may rank the sections in another order here, so each citation follows its heading."""

    def __init__(self, replies, headings):
        super().__init__(*replies)
        self.headings = headings

    def complete(self, messages, schema, watch=None):
        sent = "\n".join(message.content for message in messages)
        numbers = {heading: n for n, heading in re.findall(r"^(\[\d+\]) Handbook: .* \| (.*)$", sent, re.M)}
        completion = super().complete(messages, schema)
        call = completion.calls[0]
        call.reply = re.sub(
            r"\[(\d+)\]", lambda cited: numbers.get(self.headings[int(cited[1]) - 1], cited[0]), call.reply
        )
        return completion


@pytest.mark.parametrize("line", LINES, ids=lambda line: ascii(json.loads(line)["question"][:30]))
def test_its_replies_pass_the_check_at_once_and_lead_to_the_right_result(line):
    desk, recorded = ScriptableDesk(real_models(), trust_model=True, web=False), json.loads(line)
    desk.model = Replaying(recorded["replies"], recorded["sources"])
    (mark,) = mark_each(at(desk).ask, read_cases("recorded", line.encode()))
    assert mark.grade == "right", mark.run.answer
    assert (len(desk.model.requests), mark.run.corrections) == (len(recorded["replies"]), 0)
    assert not mark.run.is_quoted
