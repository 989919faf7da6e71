"""The way of a question: read the message, choose who answers, loop and check, add notes. The runner saves it."""

from collections.abc import Iterator, Sequence

from agent.answering.audience import Audience, naming_labels
from agent.answering.chat.reasoner import ChatReasoner
from agent.answering.loop import react, searching_if_blocked
from agent.answering.notes import Notes, noting_provisional, noting_unavailable
from agent.answering.people.message import as_understood, read_message
from agent.answering.people.replies import RouteReasoner, SmallTalkReasoner
from agent.answering.quotes.reasoner import QuoteReasoner
from agent.answering.quotes.web import WebQuoteReasoner
from agent.answering.reasoner import Reasoner, Situation
from agent.answering.review import Checker
from agent.approved.giving import Approvals
from agent.errors import InputError
from agent.events import Event
from agent.handbook import Handbook
from agent.llm import ChatModel
from agent.records import Run
from agent.reports.execute import Execution
from agent.reports.template import checked_template, template_for
from agent.request import Request
from agent.settings import Settings
from agent.tools.base import Tool
from agent.tools.calculator import calculator_tool
from agent.tools.handbook import handbook_tool
from agent.tools.web import web_tool


def way_of_a_question(
    request: Request,
    run: Run,
    earlier: Sequence[Run],
    handbook: Handbook,
    audience: Audience,
    approvals: Approvals,
    model: ChatModel | None,
    own_tools: Sequence[Tool],
    settings: Settings,
) -> Iterator[Event]:
    """The message is read at once, and the run marked with what that showed. The rest happens as events are taken."""
    history = as_understood([each for each in earlier if each.answer and each.outcome != "small_talk"], handbook.models)
    intent = read_message(run.question, history, handbook.models)
    run.concern = intent.concern
    run.web_barred = run.web_barred or bool(intent.concern or intent.possible_concern)

    tools = {
        tool.name: tool
        for tool in (handbook_tool(handbook), *_web(request, run, settings), calculator_tool(), *own_tools)
    }
    situation = Situation(run.question, tools, history, intent, settings.hr_contact, sources=run.sources)
    quotes = QuoteReasoner(handbook)
    reasoner: Reasoner = WebQuoteReasoner() if request.web_only else quotes
    if model:
        reasoner = ChatReasoner(model, settings.searches_first, quotes)

    def answer(situation: Situation, reasoner: Reasoner) -> Iterator[Event]:
        situation.today = handbook.day
        checked = react(situation, reasoner, settings.max_steps, Checker(handbook, model, fallback=quotes))
        return naming_labels(Notes(handbook, run, situation).added_to(checked), situation, audience)

    if intent.concern:
        events = answer(
            situation, RouteReasoner(intent.concern, handbook, settings.own_replies[intent.concern], reasoner)
        )
    elif intent.small_talk:
        events = answer(situation, SmallTalkReasoner())
    elif request.mode == "plan" and not request.web_only:
        run.mode = "plan"
        template = checked_template(request.template or template_for(run.question, settings.report_template))
        events = Execution(situation, answer, reasoner, model, handbook, template, settings.hide_keys).events()
    else:
        events = answer(situation, reasoner)
    if audience.lacks_a_document and not request.web_only:
        events = noting_unavailable(events, run.question)
    if not (handbook.models.wait or request.web_only or intent.concern):
        events = noting_provisional(events, run.question, handbook)
    if not (intent.concern or intent.small_talk or request.web_only or run.mode == "plan"):
        events = approvals.before(events, situation, run)
    return searching_if_blocked(events, situation)


def _web(request: Request, run: Run, settings: Settings) -> list[Tool]:
    if request.web_only and run.web_barred:
        raise InputError("This conversation is about something personal, so none of it is sent to the web.")
    if request.web_only and not settings.web:
        raise InputError("Web search is off. Turn it on in the sidebar to search the web.")
    return [web_tool()] if settings.web and not run.web_barred else []
