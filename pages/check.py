"""Check a draft: HR pastes a reply, and each claim in it is checked against the handbook."""

import streamlit as st

from ui import tab
from ui.draft_check import show_check, where_claims_go
from ui.sidebar import show_documents
from ui.text import plain
from ui.typed import text_box

session = tab.session()
shelf = tab.shelf(session)
handbook = session.documents.handbook(shelf)
show_documents(shelf, handbook)
handbook.warm_up()
handbook.models.prepare_reader()
st.title("Check a draft", anchor=False)
sent = where_claims_go(session, shelf)
st.caption(plain(f"Paste a reply, and each claim in it is checked against the handbook. Nothing is saved. {sent}"))
text = text_box("Your draft", "draft", height=180, placeholder="Dear colleague, you have 15 days of annual leave…")
if st.button("Check", type="primary", icon=":material/fact_check:"):
    show_check(session, text)
