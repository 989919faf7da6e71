"""The entry: who is asking, then navigation. Start it with `streamlit run app.py` or `policydesk`."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

import streamlit as st

from agent.errors import AccessError, PolicyDeskError
from agent.viewer import Viewer
from ui import environment, frame, sign_in  # noqa: F401 (environment is read on import)
from ui.text import show_error

FOR_HR = ("documents", "insights")


def main() -> None:
    from ui import session  # slow to import, so the server starts without it

    frame.set_up()
    st.session_state.pop("viewer", None)
    try:
        viewer = sign_in.identify(session.configured())
    except AccessError as refusal:
        _navigation(None)
        show_error(str(refusal))
        sign_in.show_sign_out()
        return
    page = _navigation(viewer)
    if viewer is None:
        sign_in.show_sign_in()
        return
    st.session_state["viewer"] = viewer
    sign_in.show_account(viewer)
    session.keep_conversation_in_address()
    if page.url_path in FOR_HR:
        viewer.require_hr()
    page.run()


def _navigation(viewer: Viewer | None) -> st.Page:
    """Every page is always known, so that a link keeps its address while its reader signs in."""
    for_hr: Literal["visible", "hidden"] = "visible" if viewer and viewer.is_hr else "hidden"
    pages = [
        st.Page(frame.CHAT_PAGE, title="Ask", icon=":material/forum:", default=True),
        st.Page(frame.HISTORY_PAGE, title="Run history", icon=":material/history:"),
        st.Page(frame.CHECK_PAGE, title="Check a draft", icon=":material/fact_check:"),
        st.Page(frame.DOCUMENTS_PAGE, title="Documents", icon=":material/folder_open:", visibility=for_hr),
        st.Page(frame.INSIGHTS_PAGE, title="Insights", icon=":material/insights:", visibility=for_hr),
        st.Page(frame.TOUR_PAGE, title="Tour", icon=":material/co_present:"),
        st.Page(frame.PRIVACY_PAGE, title="Privacy", icon=":material/shield_person:"),
        st.Page(frame.ORIGINAL_PAGE, title="Original", visibility="hidden"),
    ]
    return st.navigation(pages, position="sidebar" if viewer else "hidden")


def explain(error: Exception) -> bool:
    """Our own errors are written for the user. Streamlit logs any other."""
    if isinstance(error, PolicyDeskError):
        show_error(str(error))
    return isinstance(error, PolicyDeskError)


def _read_documents() -> None:
    from ui import session

    with suppress(PolicyDeskError):  # the first page meets the same error, and shows it
        session.shared_desk(session.configured()).library.shelf()


@asynccontextmanager
async def _head_start(_app: st.App) -> AsyncIterator[None]:
    """Get ready while the browser is still loading."""
    threading.Thread(target=_read_documents, name="head-start", daemon=True).start()
    yield


# With a plain script, a deep link to a cold server would run its page without this file.
app = st.App(main, lifespan=_head_start, on_script_error=explain)
