"""What real models replied about the sample handbook, as `make bench ARGS="model --record FILE"` saved it."""

import json
from pathlib import Path

import pytest

from agent.insights.evaluation.marks import mark_each
from agent.insights.evaluation.questions import read_cases
from tests.support.desks import ScriptableDesk, at
from tests.support.models import real_models
from tests.support.scripted import ScriptedModel

FILES = sorted((Path(__file__).parent / "recorded").glob("*.jsonl"))
LINES = [line for file in FILES for line in file.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("line", LINES, ids=lambda line: json.loads(line)["question"][:40])
def test_its_replies_lead_to_the_right_result(line):
    desk, replies = ScriptableDesk(real_models(), search_first=True), json.loads(line)["replies"]
    desk.model = ScriptedModel(*replies)
    (mark,) = mark_each(at(desk).ask, read_cases("recorded", line.encode()))
    assert mark.grade == "right", mark.run.answer
    assert len(desk.model.requests) <= len(replies)
