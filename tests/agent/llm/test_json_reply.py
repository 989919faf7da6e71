"""Decisions, plans and verdicts are found in a reply alike."""

import json

import pytest

from agent.answering.chat import read_decision
from agent.checking.judges import _entries
from agent.llm.json_reply import objects_in, thinking_in
from agent.reports.plan import _proposal


def reply(text):
    fields = {"Action": "calculate", "Input": text, "Topics": [text], "Claim": 1, "Verdict": "supported", "Quote": text}
    return json.dumps(fields)


@pytest.mark.parametrize("text", ["pay", "the </think> tag"])
@pytest.mark.parametrize(
    "wrapped",
    [
        "RIGHT",
        "Here:\n```json\nRIGHT\n```",
        "<think>WRONG</think>RIGHT",
        "<thinking>WRONG</thinking>RIGHT",
        "WRONG\n</think>\nRIGHT",
        "<think>Hmm</think>\n<think>WRONG</think>RIGHT",
    ],
)
def test_the_json_is_found_after_thinking_and_among_prose(wrapped, text):
    written = wrapped.replace("RIGHT", reply(text)).replace("WRONG", reply("wrong"))
    assert read_decision(written).input == _proposal(written, None).input == _entries(written, 1)[1]["quote"] == text


@pytest.mark.parametrize(
    ("written", "thinking"),
    [
        ("<think>\nOne</think><thinking>Two</thinking>{}", "One\n\nTwo"),
        ("<thinking>So far", "So far"),
        ("Opened by the template</think>{}", "Opened by the template"),
        (reply("the </think> tag"), ""),
    ],
)
def test_thinking_is_read_closed_or_open(written, thinking):
    assert thinking_in(written) == thinking


@pytest.mark.parametrize("tag", ["<think>", "<thinking>"])
def test_thinking_that_never_ends_gives_nothing(tag):
    written = f"{tag}{reply('wrong')}"
    assert read_decision(written).mistake and not _proposal(written, None) and not _entries(written, 1)


def test_a_number_keeps_its_spelling_and_is_no_task():
    assert read_decision('{"action": "calculate", "input": 1.50}').input == "1.50"
    assert _proposal('{"topics": [1, "Leave"]}', None).input == "Leave"


def test_a_reply_cut_short_still_has_its_whole_objects():
    text = '[{"a": "b"}, {"a": "c'
    assert list(objects_in(text)) == [(1, {"a": "b"}), (13, '{"a": "c')]


def test_an_escape_gives_no_character_that_cannot_be_stored():
    written = reply("a\ud800b\0")
    assert read_decision(written).input == _proposal(written, None).input == "a\ufffdb\ufffd"
