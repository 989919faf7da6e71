"""Run history: find a past run, open, replay, compare, share, export or delete it."""

from functools import partial
from urllib.parse import urlencode

import streamlit as st

from agent.records import Run
from agent.store import RunFilter
from ui import frame, tab
from ui.confirm import confirm
from ui.history import LINKED, choose_filter, comparison, described, linked_filter, show_exports, show_row
from ui.player import show_replay
from ui.run.standalone import show_download
from ui.run.view import follow, show_ask_again, show_run
from ui.text import count, one_page, plain, quiet_button, shortened, show_html
from ui.words import outcome_badge, when_and_model

PAGE_SIZE = 20
CHOICES_SHOWN = 6
LONGEST_SEARCH = 200  # characters; a question can be longer than the store will search for
NO_SUCH_RUN = "There is no such run. It may have been deleted, or the link may be incomplete."

session = tab.session_holding(st.query_params.get("run", ""))


def leave(*names: str) -> None:
    for name in names:
        st.query_params.pop(name, None)


def open_run(run_id: str | None = None) -> None:
    """With no argument, go back to the list."""
    leave("run", "view", "compare")
    if run_id:
        st.query_params["run"] = run_id


def show_list() -> None:
    st.title("Run history", anchor=False)
    linked = linked_filter(st.query_params)
    with st.container(horizontal=True, vertical_alignment="center"):
        if linked:  # in place of the filters, whose earlier choices would hide some of the runs that it promised
            st.markdown(f"**{plain(described(linked) or 'Every run')}**", width="stretch")
            st.button("Clear the filter", icon=":material/filter_list_off:", on_click=leave, args=["from", *LINKED])
        wanted = linked or choose_filter(session)
        total = session.runs.count(wanted)
        with st.popover("Export", icon=":material/download:", disabled=not total):
            st.caption(f"The {count(total, 'run')} in this list")
            show_exports(partial(session.runs.export, wanted), "policy-desk-runs")
    if not total:
        no_match = "No runs match. Try other words or fewer filters."
        st.info("No runs yet. Each question you ask is saved here." if wanted == RunFilter() else no_match)
        return
    st.caption(f"{count(total, 'run')}, newest first")
    with one_page(total, PAGE_SIZE, key=wanted) as rows:
        for summary in session.runs.page(wanted, rows.start, PAGE_SIZE):
            show_row(summary, open_run)


def show_opened(run_id: str, as_replay: bool) -> None:
    run = session.runs.get(run_id)
    if as_replay and run and run.outcome != "running":
        quiet_button("Close the replay", "arrow_back", partial(open_run, run_id))
        show_replay(run)
        return
    quiet_button("All runs", "arrow_back", open_run)
    if run is None:
        st.info(NO_SUCH_RUN)
        return
    asker = "" if run.owner in session.viewer.owners else f" · asked by {run.owner}"
    st.markdown(f"{outcome_badge(run.outcome)} :gray[{plain(when_and_model(run) + asker)}]")
    show_toolbar(run)
    show_run(session, run)

    # Listed, not opened, so the audit list gets no entry for them.
    together = RunFilter(owner=run.owner, conversation_id=run.conversation_id)
    listed = session.runs.page(together, limit=session.runs.count(together))
    if others := [other for other in reversed(listed) if other.id != run.id]:
        st.subheader("The rest of this conversation", anchor=False)
        for other in others:
            show_row(other, open_run)


def show_toolbar(run: Run) -> None:
    def delete() -> None:
        session.runs.delete([run.id])
        open_run()

    with st.container(horizontal=True):
        if run.owner in session.viewer.owners and st.button("Continue in chat", icon=":material/forum:"):
            tab.continue_conversation(session, run.conversation_id)
            st.switch_page(frame.CHAT_PAGE)
        if run.outcome != "running":
            if st.button("Replay", icon=":material/play_circle:"):
                frame.open_history(run.id, view="replay")
            show_ask_again(run.id, key="toolbar-again")
            if st.button("Compare", icon=":material/compare_arrows:"):
                choose_other(run)
    with st.container(horizontal=True):
        with st.popover("Link", icon=":material/link:", type="tertiary", disabled=not session.saves):
            st.caption("It opens for whoever asked the question, and for HR.")
            st.code(f"{st.context.url}?run={run.id}", language=None, wrap_lines=True)
        with st.popover("Export", icon=":material/download:", type="tertiary"):
            show_download(session, run, "Web page")
            export, check = (
                partial(session.runs.export, RunFilter(run_id=run.id)),
                partial(session.runs.require, run.id),
            )
            show_exports(export, f"policy-desk-run-{run.id[:8]}", is_list=False, check=check)
        warning = f"This removes “{shortened(run.question, 80)}”, its steps and its rating. It cannot be undone."
        confirm("Delete", warning, "Delete this run", run.id, delete, type="tertiary")


@st.dialog("Compare with another run")
def choose_other(run: Run) -> None:
    hint = "Words from its question or answer"
    text = st.text_input("Find the other run", max_chars=LONGEST_SEARCH, placeholder=hint)
    alike = [] if text else session.runs.page(RunFilter(text=run.question[:LONGEST_SEARCH]), limit=CHOICES_SHOWN + 1)
    newest = session.runs.page(RunFilter(text=text), limit=CHOICES_SHOWN + 1)
    others = {other.id: other for other in [*alike, *newest] if other.id != run.id}
    if not others:
        st.info("No other run matches." if text else "There is no other run yet. “Ask again” makes one.")
    for other in list(others.values())[:CHOICES_SHOWN]:
        label = f"**{plain(other.question, 80)}** :small[:gray[{plain(when_and_model(other))}]]"
        if st.button(label, width="stretch", key=f"open-other-{other.id}"):
            frame.open_history(run.id, compare=other.id)


def show_compared(first_id: str, second_id: str) -> None:
    first, second = (session.runs.get(run_id) for run_id in (first_id, second_id))
    with st.container(horizontal=True, vertical_alignment="center"):
        quiet_button("All runs", "arrow_back", open_run)
        for letter, run in (("A", first), ("B", second)):
            if run:
                quiet_button(f"Open run {letter}", "open_in_full", partial(open_run, run.id))
        with st.popover("Link", icon=":material/link:", type="tertiary", disabled=not session.saves):
            st.code(f"{st.context.url}?{urlencode({'run': first_id, 'compare': second_id})}", None, wrap_lines=True)
    st.title("Two runs compared", anchor=False)
    if first is None or second is None:
        st.info(NO_SUCH_RUN)
    elif live := next((run for run in (first, second) if run.outcome == "running"), None):
        st.caption("The comparison appears when this run ends.")
        follow(session, live)
    else:
        show_html(comparison(first, second))


address = st.query_params
if "run" not in address:
    show_list()
elif "compare" in address:
    show_compared(address["run"], address["compare"])
else:
    show_opened(address["run"], as_replay=address.get("view") == "replay")
frame.start_at([address.get(name) for name in ("run", "view", "compare")])
