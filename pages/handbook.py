"""Handbook: read and search the policies that the viewer may see."""

import streamlit as st

from agent.desk import Policies, Session
from agent.handbook import Shelf
from ui import frame, tab
from ui.handbook.browse import show_folder, show_found
from ui.handbook.links import crumbs
from ui.handbook.policy import show_policy
from ui.text import plain, show_html

NO_SUCH_POLICY = "That policy is not in the handbook. It may have been renamed or removed."


def chosen_office(session: Session, shelf: Shelf) -> str:
    """An employee starts with their own."""
    if "handbook-office" not in st.session_state and not session.viewer.is_hr:
        st.session_state["handbook-office"] = shelf.spelling_of(session.office.name())
    if st.session_state.get("handbook-office") not in shelf.choices:
        st.session_state["handbook-office"] = None
    return st.session_state["handbook-office"] or ""


def leave_folder() -> None:
    st.query_params.pop("folder", None)


def show_list(shelf: Shelf, policies: Policies, office: str) -> None:
    st.title("Handbook", anchor=False)
    if not shelf.in_use:
        st.info("There is no policy to read yet.")
        return
    if shelf.is_sample:
        st.caption("These are a made-up company's policies.")
    if "folder" in st.query_params:
        st.session_state["handbook-search"] = ""
    query = st.text_input(
        "Search the handbook",
        key="handbook-search",
        placeholder="Search the handbook",
        label_visibility="collapsed",
        icon=":material/search:",
        on_change=leave_folder,
        persist_state="session",
    )
    if shelf.choices:
        hint = "With one chosen, other offices' policies are left out."
        st.pills(
            "Applies to", shelf.choices, format_func=plain, key="handbook-office", help=hint, persist_state="session"
        )
    folder = tuple(filter(None, st.query_params.get("folder", "").split("/"))) or policies.top_folder
    with st.container():
        if query.strip():
            show_found(policies, query, office)
        else:
            if folder != policies.top_folder:
                show_html(crumbs(folder, len(policies.top_folder)))
            show_folder(policies.listed(office), folder)
    frame.start_at(folder)


def show_page() -> None:
    session = tab.session()
    shelf = tab.shelf(session)
    policies, office = session.documents.policies(shelf), chosen_office(session, shelf)
    name = st.query_params.get("policy", "")
    with st.container(key="handbook"):
        if policy := policies.find(name, st.query_params.get("edition", "")):
            show_policy(session, shelf, policies, policy, crumbs(policy.folder, len(policies.top_folder)), office)
            return
        if name:
            st.info(NO_SUCH_POLICY)
        show_list(shelf, policies, office)


show_page()
