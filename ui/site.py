"""Every run of a page: who is asking, then navigation."""

import logging
from contextlib import suppress
from typing import Literal

import streamlit as st

from agent.desk import logo_of, open_session, shared_desk, with_company
from agent.errors import AccessError, PolicyDeskError, SignInEnded, StoreError
from agent.settings import Settings
from agent.viewer import THE_APP, Viewer
from ui import frame, sign_in, tab, typed
from ui.confirm import show_news
from ui.reconnect import rerun_on_reconnect
from ui.text import Markup, show_error, show_html

FOR_HR = ("inbox", "approved", "documents", "people", "insights", "readiness", "settings")
INBOX_COUNT = Markup(
    """<i></i><style>[data-testid="stSidebarNavLink"][href$="/inbox"]::after {{ content: " {:,}" }}</style>"""
)


def show_site() -> None:
    typed.recover()
    frame.set_up()
    rerun_on_reconnect()
    settings, ended = tab.configured(), ""
    try:
        viewer = sign_in.identify(settings)
    except SignInEnded as why:
        viewer, ended = None, str(why)
    except AccessError as refusal:
        _navigation(None)
        show_error(str(refusal))
        sign_in.show_sign_out()
        sign_in.show_claims()
        return
    if viewer:
        st.session_state["viewer"] = viewer
    page = _navigation(viewer)
    with suppress(StoreError):  # the page itself says so
        desk = shared_desk(settings)
        frame.show_company(with_company(desk, settings).company_name, logo_of(desk))
    if viewer is None:
        sign_in.show_sign_in(settings, ended)
        return
    sign_in.show_account(viewer, settings)
    frame.add_scripts()
    with st.sidebar.container(key="script-inbox"):
        if viewer.is_hr:  # without sign-in, nobody else can send a question meanwhile
            frame.redrawn(_count_inbox, frame.NEWS_SECONDS if viewer.signed_in else None)(viewer, settings)
    tab.keep_conversation_in_address()
    if page.url_path in FOR_HR:
        try:
            viewer.require_hr()
        except AccessError as refusal:  # Streamlit would log it as a fault
            show_error(str(refusal))
            return
    show_news(keeps_refusal=bool(page.url_path))  # the chat draws only its fragment again, so there it would stick
    page.run()


def _navigation(viewer: Viewer | None) -> st.Page:
    """Every page is always known, so that a link keeps its address while its reader signs in."""
    role, known = (
        (bool(viewer and viewer.is_hr), bool(viewer and viewer.signed_in)),
        st.session_state.setdefault("pages", {}),
    )
    if role not in known:  # making them takes a twentieth of a rerun
        known[role] = _pages(*role)
    return st.navigation(known[role], position="sidebar" if viewer else "hidden", expanded=True)


def _pages(is_hr: bool, signed_in: bool) -> dict[str, list[st.Page]]:
    for_hr: Literal["visible", "hidden"] = "visible" if is_hr else "hidden"
    for_signed_in: Literal["visible", "hidden"] = "visible" if signed_in else "hidden"
    return {
        "": [
            st.Page(frame.CHAT_PAGE, title="Ask", icon=":material/forum:", default=True),
            st.Page(frame.HANDBOOK_PAGE, title="Handbook", icon=":material/menu_book:"),
            st.Page(frame.HISTORY_PAGE, title="Run history", icon=":material/history:"),
            st.Page(frame.PRIVACY_PAGE, title="Privacy", icon=":material/shield_person:"),
            st.Page(frame.ACCOUNT_PAGE, title="Your sign-in", icon=":material/badge:", visibility=for_signed_in),
            st.Page(frame.ORIGINAL_PAGE, title="Original", visibility="hidden"),
        ],
        "HR's desk": [
            st.Page(frame.INBOX_PAGE, title="Inbox", icon=":material/inbox:", visibility=for_hr),
            st.Page(frame.APPROVED_PAGE, title="Approved answers", icon=":material/verified:", visibility=for_hr),
            st.Page(frame.CHECK_PAGE, title="Check a draft", icon=":material/fact_check:", visibility=for_hr),
            st.Page(frame.INSIGHTS_PAGE, title="Insights", icon=":material/insights:", visibility=for_hr),
        ],
        "Set up": [
            st.Page(frame.DOCUMENTS_PAGE, title="Documents", icon=":material/folder_open:", visibility=for_hr),
            st.Page(frame.PEOPLE_PAGE, title="Employee records", icon=":material/group:", visibility=for_hr),
            st.Page(frame.READINESS_PAGE, title="Ready to launch", icon=":material/checklist:", visibility=for_hr),
            st.Page(frame.SETTINGS_PAGE, title="Settings", icon=":material/settings:", visibility=for_hr),
            st.Page(frame.TOUR_PAGE, title="Tour", icon=":material/co_present:", visibility=for_hr),
        ],
    }


def _count_inbox(viewer: Viewer, settings: Settings) -> None:
    """By a style, as a link's title changes only with the whole page, which would close a dialog that is in use."""
    with suppress(StoreError, AccessError):  # the page itself says so
        if waiting := open_session(shared_desk(settings), viewer, settings).inbox.count("open"):
            show_html(INBOX_COUNT.format(waiting))


def get_ready() -> None:
    """What the first page needs before its question box. If anything is wrong, that page says so."""
    import ui.run.view  # noqa: F401

    with suppress(PolicyDeskError):
        settings = tab.configured()
        open_session(shared_desk(settings), THE_APP, settings).documents.shelf()


def _is_a_fault(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], PolicyDeskError))


logging.getLogger("streamlit.error_util").addFilter(_is_a_fault)


def explain(error: Exception) -> bool:
    """Our own errors are written for the user. Streamlit logs any other."""
    if isinstance(error, PolicyDeskError):
        show_error(str(error))
    if isinstance(error, AccessError):
        sign_in.leave_if_ended()
    return isinstance(error, PolicyDeskError)
