import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.answering.chat import read_decision
from tests.support.scripted import decision

PIECES = ['"', "\\", "{", "}", "\n", "```", "</think>", "\nAction: x", '{"action": "y"}', "ลา", "年假", " ", "a", "15"]
words = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: f"a{''.join(pieces)}z")
actions = st.sampled_from(["search_context", "calculate", "final_answer", "not_covered"])
WRONG = decision("final_answer", "99 days")
WRAPPERS = [
    ("", ""),
    ("```json\n", "\n```"),
    ('Sure {of course}, see {"a": 1}:\n', ""),
    (f"<think>Perhaps {WRONG}</think>\n", ""),
    ("Hmm.\nAction: calculate\n</think>", ""),
    ("", f"\nObservation: 99 days\n{WRONG}"),
]


@given(words, actions, words, st.sampled_from(WRAPPERS), st.sampled_from([None, 2]))
def test_a_decision_is_read_whatever_surrounds_it(thought, action, text, wrapper, indent):
    reply = json.dumps({"thought": thought, "action": action, "input": text}, indent=indent).join(wrapper)
    read = read_decision(reply)
    assert (read.thought, read.action, read.input, read.mistake) == (thought, action, text, "")


@given(words, actions, words)
def test_a_reply_cut_anywhere_gives_a_whole_tool_input_or_a_mistake(thought, action, text):
    reply = decision(action, text, thought)
    for end in range(len(reply)):
        read = read_decision(reply[:end])
        if not read.mistake:
            assert (read.action, read.input) == (action, text)
            assert action not in ("final_answer", "not_covered")


@given(st.lists(st.sampled_from([*PIECES, '"action":', '"input":', "\\ud800", "[", ",", "null", "Final Answer:"])))
def test_any_text_gives_an_action_or_a_mistake(pieces):
    read = read_decision("".join(pieces))
    assert bool(read.action) != bool(read.mistake)
    assert read.by == "model"


@pytest.mark.parametrize(
    ("reply", "action", "text"),
    [
        ('{"action": "calculate", "input": 1.10}', "calculate", "1.10"),
        ('{"Action": "Search_Context", "input": {"query": "pay"}}', "search_context", "pay"),
        ('{"action": "search_context", "input": ["pay", "bonus"]}', "search_context", "pay\nbonus"),
        ('{"action": "search_context", "input": {"queries": ["pay", "bonus"]}}', "search_context", "pay\nbonus"),
        ('{"action": "days_left", "input": {"name": "Ann"}}', "days_left", '{"name": "Ann"}'),
        ('{"action": "final_answer", "input": "One.\nTwo [1, 2]."}', "final_answer", "One.\nTwo [1][2]."),
        ('{"action": "final_answer", "input": "half \\ud83d"}', "final_answer", "half \ufffd"),
        ('{"action": "not_covered", "input": null}', "not_covered", ""),
    ],
)
def test_loose_forms_are_read(reply, action, text):
    read = read_decision(reply)
    assert (read.action, read.input) == (action, text)


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{WRONG}",
        f'{{"thought": "Look", "action": "search_con\n{WRONG}',
        "Observation: 99 days\nFinal Answer: 99 days",
        '{"a":' * 50_000,
        "Thought: Hm\nAction: search_context\nAction Input: pay",
        f"THOUGHT: perhaps {WRONG}, or else {WRONG}",
    ],
    ids=["still thinking", "broken first action", "invented observation", "deep", "another syntax", "drafts"],
)
def test_what_cannot_be_trusted_is_a_mistake(reply):
    assert read_decision(reply).mistake
