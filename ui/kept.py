"""Carry a tab's choices over a reload. They stay in the server's memory, as browsers and proxies log addresses."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from ui import tab

TABS_KEPT = 5000
SECONDS_KEPT = 12 * 3600  # to read "12h", Streamlit would import pandas


def restore(keys: Iterable[str]) -> None:
    """Call it before the widgets with these keys are drawn."""
    st.session_state.update({key: _own()[key] for key in keys if key in _own() and key not in st.session_state})


def keep(keys: Iterable[str]) -> None:
    """Call it after they are drawn."""
    _own().update({key: st.session_state[key] for key in keys if key in st.session_state})
    _left_by(tab.viewer().id, tab.conversation_id()).update(_own())


def _own() -> dict[str, Any]:
    if "kept" not in st.session_state:
        st.session_state["kept"] = dict(_left_by(tab.viewer().id, tab.conversation_id()))
    return st.session_state["kept"]


@st.cache_resource(ttl=SECONDS_KEPT, max_entries=TABS_KEPT, show_spinner=False)
def _left_by(viewer_id: str, conversation_id: str) -> dict[str, Any]:
    """The address names the conversation. Someone else who follows it gets nothing."""
    return {}
