"""The chat: question, reasoning, answer.

Each turn is a fragment, and so is the foot of the page, with the question box. A question and its answer draw only
those two. If anything else is out of date, the whole page is drawn.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.desk import GEMINI_NOTICE, Session
from agent.errors import AccessError, ConsentError, PolicyDeskError, SettingsError, StoreUnavailable
from agent.handbook import Shelf
from agent.records import Run, new_id
from agent.request import Request
from agent.store import InboxItem
from ui import frame, options, tab
from ui.documents.uploads import tell_of_sync
from ui.run import polling
from ui.run.ask_hr import show_late_reply
from ui.run.reader import CITED, show_reader
from ui.run.view import show_outage, show_run
from ui.sidebar import show_documents, show_recent, show_sidebar
from ui.text import Markup, count, plain, shortened, show_error, show_heading, show_html, show_text
from ui.words import WEB_NOTICE

FOOT = "foot"  # the key of its fragment
SPARE_TURNS = 6  # places for further questions, as only the whole page can add one
OUTAGE_POLL_SECONDS = 2
REPLIES_SHOWN = 2  # at a time, as they stand over the question box
RUNS_SHOWN = 10  # of a long conversation, as each is drawn again with the whole page
NAMES_SHOWN = 300  # characters


@contextmanager
def outlasting_outage() -> Iterator[None]:
    """For the page and for each fragment, as Streamlit would show a fragment's error in its place."""
    try:
        yield
    except StoreUnavailable as outage:
        logging.getLogger("policydesk").warning("%s", outage)
        wait_for_database()
        st.stop()
    except AccessError:
        if polling.is_drawn_alone():
            st.rerun()  # the whole page offers to sign in again
        raise


def hold(question: str, web_query: str = "", report: bool = False) -> None:
    """Keep the question for this rerun to send."""
    st.session_state.pop("runs_shown", None)
    closes_something = st.session_state.pop(CITED, None) or st.session_state.get("report")
    st.session_state["report"] = False  # the switch is for one request
    st.session_state["held"] = Request(
        question,
        tab.conversation_id(),
        mode="plan" if report else "react",
        template=options.chosen_template(),
        label=options.chosen_label(),
        as_of=options.chosen_day(),
        web_query=web_query,
    )
    place = len(st.session_state["turns"])
    if closes_something or place == st.session_state["places"]:
        st.rerun()
    polling.draw_only(parts_of_turn(place))


def parts_of_turn(place: int) -> list[str]:
    """The keys of the fragments that change when a run in this place begins or ends."""
    return [f"turn-{place}", FOOT]


def send_held(session: Session, note: DeltaGenerator) -> str | None:
    """Start the held question and return its run's id. If it is refused, keep why."""
    if (request := st.session_state.pop("held", None)) is None:
        return None
    try:
        tab.shelf(session, at_a_glance=True, place=note)  # which says so if files have to be read first
        return polling.start(session, request)
    except ConsentError:
        st.session_state["held"] = request  # until the notice is read
    except StoreUnavailable:
        st.session_state["held"] = request  # until the database is back
        raise
    except PolicyDeskError as error:
        give_back(request)
        st.session_state["refusal"] = str(error)
    return None


def give_back(request: Request | None) -> None:
    """Put a refused question back in the box, to be shortened or sent again."""
    if request and not request.web_query:
        # Into a new box, as the browser would not put the same text into one box twice running.
        # The address names the box, so that it is still the same one after a restart.
        st.query_params["box"] = new_id()[:4]
        st.session_state.update({box_key(): request.question, "report": request.mode == "plan"})


def box_key() -> str:
    return f"question-{st.query_params.get('box', 0)}"


def show_gemini_notice(session: Session) -> None:
    show_text(st.session_state["held"].question, "pd-question")
    st.warning(GEMINI_NOTICE, icon=":material/privacy_tip:")
    with st.container(horizontal=True):
        if st.button("Send to Gemini"):
            session.consent()
            st.rerun()
        if st.button("Use quote mode instead"):
            tab.choose(model="quotes")
            st.rerun()


def show_welcome(session: Session, shelf: Shelf) -> DeltaGenerator:
    """Return the place for the example questions."""
    company = "" if shelf.is_sample else session.settings.company_name
    invitation = f"Ask about a policy{company and f' of {company}'.rstrip('.')}, and see the clause behind the answer."
    show_heading("What would you like to know?", invitation)
    if shelf.is_sample:
        st.caption(":orange-badge[Sample handbook] These answers come from a made-up company's policies.")
    return st.container()


def show_examples(session: Session, shelf: Shelf, place: DeltaGenerator) -> None:
    for number, question in enumerate(session.documents.examples(shelf)):
        place.button(
            plain(question),
            icon=":material/arrow_forward:",
            key=f"example-{number}",
            width="stretch",
            on_click=hold,
            args=[question],
        )


def offer_model(session: Session) -> None:
    if session.settings.provider != "quotes":
        return
    with st.container(horizontal=True, vertical_alignment="center", key="no-model"):
        if not session.viewer.is_hr:
            st.caption("Answers are the handbook's own sentences. For your own case, press Ask HR under one.")
            return
        st.caption("**Quote mode** finds the clause. A chat model also writes the reply, in any language.")
        if st.button("Connect a model", "connect", icon=":material/link:"):
            st.session_state["connecting"] = True  # the dialog belongs to the page, not to this fragment
            st.rerun()


def offer_web(session: Session, run: Run) -> None:
    if not (query := session.web_query(run)):
        return
    key = f"web-query-{run.id}"

    def search() -> None:
        if typed := st.session_state[key].strip():
            hold(run.question, typed)

    # Folded, as a second box beside the question's would be taken for it.
    with st.expander("Look on the web instead", type="compact", key=f"web-{run.id}"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Words for a web search. Take out any names.", query, key=key)
            st.button("Search the web", icon=":material/public:", on_click=search)
        st.caption(WEB_NOTICE)


def offer_report(session: Session, run: Run) -> None:
    if session.suits_a_report(run):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Make it a report",
                icon=":material/checklist:",
                type="primary",
                on_click=hold,
                args=[run.question, "", True],
            )
            st.caption("This is a broad request. A report gives each topic a section of its own.")


def show_conversation(session: Session) -> None:
    most = st.session_state.get("runs_shown", RUNS_SHOWN)
    runs = session.runs.latest(tab.conversation_id(), most + 1)
    with st.container():  # one place, so that the runs keep their own
        if len(runs) > most:
            del runs[0]
            more = {"runs_shown": most * 3}
            icon = ":material/expand_less:"
            st.button(
                "Show earlier questions", icon=icon, type="tertiary", on_click=st.session_state.update, args=[more]
            )
    late = late_replies(session, runs)
    # The next question moves a late reply to its own turn, and takes the oldest turns off the page.
    places = len(runs) + (0 if late or len(runs) > RUNS_SHOWN else SPARE_TURNS)
    st.session_state.update(turns=[run.id for run in runs], places=places, last_run=None)
    to_draw = dict(enumerate(runs))
    for place in range(places):
        st.fragment(show_turn, key=parts_of_turn(place)[0])(session, place, to_draw, set(late))
    for item in late.values():
        show_late_reply(session, item)


@outlasting_outage()
def show_turn(session: Session, place: int, to_draw: dict[int, Run], replied_late: set[str]) -> None:
    """The page hands each run over in `to_draw`. It is taken out, as a fragment's arguments are kept."""
    is_alone = polling.is_drawn_alone()
    if not is_alone and place not in to_draw:
        return
    note = st.empty()
    if run := read_turn(session, place, note) if is_alone else to_draw.pop(place):
        if place == len(st.session_state["turns"]) - 1:
            st.session_state["last_run"] = run  # as it is drawn here, so that the box waits only while this polls
        with st.container(key=f"run-{run.id}"):
            show_run(session, run, run.id not in replied_late, within=parts_of_turn(place))


def read_turn(session: Session, place: int, note: DeltaGenerator) -> Run | None:
    """Return the run in this place, which the held question fills if it is the first spare one."""
    turns = st.session_state["turns"]
    if tab.chat_session() != session:
        st.rerun()
    if place == len(turns):
        # Another tab may have added to the conversation, or deleted from it.
        if session.runs.latest_ids(tab.conversation_id(), len(turns) or 1) != turns or session.inbox.unseen():
            st.rerun()
        if run_id := send_held(session, note):
            turns.append(run_id)
        st.session_state["runs_shown"] = max(len(turns), RUNS_SHOWN)  # so that no later click takes one away
    if documents_now(session, note) != st.session_state.get("documents_shown"):
        st.rerun()
    return (session.runs.get(turns[place]) or st.rerun()) if place < len(turns) else None


def late_replies(session: Session, runs: list[Run]) -> dict[str, InboxItem]:
    """By run: the new or linked replies to earlier questions. They stay at the end until something more is asked."""
    last, shown = runs[-1].id if runs else "", {run.id for run in runs}
    kept = st.session_state.setdefault("late-replies", {}).setdefault((tab.conversation_id(), last), [])
    unseen = session.inbox.unseen()
    kept += [item.run_id for item in unseen if item.conversation_id == tab.conversation_id() or item.run_id in shown]
    if linked := st.query_params.pop("reply", ""):
        kept.append(linked)
    items = (session.inbox.item(run_id) for run_id in dict.fromkeys(kept) if run_id != last)
    return {item.run_id: item for item in items if item and item.replies and item.owner in session.viewer.owners}


def show_losses(session: Session, shelf: Shelf, notices: DeltaGenerator) -> None:
    """Tell HR of the files and approved answers that questions now go without."""
    if session.viewer.is_hr and (names := shelf.unavailable()):
        files = shortened(", ".join(names), NAMES_SHOWN)
        advice = "Answers go without what it says, and warn the asker. The Documents page gives the cause."
        st.warning(plain(f"No longer readable: {files}. {advice}"), icon=":material/warning:")
    if session.viewer.is_hr and (withheld := session.approved.withheld(shelf)):
        label = f"{count(len(withheld), 'approved answer')} withheld for your review"
        notices.page_link(frame.APPROVED_PAGE, label=label, icon=":material/warning:")


def show_new_replies(session: Session) -> None:
    """Those that are not on the page: the ones on it have just been seen."""
    with suppress(StoreUnavailable):  # the next look may find it back
        for item in session.inbox.unseen()[:REPLIES_SHOWN]:
            label = f":orange-badge[New] HR has replied to “{plain(item.question, 70)}”"
            if st.button(label, f"open-reply-{item.id}", icon=":material/mail:", width="stretch"):
                if tab.is_unsaved():  # which must not be ended by this
                    frame.open_history(item.run_id)
                tab.open_conversation(item.conversation_id)
                st.rerun()


def show_question_box(last: Run | None) -> None:
    report = st.session_state["report"]
    hint = "Ask a follow-up or a new question" if last else "Ask about leave, benefits, hours…"
    key = box_key()
    with st.container(key="script-ready"):  # for one_question.js
        state = "pd-busy" if last and last.outcome == "running" else "pd-ready"
        show_html(Markup('<i id="{}" data-mark="{}"></i>').format(state, new_id()))
    # Placed there by Streamlit itself, it would hold the page at its end, and so a long answer at its last line.
    st.bottom.chat_input(
        "Name the topics for your report" if report else hint,
        key=key,
        on_submit=lambda: hold(st.session_state[key], report=st.session_state["report"]),
    )


def documents_now(session: Session, note: DeltaGenerator) -> tuple[Shelf | None, bool]:
    """The shelf, and whether its search is ready. Why there is none stands where a refusal would."""
    try:
        shelf = tab.shelf(session, at_a_glance=True, place=note)
        return shelf, session.documents.handbook(shelf).corpus.status().ready
    except SettingsError as error:
        st.session_state["refusal"] = str(error)
        return None, False


@st.fragment(key=FOOT)
@outlasting_outage()
def show_foot(session: Session, chats: DeltaGenerator) -> Shelf | None:
    """What follows the last turn, the question box, and the sidebar's recent chats."""
    last, note = st.session_state["last_run"], st.empty()
    with chats.container(gap=None):  # made even when empty, or the fragment could not fill it later
        show_recent(session)
    show_question_box(last)  # before the documents are read, so that people can type meanwhile

    if not polling.is_drawn_alone():
        st.session_state["documents_shown"] = documents_now(session, note)
    shelf, examples = st.session_state["documents_shown"][0], None
    if "held" in st.session_state:
        with st.container(key="not-sent"):
            show_gemini_notice(session)
    elif shelf and last:
        offer_report(session, last)
        offer_web(session, last)
    elif shelf:
        examples = show_welcome(session, shelf)
        offer_model(session)
    if refusal := st.session_state.pop("refusal", ""):
        with st.container(key="not-sent"):
            show_error(refusal)
    if shelf and examples:  # last, as they build the index
        show_examples(session, shelf, examples)
    return shelf


def show_page() -> None:
    session = tab.chat_session()
    notices, chats, fold = show_sidebar(session)
    with st.container(key="script-page"):
        frame.add_chat_scripts()
        options.prepare(session)
    send_held(session, st.empty())
    new_replies, applies_to = st.bottom.container(key="new-replies"), st.bottom.container(key="applies-to")
    options.show_switches(session)
    show_conversation(session)
    shelf = show_foot(session, chats)
    show_reader(session)
    with new_replies:
        frame.redrawn(show_new_replies, frame.NEWS_SECONDS if session.inbox.has_sent() else None)(session)
    with notices:
        tell_of_sync(session, shelf)
    if shelf:
        options.show_applies_to(session, shelf, applies_to)
        show_losses(session, shelf, notices)
        handbook = session.documents.handbook(shelf)
        show_documents(shelf, handbook, fold, notices)
        handbook.warm_up()
    tab.keep(options.KEYS)


@st.fragment(run_every=OUTAGE_POLL_SECONDS)
def wait_for_database() -> None:
    show_outage()
    if "held" in st.session_state:
        show_text(st.session_state["held"].question, "pd-question")
    if polling.is_drawn_alone():  # and not as a part of the page that has just failed
        with suppress(StoreUnavailable):
            tab.session().runs.latest(tab.conversation_id(), 1)
            st.rerun()


with outlasting_outage():
    show_page()
