"""The tour: prepared questions on the sample handbook, live or recorded, or the presenter's own pinned runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from agent.checking import DraftCheck
from agent.desk import STOPS, Memory, Session, Stop
from agent.records import Run
from agent.request import Request
from agent.store import RunSummary
from ui import frame, tab
from ui.player import show_replay
from ui.replay import Moment, diagram
from ui.run import markup, polling
from ui.run.standalone import show_download, unlinked
from ui.run.view import follow, show_pin
from ui.sidebar import show_destination, show_model_choice, show_search_status
from ui.text import choose_one, div, plain, show_html, show_text
from ui.words import WEB_NOTICE

PINNED, SAMPLE = "Your pinned runs", "Sample tour"
RECORDING_NOTICE = (
    "**This is a recording,** not a live run. A strong chat model wrote these thoughts and this answer earlier, "
    "from the same sample handbook. Connect a model to see your own do it live."
)


@dataclass
class Visit:
    """One tab's tour. Its runs are kept in memory, so they never reach the history."""

    memory: Memory = field(default_factory=Memory)
    conversations: dict[str, str] = field(default_factory=dict)  # by stop
    drafts: dict[str, DraftCheck] = field(default_factory=dict)
    recorded: set[str] = field(default_factory=set)  # the stops that show their recording


def choose_stop(names: Sequence[str], key: str) -> int:
    if st.session_state.get(key) not in range(len(names)):
        st.session_state[key] = 0
    labels = [plain(name, 40) for name in names]
    numbers, name = range(len(labels)), labels.__getitem__
    return st.pills("Stop", numbers, format_func=name, required=True, key=key, label_visibility="collapsed") or 0


def show_next(number: int, total: int, key: str) -> None:
    if number + 1 < total:
        go_on = partial(st.session_state.update, {key: number + 1})
        st.button("Next stop", icon=":material/arrow_forward:", on_click=go_on)


def show_pinned(session: Session, pinned: Sequence[RunSummary]) -> None:
    number = choose_stop([summary.question for summary in pinned], "pinned-stop")
    run = session.runs.get(pinned[number].id)
    if run is None:  # deleted a moment ago, and its pin with it
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        show_next(number, len(pinned), "pinned-stop")
        show_pin(session, run.id)
        st.caption("A replay of a saved run: no model or network is used.", width="content")
    show_replay(run)


def show_sample(session: Session) -> None:
    if (key := f"tour-{tab.viewer().id}") not in st.session_state:
        st.session_state[key] = Visit()
    visit: Visit = st.session_state[key]
    session = session.on_the_sample(visit.memory)
    handbook = session.documents.handbook()
    handbook.warm_up()
    with st.sidebar:
        if session.viewer.is_hr:
            show_model_choice(session.settings)
        with st.expander("Privacy", type="compact"):
            show_destination("Where a live question goes", session.settings)
        show_search_status(handbook)

    number = choose_stop([stop.name for stop in STOPS], "stop")
    stop = STOPS[number] if session.settings.provider == "quotes" else STOPS[number].with_a_model()
    st.markdown(plain(stop.point))
    st.caption(":orange-badge[Sample handbook] Nothing is saved.")
    ran = stop.name in visit.conversations or stop.name in visit.drafts
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Run it live", icon=":material/bolt:", type="secondary" if ran else "primary", key="live")
        recording = stop.recording() if session.settings.provider == "quotes" else None
        if recording and st.button("Play a recording of a chat model", icon=":material/smart_display:", key="recorded"):
            visit.recorded.add(stop.name)
        show_next(number, len(STOPS), "stop")
    with st.container(key=f"run-tour-{number}" if pressed or ran or stop.name in visit.recorded else None):
        show_stop(session, visit, stop, pressed, recording)


def show_stop(session: Session, visit: Visit, stop: Stop, pressed: bool, recording: Run | None) -> None:
    if stop.shows is None:
        if pressed:
            visit.drafts[stop.name] = session.check_draft(stop.text)
        show_draft(stop, visit.drafts.get(stop.name))
        return
    if pressed:
        visit.recorded.discard(stop.name)
        start(session, visit, stop, stop.request())
    if recording and stop.name in visit.recorded:
        st.info(RECORDING_NOTICE, icon=":material/smart_display:")
        show_replay(unlinked(recording))
        return
    runs = session.runs.conversation(visit.conversations.get(stop.name, ""))
    if not runs:
        show_html(diagram(Run(question=stop.text), [Moment("question")]))
        show_text(stop.text, "pd-question")
    elif runs[-1].outcome == "running":
        show_text(stop.text, "pd-question")
        follow(session, runs[-1], presenting=True)
    else:
        if not stop.shows(runs[0]):
            st.info("This is a live run, and this time it went another way. The captions say what really happened.")
        show_replay(unlinked(runs[-1]), from_the_end=True)
        if len(runs) == 1 and runs[0].outcome == "not_covered" and not runs[0].plan:
            offer_web(session, visit, stop, runs[0])
        show_download(session, runs[-1])


def start(session: Session, visit: Visit, stop: Stop, request: Request) -> None:
    """A chat model may choose the web by itself. On the tour, only the presenter's button does."""
    polling.start(session if request.web_query else session.choosing(web=False), request)
    visit.conversations[stop.name] = request.conversation_id


def offer_web(session: Session, visit: Visit, stop: Stop, run: Run) -> None:
    query = session.web_query(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Search the web", icon=":material/public:", disabled=not query):
            start(session, visit, stop, Request(run.question, run.conversation_id, web_query=query))
            st.rerun()
        notice = f"“{plain(query)}” {WEB_NOTICE}" if query else "Web search is off, so the tour stops here."
        st.caption(notice, width="content")


def show_draft(stop: Stop, checked: DraftCheck | None) -> None:
    run = Run(question=stop.text, sources=checked.sources if checked else [])
    show_html(diagram(run, [Moment("check" if checked else "question")]))
    show_html(div("pd-draft", markup.kicker("A draft that is wrong on purpose"), div("pd-text", stop.text)))
    if checked:
        heading = "Caught" if any(claim.failed for claim in checked.claims) else "Not caught this time"
        show_html(markup.verdict_card(heading, "pd-bad", checked.claims, run))


pinned = tab.session().runs.pinned()
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Tour", anchor=False, help="To present your own runs, choose More, then “Pin to the tour” under each.")
    which = choose_one("Which tour", [PINNED, SAMPLE]) if pinned else SAMPLE
if which == PINNED:
    show_pinned(tab.session(), pinned)
else:
    show_sample(tab.session())
frame.add_chat_scripts()
