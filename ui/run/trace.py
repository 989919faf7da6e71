"""A run's steps, as Thought, Action and Observation panels."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.records import Run, Step
from ui.run.panels import step_panels
from ui.run.plan import progress, show_plan
from ui.text import count, plain, show_html
from ui.words import action_name

SUMMARY_CHARS = 100


def show_trace(run: Run, folded: bool = False, live: bool = True) -> None:
    """Without `live`, a run that is under way is a paused replay, so nothing spins."""
    holder: DeltaGenerator
    if folded and run.outcome == "running":
        # Under a label that stays the same, so that it stays open as the steps arrive.
        holder = st.expander(":shimmer[Looking it up…]", type="compact", key=f"live-{run.id}")
    elif folded and run.steps:
        actions = dict.fromkeys(action_name(step.action).lower() for step in run.steps if step.action)
        label = f"Reasoning in {count(len(run.steps), 'step')}: {', '.join(actions)}"
        label = f"Plan: {progress(run)}" if run.plan else label
        holder = st.expander(plain(label, SUMMARY_CHARS), type="compact", key=f"trace-{run.id}", on_change="rerun")
        if not holder.open:
            return
    else:
        holder = st.container()
    with holder:
        if run.plan:
            show_plan(run, _show_step)
        for number, step in enumerate([] if run.plan else run.steps):
            _show_step(run, step, f"{run.id}-{number}")
        if live and run.outcome == "running" and run.forming:
            _show_forming(run, run.forming)
        elif live and run.outcome == "running" and not (run.steps and run.steps[-1].status == "acting"):
            st.status(":shimmer[Thinking…]", type="step")


def _show_forming(run: Run, step: Step) -> None:
    """Open, and under a label that stays the same, so that the words grow in place."""
    with st.status(":shimmer[Thinking…]", type="step", expanded=True):
        show_html(step_panels(run, step)[0].body)


def _show_step(run: Run, step: Step, key: str) -> None:
    for panel in step_panels(run, step):
        label = f"**{panel.name}** · {plain(panel.summary, SUMMARY_CHARS)}"
        with st.expander(label, icon=f":material/{panel.icon}:", type="step", key=f"{panel.name}-{key}"):
            show_html(panel.body)
