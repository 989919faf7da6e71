"""The one door. Whatever a front end does, it does through a session for a named viewer."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from agent import clock, llm
from agent.answering.audience import audience_of
from agent.answering.message import SMALL_TALK_KINDS, interpret
from agent.answering.notes import unavailable_note
from agent.answering.reasoner import EARLIER_RUNS
from agent.answering.record import OwnRecord
from agent.answering.route import RouteKind
from agent.approved.matching import Approvals
from agent.checking.draft import DraftCheck, check_claim, check_draft
from agent.checking.verifier import Judgement
from agent.desk.access import Addresses, Part, Tokens, while_signed_in
from agent.desk.approvals import ApprovedAnswers, stored_answers
from agent.desk.company import EXAMPLE_ACCOUNTS, Company, RouteChoice, checked_changes, with_company
from agent.desk.desk import Desk, Memory
from agent.desk.documents import Documents
from agent.desk.inbox import Inbox
from agent.desk.insights import Insights, Readiness
from agent.desk.people import Office, People
from agent.desk.privacy import GEMINI_NOTICE
from agent.desk.runner import Job, Listener, Started
from agent.desk.runs import Runs
from agent.desk.syncing import Sync
from agent.desk.watching import WatchedModel
from agent.desk.way import Case, judge_for, trusted_model, way_of_a_question
from agent.errors import ConsentError, InputError, StoreError
from agent.handbook import Shelf
from agent.handbook.library import Library
from agent.handbook.sections import section_in_parts
from agent.insights.gaps import AN_EMPLOYEE
from agent.insights.use import Week
from agent.language.day_asked import day_asked
from agent.language.follow_up import earlier_topic
from agent.language.wording import count
from agent.llm.base import forget
from agent.records import SEARCH_WEB, Concern, Run
from agent.reports.template import checked_template, template_for
from agent.request import Ask, Request, checked_question, checked_text
from agent.settings import Settings, save_settings
from agent.store import RunStore
from agent.store.account_store import AccountStore
from agent.tools.web import MAX_QUERY, as_sent
from agent.viewer import Viewer
from rag.models import turns


def open_session(desk: Desk, viewer: Viewer, settings: Settings | None = None) -> "Session":
    """`settings` are today's, if they may have changed since the desk was built."""
    settings = with_company(desk, settings or desk.settings)
    clock.use_zone(settings.time_zone)
    session = Session(desk, viewer, settings, desk.store, desk.library)
    if not viewer.is_hr and session.needs_consent():  # which only HR can give
        return replace(session, settings=session.settings.changed(model="quotes"))
    return session


@dataclass(frozen=True)
class Session:
    """Roles, HR-only files, consent, limits and the queue all hold here."""

    _desk: Desk
    viewer: Viewer
    settings: Settings
    _store: RunStore
    _library: Library
    _paced: bool = True
    _named_gemini: bool = False  # by a command or a program, whose consent lasts as long as this session

    @property
    def runs(self) -> Runs:
        return self._part(Runs(self._store, self.viewer, self._library.may_see))

    @property
    def documents(self) -> Documents:
        return self._part(Documents(self._library, self._desk.batches, self.viewer))

    @property
    def inbox(self) -> Inbox:
        return self._part(Inbox(self._desk, self.viewer, self.settings, self._store))

    @property
    def office(self) -> Office:
        return self._part(Office(self._desk.store, self.viewer, self._may_read(ask_server=False)))

    @property
    def people(self) -> People:
        return self._part(People(self._desk.store.people, self.viewer, self.settings))

    @property
    def addresses(self) -> Addresses:
        return self._part(Addresses(AccountStore(self._desk.store.database), self.viewer))

    @property
    def tokens(self) -> Tokens:
        return self._part(Tokens(self._desk.store.tokens, self.viewer))

    @property
    def insights(self) -> Insights:
        return self._part(Insights(self._desk, self._hr, self.settings, self._trial, self._require_consent))

    @property
    def readiness(self) -> Readiness:
        return self._part(Readiness(self._desk, self._hr, self.settings, self._trial, self._require_consent))

    @property
    def approved(self) -> ApprovedAnswers:
        return self._part(ApprovedAnswers(self._desk, self._hr, self.settings))

    @property
    def company(self) -> Company:
        return self._part(Company(self._desk, self._hr, self.settings))

    @property
    def sync(self) -> Sync:
        return self._part(self._desk.sync(self._hr))

    @property
    def saves(self) -> bool:
        return self._store is self._desk.store

    @property
    def is_a_showing(self) -> bool:
        """On the sample as it ships, where HR's own answers and inbox have no place."""
        return self._library is not self._desk.library

    def start(self, request: Request, on_event: Listener | None = None) -> Started:
        """The one way to start a run. A question that is refused is not saved."""
        viewer, settings, shelf = self.viewer, self.settings, self.documents.shelf()
        self._require_consent(shelf)
        self._count()
        question = settings.hide_keys(checked_question(request.question))
        web_query = settings.hide_keys(checked_text(request.web_query, "web query", MAX_QUERY))
        request = replace(request, as_of=day_asked(question, clock.today()) or request.as_of, web_query=web_query)
        repeated = self._store.get(viewer, request.repeats) if request.repeats else None
        may_read = self._may_read()
        chosen, office, office_column = self._office_for(request, repeated, shelf, may_read)
        earlier = self.runs.before(request)
        audience = audience_of(question, earlier, chosen, office, shelf)
        handbook = self._library.handbook(shelf, audience.left_out, request.as_of)
        handbook.warm_up([question])
        chat_model = self._desk.chat_model(settings)
        if web_query:
            chat_model = trusted_model(chat_model, settings, handbook.models)
        model = WatchedModel(chat_model) if chat_model else None
        was_personal = any(each and each.web_barred for each in [*earlier, repeated])
        history = [each for each in earlier if each.answer and each.outcome != "small_talk" and not each.withheld]
        with turns.holding(turns.URGENT):  # until the message is interpreted, its asker sees nothing
            meaning = interpret(question, history, handbook.models)
        is_personal = was_personal or bool(meaning.suspicion)
        if web_query:
            _require_web(web_query, is_personal, settings)
        is_report = request.mode == "plan" and not (web_query or meaning.sure or meaning.kind in SMALL_TALK_KINDS)
        if is_report:
            template = checked_template(request.template or template_for(question, settings.report_template))
            request = replace(request, template=template)
        run = Run(
            question=question,
            conversation_id=request.conversation_id,
            owner=viewer.id,
            model=model.name if model else "quotes",
            max_steps=settings.max_steps,
            label=audience.label,
            office=audience.office,
            office_column=office_column if chosen or audience.office else "",
            overruled_label=None if audience.label == chosen else chosen,
            as_of=request.as_of,
            repeats=request.repeats,
            mode="plan" if is_report else "react",
            interpretation=meaning,
            concern=meaning.suspicion if meaning.sure else None,
            web_barred=is_personal,
        )
        approved = list if self.is_a_showing else partial(stored_answers, self._desk)
        approvals = Approvals(approved, self._desk.matcher, handbook, audience)
        case = Case(
            request,
            run,
            history,
            handbook,
            audience,
            approvals,
            model,
            self._desk.tools,
            settings,
            was_personal,
            shelf.is_sample,
            self._desk.store.reviews.not_conflicts(),
            self._own_record(run, repeated, may_read),
        )
        self._store.add(viewer, run)
        job = Job(self._store, viewer, run, model, way_of_a_question(case), settings.hide_keys, on_event, self._trace)
        return self._desk.runner.start(job)

    def ask(self, request: Request, on_event: Listener | None = None) -> Run:
        return self.start(request, on_event).end.result()

    def wait(self, run_id: str, seconds: float) -> bool:
        """Whether the run ended meanwhile."""
        return self._desk.runner.wait(run_id, seconds)

    def place_in_queue(self, run_id: str) -> int:
        """0 unless the run is waiting."""
        return self._desk.runner.place(run_id)

    def stop(self, run_id: str) -> None:
        self.viewer.require_still_signed_in()
        self._store.interrupt(self.viewer, run_id)

    @property
    def runs_under_way(self) -> int:
        return len(self._desk.runner.under_way)

    def web_query(self, run: Run) -> str:
        """Return the web search to offer after a run, exactly as it would be sent. Empty if there is none."""
        if run.outcome == "running" or run.web_barred or not self.settings.web:
            return ""
        searches = [step for step in run.steps if step.action == SEARCH_WEB and step.status != "mistake"]
        if searches and searches[-1].status != "done":
            return as_sent(searches[-1].input)
        if searches or run.plan or run.outcome != "not_covered":
            return ""
        turns = self.runs.latest(run.conversation_id, EARLIER_RUNS)
        # Redacted first: taken apart into key words, an email address would no longer be recognised.
        earlier = [as_sent(turn.asked) for turn in turns if turn.started_at < run.started_at]
        return as_sent(f"{run.asked} {earlier_topic(run.asked, earlier)}")

    def suits_a_report(self, run: Run) -> bool:
        is_broad = run.interpretation.kind == "report"
        return is_broad and run.mode == "react" and run.outcome != "running" and not run.concern

    def search(self, query: str, top: int) -> list[dict[str, Any]]:
        """The best passages in force, in the public shape. No run is saved."""
        self._count()
        hits = self.documents.handbook().search(checked_question(query), top)
        shown = ("file", "heading", "text", "page", "sheet")
        return [{name: getattr(hit.passage, name) for name in shown} | {"score": hit.score} for hit in hits]

    def read_section(self, file: str, heading: str, part: int = 1) -> dict[str, Any]:
        """Return one part of a section as it is in force, in the public shape. No run is saved."""
        self._count()
        parts = section_in_parts(file, heading, self.documents.handbook())
        if not parts:
            raise InputError("No such section is in force. Give the file and the heading as a search gives them.")
        if not 1 <= part <= len(parts):
            raise InputError(f"There is no part {part}. The section has {count(len(parts), 'part')}.")
        return {"file": file, "heading": heading, "text": parts[part - 1], "part": part, "parts": len(parts)}

    def check_draft(self, text: str) -> DraftCheck:
        """Without consent, no chat model is asked."""
        self._count()
        shelf = self.documents.shelf()
        model = None if self.needs_consent(shelf) else self._desk.chat_model(self.settings)
        judge = judge_for(model, self.settings, self._desk.models)
        checked = check_draft(self.settings.hide_keys(text), self._library.handbook(shelf), judge)
        return replace(checked, notes=[*checked.notes, unavailable_note(text).text]) if shelf.unavailable() else checked

    def claim_checker(self) -> Callable[[str, str], Judgement]:
        """For claims that bring their own evidence, so that no document is read."""
        judge = judge_for(self._desk.chat_model(self.settings), self.settings, self._desk.models)
        self._desk.models.reader()

        def check(claim: str, evidence: str) -> Judgement:
            self._count()
            return check_claim(claim, evidence, judge)

        return check

    @property
    def may_choose_web(self) -> bool:
        """Anyone may turn it off. Only HR may turn it on, and not if it was turned off outside the app."""
        return self.settings.web or (self.viewer.is_hr and "web" not in self.settings.set_outside)

    def choosing(self, model: str = "", web: bool | None = None) -> "Session":
        """With this viewer's own choices, as far as they are theirs to make. The model is HR's."""
        model = model if model and self.viewer.is_hr else self.settings.model
        web = self.settings.web if web is None else web and self.may_choose_web
        return replace(self, settings=self.settings.changed(model=model, web=web))

    def off_the_record(self, memory: Memory) -> "Session":
        return replace(self, _store=memory)

    def on_the_sample(self, memory: Memory) -> "Session":
        return replace(self, _store=memory, _library=self._desk.sample)

    def needs_consent(self, shelf: Shelf | None = None) -> bool:
        """Whether a question would send the company's own documents to Gemini before HR has agreed to that."""
        return self._lacks_consent() and not (shelf or self.documents.shelf()).is_sample

    def consent(self) -> "Session":
        self.company.save_consent(True)
        return self

    def unattended(self, names_model: bool = False) -> "Session":
        """For a command or a program, which has nobody to ask: Gemini if it was named or agreed to, else quote mode."""
        if not self._lacks_consent():
            return self
        if names_model or "model" in self.settings.set_outside:
            return replace(self, _named_gemini=True)
        return self.choosing(model="quotes")

    def save_settings(self, **changes: Any) -> None:
        """They hold for everyone, so they are HR's to change. None forgets one."""
        self._hr.require_still_signed_in()
        save_settings(self.settings, **changes)

    def forget_gemini_key(self, key: str) -> None:
        self._forget(self.settings.gemini_key == key, "removed the Gemini key", "gemini_key")

    def forget_server(self, url: str) -> None:
        still_saved = self.settings.server_url == url and bool(self.settings.server_model)
        self._forget(still_saved, "forgot the model server", "server_url", "server_model", "server_key")

    def _forget(self, still_saved: bool, action: str, *fields: str) -> None:
        if not still_saved:
            raise InputError("Someone has changed that setting meanwhile, so nothing was removed.")
        self.save_settings(**dict.fromkeys(fields))
        self._desk.store.audit.add(self.viewer, action, "settings")

    def trying(self, memory: Memory, **connection: str) -> "Session":
        """With a model's settings that are not saved yet: on the sample, off the record, trusted and with no web."""
        self._hr.require_still_signed_in()
        settings = self.settings.changed(**connection, web=False, trust_model=True)
        # The server may have been changed since it last refused something.
        forget(settings.gemini_url if settings.provider == "gemini" else settings.server_url)
        return replace(self, settings=settings, _paced=False).on_the_sample(memory)

    def trust(self, trusted: bool, **connection: str) -> None:
        """Remember whether that model, on that server, may answer by itself."""
        model = self.settings.changed(**connection).model_at
        self.save_settings(trusted_models=self.settings.trusted_models | {model: trusted})

    def route_choice(self, kind: RouteKind, picked: str = "") -> RouteChoice:
        """From what employees may read, as it is they who are shown it."""
        return self.company.route(kind, self._library.handbook(self._library.shelf(AN_EMPLOYEE)), picked)

    def preview(self, concern: Concern, **typed: str) -> Run:
        """What someone who gives such an account would be told, with settings that are not saved yet."""
        self.viewer.require_hr()
        settings = self.settings.changed(**checked_changes(self.settings, typed))
        with closing(Memory()) as memory:
            ask = replace(self, settings=settings)._trial(memory, "quotes", AN_EMPLOYEE)
            return ask(Request(EXAMPLE_ACCOUNTS[concern]))

    def week(self, days: int = 7) -> Week:
        return self.insights.week(days, self.inbox.count("open"), len(self.approved.withheld()))

    def server_models(self, url: str, key: str) -> dict[str, str]:
        self._hr.require_still_signed_in()
        return llm.server_models(self.settings.changed(model="openai", server_url=url, server_key=key))

    @property
    def _hr(self) -> Viewer:
        """The viewer, who must be in HR."""
        self.viewer.require_hr()
        return self.viewer

    def _part(self, part: Part) -> Part:
        return while_signed_in(self.viewer, part)

    def _may_read(self, ask_server: bool = True) -> Callable[[str], bool]:
        """Return whether the chat model may be sent a column of a record. A server is asked once, and only at need."""
        hosted = cache(lambda: self._desk.store.people.sheet().hosted)
        is_hosted = cache(partial(llm.is_hosted, self.settings, ask_server))
        return lambda column: column in hosted() or not is_hosted()

    def _office_for(
        self, request: Request, repeated: Run | None, shelf: Shelf, may_read: Callable[[str], bool]
    ) -> tuple[str, str, str]:
        """Return a question's label, the asker's office if the request names none, and the column that gave either."""
        label = shelf.label_named(request.label)
        if label and repeated and repeated.office_column:
            if may_read(repeated.office_column):
                return label, "", repeated.office_column
            label = ""
        if self.viewer.is_hr:  # who also asks on behalf of others
            return label, "", ""
        own = Office(self._desk.store, self.viewer, may_read)
        office, person = "" if label else own.name(), own.record()
        label = label or shelf.spelling_of(office) or ""
        is_recorded = person and (office or label == shelf.spelling_of(person.office))
        return label, office, person.office_column if person and is_recorded else ""

    def _own_record(self, run: Run, repeated: Run | None, may_read: Callable[[str], bool]) -> OwnRecord:
        """There is none in a trial, in a showing, or for someone else's question that HR asks again."""
        is_own = self._paced and not self.is_a_showing and (not repeated or repeated.owner == self.viewer.id)
        return OwnRecord(run, self._desk.store.people.own(self.viewer) if is_own else None, may_read)

    def _lacks_consent(self) -> bool:
        return self.settings.provider == "gemini" and not (self._named_gemini or self._desk.store.company.has_consent())

    def _require_consent(self, shelf: Shelf | None = None) -> None:
        if self.needs_consent(shelf):
            raise ConsentError(GEMINI_NOTICE)

    def _trace(self, run: Run) -> None:
        """Not a trial's, which nobody asked. A conversation may have been unsaved or deleted while the run went on."""
        if self._desk.traces and self._paced:
            with suppress(StoreError):
                self._desk.traces.send(run, is_saved=self._desk.store.get(self.viewer, run.id) is not None)

    def _count(self) -> None:
        if self._paced:
            self._desk.pace.count(self.viewer, self.settings.questions_a_minute)

    def _trial(self, memory: Memory, model: str, asker: Viewer) -> Ask:
        """For trying the handbook with many questions: nothing is saved, and the web is left out."""
        settings = self.settings.changed(model=model, web=False)
        asker = replace(asker, check=None)  # work in the background outlasts the sign-in that began it
        return replace(self, viewer=asker, settings=settings, _store=memory, _paced=False).ask


def _require_web(query: str, is_personal: bool, settings: Settings) -> None:
    if not as_sent(query):
        raise InputError("The web query has no words once personal details are removed. Use a few general words.")
    if is_personal:
        raise InputError("This conversation is about something personal, so none of it is sent to the web.")
    if not settings.web:
        raise InputError("Web search is off. Turn it on under Options to search the web.")
