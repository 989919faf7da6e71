"""The entry: who is asking, then navigation. Start it with `streamlit run app.py` or `policydesk`."""

import streamlit as st

from agent.errors import PolicyDeskError
from ui import frame, session
from ui.text import show_error


def main() -> None:
    frame.set_up()
    page = st.navigation(
        [
            st.Page(frame.CHAT_PAGE, title="Ask", icon=":material/forum:", default=True),
            st.Page(frame.HISTORY_PAGE, title="Run history", icon=":material/history:", url_path="history"),
            st.Page(frame.CHECK_PAGE, title="Check a draft", icon=":material/fact_check:"),
            st.Page(frame.DOCUMENTS_PAGE, title="Documents", icon=":material/folder_open:"),
            st.Page(frame.INSIGHTS_PAGE, title="Insights", icon=":material/insights:"),
            st.Page(frame.TOUR_PAGE, title="Tour", icon=":material/co_present:"),
            st.Page(frame.ORIGINAL_PAGE, title="Original", visibility="hidden"),
        ]
    )
    session.keep_conversation_in_address()
    page.run()


def explain(error: Exception) -> bool:
    """Our own errors are written for the user. Streamlit logs any other."""
    if isinstance(error, PolicyDeskError):
        show_error(str(error))
    return isinstance(error, PolicyDeskError)


# With a plain script, a deep link to a cold server would run its page without this file.
app = st.App(main, on_script_error=explain)
