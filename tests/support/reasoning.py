"""Drive the real loop with a chat model over a made-up handbook."""

from datetime import date
from types import SimpleNamespace

from agent.answering.chat import ChatReasoner
from agent.answering.loop import react
from agent.answering.reasoner import Situation
from agent.checking.verifier import Judgement
from agent.records import Claim, Source
from agent.tools.base import Finding, Tool, ToolResult

QUESTION = "How many days of annual leave do I get?"
LEAVE = "Annual leave is 15 days a year."


class Trusting:
    """In place of the judge, as the made-up drafts are not what these tests are about."""

    def judge(self, statements, answer, evidence):
        return Judgement([Claim(text=statement.text, verdict="supported") for statement in statements])


def reason(model, question=QUESTION, passages=lambda query: [LEAVE], search_first=False, max_steps=5, history=()):
    searches = []

    def search(query):
        searches.append(query)
        found = [Finding(Source(file="leave.md", heading="Leave", text=text)) for text in passages(query)]
        return ToolResult(summary="Found passages.", findings=found)

    tools = {"search_context": Tool("search_context", "Search the handbook.", search)}
    situation = Situation(question, tools, history, today=date(2026, 3, 2))
    end = _finish(react(situation, ChatReasoner(model, search_first), Trusting(), max_steps))
    calls = [call for step in situation.steps for call in step.calls]
    return SimpleNamespace(**vars(end), answer=end.answer, steps=situation.steps, searches=searches, calls=calls)


def _finish(events):
    while True:
        try:
            next(events)
        except StopIteration as stop:
            return stop.value
