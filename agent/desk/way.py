"""The way of a question, from its interpreted message to its conclusion. The runner saves each event."""

from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from agent.answering.audience import Audience, naming_labels
from agent.answering.chat import ChatReasoner, SmallModel
from agent.answering.finder.reasoner import ClauseFinder, quote_the_web
from agent.answering.loop import carry_out, react
from agent.answering.message import SMALL_TALK_KINDS, small_talk
from agent.answering.notes import Notes, search_other_dates, with_caveats
from agent.answering.reasoner import EARLIER_RUNS, Reasoner, Situation
from agent.answering.record import OwnRecord
from agent.answering.route import show_route, under_route
from agent.approved.matching import Approvals
from agent.checking.judges import ChatJudge, ReaderJudge
from agent.checking.verifier import Judge
from agent.errors import BrokenCall, ModelError
from agent.events import Concluded, Event
from agent.handbook import Handbook
from agent.handbook.sections import is_in_force
from agent.language.translator import Translator
from agent.llm import ChatModel, is_trusted
from agent.records import SEARCH_HANDBOOK, SEARCH_WEB, Run, Source, Step
from agent.reports.plan import ChatPlanner, Execution, SectionPlanner
from agent.reports.report import Report
from agent.request import Request
from agent.settings import Settings
from agent.tools.base import Tool
from agent.tools.calculator import CALCULATOR
from agent.tools.handbook import HandbookTools
from agent.tools.web import web_tool
from rag.models import LocalModels

MOST_CARRIED = 6


@dataclass(frozen=True)
class Case:
    """One question, and all that it is answered with."""

    request: Request
    run: Run
    history: Sequence[Run]
    handbook: Handbook
    audience: Audience
    approvals: Approvals
    model: ChatModel | None
    own_tools: Sequence[Tool]
    settings: Settings
    was_personal: bool  # the conversation, before this question
    is_sample: bool  # the handbook is, so a model may search the web unasked
    dismissed: Collection[str]  # the keys of conflicts that HR has ruled are none
    record: OwnRecord

    @cached_property
    def trusted(self) -> ChatModel | None:
        return trusted_model(self.model, self.settings, self.handbook.models)

    @cached_property
    def reading(self) -> HandbookTools:
        return HandbookTools(self.handbook, self.run.sources, lambda: self.trusted.window() if self.trusted else None)

    @cached_property
    def finder(self) -> ClauseFinder:
        return ClauseFinder(self.reading)


def way_of_a_question(case: Case) -> Iterator[Event]:
    run, interpretation = case.run, case.run.interpretation
    situation = _situation(case)

    # 1. Where to turn comes first, unless a trusted model is about to settle the classifier's doubt.
    if interpretation.suspicion and (interpretation.sure or not case.trusted):
        yield from show_route(interpretation.suspicion, interpretation.sure, situation, case.reading, case.settings)

    # 2. HR's own answer, a report, or the loop with its check. The asker's record goes beside it.
    situation.history = case.record.history(case.history)
    try:
        if run.mode == "plan":
            conclusion = yield from _write_report(case, situation)
        elif approved := (yield from _approved_answer(case, situation)):
            conclusion = approved
        else:
            situation.carried = _cited_earlier(case, situation)
            yield from _search_as_agreed(case, situation)
            conclusion = yield from _answer(case, situation, *_reasoner_and_judge(case, situation))
        is_models_choice = bool(case.trusted and not run.approved)
        conclusion = yield from case.record.show_beside(conclusion, situation, is_models_choice, case.handbook.models)
    except ModelError as error:
        yield from _settle_concern(case, situation)
        yield from _search_if_blocked(error, situation)
        raise

    # 3. The model's own view of whether the message tells of harm.
    yield from _settle_concern(case, situation)

    # 4. What the app adds around the answer.
    if case.trusted or not case.request.web_query:
        conclusion = with_caveats(conclusion, situation, case.handbook, case.audience.lacks_a_document)
    has_own_reply = bool(run.concern and case.settings.own_replies[run.concern])
    yield under_route(conclusion, situation, bool(run.concern), has_own_reply)


def trusted_model(model: ChatModel | None, settings: Settings, models: LocalModels) -> ChatModel | None:
    """Return the model if it judges claims and decides what is covered. With the local models off, nothing else can."""
    return model if is_trusted(settings) or not models.enabled else None


def judge_for(model: ChatModel | None, settings: Settings, models: LocalModels) -> Judge:
    trusted = trusted_model(model, settings, models)
    return ChatJudge(trusted) if trusted else ReaderJudge(models)


def _situation(case: Case) -> Situation:
    run, settings = case.run, case.settings
    web = [web_tool(None if case.is_sample else case.request.web_query)] if settings.web and not run.web_barred else []
    record = case.record.tools() if case.trusted else []
    tools = {tool.name: tool for tool in (*case.reading.tools(), *record, *web, CALCULATOR, *case.own_tools)}
    return Situation(
        run.question,
        tools,
        case.history,
        run.interpretation,
        settings.hr_contact,
        run.label,
        case.handbook.day,
        sources=run.sources,
    )


def _approved_answer(case: Case, situation: Situation) -> Generator[Event, None, Concluded | None]:
    if case.request.web_query or situation.interpretation.kind in SMALL_TALK_KINDS:
        return None
    return (yield from case.approvals.look_up(situation, case.run))


def _search_as_agreed(case: Case, situation: Situation) -> Generator[Event, None, None]:
    if query := case.request.web_query:
        thought = Translator(situation.question, "quotes")("web_search")
        yield from carry_out(Step(thought=thought, by="rules", action=SEARCH_WEB, input=query), situation)


def _cited_earlier(case: Case, situation: Situation) -> list[Source]:
    """Number the sources of the last answers, as far as this asker's handbook still says the same."""
    if not case.trusted:
        return []
    cited = [source for run in reversed(situation.history[-EARLIER_RUNS:]) for source in run.cited_sources]
    latest = list({(each.place, each.heading, each.text): each for each in cited}.values())[:MOST_CARRIED]
    return [situation.number(each) for each in latest if each.kind == "web" or is_in_force(each, case.handbook)]


def _reasoner_and_judge(case: Case, situation: Situation) -> tuple[Reasoner, Judge]:
    judge, kind = judge_for(case.model, case.settings, case.handbook.models), situation.interpretation.kind
    if case.request.web_query:
        return ChatReasoner(case.trusted) if case.trusted else quote_the_web, judge
    # To a chat model, "yes" or "ok" may be the reply to what it has asked.
    if kind in SMALL_TALK_KINDS and not (case.trusted and case.history and kind == "agreement"):
        return small_talk, judge
    if case.trusted:
        return ChatReasoner(case.trusted, case.settings.searches_first), judge
    if case.model:
        small = SmallModel(case.model, case.finder, case.handbook.models)
        return small, small
    return case.finder, judge


def _answer(case: Case, situation: Situation, reasoner: Reasoner, judge: Judge) -> Generator[Event, None, Concluded]:
    """Take a question, or a report's task, through the loop. Then add its dates, conflicts and labels."""
    conclusion = yield from react(situation, reasoner, judge, case.settings.max_steps)
    elsewhen = yield from search_other_dates(situation, case.handbook, case.finder)
    notes = Notes(case.reading, case.run, situation, case.dismissed)
    conclusion = notes.added_to(conclusion, elsewhen, case.request.with_conflicts)
    return naming_labels(conclusion, situation, case.audience)


def _write_report(case: Case, situation: Situation) -> Generator[Event, None, Concluded]:
    judge, model = judge_for(case.model, case.settings, case.handbook.models), case.trusted
    planner = ChatPlanner(model, case.reading, case.settings.hide_keys) if model else SectionPlanner(case.handbook)
    reasoner: Reasoner = ChatReasoner(model) if model else case.finder
    answer = partial(_answer, case, reasoner=reasoner, judge=judge)
    execution = Execution(Report(situation, case.request.template), planner, answer, case.settings.hide_keys)
    return (yield from execution.run())


def _settle_concern(case: Case, situation: Situation) -> Generator[Event, None, None]:
    run, view, suspicion = case.run, situation.concern, situation.interpretation.suspicion
    if view and view != "none":
        if view != run.concern:
            run.concern, run.web_barred = view, True
            yield from show_route(view, True, situation, case.reading, case.settings)
    elif suspicion and not situation.route:
        if view:
            run.web_barred = case.was_personal or run.has_record
        else:
            yield from show_route(suspicion, False, situation, case.reading, case.settings)


def _search_if_blocked(error: ModelError, situation: Situation) -> Generator[Event, None, None]:
    """Content filters block the very questions that most need an answer, so the handbook's sections are still shown."""
    if isinstance(error, BrokenCall) and error.blocked and not any(step.matches for step in situation.steps):
        thought = "The provider blocked the request, so I will show what the handbook says without the model."
        step = Step(thought=thought, by="rules", action=SEARCH_HANDBOOK, input=" ".join(situation.asked.split()))
        yield from carry_out(step, replace(situation, must_answer=""))
