"""Decisions, plans and verdicts are found in a reply alike."""

import pytest

from agent.answering.chat.reply import read_decision
from agent.checking.judge import _entries
from agent.llm.json_reply import objects_in, thinking_in, whole_values_in
from agent.reports.reply import read_plan


def reply(text):
    return (
        f'{{"Action": "calculate", "Input": "{text}", "Tasks": ["{text}"], "Verdict": "supported", "Quote": "{text}"}}'
    )


@pytest.mark.parametrize("text", ["pay", "the </think> tag"])
@pytest.mark.parametrize(
    "wrapped",
    [
        "RIGHT",
        "Here:\n```json\nRIGHT\n```\nDone.",
        "<think>WRONG</think>RIGHT",
        "<thinking>WRONG</thinking>RIGHT",
        "WRONG\n</think>\nRIGHT",
        "<think>Hmm</think>\n<think>WRONG</think>RIGHT",
    ],
)
def test_the_json_is_found_after_thinking_and_among_prose(wrapped, text):
    written = wrapped.replace("RIGHT", reply(text)).replace("WRONG", reply("wrong"))
    assert read_decision(written).input == read_plan(written).tasks[0] == _entries(written, 1)[1]["quote"] == text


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
    assert read_decision(written).mistake and not read_plan(written) and not _entries(written, 1)


def test_a_number_keeps_its_spelling_and_is_no_task():
    assert read_decision('{"action": "calculate", "input": 1.50}').input == "1.50"
    assert read_plan('[{"step": 1, "text": "Leave"}]').tasks == ["Leave"]


def test_a_reply_cut_short_has_whole_objects_but_no_whole_value():
    text = '[{"a": "b"}, {"a": "c'
    assert list(objects_in(text)) == [(1, {"a": "b"}), (13, '{"a": "c')]
    assert not list(whole_values_in(text))
