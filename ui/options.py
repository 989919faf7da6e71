"""The chat's switches, in one menu beside the question box."""

from typing import Literal

import streamlit as st

from agent.desk import Session
from agent.settings import Settings
from ui import kept, tab
from ui.confirm import confirm_button
from ui.connect import connect_dialog
from ui.run.trace import KEEP_OPEN
from ui.sidebar import show_model_choice
from ui.text import count, plain, shortened

MENU = "options"


def show_options(session: Session) -> None:
    """The menu's own label says when the conversation is not being saved."""
    label, icon = ("Options · not saved", "visibility_off") if tab.is_unsaved() else ("Options", "tune")
    kind: Literal["secondary", "tertiary"] = "secondary" if tab.is_unsaved() else "tertiary"
    with st.popover(label, icon=f":material/{icon}:", type=kind, key=MENU, on_change="rerun"):
        with st.container(gap=None, width=290):
            _show_saving()
            _show_web(session.settings)
            st.toggle("Keep the steps open", key=KEEP_OPEN, persist_state="session")
        if session.viewer.is_hr:
            show_model_choice(session.settings, on_connect=_connect)
    kept.keep([KEEP_OPEN])


def prepare_options() -> None:
    """Call it before any run is drawn. What it draws must not wait for the menu to be opened."""
    kept.restore([KEEP_OPEN])
    tab.remember_saving()
    if st.session_state.get("switching") == (tab.is_unsaved(), tab.conversation_id()):
        _confirm_switch()
    elif st.session_state.pop("connecting", False):
        connect_dialog()


def _connect() -> None:
    st.session_state.update({MENU: False, "connecting": True})


def _show_web(settings: Settings) -> None:
    locked = not (settings.web or tab.unchosen_session().may_choose_web)
    st.session_state["web"] = settings.web
    st.toggle(
        "Allow web search",
        key="web",
        disabled=locked,
        help=plain(f"Turned off by {settings.set_outside.get('web', 'HR')}.") if locked else None,
        on_change=lambda: tab.choose(web=st.session_state["web"]),
    )


def _show_saving() -> None:
    st.session_state["unsaved"] = tab.is_unsaved()
    st.toggle(
        "Don't save this conversation",
        key="unsaved",
        help="It stays out of the history, and is gone when you close or reload this tab.",
        on_change=_switch_saving,
    )


def _at_stake() -> list[str]:
    """The questions that a press of the switch would destroy, oldest first. They are the viewer's own.

    "New chat" leaves earlier unsaved conversations in the tab.
    """
    session = tab.chat_session()
    runs = list(session.runs.all())[::-1] if tab.is_unsaved() else session.runs.conversation(tab.conversation_id())
    return [run.question for run in runs]


def _switch_saving() -> None:
    if st.session_state["unsaved"] == tab.is_unsaved():
        return
    st.session_state[MENU] = False
    if _at_stake():
        st.session_state["switching"] = (tab.is_unsaved(), tab.conversation_id())
    elif tab.is_unsaved():
        tab.save_again()
    else:
        tab.stop_saving(tab.conversation_id())


def _keep_the_switch() -> None:
    st.session_state.pop("switching", None)


@st.dialog("Don't save this conversation", on_dismiss=_keep_the_switch)
def _confirm_switch() -> None:
    if "switching" not in st.session_state:
        st.rerun()
    unsaved, conversation = st.session_state["switching"]
    questions = _at_stake()
    what = count(len(questions), "question") + (f", ending with “{shortened(questions[-1], 80)}”" if questions else "")
    if unsaved:
        warning = f"Turning this off discards what is not saved, for good: {what}. A new, saved chat begins."
    else:
        warning = (
            f"This deletes the conversation from the history, for good: {what}. "
            "Anything that you sent to HR from it is withdrawn. "
            "You can go on with it here until you turn this off, or close or reload the tab."
        )

    def switch() -> None:
        if unsaved:
            tab.save_again()
        else:
            tab.stop_saving(conversation)
        _keep_the_switch()
        st.rerun()

    st.markdown(plain(warning))
    with st.container(horizontal=True):
        button = "Discard it and save from now on" if unsaved else "Delete it from the history"
        confirm_button(button, f"saving-{unsaved}-{conversation}", switch)
        st.button("Cancel", on_click=_keep_the_switch)
