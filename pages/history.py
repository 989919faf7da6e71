"""Run history: find a past run, open it, share, export or delete it."""

import streamlit as st

from agent.desk import Desk
from agent.records import Run
from agent.store import RunFilter
from ui import frame, session
from ui.paging import one_page
from ui.run import show_run
from ui.run_list import choose_filter, show_exports, show_row
from ui.text import count, plain
from ui.words import model_name, moment, outcome_badge

PAGE_SIZE = 20


def open_run(run_id: str) -> None:
    st.query_params["run"] = run_id


def close_run() -> None:
    st.query_params.pop("run", None)


def show_list(desk: Desk) -> None:
    viewer = session.viewer()
    st.title("Run history", anchor=False)
    with st.container(horizontal=True):
        wanted = choose_filter(desk)
        total = desk.store.count(viewer, wanted)
        with st.popover("Export", icon=":material/download:", disabled=not total):
            st.caption(f"The {count(total, 'run')} in this list")
            show_exports(lambda: desk.store.runs(viewer, wanted), "policy-desk-runs")
    if not total:
        nothing_asked = wanted == RunFilter()
        st.info(
            "No runs yet. Each question you ask is saved here."
            if nothing_asked
            else "No runs match. Try other words or fewer filters."
        )
        return

    st.caption(f"{count(total, 'run')}, newest first")
    with one_page(total, PAGE_SIZE, key=wanted) as rows:
        for summary in desk.store.page(viewer, wanted, rows.start, PAGE_SIZE):
            show_row(summary, open_run)


def show_opened(desk: Desk, run_id: str) -> None:
    st.button("All runs", icon=":material/arrow_back:", type="tertiary", on_click=close_run)
    run = desk.store.get(session.viewer(), run_id)
    if run is None:
        st.info("There is no such run. It may have been deleted, or the link may be incomplete.")
        return
    facts = plain(f"{moment(run.started_at)} · {model_name(run.model)}")
    st.markdown(f"{outcome_badge(run.outcome)} :gray[{facts}]")
    show_toolbar(desk, run)
    show_run(desk, run)

    others = [other for other in desk.store.conversation(session.viewer(), run.conversation_id) if other.id != run.id]
    if others:
        st.subheader("The rest of this conversation", anchor=False)
        for other in others:
            show_row(other, open_run)


def show_toolbar(desk: Desk, run: Run) -> None:
    with st.container(horizontal=True):
        if st.button("Continue in chat", icon=":material/forum:"):
            session.open_conversation(run.conversation_id)
            st.switch_page(frame.CHAT_PAGE)
        with st.popover("Link", icon=":material/link:"):
            st.caption("Anyone who can open this app can follow the link.")
            st.code(f"{st.context.url}?run={run.id}", language=None, wrap_lines=True)
        with st.popover("Export", icon=":material/download:"):
            show_exports(lambda: [run], f"policy-desk-run-{run.id[:8]}")
        with st.popover("Delete", icon=":material/delete:"):
            st.caption("This removes the question, its steps and its rating. It cannot be undone.")
            if st.button("Delete this run", type="primary"):
                desk.store.delete(session.viewer(), [run.id])
                close_run()
                st.rerun()


if "run" in st.query_params:
    show_opened(session.desk(), st.query_params["run"])
else:
    show_list(session.desk())
