"""Check a draft: HR pastes a reply, and each claim in it is checked against the handbook."""

import streamlit as st

from agent.desk import Session
from ui import tab
from ui.draft_check import show_checked
from ui.sidebar import show_documents
from ui.text import plain
from ui.typed import text_box
from ui.words import model_name


def show_page(session: Session) -> None:
    shelf = tab.shelf(session)
    handbook = session.documents.handbook(shelf)
    show_documents(shelf, handbook)
    handbook.warm_up()
    handbook.models.prepare_reader()
    st.title("Check a draft", anchor=False)
    stays_here = session.settings.provider == "quotes" or session.needs_consent(shelf)
    helper = "" if stays_here else f" Doubtful claims are sent to {model_name(session.settings.model)}."
    st.caption(plain(f"Paste a reply, and each claim in it is checked against the handbook. Nothing is saved.{helper}"))
    text = text_box("Your draft", "draft", height=180, placeholder="Dear colleague, you have 15 days of annual leave…")
    if st.button("Check", type="primary", icon=":material/fact_check:"):
        with st.spinner("Checking…"):
            show_checked(text, session.check_draft(text))


show_page(tab.session())
