"""A run while its model writes, through the real SDKs."""

import os
import threading

import pytest

from agent.desk import Desk, open_session
from agent.desk.watching import thought_in
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER
from tests.support.model_server import ModelServer, Streamed, Thinking
from tests.support.waiting import until

QUESTION = "How many days of annual leave do I get?"
OPENING = '{"thought": "The first source gives the'
MIDDLE = ' days.", "action": "final_answer", "input": "", "answer": "Full-time employees get 15 days'
END = ' of paid annual leave a year [1]."}'


def started(server, provider="openai"):
    settings = load_settings({**os.environ, **server.environ(provider)}, search_first=True)
    session = open_session(Desk(settings, wait=False), LOCAL_USER)
    return session, session.start(Request(QUESTION))


def once(session, run_id, holds):
    """The stored run, which is all that a page or another process can see."""
    run = until(lambda: (holds(run := session.runs.get(run_id)) or run.outcome != "running") and run)
    assert holds(run), run
    return run


@pytest.mark.parametrize("provider", ["openai", "gemini"])
def test_the_thought_shows_as_it_is_written_and_the_answer_once_checked(provider):
    first, second = threading.Event(), threading.Event()
    with ModelServer(Streamed([OPENING, first, MIDDLE, second, END])) as server:
        session, run = started(server, provider)
        assert once(session, run.run_id, lambda run: run.forming).forming.thought == "The first source gives the"
        first.set()
        under_way = once(session, run.run_id, lambda run: run.forming.thought.endswith("days."))
        assert "15" not in f"{under_way.answer}{under_way.forming.input}{under_way.forming.thought}"
        second.set()
        ended = run.end.result(30)
    assert (ended.outcome, ended.forming, ended.steps[1].thought) == (
        "answered",
        None,
        "The first source gives the days.",
    )


@pytest.mark.parametrize("opening", [[Thinking("Leave, then.")], ["<think>Leave, then."]])
def test_thinking_shows_at_once_and_stays_with_its_step(opening):
    go_on, closing = threading.Event(), "" if isinstance(opening[0], Thinking) else "</think>"
    with ModelServer(Streamed([*opening, go_on, closing + OPENING + MIDDLE + END])) as server:
        session, run = started(server)
        assert once(session, run.run_id, lambda run: run.forming).forming.thinking == "Leave, then."
        go_on.set()
        assert run.end.result(30).steps[1].thinking == "Leave, then."


@pytest.mark.parametrize("provider", ["openai", "gemini"])
@pytest.mark.parametrize("silent", [True, False])
def test_stop_ends_the_request(provider, silent):
    with ModelServer(Streamed([OPENING, threading.Event()]), delay=60 * silent) as server:
        session, run = started(server, provider)
        once(session, run.run_id, lambda run: server.requests and (silent or run.forming))
        session.stop(run.run_id)
        assert server.hung_up.wait(30)
        assert run.end.result(30).outcome == "interrupted"
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "thought"),
    [
        ("", ""),
        ('```json\n{"thou', ""),
        ('{"thought": "A \\"day\\" is 8\\u00', 'A "day" is 8'),
        ('{"thought": "One line\nand anoth', "One line and anoth"),
        ('```json\n{"thought": "Done.", "action": "x"}\n```', "Done."),
        ('{"answer": "99 days", "thought": 7', ""),
        ('<think>{"thought": "A draft"}', ""),
        ('{"reason": "Two topics.", "tasks": ["Le', "Two topics."),
        ('{"verdicts": [{"reason": "It says so', ""),
    ],
)
def test_the_thought_in_half_a_reply(reply, thought):
    assert thought_in(reply) == thought
