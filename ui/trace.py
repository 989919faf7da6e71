"""A run's steps, as Thought, Action and Observation panels."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.records import ENDINGS, Run, Step
from ui import claim_markup, markup
from ui.text import count, plain, show_text
from ui.words import action_name

SUMMARY_CHARS = 100


def show_trace(run: Run, folded: bool = False) -> None:
    holder: DeltaGenerator
    if folded and run.steps:
        actions = dict.fromkeys(action_name(step.action).lower() for step in run.steps if step.action)
        label = f"Reasoning in {count(len(run.steps), 'step')}: {', '.join(actions)}"
        holder = st.expander(plain(label, SUMMARY_CHARS), type="compact", key=f"trace-{run.id}")
    else:
        holder = st.container()
    with holder:
        for number, step in enumerate(run.steps):
            (_show_check if step.kind == "check" else _show_step)(run, step, f"{run.id}-{number}")
        if run.outcome == "running" and not (run.steps and run.steps[-1].status == "acting"):
            st.status(":shimmer[Thinking…]", type="step")


def _show_step(run: Run, step: Step, key: str) -> None:
    with _panel("Thought", step.thought or "None given", "psychology", key):
        show_text(step.thought or "No thought was given.")
        author = "Written by rules, not by a chat model." if step.by == "rules" else "The model's own words."
        st.html("".join(markup.quiet(note) for note in [author, *step.notes]))

    with _panel("Action", _action_summary(step), "bolt", key):
        st.html(markup.quiet(f"Action: {step.action or 'none'}"))
        show_text(step.input)
        if step.sent:
            st.html(markup.quiet("Exactly what was sent, with personal details removed:"))
            show_text(step.sent)

    if step.status == "acting":
        waiting = "Waiting for the result…" if run.outcome == "running" else "None: the run ended first."
        with _panel("Observation", waiting, "hourglass_empty", key):
            show_text(waiting)
        return
    if step.kind == "correction":
        _show_correction(step, key)
    icon = "visibility" if step.status == "done" else "warning"
    with _panel("Observation", step.summary or step.observation, icon, key):
        found = [markup.passage(source, match.words) for match in step.matches if (source := run.source(match.n))]
        if found:
            st.html("".join(found))
        else:
            show_text(step.observation)


def _show_check(run: Run, step: Step, key: str) -> None:
    waiting = "Checking each claim…" if run.outcome == "running" else "The run ended first."
    with _panel("Check", step.summary or waiting, "fact_check" if step.status != "error" else "warning", key):
        if step.claims:
            st.html(claim_markup.claim_list(step.claims, run))
        else:
            show_text(step.observation or step.thought)
        for note in step.notes:
            st.html(markup.quiet(note))


def _show_correction(step: Step, key: str) -> None:
    changed = step.before.split() != step.input.split()
    with _panel("Correction", "The draft was rewritten." if changed else "The draft did not change.", "edit", key):
        for name, draft in (("Before", step.before), ("After", step.input)):
            st.html(markup.quiet(name))
            show_text(draft)


def _panel(name: str, summary: str, icon: str, key: str) -> DeltaGenerator:
    label = f"**{name}** · {plain(summary, SUMMARY_CHARS)}"
    return st.expander(label, icon=f":material/{icon}:", type="step", key=f"{name}-{key}")


def _action_summary(step: Step) -> str:
    if step.action in (*ENDINGS, ""):
        return action_name(step.action)
    return f"{action_name(step.action)}: “{step.sent or step.input}”"
