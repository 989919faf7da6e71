"""What one browser tab holds: who is asking, their choices and their conversation."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.desk import Memory, Session, logo_of, open_session, shared_desk
from agent.errors import StoreUnavailable
from agent.handbook import Shelf
from agent.records import Run, new_id
from agent.settings import Settings, load_settings
from agent.viewer import Viewer
from ui import environment
from ui.text import Markup, plain, show_html

# Signing in loses the address, so the browser remembers "Don't save". It is set again on leaving the page, as another
# tab may have cleared it.
UNSAVED_COOKIE = "policydesk-unsaved"
_SET_COOKIE = Markup("<script>(window.onpagehide = () => document.cookie = '{}=1; path=/; samesite=lax')()</script>")
_CLEAR_COOKIE = Markup("<script>window.onpagehide = null; document.cookie = '{}=; path=/; max-age=0'</script>")
TABS_KEPT = 5000
SECONDS_KEPT = 12 * 3600  # to read "12h", Streamlit would import pandas


def viewer() -> Viewer:
    """site.py has set it before any page runs."""
    return st.session_state["viewer"]


def configured() -> Settings:
    """The settings without this tab's choices."""
    return load_settings(environment.AT_START)


def logo() -> bytes:
    return logo_of(shared_desk(configured()))


def unchosen_session() -> Session:
    """Without this tab's choices."""
    settings = configured()
    return open_session(shared_desk(settings), viewer(), settings)


def session() -> Session:
    return unchosen_session().choosing(**st.session_state.get("choices", {}))


def chat_session() -> Session:
    """The session that keeps this tab's conversation: in memory, if it is not to be saved."""
    memory = st.session_state.get("memory")
    return session().off_the_record(memory) if memory else session()


def session_holding(run_id: str) -> Session:
    chat = chat_session()
    return chat if is_unsaved() and chat.runs.get(run_id) else session()


def is_unsaved() -> bool:
    return "memory" in st.session_state


def stop_saving(conversation: str) -> None:
    """What was already asked in it leaves the history too."""
    runs = session().runs
    runs.unsave(conversation, st.session_state.setdefault("memory", Memory()))


def save_again() -> None:
    st.session_state["saves_again"] = True
    st.session_state.pop("memory", None)
    open_conversation()


def remember_saving() -> None:
    if is_unsaved() or "saves_again" in st.session_state:
        show_html((_SET_COOKIE if is_unsaved() else _CLEAR_COOKIE).format(UNSAVED_COOKIE), scripts=True)


def continue_conversation(holder: Session, conversation: str) -> None:
    """With "Don't save" on, a saved one goes on as an unsaved copy."""
    if is_unsaved() and holder.saves:
        conversation = holder.runs.copy_conversation(conversation, st.session_state["memory"])
    open_conversation(conversation)


def to_ask_again(holder: Session, run: Run) -> tuple[Session, Run]:
    """The session to ask in, and the run to repeat. With "Don't save" on, that is an unsaved copy."""
    if is_unsaved() and holder.saves:
        memory = st.session_state["memory"]
        return holder.off_the_record(memory), holder.runs.copy_with_context(run, memory)
    return holder, run


def shelf(session: Session, at_a_glance: bool = False, place: DeltaGenerator | None = None) -> Shelf:
    """The documents as they are now. Reading new ones can take a while, so it says which it is at."""
    note = place or st.empty()
    found = session.documents.shelf(lambda name: note.caption(plain(f"Reading {name}…")), at_a_glance)
    note.empty()
    return found


def choose(**choices: Any) -> None:
    """Use these in this tab at once, and from the next start unless a setting outside the app says otherwise."""
    if viewer().is_hr:
        session().save_settings(**choices)
    st.session_state["choices"] = st.session_state.get("choices", {}) | choices


def conversation_id() -> str:
    if "conversation" not in st.session_state:
        linked = st.query_params.get("chat", "")
        conversation = linked if re.fullmatch(r"[0-9a-f]{32}", linked) else new_id()
        if "unsaved" in st.query_params or st.context.cookies.get(UNSAVED_COOKIE) == "1":
            memory = st.session_state.setdefault("memory", Memory())
            with suppress(StoreUnavailable):  # the page itself says so
                if conversation == linked and session().runs.latest(linked, 1):
                    conversation = session().runs.copy_conversation(linked, memory)
        st.session_state["conversation"] = conversation
    return st.session_state["conversation"]


def open_conversation(conversation: str | None = None) -> None:
    """With no argument, start a new one."""
    st.session_state["conversation"] = conversation or new_id()
    st.session_state.pop("held", None)
    st.session_state.pop("runs_shown", None)


def keep_conversation_in_address() -> None:
    """A reload empties the session, so the address is what finds the conversation again."""
    if st.query_params.get("chat") != conversation_id():
        st.query_params["chat"] = conversation_id()
    # Otherwise a reload would start saving again, unnoticed.
    if is_unsaved() and "unsaved" not in st.query_params:
        st.query_params["unsaved"] = "1"
    elif not is_unsaved() and "unsaved" in st.query_params:
        del st.query_params["unsaved"]


def restore(keys: Iterable[str]) -> None:
    """Call it before the widgets with these keys are drawn."""
    st.session_state.update({key: _own()[key] for key in keys if key in _own() and key not in st.session_state})


def keep(keys: Iterable[str]) -> None:
    """Carry these widgets' choices over a reload: in memory, as browsers and proxies log addresses. Draw them first."""
    _own().update({key: st.session_state[key] for key in keys if key in st.session_state})
    _left_by(viewer().id, conversation_id()).update(_own())


def _own() -> dict[str, Any]:
    if "kept" not in st.session_state:
        st.session_state["kept"] = dict(_left_by(viewer().id, conversation_id()))
    return st.session_state["kept"]


@st.cache_resource(ttl=SECONDS_KEPT, max_entries=TABS_KEPT, show_spinner=False)
def _left_by(viewer_id: str, conversation_id: str) -> dict[str, Any]:
    """The address names the conversation. Someone else who follows it gets nothing."""
    return {}
