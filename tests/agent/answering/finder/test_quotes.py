import pytest

from agent.answering.loop import react
from agent.answering.observe import observe
from agent.answering.finder.reasoner import QuoteReasoner
from agent.answering.reasoner import Situation
from agent.answering.review import Checker
from agent.desk import Desk
from agent.language.follow_up import standalone
from agent.records import SEARCH_HANDBOOK, SEARCH_WEB, Run, Source, Step
from agent.request import Request
from agent.settings import load_settings
from agent.tools.base import Finding, Tool, ToolResult
from agent.tools.handbook import handbook_tool
from tests.support.desks import at
from tests.support.handbooks import handbook_in
from tests.support.quoting import ask, quoting

SAMPLE = handbook_in()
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
    assert all(line in run.sources[int(n) - 1].text for line in quoted.split("\n"))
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
    history = [Run(question=LEAVE), Run(question="and for interns?")]
    assert standalone("and for part-timers?", history) == "and for part-timers? days annual leave"
    assert standalone("Is there a bonus?", history) == "Is there a bonus?"


def test_a_footnote_mark_does_not_become_a_citation(tmp_path):
    (tmp_path / "a.md").write_text("# Overtime\nIt needs approval [2].")
    assert ask(quoting(tmp_path), "overtime").answer == "It needs approval (2). [1]"


def test_it_finishes_a_chat_model_s_run_when_it_must():
    situation = Situation(LEAVE, {SEARCH_HANDBOOK: handbook_tool(SAMPLE)})
    step = Step(thought="", action=SEARCH_HANDBOOK, input="annual leave")
    observe(step, situation)
    situation.steps.append(step)
    quotes = QuoteReasoner(SAMPLE)
    *_, run = react(situation, quotes, 1, Checker(SAMPLE, None, quotes))
    assert "15 days" in run.answer
    assert run.forced


def test_with_no_search_it_does_not_claim_that_the_handbook_is_silent():
    situation = Situation(LEAVE, {SEARCH_HANDBOOK: handbook_tool(SAMPLE)}, must_answer="The limit was reached.")
    assert QuoteReasoner(SAMPLE).decide(situation).input.startswith("The handbook was not searched")


@pytest.mark.parametrize(
    ("result", "outcome", "words"),
    [
        (ToolResult(findings=[Finding(Source(kind="web", url="u", text="A language."))]), "answered", "language. [1]"),
        (ToolResult("busy", failed=True), "not_covered", "unavailable"),
        (ToolResult("none"), "not_covered", "found nothing"),
    ],
)
def test_an_asked_for_web_search(result, outcome, words):
    run = at(Desk(load_settings(), tools=[web(result)])).ask(Request("Python", web_only=True))
    assert run.outcome == outcome
    assert words in run.answer
