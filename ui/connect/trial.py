"""The dialog's "Test": one real question about the sample, with settings that are not saved yet."""

from dataclasses import dataclass

import streamlit as st

from agent.desk import TRIAL_QUESTION, Memory, Session, trial_result
from agent.request import Request
from ui import tab
from ui.run.answer import show_answer
from ui.run.trace import show_trace
from ui.text import plain

POLL_SECONDS = 0.5


@dataclass
class _Trial:
    connection: dict[str, str]
    session: Session
    run_id: str
    drawn_running: bool = False


def start(connection: dict[str, str]) -> None:
    end()
    session = tab.session().trying(Memory(), **connection)
    with st.spinner("Reading the sample handbook…"):
        st.session_state["trial"] = _Trial(connection, session, session.start(Request(TRIAL_QUESTION)).run_id)


def end() -> None:
    if trial := st.session_state.pop("trial", None):
        trial.session.stop(trial.run_id)


def show(connection: dict[str, str]) -> None:
    """Only a test of just these settings, so that its verdict is never taken for another model's."""
    trial = st.session_state.get("trial")
    if not trial or trial.connection != connection or not (run := trial.session.runs.get(trial.run_id)):
        st.caption("Test asks one question about the made-up sample handbook. None of your documents is sent.")
        return
    trial.drawn_running = run.outcome == "running"
    with st.container(border=True):
        st.caption(plain(f"Asked of the sample handbook: “{run.question}”"))
        if trial.drawn_running:
            st.button("Stop", "stop-trial", icon=":material/stop_circle:", on_click=trial.session.stop, args=[run.id])
        else:
            result = trial_result(run)
            boxes = {"good": st.success, "poor": st.warning, "failed": st.error, "stopped": st.info}
            boxes[result.tone](plain(result.text))
        show_trace(run)
        if run.answer:
            show_answer(run)


def keep_following() -> None:
    """Draws the dialog again while its test runs. The chat's way of following ends in a rerun, which would close it."""
    trial = st.session_state.get("trial")
    if trial and trial.drawn_running:
        trial.drawn_running = False
        trial.session.wait(trial.run_id, POLL_SECONDS)
        st.rerun(scope="fragment")
    elif trial:  # if it still runs, its settings were changed and nobody can see it
        trial.session.stop(trial.run_id)
