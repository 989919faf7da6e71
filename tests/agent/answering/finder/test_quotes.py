import pytest

from agent.desk import Desk
from agent.language.follow_up import earlier_topic
from agent.records import SEARCH_WEB, Source
from agent.request import Request
from agent.settings import load_settings
from agent.tools.base import Finding, Tool, ToolResult
from rag.models import LocalModels
from rag.progress import Task
from tests.support.desks import at
from tests.support.quoting import ask, quoting

LEAVE = "How many days of annual leave do I get?"


def web(result):
    return Tool(SEARCH_WEB, "", lambda _: result)


@pytest.mark.parametrize(
    ("history", "question", "fact"),
    [
        ([], LEAVE, "15 days"),
        ([], "How many vacation days do I have?", "15 days"),
        ([], "How much is the phone allowance?", "500 baht"),
        ([], "What are the flexible hours?", "09:30–18:30"),
        ([], "What time does work start?", "08:30"),
        ([], "How do I report sexual harassment?", "Speak Up"),
        ([LEAVE], "and for part-timers?", "7.5 days"),
        (["Can I work from home?"], "and for part-timers?", "1 day a week"),
        ([LEAVE], "Can I carry them over?", "5 unused days"),
        ([LEAVE], "What about overtime?", "prior approval"),
    ],
)
def test_the_answer_is_the_cited_source_s_own_words(history, question, fact):
    run = ask(quoting(), question, history)
    quoted, _, n = run.answer.removesuffix("]").rpartition(" [")
    assert fact in quoted
    assert all(line in run.sources[int(n) - 1].plain for line in quoted.split("\n"))
    assert {step.by for step in run.steps} == {"rules"}


@pytest.mark.parametrize(
    "question", ["Do we offer pet insurance?", "Do employees get share options?", "Python programming language", "?"]
)
def test_a_silent_handbook_gives_not_covered_and_the_web_is_left_alone(question):
    run = ask(quoting(), question)
    assert run.outcome == "not_covered"
    assert {step.action for step in run.steps} == {"search_context", "not_covered"}


def test_a_follow_up_is_not_answered_from_another_topic():
    assert ask(quoting(), "and for part-timers?", ["When is the bonus paid?"]).outcome == "not_covered"


def test_only_a_follow_up_takes_on_the_earlier_topic():
    history = [LEAVE, "and for interns?"]
    assert earlier_topic("and for part-timers?", history) == "days annual leave"
    assert earlier_topic("Is there a bonus?", history) == ""


def test_a_footnote_mark_does_not_become_a_citation(tmp_path):
    (tmp_path / "a.md").write_text("# Overtime\nIt needs approval [2].")
    assert ask(quoting(tmp_path), "overtime").answer == "It needs approval (2). [1]"


@pytest.mark.parametrize(
    ("result", "outcome", "words"),
    [
        (ToolResult(findings=[Finding(Source(kind="web", url="u", text="A language."))]), "answered", "language. [1]"),
        (ToolResult("busy", failed=True), "not_covered", "unavailable"),
        (ToolResult("none"), "not_covered", "found nothing"),
    ],
)
def test_an_asked_for_web_search(result, outcome, words):
    run = at(Desk(load_settings(), tools=[web(result)])).ask(Request("Python", web_query="Python"))
    assert run.outcome == outcome
    assert words in run.answer


def test_before_the_models_are_ready_sections_are_only_offered(monkeypatch):
    monkeypatch.setattr(LocalModels, "task", lambda *_: Task(lambda report: None))  # so none is loaded or fetched
    run = ask(quoting(models=LocalModels("small")), "How long is maternity leave?")
    offered = [source for source in run.sources if source.suggested]
    assert (run.outcome, run.cited_sources) == ("not_covered", [])
    assert 1 <= len(offered) <= 3 and "120 days" in offered[0].text
