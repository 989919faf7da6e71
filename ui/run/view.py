"""The one renderer. It draws a stored run with its buttons, whether live, in the chat's past or in the history."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.desk import GEMINI_NOTICE, Session, where_text_goes
from agent.errors import InputError, PolicyDeskError, StoreUnavailable
from agent.insights.exports import as_reply
from agent.records import Rating, Run
from agent.request import MAX_COMMENT_CHARS, repeat_of
from ui import frame, tab
from ui.approved import may_approve, show_approve_run
from ui.confirm import attempt, tell
from ui.replay import diagram, slim_diagram
from ui.run import polling
from ui.run.answer import route_block, show_answer
from ui.run.ask_hr import may_ask_hr, show_ask_hr, show_replies
from ui.run.details import details_dialog
from ui.run.standalone import show_download
from ui.run.trace import show_trace
from ui.sidebar import model_choices
from ui.text import div, plain, show_error, show_html, show_text
from ui.words import model_name

POLL_SECONDS = 0.4
UNANSWERED = ("not_covered", "unverified", "failed")
DELETED = "This run has been deleted, so your {} was not saved."
_THUMBS: list[Rating] = ["down", "up"]  # in the order that st.feedback numbers them


def show_run(session: Session, run: Run, with_replies: bool = True, within: Sequence[str] = ()) -> None:
    """`within` names the fragments to draw again when a live run ends. Without any, the whole page is."""
    show_text(run.question, "pd-question")
    if run.outcome == "running":
        follow(session, run, within=within)
        return
    run, is_calm = session.inbox.with_replies(run), not (session.viewer.is_hr or session.is_a_showing)
    show_trace(run)
    show_answer(run)
    if with_replies:
        show_replies(session, run)
    may_ask, is_unanswered = may_ask_hr(session, run), run.outcome in UNANSWERED and not run.concern
    if is_unanswered and (may_ask or may_approve(session, run)):
        with st.container(horizontal=True):
            if may_ask:
                show_ask_hr(session, run, prominent=True)
            show_approve_run(session, run, "secondary")
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        _show_rating(session, run)
        if may_ask and not is_unanswered:
            show_ask_hr(session, run, prominent=False)
        # A reply that only points to the sections below it would make no sense in an email.
        is_sendable = run.answer and not (is_unanswered and any(source.suggested for source in run.sources))
        if is_sendable and not is_calm and (menu := _menu("Copy as reply", "content_copy", f"copy-{run.id}")):
            with menu, st.container(width=520, key="as-reply"):
                st.caption("Plain text for an email")
                st.code(as_reply(run), language=None, wrap_lines=True)
        if not is_calm:
            _show_details(run)
        if menu := _menu("More", "route", f"more-{run.id}"):
            with menu, st.container(width=240 if is_calm else 440, gap=None):
                if is_calm:
                    _show_details(run)
                else:
                    show_html(diagram(run))
                if not is_unanswered:
                    show_approve_run(session, run, "tertiary")
                _show_more(session, run)


def _show_details(run: Run) -> None:
    if st.button("Technical details", icon=":material/tune:", type="tertiary", key=f"details-{run.id}"):
        details_dialog(run)


def _menu(label: str, icon: str, key: str) -> DeltaGenerator | None:
    """None while it is closed, so that nothing is drawn in vain."""
    menu = st.popover(label, icon=f":material/{icon}:", type="tertiary", key=key, on_change="rerun")
    return menu if menu.open else None


def _show_more(session: Session, run: Run) -> None:
    if st.button("Replay step by step", icon=":material/play_circle:", type="tertiary", key=f"replay-{run.id}"):
        frame.open_history(run.id, view="replay")
    show_ask_again(run.id, quiet=True)
    show_download(session, run)
    if session.viewer.is_hr and not run.has_record:  # the tour is shown to others
        show_pin(session, run.id)


@st.fragment(run_every=POLL_SECONDS)
def follow(session: Session, run: Run, presenting: bool = False, within: Sequence[str] = ()) -> None:
    """A live run's steps, until it ends."""
    if polling.is_drawn_alone():
        try:
            latest = None if polling.pause(session, run.id) else session.runs.get(run.id)
        except StoreUnavailable:
            show_outage()
            return
        if latest is None or latest.outcome != "running":
            polling.stop_polling(within)
        run = latest
    if presenting:
        show_html(diagram(run))
    if route := route_block(run):
        show_html(div("pd-answer", route))
    if place := session.place_in_queue(run.id):
        st.info(
            f"Many people are asking right now. You are number {place} in the queue.", icon=":material/hourglass_top:"
        )
    else:
        show_trace(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Stop", f"stop-{run.id}", on_click=session.stop, args=[run.id], icon=":material/stop_circle:")
        if session.viewer.is_hr and not presenting:
            show_html(slim_diagram(run), width="content")


def show_outage() -> None:
    st.warning(
        "Policy Desk cannot reach its database just now. What was saved is safe, and this page will carry on "
        "by itself. If this lasts, tell whoever looks after Policy Desk.",
        icon=":material/cloud_off:",
    )


def _show_rating(session: Session, run: Run) -> None:
    thumbs_key, comment_key = f"rating-{run.id}", f"comment-{run.id}"

    def save_rating() -> None:
        thumb = st.session_state[thumbs_key]
        if not session.runs.rate(run.id, None if thumb is None else _THUMBS[thumb], run.comment):
            raise InputError(DELETED.format("rating"))

    def save_comment() -> None:
        if not session.runs.rate(run.id, run.rating, st.session_state[comment_key].strip()):
            raise InputError(DELETED.format("comment"))
        kept = "is saved with this run" if session.saves else "stays with this run, which is not saved"
        tell(f"Your comment {kept}.")

    if run.owner not in session.viewer.owners:  # the rating is the asker's to give
        st.caption(
            plain(" ".join(filter(None, [run.rating and f"Rated {run.rating}.", run.comment])) or "Not rated"),
            width="content",
        )
        return
    thumb = _THUMBS.index(run.rating) if run.rating else None
    st.feedback(key=thumbs_key, default=thumb, on_change=attempt, args=[save_rating])
    if run.rating or run.comment:
        label = "Your comment" if run.comment else "Add a comment"
        with (
            st.popover(label, icon=":material/chat_bubble:", type="tertiary", key=f"note-{run.id}"),
            st.form(f"form-{run.id}", border=False),
        ):
            st.text_area("What was right or wrong?", run.comment, max_chars=MAX_COMMENT_CHARS, key=comment_key)
            st.form_submit_button("Save comment", on_click=attempt, args=[save_comment])


def show_pin(session: Session, run_id: str) -> None:
    if not session.saves:  # the tour replays saved runs only
        return
    pinned = session.runs.is_pinned(run_id)
    st.button(
        "Unpin from the tour" if pinned else "Pin to the tour",
        icon=":material/keep_off:" if pinned else ":material/keep:",
        type="tertiary",
        key=f"pin-{run_id}",
        on_click=attempt,
        args=[session.runs.unpin if pinned else session.runs.pin, run_id],
    )


def show_ask_again(run_id: str, quiet: bool = False, key: str = "again") -> None:
    """The button. `key` tells two for one run on one page apart."""
    if st.button(
        "Ask again", icon=":material/refresh:", type="tertiary" if quiet else "secondary", key=f"{key}-{run_id}"
    ):
        ask_again_dialog(run_id)


@st.dialog("Ask again")
def ask_again_dialog(run_id: str) -> None:
    session = tab.session_holding(run_id)
    run = session.runs.get(run_id)
    if run is None:
        st.info("There is no such run. It may have been deleted.")
        return
    show_text(run.question, "pd-fact")
    scope = f" for {run.label}" if run.label else ""
    st.caption(plain(f"First asked with {model_name(run.model)}. It is asked of today's documents{scope}."))
    models = model_choices(session.settings)
    model = st.selectbox("Model", models, models.index(session.settings.model), model_name, key=f"again-model-{run_id}")
    try:
        _offer(session.choosing(model=model), run)
    except PolicyDeskError as error:
        show_error(str(error))


def _offer(session: Session, run: Run) -> None:
    st.caption(plain(where_text_goes(session.settings)))
    notice = session.needs_consent()
    if notice:
        st.warning(GEMINI_NOTICE, icon=":material/privacy_tip:")
    if st.button("Send to Gemini" if notice else "Ask and compare", type="primary"):
        session, run = tab.to_ask_again(session.consent() if notice else session, run)
        frame.open_history(run.id, compare=polling.start(session, repeat_of(run)))
