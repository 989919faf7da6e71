"""The dialog that connects a chat model, so that nobody has to edit a file."""

import streamlit as st

from agent.errors import PolicyDeskError
from ui import tab
from ui.connect import trial
from ui.connect.gemini import show_gemini
from ui.connect.server import show_server
from ui.text import show_error


def connect_dialog() -> None:
    trial.end()
    _dialog()


@st.dialog("Connect a model", width="medium", on_dismiss=trial.end)
def _dialog() -> None:
    settings = tab.session().settings
    for pane, show in zip(st.tabs(["Gemini", "Ollama or your own server"]), (show_gemini, show_server), strict=True):
        with pane:
            try:
                show(settings)
            except PolicyDeskError as error:
                show_error(str(error))
    trial.keep_following()
