"""What Slack and Teams share: who is asking, answering each event once, and delivering until it is taken."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import Protocol

from agent.desk import cards
from agent.desk.access import viewer_from
from agent.desk.cards import Card
from agent.desk.desk import Desk
from agent.desk.runs import NO_SUCH_RUN
from agent.desk.session import Session, open_session
from agent.desk.timer import Timer
from agent.errors import UNAVAILABLE, AccessError, InputError, PolicyDeskError, StoreError
from agent.records import Run, new_id
from agent.request import Request
from agent.settings import Settings
from agent.store.account_store import UNTIL, AccountStore
from agent.store.chat_store import QUESTIONS, ChatEvent, ChatStore
from agent.store.rows import ABANDONED

log = logging.getLogger(__name__)
ROUND_SECONDS = 2.0  # between looks for HR's replies and for what is to be tried again, and between heartbeats
STEP_SECONDS = 1.5  # between edits of one message, which both services limit
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 300.0
NOT_STAFF = "Policy Desk is for this company's own staff. It does not answer guests or other organisations."
NO_ADDRESS = "Your account here has no email address, so Policy Desk cannot tell who you are. Ask your IT team."


class Undelivered(Exception):
    """A chat service refused a call, or could not be reached."""

    def __init__(self, cause: str, seconds: float = 0, for_good: bool = False) -> None:
        super().__init__(cause)
        self.seconds = seconds  # that the service asked to be left alone for
        self.for_good = for_good


class ChatService(Protocol):
    """Each call may raise Undelivered."""

    name: str

    def identify(self, event: ChatEvent) -> Mapping[str, object] | None:
        """Return the sender's claims, as a sign-in gives them. None for a guest, an outsider or a leaver."""

    def open_chat(self, event: ChatEvent) -> str:
        """Return the id of a private chat with the sender."""

    def post(self, event: ChatEvent, card: Card, replacing: str = "") -> str:
        """Send a card to the event's private chat, in place of a message if that is still there. Return its id."""


class Courier:
    """One for each service in each process. All that it knows is in the database, so another can take over."""

    def __init__(self, service: ChatService, desk: Desk, settings: Callable[[], Settings]) -> None:
        self._service, self._desk, self._settings = service, desk, settings
        self._store = ChatStore(desk.store.database)
        self._working: set[str] = set()
        self._lock = threading.Lock()
        self._taking = Timer(f"Reading {service.name}'s messages", self._take, ROUND_SECONDS)
        Timer("Erasing old chat messages", self._store.erase_old, seconds=3600, at_once=True)

    def receive(self, event: ChatEvent) -> None:
        """Save an event. Acknowledge it only after this, so that a crash cannot lose it."""
        self._store.add(replace(event, text=self._settings().hide_keys(event.text)))
        self._taking.wake()

    def _take(self) -> None:
        with self._lock:
            if self._working:
                self._store.keep(self._working)
            for event in self._store.take(self._service.name, self._working):
                self._working.add(event.id)
                threading.Thread(target=self._work, args=[event], name="chat", daemon=True).start()

    def _work(self, event: ChatEvent) -> None:
        pause = None
        try:
            self._handle(event)
        except Exception as error:
            is_expected = isinstance(error, Undelivered | PolicyDeskError)
            failure = error if isinstance(error, Undelivered) else Undelivered(str(error))
            fate = "is given up" if failure.for_good else "will be tried again"
            log.error("A reply in %s %s: %s", self._service.name, fate, error, exc_info=not is_expected)
            if not failure.for_good:
                pause = max(failure.seconds, min(FIRST_PAUSE * 2 ** min(event.tries, 16), LONGEST_PAUSE))
        with self._lock:  # or a late `keep` would overwrite the pause
            self._working.discard(event.id)
            try:
                self._store.finish(event) if pause is None else self._store.put_off(event, pause)
            except StoreError as error:
                log.error("A message in %s will be taken up again: %s", self._service.name, error)
        self._taking.wake()

    def _handle(self, event: ChatEvent) -> None:
        if not event.chat:
            self._store.save(event, chat=self._service.open_chat(event))
        try:
            session = self._session(event)
            if not event.is_answered:
                card = self._answer(event, session) if event.action in QUESTIONS else _pressed(event, session)
                self._deliver(event, card, event.posted)
                self._store.save(event, is_answered=True)
        except StoreError:
            raise
        except PolicyDeskError as error:
            if not event.is_answered:
                said = str(error) if isinstance(error, AccessError | InputError) else UNAVAILABLE
                self._deliver(event, cards.notice_card(said), event.posted)
            elif not isinstance(error, AccessError):
                raise
            return
        if event.run_id and (run := session.runs.get(event.run_id)):
            for reply in run.replies[event.replies_sent :]:
                self._deliver(event, cards.reply_card(run, reply))
                self._store.save(event, replies_sent=event.replies_sent + 1)

    def _session(self, event: ChatEvent) -> Session:
        """Open one for the person whom sign-in would name, with an employee's rights. It asks anew each time."""
        if (claims := self._service.identify(event)) is None:
            raise AccessError(NOT_STAFF)
        if not claims.get("email"):
            raise AccessError(NO_ADDRESS)
        settings = self._settings()
        viewer = replace(viewer_from(claims, settings), is_hr=False)
        if not event.run_id:
            self._store.save(event, owner=viewer.id)
        elif (event.owner or "").startswith(viewer.id + UNTIL) and self._store.asked_all_of(event):
            # A first sign-in has set their runs aside, and the account that asked them still has the address.
            AccountStore(self._desk.store.database).take_back(viewer, event.owner or "")
        return open_session(self._desk, viewer, settings)

    def _answer(self, event: ChatEvent, session: Session) -> Card:
        """Start the run, or take it up again, and show its steps until it ends."""
        shown = end = None
        if not event.run_id:
            end = self._start(event, session, Request(event.text, self._store.conversation_of(event) or new_id()))
        while True:
            run, place = session.runs.get(event.run_id or ""), session.place_in_queue(event.run_id or "")
            if run is None:
                raise InputError(NO_SUCH_RUN)
            if _was_cut_short(run, session):
                end = self._start(event, session, Request(run.question, run.conversation_id))
                continue
            # The answer is always an edit, which is harmless to repeat when the service's reply gets lost.
            if run.outcome != "running" and event.posted:
                return cards.answer_card(run, repeats_question=event.action == "mention")
            if (card := cards.progress_card(run, place)) != shown:
                shown = card
                self._store.save(event, posted=self._service.post(event, card, event.posted))
            if end:
                end = None if wait([end], STEP_SECONDS).done else end
            elif run.outcome == "running":  # in another process, or since an earlier try
                time.sleep(STEP_SECONDS)

    def _start(self, event: ChatEvent, session: Session, request: Request) -> Future[Run]:
        started = session.start(request)
        if not self._store.save(event, run_id=started.run_id, text=""):  # its asker has been erased meanwhile
            session.runs.delete([started.run_id])
        return started.end

    def _deliver(self, event: ChatEvent, card: Card, replacing: str = "") -> None:
        for number, page in enumerate(card.pages()):
            self._service.post(event, page, "" if number else replacing)


def _was_cut_short(run: Run, session: Session) -> bool:
    """Return whether a restart ended it. Twice running, the question may be the cause."""
    if run.error != ABANDONED:
        return False
    return [each.error for each in session.runs.latest(run.conversation_id, 2)] != [ABANDONED] * 2


def _pressed(event: ChatEvent, session: Session) -> Card:
    """Do what a button says. Each is harmless to repeat."""
    if not (run := session.runs.get(event.target)):
        raise InputError(NO_SUCH_RUN)
    match event.action:
        case "up" | "down":
            session.runs.rate(run.id, "up" if event.action == "up" else "down", run.comment)
            return cards.notice_card("Thank you. Your rating is saved.")
        case "ask_hr":
            return cards.ask_hr_card(run, session.inbox.earlier(run))
        case "send" | "send_with_earlier":
            session.inbox.send(run.id, event.text, with_earlier=event.action != "send")
            return cards.notice_card("Sent to HR. Their reply will come here.")
    raise InputError("That button no longer works. Ask your question again.")
