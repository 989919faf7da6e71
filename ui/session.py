"""What one browser tab holds: who is asking, their choices and their conversation."""

import os
import re
from typing import Any

import streamlit as st

from agent.desk import Desk
from agent.library.library import Shelf
from agent.records import new_id
from agent.settings import Settings, load_settings, save_settings
from agent.viewer import LOCAL_USER, Viewer
from ui.text import plain

# Taken at import, before Streamlit copies secrets.toml over the environment, which must win.
ENVIRONMENT = dict(os.environ)


def viewer() -> Viewer:
    return LOCAL_USER


def configured() -> Settings:
    """The settings without this tab's choices."""
    return load_settings(ENVIRONMENT)


def desk() -> Desk:
    settings = configured()
    shared = _shared_desk(settings, (settings.home, settings.docs, settings.store_url, settings.local_models))
    return shared.using(settings.changed(**st.session_state.get("choices", {})))


@st.cache_resource(show_spinner=False)
def _shared_desk(_settings: Settings, places: tuple[object, ...]) -> Desk:
    return Desk(_settings, wait=False)


def shelf(desk: Desk) -> Shelf:
    """The documents as they are now. Reading new ones can take a while, so it says which it is at."""
    note = st.empty()
    found = desk.library.shelf(on_reading=lambda name: note.caption(plain(f"Reading {name}…")))
    note.empty()
    return found


def choose(**choices: Any) -> None:
    """Use these in this tab at once, and from the next start unless a setting outside the app says otherwise."""
    save_settings(configured(), **choices)
    st.session_state["choices"] = st.session_state.get("choices", {}) | choices


def conversation_id() -> str:
    if "conversation" not in st.session_state:
        linked = st.query_params.get("chat", "")
        st.session_state["conversation"] = linked if re.fullmatch(r"[0-9a-f]{32}", linked) else new_id()
    return st.session_state["conversation"]


def open_conversation(conversation: str | None = None) -> None:
    """With no argument, start a new one."""
    st.session_state["conversation"] = conversation or new_id()
    st.session_state.pop("held", None)


def keep_conversation_in_address() -> None:
    """A reload empties the session, so the address is what finds the conversation again."""
    if st.query_params.get("chat") != conversation_id():
        st.query_params["chat"] = conversation_id()
