"""Technical details: scores, tokens, model calls and timings."""

import streamlit as st

from agent.insights.exports import action_name
from agent.records import Run
from ui import tab
from ui.run import markup
from ui.run.spending import spending_bars, tokens
from ui.text import count, plain, show_error, show_html, show_table
from ui.words import duration, model_name


@st.dialog("Technical details", width="medium")
def details_dialog(run: Run) -> None:
    tab.viewer().require_still_signed_in()
    facts = [
        model_name(run.model),
        count(run.model_calls, "model call"),
        count(tokens(run.calls), "token"),
        duration(run.ms),
    ]
    st.caption(plain(" · ".join(facts)))
    if run.error:
        show_error(run.error)
    show_html(spending_bars(run) or markup.quiet("No times or tokens were recorded for this run."))
    _show_steps(run)
    _show_scores(run)
    if run.calls and st.toggle("Show the exact messages sent to the model", key=f"messages-{run.id}"):
        _show_messages(run)


def _show_steps(run: Run) -> None:
    rows = [
        [
            f"{number}. {action_name(step.action)}",
            duration(step.ms),
            len(step.calls),
            f"{sum(call.input_tokens for call in step.calls):,}",
            f"{sum(call.output_tokens for call in step.calls):,}",
        ]
        for number, step in enumerate(run.steps, 1)
    ]
    show_table(["Step", "Time", "Model calls", "Tokens in", "Tokens out"], rows)


def _show_scores(run: Run) -> None:
    for number, step in enumerate(run.steps, 1):
        signals = list(dict.fromkeys(name for match in step.matches for name in match.signals))
        if not signals:
            continue
        rows = [
            [
                f"[{match.n}] {source.heading or source.place}",
                f"{match.score:.2f}",
                *(f"{match.signals[name]:.2f}" if name in match.signals else "" for name in signals),
            ]
            for match in step.matches
            if (source := run.source(match.n))
        ]
        show_table([f"Ranking in step {number}", "Score", *signals], rows)


def _show_messages(run: Run) -> None:
    for number, call in enumerate(run.calls, 1):
        with st.expander(f"Call {number}: {count(len(call.messages), 'message')}", expanded=number == 1):
            sent = [(message.role, message.content) for message in call.messages]
            for role, content in [*sent, ("reply", call.reply)]:
                st.caption(role)
                st.code(content, language=None, wrap_lines=True)
