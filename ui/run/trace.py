"""A run's steps, as Thought, Action and Observation panels: open while it works, then folded to one line."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from agent.records import Run, Step
from ui.replay import work_done
from ui.run.panels import step_panels
from ui.run.plan import show_plan
from ui.text import plain, show_html

SUMMARY_CHARS = 100
KEEP_OPEN = "keep-steps-open"  # the switch's key


def show_trace(run: Run, live: bool = True) -> None:
    """Without `live`, a run that is under way is a paused replay, so nothing spins."""
    is_running = run.outcome == "running"
    # Whoever opens a panel as it appears is reading, so the steps must not fold away under them.
    on_open = partial(_being_read().add, run.id) if live and is_running else None
    if is_running:
        holder = st.container(key=f"steps-{run.id}")
    elif not run.steps:
        return
    else:
        is_open = bool(st.session_state.get(KEEP_OPEN)) or run.id in _being_read()
        label, key = plain(work_done(run)), f"trace-{run.id}{'-open' * is_open}"
        holder = st.expander(label, is_open, type="compact", key=key, on_change="rerun")
        if not holder.open:
            return
    show_step = partial(_show_step, on_open=on_open)
    with holder:
        if run.plan:
            show_plan(run, show_step)
        for number, step in enumerate([] if run.plan else run.steps):
            show_step(run, step, f"{run.id}-{number}")
        if live and is_running and run.forming:
            _show_forming(run, run.forming)
        elif live and is_running and not (run.steps and run.steps[-1].status == "acting"):
            st.status(":shimmer[Thinking…]", type="step")


def _being_read() -> set[str]:
    return st.session_state.setdefault("steps-being-read", set())


def _show_forming(run: Run, step: Step) -> None:
    """Open, and under a label that stays the same, so that the words grow in place."""
    with st.status(":shimmer[Thinking…]", type="step", expanded=True):
        show_html(step_panels(run, step)[0].body)


def _show_step(run: Run, step: Step, key: str, on_open: Callable[[], None] | None) -> None:
    for panel in step_panels(run, step):
        label, icon = f"**{panel.name}** · {plain(panel.summary, SUMMARY_CHARS)}", f":material/{panel.icon}:"
        with st.expander(label, icon=icon, type="step", key=f"{panel.name}-{key}", on_change=on_open or "ignore"):
            show_html(panel.body)
