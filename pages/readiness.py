"""Ready to launch: what to put right in the handbook, and the questions that every company gets."""

import streamlit as st

from ui import tab
from ui.readiness.checklist import show_checklist
from ui.readiness.questions import show_questions


def show_page() -> None:
    session = tab.session()
    shelf = tab.shelf(session)
    tabs = {"Checklist": show_checklist, "Common questions": show_questions}
    with st.container(key="insights"):
        st.title("Ready to launch", anchor=False)
        drawn = st.tabs(list(tabs), key="step", on_change="rerun", bind="query-params")
        for pane, show in zip(drawn, tabs.values(), strict=True):
            if pane.open:
                with pane:
                    show(session, shelf)


show_page()
