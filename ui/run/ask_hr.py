"""Ask HR: the button, what it will send, and HR's replies."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from agent.desk import Session
from agent.errors import InputError
from agent.records import Run
from agent.store import InboxItem
from ui import typed
from ui.confirm import confirm
from ui.run import markup
from ui.run.answer import answer_card, reply_cards
from ui.text import Markup, count, div, join, plain, shortened, show_error, show_html

QUESTION_SHOWN = 200  # characters


def may_ask_hr(session: Session, run: Run) -> bool:
    return run.owner in session.viewer.owners and not (run.sent_to_hr or session.is_a_showing)


def show_ask_hr(session: Session, run: Run, prominent: bool) -> None:
    if st.button("Ask HR", f"ask-hr-{run.id}", icon=":material/mail:", type="primary" if prominent else "tertiary"):
        _dialog(session, run)


def exchanges(runs: Sequence[Run]) -> Markup:
    """As the asker is shown them before sending, and HR afterwards."""
    turns = (div("pd-question", markup.text_block(run.question)) + answer_card(run) for run in runs)
    return div("pd-exchanges", join(turns))


@st.dialog("Ask HR", width="medium")
def _dialog(session: Session, run: Run) -> None:
    if run.is_personal:
        st.warning("This tells HR what you wrote, and that it was you. Nothing is sent until you press Send.")
    if not session.saves:
        st.info("This conversation is not saved. What you see below will be saved, so that HR can read and answer it.")
    earlier = session.inbox.earlier(run)
    is_usual = session.saves and not run.is_personal
    with_earlier = bool(earlier) and st.checkbox(f"Include the {count(len(earlier), 'question')} before it", is_usual)
    st.caption(plain(f"HR will see this{f', from {session.viewer.id}' if session.viewer.signed_in else ''}:"))
    show_html(div("pd-to-send", exchanges([*earlier, run] if with_earlier else [run])))
    name = f"note-for-hr-{run.id}"
    note = typed.text_box("A note for HR, if you like", name, height=90)
    with st.container(horizontal=True):
        send, cancel = st.button("Send to HR", type="primary", icon=":material/send:"), st.button("Cancel")
    if send:
        try:
            session.inbox.send(run.id, note, with_earlier)
        except InputError as error:
            show_error(str(error))
            return
    if send or cancel:
        typed.forget(name)
        st.rerun()


def show_late_reply(session: Session, item: InboxItem) -> None:
    """At the end of the chat, which is what is in view, however far up its question is."""
    with st.container(key=f"late-reply-{item.run_id}"):
        st.caption(plain(f"HR has replied to your earlier question, “{shortened(item.question, QUESTION_SHOWN)}”"))
        _show_own_replies(session, item.run_id, item)


def _show_own_replies(session: Session, run_id: str, replied: Run | InboxItem) -> None:
    """A reply stays marked as new for as long as this tab is open."""
    first_new = st.session_state.setdefault("first-new-reply", {})
    if replied.new_replies:
        first_new[run_id] = len(replied.replies) - replied.new_replies
    show_html(reply_cards(replied.replies, first_new.get(run_id)))
    if replied.new_replies:
        session.inbox.mark_seen(replied)


def show_replies(session: Session, run: Run) -> None:
    is_own = run.owner in session.viewer.owners
    if run.replies and is_own:
        _show_own_replies(session, run.id, run)
    elif run.replies:
        show_html(reply_cards(run.replies))
    elif run.sent_to_hr:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(":material/schedule: Sent to HR. Their reply will appear here.", width="content")
            if is_own:
                warning = "It leaves HR's inbox, with your note. They may have read it already."
                withdraw = partial(_withdraw, session, run.id)
                confirm("Withdraw", warning, "Withdraw this question", run.id, withdraw, "undo", "tertiary")


def _withdraw(session: Session, run_id: str) -> None:
    session.inbox.withdraw(run_id)
    st.rerun()  # the inbox's count is outside the chat's fragment
