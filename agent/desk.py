"""The one place that builds the parts from the settings. Everything else is handed what it needs."""

import copy
import logging
import threading
from collections.abc import Sequence

from agent.errors import InputError, StoreError
from agent.handbook import Handbook
from agent.library.library import Library
from agent.loop import react
from agent.people.reasoner import PeopleReasoner, concern_of
from agent.providers import chat_model
from agent.quotes.reasoner import QuoteReasoner
from agent.quotes.web import WebQuoteReasoner
from agent.reasoners.base import Reasoner, Situation
from agent.reasoners.chat import ChatReasoner
from agent.records import SEARCH_WEB, Run
from agent.request import Request, checked_question
from agent.runner import Job, Listener, Runner
from agent.settings import Settings
from agent.store import RunStore
from agent.store.document_store import DocumentStore
from agent.tools.base import Tool
from agent.tools.calculator import calculator_tool
from agent.tools.handbook import handbook_tool
from agent.tools.web import web_tool
from rag.models import LocalModels
from rag.progress import print_progress

log = logging.getLogger(__name__)


class Desk:
    def __init__(self, settings: Settings, extra_tools: Sequence[Tool] = (), wait: bool = True) -> None:
        """Without `wait`, the local models and the index get ready in the background."""
        self.settings = settings
        self.store = RunStore(settings.store_url)
        self.models = LocalModels(settings.local_models, wait, report=print_progress if wait else None)
        self.library = Library(settings.docs, DocumentStore(self.store.database), self.models, settings.home / "index")
        self._runner = Runner(self.store)
        self._extra_tools = extra_tools

    @property
    def handbook(self) -> Handbook:
        """All the documents in use, as they are now."""
        return self.library.handbook(self.library.shelf())

    def using(self, settings: Settings) -> "Desk":
        """The same store and documents, with one person's choice of model and web."""
        desk = copy.copy(self)
        desk.settings = settings
        return desk

    def warm_up(self, questions: Sequence[str] = (), handbook: Handbook | None = None) -> None:
        """Get the index and local models ready beforehand, so that a run's time is its own."""
        (handbook or self.handbook).prepare(questions)
        if self.settings.provider == "quotes":
            self.models.reader()

    def off_the_record(self) -> "Desk":
        """The same documents and model, with runs that are kept in memory only."""
        desk = copy.copy(self)
        desk.store = RunStore("sqlite://")
        desk._runner = Runner(desk.store)
        return desk

    def ask(self, request: Request, on_event: Listener | None = None) -> Run:
        return self._runner.finish(self._prepare(request), on_event)

    def start(self, request: Request) -> threading.Thread:
        """Save the question and answer it in the background, where a page's rerun cannot cut it short."""
        job = self._prepare(request)
        worker = threading.Thread(target=self._finish_quietly, args=[job], name="run", daemon=True)
        worker.start()
        return worker

    def _finish_quietly(self, job: Job) -> None:
        try:
            self._runner.finish(job)
        except StoreError as error:  # its heartbeat has stopped, so it will show as interrupted
            log.error("Run %s could not be saved: %s", job.run.id, error)

    def _prepare(self, request: Request) -> Job:
        settings = self.settings
        question = settings.hide_keys(checked_question(request.question))
        handbook = self.library.handbook(self.library.shelf(), request.label)
        self.warm_up([question], handbook)
        reasoner, model_name = self._reasoner(request, handbook)
        earlier = self.store.conversation(request.viewer, request.conversation_id)
        history = [run for run in earlier if run.answer and run.outcome != "small_talk"]
        concern = concern_of(question, history, self.models)
        web_barred = bool(concern) or any(run.web_barred for run in earlier)
        if web_barred and request.web_only:
            raise InputError("This conversation is about something personal, so none of it is sent to the web.")
        tools = {name: tool for name, tool in self._tools(handbook).items() if not (web_barred and name == SEARCH_WEB)}
        situation = Situation(question, tools, history=history)
        reasoner = PeopleReasoner(reasoner, handbook, concern, settings.hr_contact)
        run = Run(
            question=question,
            conversation_id=request.conversation_id,
            owner=request.viewer.id,
            model=model_name,
            max_steps=settings.max_steps,
            label=request.label,
            concern=concern,
            web_barred=web_barred,
        )
        self.store.add(request.viewer, run)
        return Job(request.viewer, run, situation, react(situation, reasoner, settings.max_steps), settings.hide_keys)

    def _reasoner(self, request: Request, handbook: Handbook) -> tuple[Reasoner, str]:
        if request.web_only:
            if not self.settings.web:
                raise InputError("Web search is off. Turn it on in the sidebar to search the web.")
            return WebQuoteReasoner(), "quotes"
        quotes = QuoteReasoner(handbook)
        model = chat_model(self.settings)
        if model is None:
            return quotes, "quotes"
        return ChatReasoner(model, self.settings.searches_first, fallback=quotes), model.name

    def _tools(self, handbook: Handbook) -> dict[str, Tool]:
        web = [web_tool()] if self.settings.web else []
        return {tool.name: tool for tool in [handbook_tool(handbook), *web, calculator_tool(), *self._extra_tools]}
